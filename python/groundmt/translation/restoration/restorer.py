"""Writes a tokenised translation out."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

from groundmt.data.tokenizer import FINAL_MARKS, Tokenizer
from groundmt.translation.restoration import contexts
from groundmt.translation.restoration.contexts import WORD, Line, kind_of
from groundmt.translation.restoration.decisions import DecisionList
from groundmt.translation.restoration.names import Names
from groundmt.translation.restoration.written import Written, capitalised, take_apart

_CACHED_SOURCES = 64


@dataclass(frozen=True, kw_only=True)
class Style:
    """How a corpus writes its target side."""

    gaps: DecisionList
    capitals: DecisionList
    forms: DecisionList
    """For the tokens of `varied`."""
    unseen: DecisionList
    closed: DecisionList
    marked_endings: DecisionList
    unmarked_endings: DecisionList
    usual: dict[str, str]
    """Each token's commonest form, not counting the capitals that start sentences."""
    varied: frozenset[str]
    lower_case: bool
    """Even names have no capitals."""
    capital_names: bool
    """A word that is copied from the source mostly has a capital."""

    def to_json(self) -> bytes:
        lists = {
            name: part.tables for name, part in vars(self).items() if isinstance(part, DecisionList)
        }
        fields = {
            "decisions": lists,
            "tokens": " ".join(self.usual),
            "usual": " ".join(self.usual.values()),
            "varied": " ".join(sorted(self.varied)),
            "lower_case": self.lower_case,
            "capital_names": self.capital_names,
        }
        return json.dumps(fields, ensure_ascii=False).encode()

    @classmethod
    def from_json(cls, content: bytes) -> Self:
        fields = json.loads(content)
        return cls(
            **{name: DecisionList(tables) for name, tables in fields["decisions"].items()},
            usual=dict(zip(fields["tokens"].split(), fields["usual"].split(), strict=True)),
            varied=frozenset(fields["varied"].split()),
            lower_case=fields["lower_case"],
            capital_names=fields["capital_names"],
        )


class Restorer:
    """Holds a `Style` as JSON, and parses it on first use, so that a model opens quickly."""

    def __init__(self, content: bytes) -> None:
        self.content = content

    def writer(self, source: str, tokenizer: Tokenizer) -> "_Writer":
        """The function that writes out the tokenised translations of a raw sentence."""
        return self._writers(source, tokenizer)

    def knowing(self, texts: Iterable[str], tokenizer: Tokenizer) -> Self:
        """It writes the words that are new to it as these texts do, past their first word."""
        style = Style.from_json(self.content)
        written = (take_apart(text, tokenizer) for text in texts)
        forms = Counter(
            pair for w in written for pair in zip(w.tokens[1:], w.forms[1:], strict=True)
        )
        new = {token: form for (token, form), _ in reversed(forms.most_common())}
        return type(self)(replace(style, usual=new | style.usual).to_json())

    def __reduce__(self) -> tuple[type[Self], tuple[bytes]]:
        return type(self), (self.content,)

    @cached_property
    def _writers(self) -> Callable[[str, Tokenizer], "_Writer"]:
        style = Style.from_json(self.content)
        return lru_cache(_CACHED_SOURCES)(
            lambda source, tokenizer: _Writer(style, take_apart(source, tokenizer))
        )


class _Writer:
    def __init__(self, style: Style, source: Written) -> None:
        self._style = style
        self._source = contexts.source_fields(source)
        self._dashes = contexts.source_dashes(source)
        spellings = _source_spellings(style, source)
        self._unknown = {
            token: spelling
            for token, spelling in zip(source.tokens, spellings, strict=True)
            if token not in style.usual and kind_of(token) == WORD
        }
        self._names = Names(source) if spellings is source.forms else None
        # A tokenised corpus joins nothing, and then neither do we.
        runs = _joined_runs(source) if style.gaps.tables else []
        self._runs = {tuple(source.tokens[run]): spellings[run] for run in runs}

    def __call__(self, translation: str, terms: Mapping[tuple[str, ...], str]) -> str:
        """`terms` has the fixed spellings of some runs of tokens."""
        style = self._style
        if not (tokens := translation.rstrip(" " + FINAL_MARKS).split()):
            return translation
        found = [
            (start, run) for run in sorted(terms, key=len) for start in _occurrences(run, tokens)
        ]
        line = Line(_with_terms_as_words(tokens, found))
        gaps = self._gaps(line, len(tokens))
        forms = self._forms(line, tokens, gaps)
        starts = {n for n in line.possible_starts() if style.capitals.decide(line.capital(n, gaps))}
        for start, end in self._copy_from_source(tokens, gaps, forms):
            starts.difference_update(range(start + 1, end))
        for start, run in found:
            end, nothing = start + len(run), [""] * (len(run) - 1)
            gaps[start + 1 : end], forms[start:end] = nothing, [terms[run], *nothing]
        for position in starts:
            # `iPhone` stays as it is.
            if forms[position].islower():
                forms[position] = capitalised(forms[position])
        text, ending = "".join(map(str.__add__, gaps, forms))[1:], self._ending(line)
        # The mark that ends `Inc.` or `Yahoo!` also ends a statement.
        if text[-1] in FINAL_MARKS and ending in (text[-1], "."):
            return text
        return text + ending

    def _gaps(self, line: Line, length: int) -> list[str]:
        gaps = [" "] * length
        for position in line.doubtful_gaps():
            if self._style.gaps.decide(line.gap(position, gaps, self._dashes)) == "":
                gaps[position] = ""
        return gaps

    def _forms(self, line: Line, tokens: list[str], gaps: list[str]) -> list[str]:
        style = self._style
        forms = [style.usual.get(token) or self._unknown_form(token) for token in tokens]
        for position, token in enumerate(tokens):
            if token in style.varied and (
                form := style.forms.decide(line.form(position, gaps, forms))
            ):
                forms[position] = form
        return forms

    def _copy_from_source(
        self, tokens: list[str], gaps: list[str], forms: list[str]
    ) -> list[tuple[int, int]]:
        """Writes joined words and names as the source does, and gives their spans."""
        spans = []
        for run, spellings in self._runs.items():
            for start in _occurrences(run, tokens):
                spans.append((start, end := start + len(run)))
                gaps[start + 1 : end] = [""] * (len(run) - 1)
                if not self._unknown.keys().isdisjoint(run):
                    forms[start:end] = spellings
        for start, name in self._names.copies_in(tokens) if self._names else ():
            spans.append((start, end := start + len(name.tokens)))
            forms[start:end] = _name_forms(name, forms[start:end])
            if self._style.gaps.tables:
                gaps[start + 1 : end] = name.gaps[1:]
        return spans

    def _unknown_form(self, token: str) -> str:
        if token in self._unknown:
            return self._unknown[token]
        return capitalised(token) if self._style.unseen.decide(contexts.unseen(token)) else token

    def _ending(self, line: Line) -> str:
        if (end := line.closed()) and self._style.closed.decide(end):
            return ""
        context = line.ending(self._source)
        if (ending := self._style.marked_endings.decide(context)) is not None:
            return ending
        return self._style.unmarked_endings.decide(context) or ""


def _source_spellings(style: Style, source: Written) -> list[str]:
    """How each source token is written if it is copied."""
    if style.lower_case:
        return source.tokens
    text = "".join(source.forms)
    words = [token for token in source.tokens if kind_of(token) == WORD]
    if len(words) < 2 or not (text.isupper() or text.islower()):
        return source.forms
    # The case of a sentence that is typed all in one case says nothing about its names.
    unknown = capitalised if style.capital_names else str
    return [style.usual.get(token) or unknown(token) for token in source.tokens]


def _with_terms_as_words(
    tokens: Sequence[str], terms: Iterable[tuple[int, tuple[str, ...]]]
) -> list[str]:
    """The dot of `.NET` or `U.S.A.` neither joins a neighbour nor ends a sentence."""
    tokens = list(tokens)
    for start, run in terms:
        if word := next(filter(str.isalnum, run), None):
            tokens[start : start + len(run)] = [t if t.isalnum() else word for t in run]
    return tokens


def _name_forms(name: Written, usual: Sequence[str]) -> list[str]:
    """The source's forms, but `iPhone` keeps its capitals, and `café` for `Cafe` its accent."""
    forms = []
    for token, form, own in zip(name.tokens, name.forms, usual, strict=True):
        if form[0].isupper() and own != token:
            forms.append(capitalised(own) if own.islower() else own)
        else:
            forms.append(form)
    return forms


def _joined_runs(source: Written) -> list[slice]:
    """Where words are joined by punctuation, as in `AT&T` or an address."""
    runs: list[list[int]] = []
    for position, (token, gap) in enumerate(zip(source.tokens, source.gaps, strict=True)):
        if gap:
            runs.append([])
        if kind_of(token) == WORD:
            runs[-1].append(position)
    return [slice(words[0], words[-1] + 1) for words in runs if len(words) > 1]


def _occurrences(run: tuple[str, ...], tokens: Sequence[str]) -> list[int]:
    starts = (position for position, token in enumerate(tokens) if token == run[0])
    return [start for start in starts if tuple(tokens[start : start + len(run)]) == run]
