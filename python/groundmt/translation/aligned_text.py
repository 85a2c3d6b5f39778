"""Tokenised sentence pairs and their word links, as rule extraction takes them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from groundmt import _native
from groundmt.data.parallel import in_step
from groundmt.errors import InputError
from groundmt.translation.alignment import as_corpus

Sentences: TypeAlias = Iterable[str] | _native.text.Corpus
Alignments: TypeAlias = Iterable[Sequence[tuple[int, int]]] | _native.text.Alignments


def aligned_text(
    sources: Sentences, targets: Sentences, alignments: Alignments
) -> tuple[_native.text.Corpus, _native.text.Corpus, _native.text.Alignments]:
    """The three in native form and of one length. What has that form already is not copied."""
    if not isinstance(alignments, _native.text.Alignments):
        alignments = _native.text.Alignments(_checked(alignments))
    parts: list[Any] = [as_corpus(sources), as_corpus(targets), alignments]
    names = "the source side", "the target side", "the alignment"
    return tuple(in_step(names, parts, lambda part, length: part.trimmed(length)))


def _checked(
    alignments: Iterable[Sequence[tuple[int, int]]],
) -> Iterator[Sequence[tuple[int, int]]]:
    """Refuses the links that are too far outside their sentence to be stored at all."""
    for line, links in enumerate(alignments, 1):
        pairs = [(source, target) for source, target in links]
        for source, target in pairs:
            if not (0 <= source < 1 << 16 and 0 <= target < 1 << 16):
                raise InputError(f"line {line}: the link {source}-{target} is outside its pair")
        yield pairs
