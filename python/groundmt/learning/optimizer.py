"""Stochastic subgradient descent on the ramp loss (McAllester and Keshet 2011)."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping

from groundmt.learning.settings import LearningSettings
from groundmt.translation.decoder import is_sparse_feature
from groundmt.translation.kbest import Translation
from groundmt.translation.weights import Weights

# Rule identities and rule bigrams. Every other feature changes with nearly every update.
_RARE_PREFIXES = ("R:", "RBS:", "RBT:")


class Optimizer:
    """Changes `weights` in place."""

    def __init__(
        self,
        weights: Weights,
        settings: LearningSettings,
        *,
        guided: bool,
        is_sparse: Callable[[str], bool] | None = None,
    ) -> None:
        """`guided` says whether references keep the translations fluent."""
        self._weights, self._settings = weights, settings
        self._is_rare = is_sparse or (lambda name: name.startswith(_RARE_PREFIXES))
        is_sparse = is_sparse or is_sparse_feature
        # Where rare senses are the right ones, feedback alone would learn to prefer all that is
        # improbable, and any junk that it overlooks would then grow into rules.
        held = settings.hold_dense and not guided
        self._floors = {n: w for n, w in weights.items() if held and not is_sparse(n)}
        self._steps = 0
        self._squares: defaultdict[str, float] = defaultdict(float)
        # Each change times the steps before it, which gives the mean weights (Daumé 2006).
        self._missed: defaultdict[str, float] = defaultdict(float)

    def step(self, hope: Translation | None, fear: Translation | None) -> bool:
        """Move towards the hope and away from the fear, if there are both and they differ."""
        self._steps += 1
        if not hope or not fear or hope.text == fear.text:
            return False
        changes = {
            name: self._change(name, slope)
            for name in {**hope.features, **fear.features}
            if (slope := hope.features.get(name, 0.0) - fear.features.get(name, 0.0))
        }
        self._weights.add(changes)
        return True

    def result(self) -> Mapping[str, float]:
        missed, steps = self._missed, max(self._steps, 1)
        return {name: last - missed.get(name, 0.0) / steps for name, last in self._weights.items()}

    def _change(self, name: str, slope: float) -> float:
        settings = self._settings
        rate = settings.learning_rate if self._is_rare(name) else settings.dense_rate
        if settings.adagrad:
            self._squares[name] += slope * slope
            rate /= math.sqrt(1 + self._squares[name])
        change = rate * slope
        if floor := self._floors.get(name):
            room = floor - self._weights[name]
            change = max(change, room) if floor > 0 else min(change, room)
        if settings.average:
            self._missed[name] += (self._steps - 1) * change
        return change
