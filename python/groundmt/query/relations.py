"""The sets of rows on which both query languages run."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from groundmt.data.garbage import without_garbage_collection
from groundmt.query.limits import QueryError
from groundmt.query.terms import Term

Row: TypeAlias = tuple[Term, ...]
Number: TypeAlias = int | float
Extreme: TypeAlias = Callable[[Iterable[Number]], Number]
"""`max` or `min`."""

BY_COUNT: dict[str, Extreme] = {"most": max, "fewest": min}


class Relation:
    """Distinct rows, indexed on first use. Two threads may both build an index: they agree."""

    def __init__(self, rows: Collection[Row]) -> None:
        self.rows = rows
        self._indexes: dict[tuple[int, ...], Mapping[Row, list[Row]]] = {}
        self._links: dict[int, Mapping[Term, Set[Term]]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """Without the indexes, to which another thread may be adding."""
        return Relation, (self.rows,)

    def index(self, columns: tuple[int, ...]) -> Mapping[Row, list[Row]]:
        """The rows, by their values in some columns."""
        if columns not in self._indexes:
            index: dict[Row, list[Row]] = {}
            with without_garbage_collection():
                for row in self.rows:
                    index.setdefault(tuple([row[column] for column in columns]), []).append(row)
            self._indexes[columns] = index
        return self._indexes[columns]

    def links(self, start: int) -> Mapping[Term, Set[Term]]:
        """For two columns: each value of column `start`, and the values that it is paired with."""
        if start not in self._links:
            with without_garbage_collection():
                self._links[start] = {
                    key[0]: frozenset([row[1 - start] for row in rows])
                    for key, rows in self.index((start,)).items()
                }
        return self._links[start]

    @cached_property
    def members(self) -> Set[Term]:
        """The values of the first column."""
        return frozenset([row[0] for row in self.rows])


@dataclass(frozen=True)
class Ranking:
    """Orders things by a measure, with the greatest or the least in front."""

    measure: Relation
    extreme: Extreme

    def __reduce__(self) -> tuple[object, ...]:
        return Ranking, (self.measure, self.extreme)

    @cached_property
    def _scores(self) -> Mapping[Term, Number]:
        return {
            thing: self.extreme(numbers)
            for thing, values in self.measure.links(0).items()
            if (numbers := [value for value in values if isinstance(value, Number)])
        }

    def scores(self, things: Iterable[Term]) -> dict[Term, Number]:
        """The measure of those things that have one. A number is its own measure."""
        known = self._scores
        return {
            thing: score for thing in things if isinstance(score := known.get(thing, thing), Number)
        }

    def first(self, things: Iterable[Term]) -> set[Term]:
        return winners(self.scores(things), self.extreme)

    def beyond(self, things: Iterable[Term], ahead: bool) -> set[Term]:
        """All that is ranked ahead of, or else behind, at least one of the things."""
        scores = self.scores(things).values()
        if not scores:
            return set()
        if (self.extreme is max) == ahead:
            bound = min(scores)
            return {thing for thing, score in self._scores.items() if score > bound}
        bound = max(scores)
        return {thing for thing, score in self._scores.items() if score < bound}


def winners(scores: Mapping[Term, Number], extreme: Extreme) -> set[Term]:
    """Everything that ties for the extreme score."""
    best = extreme(scores.values()) if scores else None
    return {thing for thing, score in scores.items() if score == best}


def count_winners(counts: Mapping[Term, int], name: str) -> set[Term]:
    """None at all can be the fewest, but not the most."""
    if name == "most" and not any(counts.values()):
        return set()
    return winners(counts, BY_COUNT[name])


def total(values: Iterable[Term]) -> Number:
    """The sum of the numbers, exactly rounded so that the order of a set does not show."""
    try:
        return math.fsum([value for value in values if isinstance(value, Number)])
    except OverflowError:
        raise QueryError("the sum is too large") from None
