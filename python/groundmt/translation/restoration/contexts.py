"""What each decision of a restorer may look at. Learning and restoring both read it from here.

A template names fields of its context, and has the least gain for which a rule is kept.
"""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from groundmt.data.tokenizer import is_unspaced_letter
from groundmt.translation.restoration.written import Written

WORD, UNSPACED = "word", "unspaced"


class GapContext(NamedTuple):
    """Is there a space between `left` and `right`?"""

    before: str
    left: str
    right: str
    after: str
    left_kind: str
    right_kind: str
    before_shape: str
    left_shape: str
    right_shape: str
    after_shape: str
    left_category: str
    right_category: str
    earlier_gap: str
    source_dashes: str


GAP_TEMPLATES = {
    "right_category": 1,
    "left_category": 1,
    "right_kind": 1,
    "left_kind": 1,
    "left_kind right_kind": 1,
    "left_shape right_shape": 2,
    "left_shape right_shape after_shape": 2,
    "source_dashes right_kind": 2,
    "earlier_gap left_kind right_kind": 1,
    "earlier_gap before_shape left_shape right_shape": 2,
    "source_dashes left right_kind": 3,
    "source_dashes right_kind after": 3,
    "earlier_gap left_kind right": 3,
    "earlier_gap before left right_kind": 3,
    "left right after": 2,
    "earlier_gap before left right": 2,
}


class CapitalContext(NamedTuple):
    """Does any word get a capital here, at the start of a line or after the punctuation `lead`?"""

    place: str
    lead: str
    last_mark: str
    gap: str
    before: str
    before_shape: str


CAPITAL_TEMPLATES = {
    "place": 1,
    "place last_mark gap": 1,
    "place lead gap": 2,
    "before_shape lead": 2,
    "before lead": 2,
}


class FormContext(NamedTuple):
    """How is a token written that the corpus writes in several ways?"""

    token: str
    kind: str
    gaps: str
    left: str
    right: str
    left_case: str


FORM_TEMPLATES = {
    "token kind": 1,
    "token kind gaps": 2,
    "token left_case": 2,
    "token right": 2,
    "left token": 2,
    "left token right": 2,
}


class UnseenContext(NamedTuple):
    """Does a word have a capital, if neither the corpus nor the source shows it?"""

    last_two: str
    last_four: str


UNSEEN_TEMPLATES = {"": 5, "last_two": 5, "last_four": 3}


class ClosedContext(NamedTuple):
    """Does the punctuation at the end of a line, such as `."`, leave no place for a final mark?"""

    last_kind: str
    last_kinds: str


CLOSED_TEMPLATES = {"last_kind": 1, "last_kinds": 2}


class EndingContext(NamedTuple):
    """Which final marks does the translation get?"""

    marks: str
    last_mark: str
    source_first: str
    source_start: str
    source_clause: str
    source_clause_start: str
    source_last: str
    first: str
    start: str
    clause: str
    clause_start: str
    last: str


# For a source with a final mark.
MARKED_TEMPLATES = {"last_mark": 1, "marks": 1, "marks first": 3}
# For one without, which may be a question that was typed in haste.
UNMARKED_TEMPLATES = {
    "": 1,
    "source_first": 1,
    "first": 1,
    "source_last": 3,
    "last": 3,
    "source_start": 2,
    "start": 2,
    "source_clause": 2,
    "clause": 2,
    "source_clause_start": 2,
    "clause_start": 2,
}


class Line:
    """Tokens, and the kind of each: `WORD`, `UNSPACED`, or the punctuation itself.

    A straight quote's kind also says whether it opens or closes a pair. The lists end with an
    empty string, which is thus the neighbour of both the first token and the last.
    """

    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = [*tokens, ""]
        self.kinds = list(map(kind_of, self.tokens))
        for quote in "\"'":
            if quote in tokens:
                places = [place for place, token in enumerate(tokens) if token == quote]
                for opening, closing in zip(places[::2], places[1::2], strict=False):
                    self.kinds[opening], self.kinds[closing] = quote + "(", quote + ")"

    def doubtful_gaps(self) -> list[int]:
        """The tokens that may touch the one before. Two words that did would be one token."""
        kinds = self.kinds
        return [n for n in range(1, len(kinds) - 1) if kinds[n] != WORD or kinds[n - 1] != WORD]

    def possible_starts(self) -> list[int]:
        """The words that follow no word."""
        kinds = self.kinds
        return [n for n, kind in enumerate(kinds) if kind == WORD and kinds[n - 1] != WORD]

    def gap(self, position: int, gaps: Sequence[str], source_dashes: str) -> GapContext:
        tokens, kinds, left = self.tokens, self.kinds, position - 1
        return GapContext(
            tokens[left - 1],
            tokens[left],
            tokens[position],
            tokens[position + 1],
            kinds[left],
            kinds[position],
            self._shape(left - 1),
            self._shape(left),
            self._shape(position),
            self._shape(position + 1),
            _category(tokens[left]),
            _category(tokens[position]),
            gaps[left],
            source_dashes if tokens[position] == "-" else "",
        )

    def capital(self, position: int, gaps: Sequence[str]) -> CapitalContext:
        kinds, before = self.kinds, position - 1
        while kinds[before] not in (WORD, UNSPACED, ""):
            before -= 1
        return CapitalContext(
            "inside" if kinds[before] else "start",
            " ".join(kinds[before + 1 : position]),
            kinds[position - 1],
            gaps[position],
            self.tokens[before],
            self._shape(before),
        )

    def form(self, position: int, gaps: Sequence[str], forms: Sequence[str]) -> FormContext:
        tokens, kind = self.tokens, self.kinds[position]
        if kind != WORD:
            # Neighbours would mix the corpus's styles, even within a pair of quotes.
            spacing = "|".join(gaps[position : position + 2]) if kind == tokens[position] else ""
            return FormContext(tokens[position], kind, spacing, "", "", "")
        # The first word's capital says nothing about the second.
        after_name = position > 1 and forms[position - 1][:1].isupper()
        return FormContext(
            tokens[position],
            kind,
            "",
            tokens[position - 1],
            tokens[position + 1],
            "capital" if after_name else "",
        )

    def closed(self) -> ClosedContext | None:
        """None for a line that ends with a word."""
        last = self.kinds[-2]
        return (
            None if last in (WORD, UNSPACED) else ClosedContext(last, " ".join(self.kinds[-3:-1]))
        )

    def ending(self, source: tuple[str, ...]) -> EndingContext:
        """`source` is what `source_fields` gives."""
        return EndingContext._make(source + _edges(self.tokens[:-1]))

    def _shape(self, position: int) -> str:
        token, kind = self.tokens[position], self.kinds[position]
        if kind != WORD:
            return kind
        return "number" if token[0].isdigit() else "letter" if len(token) == 1 else WORD


def unseen(word: str) -> UnseenContext:
    return UnseenContext(word[-2:], word[-4:])


def source_fields(source: Written) -> tuple[str, ...]:
    """The source's part of an `EndingContext`. Folding makes `GROSS` the same word as `groß`."""
    marks = source.ending.replace(" ", "")
    return marks, marks[-1:], *map(str.casefold, _edges(source.tokens))


def source_dashes(source: Written) -> str:
    """Whether it has hyphens, dashes or both. They are one token; the target tends to follow."""
    if "-" not in source.tokens:
        return "none"
    gaps = (gap for token, gap in zip(source.tokens, source.gaps, strict=True) if token == "-")
    return " ".join(sorted({"dash" if gap else "hyphen" for gap in gaps}))


@lru_cache(maxsize=1 << 16)
def kind_of(token: str) -> str:
    if is_unspaced_letter(token):
        return UNSPACED
    return WORD if token[:1].isalnum() or (token[1:2] and token[0] != "'") else token


def _edges(tokens: Sequence[str]) -> tuple[str, ...]:
    """One and two tokens from the start, and from the last punctuation on; then the last token."""
    mark = len(tokens) - 2
    while mark >= 0 and (len(tokens[mark]) > 1 or tokens[mark].isalnum()):
        mark -= 1
    clause = tokens[mark:] if mark >= 0 else ()
    return tuple(map(" ".join, (tokens[:1], tokens[:2], clause[:2], clause[:3], tokens[-1:])))


def _category(token: str) -> str:
    return unicodedata.category(token[0])
