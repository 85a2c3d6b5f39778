"""Puts any system's scores and features in the units that the learners' settings assume."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from groundmt.learning.reranking.lists import SCORE, NBestList

# Differences below this share of a feature's size are rounding.
_PRECISION = 1e-12

_log = logging.getLogger(__name__)


def dense_scales(lists: Sequence[NBestList]) -> dict[str, float]:
    """For each feature that most hypotheses have, its standard deviation within a list.

    In these units the same step sizes and margins suit any system's scores.
    """
    counts = Counter(name for given in lists for _, features in given.rows for name in features)
    dense = [name for name, count in counts.items() if 2 * count > counts[SCORE]]
    tables = [
        np.array([[features.get(name, 0.0) for name in dense] for _, features in given.rows])
        for given in lists
        if len(given.rows) > 1
    ]
    spreads = np.sqrt(np.mean([table.var(axis=0) for table in tables], axis=0))
    sizes = np.max([np.abs(table).max(axis=0) for table in tables], axis=0)
    return dict(
        zip(dense, np.where(spreads > _PRECISION * sizes, spreads, 1.0).tolist(), strict=True)
    )


def score_direction(lists: Sequence[NBestList]) -> float:
    steps = {
        math.copysign(1, later[SCORE] - earlier[SCORE])
        for given in lists
        for (_, earlier), (_, later) in pairwise(given.rows)
        if later[SCORE] != earlier[SCORE]
    }
    if steps != {1}:
        return 1.0
    _log.warning("the scores rise along every list, so they are taken as costs: lower is better")
    return -1.0
