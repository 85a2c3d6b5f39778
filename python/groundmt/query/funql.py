"""FunQL (Kate, Wong and Mooney 2005): each function maps sets to a set."""

import operator
from collections.abc import Iterable, Set
from functools import reduce

from groundmt.query.limits import Budget, QueryError
from groundmt.query.relations import (
    BY_COUNT,
    Extreme,
    Number,
    Ranking,
    Relation,
    count_winners,
    total,
    winners,
)
from groundmt.query.schema import Schema
from groundmt.query.terms import Compound, Term, Variable

_NOTHING: Set[Term] = frozenset()
_BY_MEASURE: dict[str, Extreme] = {"largest_one": max, "smallest_one": min}


class FunQL:
    """The functions of one schema: `type(X)`, `relation_1(X)`, `relation_2(X)` and so on."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._types: dict[str, Relation] = {}
        self._steps: dict[str, tuple[Relation, int]] = {}
        self._comparisons: dict[str, tuple[Ranking, bool]] = {}
        for (name, arity), relation in schema.relations.items():
            if arity == 1:
                self._types[name] = relation
            elif arity == 2:
                self._steps |= {f"{name}_1": (relation, 0), f"{name}_2": (relation, 1)}
        for name, ranking in schema.comparatives.items():
            self._comparisons |= {f"{name}_1": (ranking, False), f"{name}_2": (ranking, True)}

    def run(self, query: Term, budget: Budget) -> Set[Term]:
        match query:
            case Compound("answer", (Variable(), _)):
                raise QueryError("answer(Variable, Goal) is no FunQL; set the language to prolog")
        name, argument = self._split(query)
        return self._evaluate(argument if name == "answer" else query, budget)

    def _split(self, query: Term) -> tuple[str | None, Term]:
        """The function and argument of `f(X)`; no function for any other term."""
        if isinstance(query, Compound) and len(query.arguments) == 1:
            return self._schema.aliases.get(query.name, query.name), query.arguments[0]
        return None, query

    def _peel_types(self, query: Term) -> tuple[list[Set[Term]], Term]:
        """The members of the types in `type(type(... X))` that are not implied, and X."""
        names = []
        name, argument = self._split(query)
        while name in self._types:
            names.append(name)
            query = argument
            name, argument = self._split(query)
        said = [*names, query.name] if isinstance(query, Compound) else names
        return [self._types[n].members for n in names if not self._schema.implied(n, said)], query

    def _evaluate(self, query: Term, budget: Budget) -> Set[Term]:
        result = self._apply(query, budget)
        budget.spend(len(result) + 1)
        return result

    def _apply(self, query: Term, budget: Budget) -> Set[Term]:
        name, argument = self._split(query)
        if name in self._types:
            types, rest = self._peel_types(query)
            return _restrict(self._evaluate(rest, budget), types)
        if name in self._steps:
            relation, start = self._steps[name]
            links = relation.links(start)
            things = self._evaluate(argument, budget)
            return frozenset().union(*[links.get(thing, _NOTHING) for thing in things])
        if name in self._schema.superlatives:
            return self._schema.superlatives[name].first(self._evaluate(argument, budget))
        if name in self._comparisons:
            ranking, ahead = self._comparisons[name]
            return ranking.beyond(self._evaluate(argument, budget), ahead)
        if name in BY_COUNT:
            return self._by_count(name, argument, budget)
        if name in _BY_MEASURE:
            measures = self._measures(name, argument, budget)
            extreme = _BY_MEASURE[name]
            return winners({thing: extreme(ns) for thing, ns in measures.items()}, extreme)
        if name == "sum":
            measures = self._measures(name, argument, budget)
            return {total([number for numbers in measures.values() for number in numbers])}
        if name == "count":
            return {len(self._evaluate(argument, budget))}
        if query == "all":
            return self._schema.entities
        match query:
            case Compound("intersection", (left, right)):
                return self._evaluate(left, budget) & self._evaluate(right, budget)
            case Compound("exclude", (left, right)):
                return self._evaluate(left, budget) - self._evaluate(right, budget)
        return self._schema.denotation(query)

    def _measures(self, caller: str, query: Term, budget: Budget) -> dict[Term, list[Number]]:
        """`measure_1(X)`, keeping whose each number is: two things may have the same."""
        name, argument = self._split(query)
        if name not in self._steps:
            raise QueryError(f"{caller} expects a measure, as in {caller}(measure_1(...))")
        relation, start = self._steps[name]
        links = relation.links(start)
        return {
            thing: numbers
            for thing in self._evaluate(argument, budget)
            if (numbers := [n for n in links.get(thing, ()) if isinstance(n, Number)])
        }

    def _by_count(self, caller: str, query: Term, budget: Budget) -> Set[Term]:
        """`most(type(relation(X)))`: the members of the type that are linked to the most of X."""
        types, rest = self._peel_types(query)
        name, argument = self._split(rest)
        if name not in self._steps:
            raise QueryError(f"{caller} expects a relation, as in {caller}(type(relation_2(...)))")
        relation, start = self._steps[name]
        links = relation.links(1 - start)
        candidates = _restrict(types[0], types[1:]) if types else links.keys()
        counted = self._evaluate(argument, budget)
        budget.spend(len(candidates))
        return count_winners(
            {thing: len(counted & links.get(thing, _NOTHING)) for thing in candidates}, caller
        )


def _restrict(things: Set[Term], types: Iterable[Set[Term]]) -> Set[Term]:
    return reduce(operator.and_, types, things)
