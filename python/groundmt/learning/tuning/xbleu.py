"""Expected BLEU (Smith and Eisner 2006; Rosti et al. 2011), or the expectation of any gain."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from groundmt.learning.line_search import Array, checked_lists, checked_vector
from groundmt.learning.tuning.descent import minimize_near
from groundmt.learning.tuning.pool import Candidates, Pool

_PULL = 0.003
# How sharply the brevity penalty sets in, whose corner has no gradient.
_SHARPNESS = 200
# Added to the counts, which may all be 0 in a tiny set.
_SMOOTHING = 1e-3


def xbleu(pool: Pool, weights: Array, seed: int) -> Array:
    scale = 1.0 if pool.statistics.shape[1] > 1 else 1 / (float(np.ptp(pool.statistics)) or 1.0)

    def loss(candidate: Array) -> tuple[float, Array]:
        value, gradient = _expectation(pool, candidate)
        return -scale * value, -scale * gradient

    return minimize_near(loss, weights, _PULL)


def expected_score(
    features: Sequence[ArrayLike], statistics: Sequence[ArrayLike], weights: ArrayLike
) -> tuple[float, Array]:
    """The objective and its gradient, on lists as `line_search` takes them.

    An entry's probability is proportional to exp(model score). The objective is the logarithm of
    the BLEU of the expected statistics, from 0 to 1, or else the mean expected gain.
    """
    weights = checked_vector(weights, "weights")
    lists = checked_lists(features, statistics, len(weights))
    return _expectation(Pool.of([Candidates(*pair) for pair in lists]), weights)


def _expectation(pool: Pool, weights: Array) -> tuple[float, Array]:
    scores = pool.model_scores(weights)
    odds = np.exp(scores - pool.per_entry(np.maximum.reduceat(scores, pool.starts)))
    chances = odds / pool.per_entry(np.add.reduceat(odds, pool.starts))
    totals = np.einsum("e,es->s", chances, pool.statistics)
    if len(totals) > 1:
        value, slopes = _log_bleu(totals)
    else:
        value, slopes = totals[0] / len(pool.starts), np.array([1 / len(pool.starts)])
    worth = np.einsum("es,s->e", pool.statistics, slopes)
    advantage = worth - pool.per_entry(np.add.reduceat(chances * worth, pool.starts))
    return float(value), (chances * advantage) @ pool.features


def _log_bleu(totals: Array) -> tuple[float, Array]:
    """Its value, and its slope in each statistic."""
    matches, counts, (reference_length,) = np.split(totals + _SMOOTHING, [4, 8])
    shortfall = reference_length / counts[0] - 1
    penalty = np.logaddexp(0, _SHARPNESS * shortfall) / _SHARPNESS
    pressure = expit(_SHARPNESS * shortfall) / counts[0]
    slopes = np.concatenate([0.25 / matches, -0.25 / counts, [-pressure]])
    slopes[4] += pressure * (shortfall + 1)
    return float(np.log(matches / counts).mean() - penalty), slopes
