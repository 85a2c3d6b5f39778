"""Pairwise ranking optimisation (Hopkins and May 2011)."""

import numpy as np
from scipy.special import expit

from groundmt.learning.line_search import Array
from groundmt.learning.tuning.descent import minimize_near
from groundmt.learning.tuning.pool import Pool

_ROUNDS = 5
_DRAWN_PAIRS = 250
_KEPT_PAIRS = 50
# In place of the paper's interpolation with the previous weights.
_PULL = 300.0


def pro(pool: Pool, weights: Array, seed: int) -> Array:
    """The running mean of several rankers, after the round where it scores best.

    The gains favour long entries while the winners are too short, and the reverse, so a single
    ranker overshoots. Each one gets the gains under the mean of those before it.
    """
    random, rankers, means = np.random.default_rng(seed), [], [weights]
    for _ in range(_ROUNDS):
        rankers.append(_ranker(pool, pool.gains(means[-1]), weights, random))
        means.append(np.mean(rankers, axis=0))
    return max(means[1:], key=lambda mean: pool.score(pool.winners(mean)))


def _ranker(pool: Pool, gains: Array, weights: Array, random: np.random.Generator) -> Array:
    """Logistic regression on random pairs of a list's entries whose gains differ most."""
    shape = 2, len(pool.starts), _DRAWN_PAIRS
    pairs = pool.starts[:, None] + random.integers(pool.lengths[:, None], size=shape)
    kept = np.argsort(gains[pairs[1]] - gains[pairs[0]], kind="stable")[None, :, :_KEPT_PAIRS]
    better, worse = np.take_along_axis(pairs, kept, axis=2).reshape(2, -1)
    differ = gains[better] > gains[worse]
    differences = pool.features[better[differ]] - pool.features[worse[differ]]

    def loss(candidate: Array) -> tuple[float, Array]:
        margins = np.asarray(differences @ candidate)
        return float(np.logaddexp(0, -margins).sum()), -np.asarray(expit(-margins) @ differences)

    return minimize_near(loss, weights, _PULL)
