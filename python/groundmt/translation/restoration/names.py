"""Finds the names of several words that a translation has copied from its source."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from groundmt.data.tokenizer import FINAL_MARKS
from groundmt.translation.restoration.contexts import WORD, kind_of
from groundmt.translation.restoration.written import Written

# One word between two capitals is mostly no part of a name, as in `Hotel in Berlin`.
_LINK_LENGTHS = range(2, 4)


class Names:
    """Capitals count if two stand side by side, or around a link such as `de la` or `de l'`."""

    def __init__(self, source: Written) -> None:
        self._parts: dict[str, list[tuple[list[str], Written]]] = defaultdict(list)
        capitals = (n for n, form in enumerate(source.forms) if form[0].isupper())
        for first, last in pairwise(capitals):
            link, part = source.tokens[first + 1 : last], slice(first, last + 1)
            is_name = _is_link(link) if link else not _starts_sentence(source.tokens, first)
            if is_name and source.gaps[first + 1]:
                plain = list(map(_without_accents, source.tokens[part]))
                written = Written(source.tokens[part], source.forms[part], source.gaps[part], "")
                self._parts[plain[0]].append((plain, written))

    def copies_in(self, tokens: Sequence[str]) -> Iterator[tuple[int, Written]]:
        """Where each copy of a part of a name starts, and how the source writes it."""
        plain = list(map(_without_accents, tokens)) if self._parts else []
        for start, token in enumerate(plain):
            for part, written in self._parts.get(token, ()):
                if plain[start : start + len(part)] == part:
                    yield start, written


def _starts_sentence(tokens: Sequence[str], position: int) -> bool:
    for before in reversed(range(position)):
        if tokens[before] in FINAL_MARKS + ":":
            return True
        if kind_of(tokens[before]) == WORD:
            return False
    return True


def _is_link(tokens: Sequence[str]) -> bool:
    return len(tokens) in _LINK_LENGTHS and all(t.isalpha() or t == "'" for t in tokens)


@lru_cache(maxsize=1 << 16)
def _without_accents(token: str) -> str:
    letters = unicodedata.normalize("NFD", token)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
