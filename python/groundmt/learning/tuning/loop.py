"""Decode, merge the lists, optimise on them, and decode again (Och 2003)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from groundmt.errors import InputError
from groundmt.learning.line_search import Array
from groundmt.learning.tuning.pool import Candidates, Pool

Optimizer = Callable[[Pool, Array, int], Array]
"""From the merged lists, the current weights and a seed to new weights, or to the same ones."""


@dataclass(frozen=True, eq=False)
class Tuning:
    weights: Array
    """Of all the weights that were decoded with, the first with the highest score."""
    score: float
    scores: list[float]
    """The score of each decoding, starting with that of the initial weights."""


def decode_and_merge(
    decode: Callable[[Array], Pool | Sequence[Candidates]],
    weights: ArrayLike,
    optimize: Optimizer,
    *,
    iterations: int = 15,
    seed: int = 0,
) -> Tuning:
    """Tune `weights` for `decode`, which gives a list for each sentence of the tuning set.

    It stops after `iterations` optimisations, or when one changes nothing. A feature that first
    appears in a later list starts at 0. Sentences with an empty list are left out of the score.
    """
    if iterations < 0:
        raise InputError(f"iterations must be 0 or more, not {iterations}")
    tried, scores = [np.array(weights, dtype=np.float64)], []
    merged = None
    for iteration in range(iterations + 1):
        lists = decode(tried[-1].copy())
        latest = lists if isinstance(lists, Pool) else Pool.of(list(lists))
        # The decoder's own choices count, even where another entry ties with them.
        scores.append(latest.score(latest.starts))
        if iteration == iterations or not len(latest.sentences):
            break
        merged = (merged or latest).merged(latest)
        # The first lists say little about distant weights, so an early step can ruin the output.
        # Its lists are a useful warning, but its weights are no place to go on from.
        start = tried[-1 if scores[-1] >= scores[0] else int(np.argmax(scores))]
        if (missing := merged.features.shape[1] - len(start)) < 0:
            raise InputError(f"there are {len(start)} weights, but the lists have fewer features")
        current = np.pad(start, (0, missing))
        optimum = optimize(merged, current, (seed + iteration) % 2**64)
        if np.array_equal(optimum, current):
            break
        tried.append(optimum)
    best = int(np.argmax(scores))
    return Tuning(tried[best], scores[best], scores)
