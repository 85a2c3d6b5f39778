"""Checks the texts that a metric is given, so that lists and sentences cannot be confused."""

from collections.abc import Iterable

from groundmt.data.arguments import several
from groundmt.errors import InputError


def sentence_texts(
    candidates: Iterable[str], references: tuple[str, ...]
) -> tuple[list[str], list[str]]:
    """One translation of a sentence or several, and its references."""
    if not references:
        raise InputError("a score needs a reference")
    if not all(isinstance(reference, str) for reference in references):
        raise InputError("each reference must be a string; pass several as further arguments")
    listed = [candidates] if isinstance(candidates, str) else several(candidates, "candidates")
    return as_lines(listed, "the candidates"), list(references)


def as_lines(texts: Iterable[str], name: str) -> list[str]:
    lines = list(texts)
    if isinstance(texts, str) or not all(issubclass(kind, str) for kind in set(map(type, lines))):
        raise InputError(
            f"{name} must be a list of strings, one for each sentence; "
            "pass further references as further arguments"
        )
    return lines
