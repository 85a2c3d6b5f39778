"""What the entries of a sentence's list are worth to a tuner."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from groundmt.errors import InputError
from groundmt.evaluation.chrf import sentence_chrf
from groundmt.translation.kbest import KBest

METRICS = ("bleu", "chrf")

ListJudge = Callable[[KBest], ArrayLike]
"""Gives each entry a gain, or a row of BLEU's statistics."""


def reference_judge(metric: str, references: Sequence[str]) -> ListJudge:
    """By one of `METRICS`, against references that are tokenised as the entries are."""
    if metric not in METRICS:
        raise InputError(f"the metric must be {', '.join(METRICS)} or a function, not {metric!r}")
    if not references:
        raise InputError(f"{metric} needs a reference")
    if metric == "chrf":
        return lambda entries: sentence_chrf(entries.texts, *references)
    return lambda entries: entries.bleu_statistics(references)


def remembered(worth: Callable[[str], float]) -> Callable[[str], float]:
    """A user's metric, which is checked, and called once for each distinct text."""
    return cache(lambda text: _checked(worth(text)))


def _checked(worth: object) -> float:
    if not isinstance(worth, Real | np.bool_) or not math.isfinite(worth):
        raise InputError(f"the metric must give a finite number, not {worth!r}")
    return float(worth)
