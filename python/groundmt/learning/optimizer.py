"""Stochastic subgradient descent on the ramp loss (McAllester and Keshet 2011)."""

import copy
import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple, Self

from groundmt.learning.settings import LearningSettings
from groundmt.translation.decoder import is_sparse_feature
from groundmt.translation.kbest import Translation
from groundmt.translation.weights import Weights

# Rule identities and rule bigrams. Every other feature changes with nearly every update.
_RARE_PREFIXES = ("R:", "RBS:", "RBT:")


class OptimizerState(NamedTuple):
    weights: dict[str, float]
    squares: dict[str, float]
    missed: dict[str, float]
    steps: int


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
        self.weights, self._settings = weights, settings
        self._is_rare, self.is_sparse = is_sparse or _is_rare, is_sparse or _is_sparse
        # Where rare senses are the right ones, feedback alone would learn to prefer all that is
        # improbable, and any junk that it overlooks would then grow into rules.
        held = settings.hold_dense and not guided
        self._floors = {n: w for n, w in weights.items() if held and not self.is_sparse(n)}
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
        self.weights.add(changes)
        return True

    def result(self) -> Mapping[str, float]:
        missed, steps = self._missed, max(self._steps, 1)
        means = {name: last - missed.get(name, 0.0) / steps for name, last in self.weights.items()}
        # A feature that is no longer selected stays in `weights`, at 0.
        return {n: w for n, w in means.items() if w} if self._settings.max_features else means

    def state(self) -> OptimizerState:
        squares, missed = dict(self._squares), dict(self._missed)
        return OptimizerState(dict(self.weights.items()), squares, missed, self._steps)

    def restore(self, state: OptimizerState) -> None:
        # Going by way of 0 rounds nothing.
        self.weights.add(self.weights, scale=-1)
        self.weights.add(state.weights)
        self._squares = defaultdict(float, state.squares)
        self._missed, self._steps = defaultdict(float, state.missed), state.steps

    def copy(self) -> Self:
        """With weights of its own."""
        other = copy.copy(self)
        other.weights = Weights()
        other.restore(self.state())
        return other

    def _change(self, name: str, slope: float) -> float:
        settings = self._settings
        rate = settings.learning_rate if self._is_rare(name) else settings.dense_rate
        if settings.adagrad:
            self._squares[name] += slope * slope
            rate /= math.sqrt(1 + self._squares[name])
        change = rate * slope
        if floor := self._floors.get(name):
            room = floor - self.weights[name]
            change = max(change, room) if floor > 0 else min(change, room)
        if settings.average:
            self._missed[name] += (self._steps - 1) * change
        return change


def _is_rare(name: str) -> bool:
    return name.startswith(_RARE_PREFIXES)


def _is_sparse(name: str) -> bool:
    """Unlike the native function, this one pickles."""
    return is_sparse_feature(name)
