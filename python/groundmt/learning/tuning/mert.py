"""Minimum error rate training (Och 2003), for a few dense features."""

import numpy as np

from groundmt.learning.line_search import Array, optimize_weights
from groundmt.learning.tuning.pool import Pool

# Features are sums of 32-bit values, so variation below this share of their size is rounding.
_ROUNDING = 1e-5


def mert(
    pool: Pool, weights: Array, seed: int, *, restarts: int = 2, threads: int | None = None
) -> Array:
    """Searches along uncorrelated combinations of the features.

    Counts, probabilities and lengths rise and fall together. The score has narrow ridges across
    their axes, where a search along the axes stalls.
    """
    features = pool.features.toarray()
    sizes = np.abs(features).max(axis=0)
    features -= pool.per_entry(np.add.reduceat(features, pool.starts) / pool.lengths[:, None])
    axes, coordinates = _principal_axes(features, sizes)
    # Unlike `@`, einsum gives the same bits on any number of cores.
    combined, start = np.einsum("ef,af->ea", features, axes), coordinates @ weights
    best = optimize_weights(
        [combined[rows] for rows in pool.lists()],
        [pool.statistics[rows] for rows in pool.lists()],
        start,
        restarts=restarts,
        seed=seed,
        threads=threads,
    )
    return weights + (best.weights - start) @ axes


def _principal_axes(centred: Array, sizes: Array) -> tuple[Array, Array]:
    """Rows of weights whose scores are uncorrelated and have variance 1, and the rows that give
    any weights' coordinates on those axes. What does not vary has no axis."""
    covariance = np.einsum("ef,eg->fg", centred, centred) / len(centred)
    spreads = np.sqrt(covariance.diagonal())
    scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > _ROUNDING * sizes)
    variances, vectors = np.linalg.eigh(covariance * np.outer(scales, scales))
    kept = variances > _ROUNDING**2
    lengths, rows = np.sqrt(variances[kept, None]), vectors.T[kept]
    return rows * scales / lengths, rows * spreads * lengths
