"""Cuts lines of characters, which reach the limits of aligner and decoder within a paragraph."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from groundmt.data.parallel import ParallelText
from groundmt.translation.decoder import MAX_WORDS

# Each end of a line is a token too.
_LONGEST = MAX_WORDS - 2
_PIECE = rf"(?s)\S(?:.{{0,{_LONGEST - 2}}}\S)?(?!\S)|\S{{{_LONGEST}}}"
_LONG_PAIR = 300
_WORDS_PER_PIECE = 15


def is_long(line: str) -> bool:
    return len(line) > _LONGEST and len(unicodedata.normalize("NFC", line.strip())) > _LONGEST


def translate_in_pieces(
    lines: Sequence[str], translate: Callable[[list[str]], list[str]]
) -> list[str]:
    """Cuts at spaces where there are any, and keeps those spaces as they are."""
    lines = [unicodedata.normalize("NFC", line.strip()) for line in lines]
    done = iter(translate([piece for line in lines for piece in re.findall(_PIECE, line)]))
    return [re.sub(_PIECE, lambda _: next(done), line) for line in lines]


def cut_long_pairs(text: ParallelText) -> ParallelText:
    """Only a pair with as many words on each side shows where to cut."""
    return ParallelText.from_pairs(piece for pair in text for piece in _pieces_of_pair(*pair))


def _pieces_of_pair(source: str, target: str) -> Iterator[tuple[str, str]]:
    sources, targets = source.split(), target.split()
    if max(len(source), len(target)) <= _LONG_PAIR or len(sources) != len(targets):
        yield source, target
        return
    for start in range(0, len(sources), _WORDS_PER_PIECE):
        piece = slice(start, start + _WORDS_PER_PIECE)
        yield " ".join(sources[piece]), " ".join(targets[piece])
