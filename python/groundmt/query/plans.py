"""Runs the steps of a conjunction, taking next the cheapest one whose inputs are bound."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from groundmt.query.limits import Budget, QueryError
from groundmt.query.relations import Relation
from groundmt.query.schema import match
from groundmt.query.tables import Table, columns_getter
from groundmt.query.terms import AND, ANONYMOUS, Compound, Term, Variable, variables_of


class Lookup(NamedTuple):
    """A goal whose solutions are known beforehand."""

    variables: Sequence[Variable]
    relation: Relation


class Computation(NamedTuple):
    """A goal that must wait until its inputs are bound."""

    variables: Sequence[Variable]
    inputs: Sequence[Variable]
    apply: Callable[[Table], Table]


Step: TypeAlias = Lookup | Computation


def select(patterns: Sequence[Term], relation: Relation, budget: Budget) -> Lookup:
    """The rows that match the patterns, as values of the patterns' variables."""
    whole = Compound(AND, tuple(patterns))
    variables = variables_of(whole)
    if variables == list(patterns):
        return Lookup(variables, relation)
    fixed = tuple([at for at, one in enumerate(patterns) if isinstance(one, str | int | float)])
    key = columns_getter(fixed)(whole.arguments)
    candidates = relation.index(fixed).get(key, ()) if fixed else relation.rows
    budget.spend(len(candidates) * len(patterns))
    free = [at for at, one in enumerate(patterns) if at not in fixed and one != ANONYMOUS]
    if [patterns[at] for at in free] == variables:
        return Lookup(variables, Relation(set(map(columns_getter(free), candidates))))
    rows = set()
    for row in candidates:
        bindings: dict[Variable, Term] = {}
        if match(whole, Compound(AND, row), bindings):
            rows.add(tuple(bindings.values()))
    return Lookup(variables, Relation(rows))


def run_steps(steps: list[Step], table: Table, wanted: Sequence[Variable], budget: Budget) -> Table:
    while steps:
        budget.spend(len(steps))
        costs = [_fan_out(step, table.variables) for step in steps]
        step = steps.pop(costs.index(min(costs)))
        if isinstance(step, Lookup):
            table = table.join(step.variables, step.relation, budget)
        else:
            _require(step.inputs, table)
            budget.spend(len(table.rows) * len(table.variables))
            table = step.apply(table)
        needed = set(wanted).union(*[later.variables for later in steps])
        table = table.project([variable for variable in table.variables if variable in needed])
    _require(wanted, table)
    return table.project(wanted)


def _fan_out(step: Step, bound: Sequence[Variable]) -> float:
    """How many rows the step is expected to make of one."""
    if isinstance(step, Computation):
        return 1 if all(variable in bound for variable in step.inputs) else math.inf
    shared = tuple([i for i, variable in enumerate(step.variables) if variable in bound])
    if len(shared) == len(step.variables) or not step.relation.rows:
        return 0
    return len(step.relation.rows) / len(step.relation.index(shared))


def _require(variables: Sequence[Variable], table: Table) -> None:
    for variable in variables:
        if variable not in table.variables:
            raise QueryError(f"no goal gives {variable.name} a value")
