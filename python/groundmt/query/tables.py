"""All solutions of a conjunction at once: a column for each variable, a row for each solution."""

from collections.abc import Callable, Collection, Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

from groundmt.query.limits import Budget
from groundmt.query.relations import Relation, Row
from groundmt.query.terms import Term, Variable


class Table(NamedTuple):
    variables: tuple[Variable, ...]
    rows: Collection[Row]

    def getter(self, variables: Sequence[Variable]) -> Callable[[Row], Row]:
        return columns_getter([self.variables.index(variable) for variable in variables])

    def bindings(self, row: Row) -> dict[Variable, Term]:
        return dict(zip(self.variables, row, strict=True))

    def project(self, variables: Iterable[Variable]) -> "Table":
        variables = tuple(variables)
        if variables == self.variables:
            return self
        return Table(variables, set(map(self.getter(variables), self.rows)))

    def join(self, variables: Sequence[Variable], relation: Relation, budget: Budget) -> "Table":
        """A hash join with a relation whose columns are the distinct `variables`."""
        shared = tuple([i for i, variable in enumerate(variables) if variable in self.variables])
        new = [i for i in range(len(variables)) if i not in shared]
        index = relation.index(shared)
        keys = map(self.getter([variables[i] for i in shared]), self.rows)
        partners = [index.get(key, ()) for key in keys]
        budget.spend((len(partners) + sum(map(len, partners))) * (len(self.variables) + len(new)))
        news = columns_getter(new)
        pairs = zip(self.rows, partners, strict=True)
        rows = [row + news(other) for row, others in pairs for other in others]
        return Table(self.variables + tuple([variables[i] for i in new]), rows)


TRUE = Table((), [()])
"""One solution, which binds nothing."""


def columns_getter(columns: Sequence[int]) -> Callable[[Row], Row]:
    if len(columns) > 1:
        return itemgetter(*columns)
    return itemgetter(slice(columns[0], columns[0] + 1) if columns else slice(0))
