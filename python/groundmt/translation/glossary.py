"""Terms with fixed translations. Each becomes one token that only its own rules can translate."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Self

from groundmt.data.tokenizer import SPACE, Tokenizer
from groundmt.errors import InputError
from groundmt.translation.grammar import Grammar, Rule

# The word joiner: invisible where a term is shown, and in no vocabulary of the `words` tokenizer.
_MARK = "\u2060"

Terms = Mapping[str, str] | Iterable[tuple[str, str]]


class Glossary:
    """Tokenised terms and their translations. The decoder chooses among several for one term.

    `spellings` says how translations are written out. With `characters`, the tokens are those,
    and a term matches only where no letter or digit touches it.
    """

    def __init__(
        self,
        terms: Terms = (),
        spellings: Mapping[str, str] | None = None,
        characters: bool = False,
    ) -> None:
        self.pairs, self.spellings, self.characters = _pairs(terms), spellings or {}, characters
        self._targets: dict[str, dict[str, None]] = {}
        self._longest: dict[str, int] = {}
        for source, target in self.pairs:
            if not (words := source.split()):
                raise InputError(f"the glossary's term for {target!r} has no words")
            self._targets.setdefault(_token(words), {})[" ".join(target.split())] = None
            self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    @classmethod
    def of_raw(cls, terms: Terms, tokenizer: Tokenizer) -> Self:
        pairs: list[tuple[str, str]] = []
        spellings: dict[str, str] = {}
        for source, target in _pairs(terms):
            if not tokenizer(source):
                raise InputError(f"the glossary's term {source!r} has no words")
            translations = _tokenisations(target, tokenizer)
            pairs += product(_tokenisations(source, tokenizer), translations)
            spellings |= dict.fromkeys(translations, " ".join(target.split()))
        return cls(dict.fromkeys(pairs).keys(), spellings, tokenizer.kind == "characters")

    def __len__(self) -> int:
        return len(self.pairs)

    def mark(self, sentence: str) -> str:
        """With one token for each term. Of two that overlap, the first wins, then the longer."""
        return " ".join(token for token, _ in self.split(sentence.split())) if self else sentence

    def split(self, words: Sequence[str]) -> Iterator[tuple[str, int]]:
        """Each token of the marked sentence, and how many words it stands for."""
        start = 0
        while start < len(words):
            token, length = next(self._terms_at(words, start), (words[start], 1))
            yield token, length
            start += length

    def terms_in(self, marked: str) -> list[str]:
        tokens = dict.fromkeys(marked.split() if self else ())
        return [token for token in tokens if token in self._targets]

    def rules_for(self, terms: Iterable[str]) -> Grammar:
        return Grammar(
            Rule([term], target, links=[(0, n) for n in range(len(target.split()))])
            for term in terms
            for target in self._targets[term]
        )

    def spellings_for(self, sentence: str) -> dict[tuple[str, ...], str]:
        """How the translations of this sentence's terms are written out."""
        return {
            tuple(target.split()): self.spellings[target]
            for term in self.terms_in(self.mark(sentence))
            for target in self._targets[term]
            if target and target in self.spellings
        }

    def _terms_at(self, words: Sequence[str], start: int) -> Iterator[tuple[str, int]]:
        for end in range(min(start + self._longest.get(words[start], 0), len(words)), start, -1):
            neighbours = [*words[max(start - 1, 0) : start], *words[end : end + 1]]
            inside_a_word = self.characters and any(map(str.isalnum, neighbours))
            if not inside_a_word and (token := _token(words[start:end])) in self._targets:
                yield token, end - start


def _tokenisations(text: str, tokenizer: Tokenizer) -> list[str]:
    if tokenizer.kind == "characters":
        return [tokenizer(text).strip(f" {SPACE}")]
    # Inside a sentence, `Inc.` keeps the full stop that it loses at the end.
    return [tokenizer.word_by_word([text, "x"])[0], tokenizer(text)]


def _pairs(terms: Terms) -> list[tuple[str, str]]:
    if isinstance(terms, str | os.PathLike):
        raise InputError(
            "expected terms and their translations, which read_glossary reads from a file"
        )
    pairs = []
    for pair in terms.items() if isinstance(terms, Mapping) else terms:
        match pair:
            case (str(source), str(target)):
                pairs.append((source, target))
            case _:
                raise InputError(f"a glossary holds terms and their translations, not {pair!r:.60}")
    return pairs


def _token(words: Iterable[str]) -> str:
    return _MARK + f"{_MARK}_".join(words)
