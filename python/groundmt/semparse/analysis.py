"""What a parser of either method finds in a question, and what decides whether it answers."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

Analysis: TypeAlias = tuple[list[float], float, list[tuple[str, list[float]]]]
"""The evidence of the wording, the best query's margin, and the queries with their features."""


class Gates(NamedTuple):
    """What a question must pass: two linear classifiers, and a limit on the meaning it has lost."""

    sense: Sequence[float] = ()
    confidence: Sequence[float] = ()
    greatest_loss: float = 1.0
