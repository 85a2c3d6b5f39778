"""Minimum error rate training over fixed k-best lists (Och 2003).

For each sentence, `features` has a matrix with a row for each candidate. `statistics` has either
the matrix that `bleu_statistics` gives, and then the score is corpus BLEU from 0 to 100, or one
gain for each candidate, such as 1 for an exact match, and then the score is the mean gain.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from groundmt._native import scoring
from groundmt.errors import InputError
from groundmt.evaluation.bleu import STATISTICS_WIDTH

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Array = NDArray[np.float64]

# Products of four such values stay finite.
_LARGEST_VALUE = 1e60
_MAX_RANDOM_DRAWS = 1_000_000


class Segment(NamedTuple):
    """The steps over which one candidate has its list's highest model score."""

    start: float
    end: float
    candidate: int
    intercept: float
    slope: float


class Interval(NamedTuple):
    """The steps over which the tuning set has one score."""

    start: float
    end: float
    score: float


@dataclass(frozen=True)
class LineSearch:
    step: float
    score: float
    envelopes: list[list[Segment]]
    """Each sentence's upper envelope, from left to right."""
    surface: list[Interval]
    """The score of every step, from left to right."""
    lines: list[Array] = field(repr=False, compare=False)
    """For each sentence, a row for each candidate: its intercept and its slope."""

    def plot(
        self, sentences: Sequence[int] | None = None, steps: tuple[float, float] | None = None
    ) -> "Figure":
        """The envelopes of some sentences (the first three) above the score of all of them.

        `steps` is the range to show. It needs matplotlib, which the extra `plot` installs.
        """
        from groundmt.learning.line_search_plot import plot

        return plot(self, range(len(self.lines))[:3] if sentences is None else sentences, steps)


@dataclass(frozen=True, eq=False)
class Optimum:
    weights: Array
    score: float
    initial_score: float


def line_search(
    features: Sequence[ArrayLike],
    statistics: Sequence[ArrayLike],
    weights: ArrayLike,
    direction: ArrayLike,
    *,
    threads: int | None = None,
) -> LineSearch:
    """The best `step` for `weights + step * direction`: the middle of the best interval.

    >>> line_search([[[0, 0], [1, 1], [2, 4]]], [[0, 1, 0]], [0, -1], direction=[1, 0]).step
    2.0
    """
    weights, direction = checked_vector(weights, "weights"), checked_vector(direction, "direction")
    if len(weights) != len(direction):
        raise InputError(f"there are {len(weights)} weights but the direction has {len(direction)}")
    lists = checked_lists(features, statistics, len(weights))
    step, score, corners, surface = scoring.line_search(
        lists, weights.tolist(), direction.tolist(), threads
    )
    envelopes, lines = [], [rows @ np.column_stack([weights, direction]) for rows, _ in lists]
    for own, winners in zip(lines, corners, strict=True):
        ends = [start for start, _ in winners[1:]] + [inf]
        envelopes.append(
            [
                Segment(start, end, at, *own[at].tolist())
                for (start, at), end in zip(winners, ends, strict=True)
            ]
        )
    return LineSearch(step, score, envelopes, [Interval(*interval) for interval in surface], lines)


def optimize_weights(
    features: Sequence[ArrayLike],
    statistics: Sequence[ArrayLike],
    weights: ArrayLike,
    *,
    restarts: int = 19,
    random_directions: int = 10,
    seed: int = 0,
    threads: int | None = None,
) -> Optimum:
    """Climb by line searches from `weights`, and from `restarts` random points.

    Each round tries every coordinate and `random_directions` others. The result is `weights` unless
    others score higher. A feature that varies in no list keeps its weight.
    """
    if not (0 <= restarts <= _MAX_RANDOM_DRAWS and 0 <= random_directions <= _MAX_RANDOM_DRAWS):
        raise InputError(f"restarts and random_directions must be from 0 to {_MAX_RANDOM_DRAWS}")
    weights = checked_vector(weights, "weights")
    lists = checked_lists(features, statistics, len(weights))
    best, score, initial_score = scoring.optimize_weights(
        lists, weights.tolist(), restarts, random_directions, seed % 2**64, threads
    )
    return Optimum(np.array(best), score, initial_score)


def checked_lists(
    features: Sequence[ArrayLike], statistics: Sequence[ArrayLike], feature_count: int
) -> list[tuple[Array, Array]]:
    if len(features) != len(statistics):
        raise InputError(
            f"there are features for {len(features)} sentences but statistics for {len(statistics)}"
        )
    if not len(features):
        raise InputError("there are no k-best lists")
    lists = []
    for sentence, (its_features, its_statistics) in enumerate(
        zip(features, statistics, strict=True)
    ):
        rows = _numbers(its_features, f"features[{sentence}]")
        if not len(rows):
            raise InputError(f"the k-best list of sentence {sentence} is empty")
        if rows.shape[1:] != (feature_count,):
            raise InputError(
                f"features[{sentence}] has the shape {rows.shape}; "
                f"expected a row of {feature_count} for each candidate"
            )
        counts = _numbers(its_statistics, f"statistics[{sentence}]")
        if counts.shape not in [(len(rows),), (len(rows), 1), (len(rows), STATISTICS_WIDTH)]:
            raise InputError(
                f"statistics[{sentence}] has the shape {counts.shape}; expected a gain or "
                f"{STATISTICS_WIDTH} BLEU statistics for each of {len(rows)} candidates"
            )
        counts = counts.reshape(len(rows), -1)
        if counts.shape[1] > 1 and ((counts < 0).any() or (counts % 1).any()):
            raise InputError(f"statistics[{sentence}] must be counts, as BLEU's statistics are")
        lists.append((rows, counts))
    if len({counts.shape[1] for _, counts in lists}) > 1:
        raise InputError("some sentences have gains and others BLEU statistics")
    return lists


def checked_vector(values: ArrayLike, name: str) -> Array:
    vector = _numbers(values, name)
    if vector.ndim != 1:
        raise InputError(f"{name} must have one number for each feature")
    return vector


def _numbers(values: ArrayLike, name: str) -> Array:
    try:
        array = np.ascontiguousarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a dense array of numbers") from None
    if not (np.abs(array) < _LARGEST_VALUE).all():
        raise InputError(f"{name} must be finite, and smaller than {_LARGEST_VALUE}")
    return array
