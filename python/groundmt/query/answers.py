"""What a query finds."""

from collections.abc import Iterable
from typing import TypeAlias

Value: TypeAlias = "int | float | str | tuple[Value, ...] | None"
"""Only SQL finds None, and tuples: its rows of several columns."""

Answer: TypeAlias = tuple[Value, ...]
"""Without duplicates. Unless it is `Ordered`, it is sorted: numbers first, then names."""


class Ordered(tuple[Value, ...]):
    """An answer whose order the query asked for."""

    __slots__ = ()


def in_standard_order(values: Iterable[Value]) -> Answer:
    return tuple(sorted(set(values), key=_rank))


def is_nothing(answer: Iterable[Value]) -> bool:
    """SQL's MAX or SUM of no rows is a row of NULL."""
    return all(is_nothing(value) if isinstance(value, tuple) else value is None for value in answer)


def _rank(value: Value) -> tuple[int, object]:
    if isinstance(value, tuple):
        return 3, list(map(_rank, value))
    return (0, 0) if value is None else (2 if isinstance(value, str) else 1, value)
