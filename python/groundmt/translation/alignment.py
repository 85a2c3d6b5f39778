"""Word alignment, its files and its error rate."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator

from groundmt import _native, progress
from groundmt.data.arguments import several
from groundmt.data.files import PathLike, name_of, open_blocks, write_text
from groundmt.errors import InputError, naming

DEFAULT_SYMMETRIZATION = "grow-diag-final-and"

_LINES_AT_ONCE = 10_000
_log = logging.getLogger(__name__)


def align(
    sources: Iterable[str] | _native.text.Corpus,
    targets: Iterable[str] | _native.text.Corpus,
    *,
    symmetrization: str = DEFAULT_SYMMETRIZATION,
    threads: int | None = None,
) -> _native.text.Alignments:
    """Link the words of tokenised sentence pairs, learning from those pairs alone.

    Item n of the result lists the (source, target) positions of pair n, sorted and from 0.
    A pair with an empty side or more than 1,000 words on one gets no links, and a warning.
    """
    with progress.step("Aligning words"):
        alignments, empty, too_long = _native.align.align_corpora(
            as_corpus(sources), as_corpus(targets), symmetrization, threads
        )
    limit = _native.align.MAX_LENGTH
    for count, cause in (empty, "an empty side"), (too_long, f"a side of over {limit} words"):
        if count:
            _log.warning("left %d of %d pairs unaligned for %s", count, len(alignments), cause)
    return alignments


def as_corpus(lines: Iterable[str] | _native.text.Corpus) -> _native.text.Corpus:
    return lines if isinstance(lines, _native.text.Corpus) else _native.text.Corpus(several(lines))


def read_corpus(path: PathLike) -> _native.text.Corpus:
    with open_blocks(path) as blocks:
        return _native.text.Corpus.parse(blocks)


def read_bitext(
    path: PathLike, *, threads: int | None = None
) -> tuple[_native.text.Corpus, _native.text.Corpus]:
    """The two sides of a file of tokenised `source ||| target` lines."""
    with open_blocks(path) as blocks, naming(name_of(path)):
        return _native.align.parse_bitext(blocks, threads)


def read_alignments(path: PathLike, *, threads: int | None = None) -> _native.text.Alignments:
    """Read a line of `i-j` links for each pair: source position, then target, from 0."""
    with open_blocks(path) as blocks, naming(name_of(path)):
        return _native.align.parse_alignments(blocks, threads)


def write_alignments(path: PathLike, alignments: _native.text.Alignments) -> None:
    write_text(path, format_alignments(alignments))


def format_alignments(alignments: _native.text.Alignments) -> Iterator[str]:
    """The text of a link file, in pieces of many lines."""
    for start in range(0, len(alignments), _LINES_AT_ONCE):
        yield _native.align.format_alignments(alignments, start, _LINES_AT_ONCE)


def alignment_error_rate(
    alignments: Iterable[Iterable[tuple[int, int]]],
    *,
    sure: Iterable[Iterable[tuple[int, int]]],
    possible: Iterable[Iterable[tuple[int, int]]] | None = None,
) -> float:
    """Och and Ney's (2003) error rate, from 0 to 1. Sure links always count as possible."""
    found, required = list(map(set, alignments)), list(map(set, sure))
    allowed = required if possible is None else list(map(set, possible))
    for gold in required, allowed:
        if len(gold) != len(found):
            raise InputError(f"{len(found)} pairs are aligned, but {len(gold)} have gold links")
    matches = sum(
        len(links & needed) + len(links & (needed | optional))
        for links, needed, optional in zip(found, required, allowed, strict=True)
    )
    total = sum(map(len, found)) + sum(map(len, required))
    return 1 - matches / total if total else 0.0
