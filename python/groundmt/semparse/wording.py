"""The counts by which a parser of either method tells a question from nonsense."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from statistics import fmean

from groundmt import _native

ANY, EDGE, NAME = _native.semparse.ANY, _native.semparse.EDGE, _native.semparse.NAME

QUESTION_ORDER = 3


def outline(marked: Iterable[tuple[str, bool]]) -> list[str]:
    """The words, with NAME for each run of those that are marked as part of a name."""
    runs = groupby(marked, itemgetter(1))
    return [word for is_name, run in runs for word in ([NAME] if is_name else [w for w, _ in run])]


def word_contexts(
    outlines: Sequence[Sequence[str]], meanings: Mapping[str, float]
) -> list[tuple[str, str, float]]:
    """Two words, and how much meaning the word between them carries on average, from 0 to 1."""
    between = defaultdict(list)
    for words in outlines:
        padded = [EDGE, *words, EDGE]
        for left, word, right in zip(padded, words, padded[2:], strict=False):
            for context in (left, right), (left, ANY), (ANY, right):
                between[context].append(1.0 if word == NAME else meanings.get(word, 0.0))
    return [(left, right, round(fmean(found), 3)) for (left, right), found in between.items()]
