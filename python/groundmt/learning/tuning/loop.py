"""Decode, merge the lists, optimise on them, and decode again (Och 2003)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from groundmt.data.arguments import plain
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
    merged, reach = None, 1.0
    for iteration in range(iterations + 1):
        lists = decode(tried[-1].copy())
        latest = lists if isinstance(lists, Pool) else Pool.of(list(lists))
        # The decoder's own choices count, even where another entry ties with them.
        scores.append(latest.score(latest.starts))
        if iteration == iterations or not len(latest.sentences):
            break
        merged = (merged or latest).merged(latest)
        del lists, latest
        # The lists say little about distant weights, so a step can ruin the output. Its lists are
        # a useful warning, but the next step starts from the best weights, and is shorter.
        start = tried[-1]
        if scores[-1] < scores[0]:
            start, reach = tried[int(np.argmax(scores))], reach / 2
        elif scores[-1] == max(scores):
            reach = min(2 * reach, 1.0)
        if (missing := merged.features.shape[1] - len(start)) < 0:
            raise InputError(f"there are {len(start)} weights, but the lists have fewer features")
        current = np.pad(start, (0, missing))
        optimum = optimize(merged, current, (plain(seed) + iteration) % 2**64)
        if np.array_equal(optimum, current):
            break
        tried.append(_part_of_the_way(merged, current, optimum, reach))
    best = int(np.argmax(scores))
    return Tuning(tried[best], scores[best], scores)


def _part_of_the_way(pool: Pool, start: Array, end: Array, share: float) -> Array:
    """Optimizers change the scale freely, so `start` is first brought to that of `end`."""
    if share == 1:
        return end
    before, after = (pool.spread(pool.model_scores(weights)) for weights in (start, end))
    return share * end + (1 - share) * (after / before if before and after else 1) * start
