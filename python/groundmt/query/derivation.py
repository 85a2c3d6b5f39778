"""Runs rules from the bottom up, by semi-naive evaluation (Bancilhon 1986)."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from groundmt.errors import naming
from groundmt.query.limits import Budget
from groundmt.query.prolog import Solver
from groundmt.query.relations import Relation, Row
from groundmt.query.schema import Schema, Signature, signature_of
from groundmt.query.tables import Table
from groundmt.query.terms import Compound, Term, size, variables_of


class Rule(NamedTuple):
    place: str
    head: Compound
    body: Term


def derive_group(
    rows: Mapping[Signature, set[Row]],
    rules: Sequence[Rule],
    recursive: Sequence[Rule],
    schema: Schema,
    steps: int,
) -> None:
    """Add to the `rows` what the rules conclude, and put them in the schema.

    The `recursive` ones among the rules run until they find nothing new.
    """
    budgets = {rule: Budget(steps) for rule in rules}

    def apply(
        chosen: Iterable[Rule], new: Mapping[Signature, Relation] | None = None
    ) -> dict[Signature, Relation]:
        """Gives the rows that it adds."""
        found: dict[Signature, set[Row]] = {signature: set() for signature in rows}
        for rule in chosen:
            solver, wanted = Solver(schema, budgets[rule]), variables_of(rule.head)
            with naming(rule.place):
                for table in (
                    solver.solve_anew(rule.body, wanted, new)
                    if new
                    else [solver.solve(rule.body, wanted)]
                ):
                    found[signature_of(rule.head)].update(_heads(rule.head, table, budgets[rule]))
        added = {signature: Relation(found[signature] - rows[signature]) for signature in rows}
        for signature, own in rows.items():
            own.update(added[signature].rows)
            schema.relations[signature] = Relation(own)
        return added

    def register() -> None:
        for signature in rows:
            schema.register(signature)

    apply(rule for rule in rules if rule not in recursive)
    if recursive:
        register()
        new = apply(recursive)
        while any(relation.rows for relation in new.values()):
            new = apply(recursive, new)
    register()


def _heads(head: Compound, table: Table, budget: Budget) -> Collection[Row]:
    if head.arguments == table.variables:
        return table.rows

    budget.spend(len(table.rows) * sum(size(part) - 1 for part in head.arguments))
    columns = [_instances(part, table) for part in head.arguments]
    for part, column in zip(head.arguments, columns, strict=True):
        if isinstance(part, Compound):
            budget.admit(column)
    return list(zip(*columns, strict=True))


def _instances(part: Term, table: Table) -> list[Term]:
    """What a part of a rule's head is in each row."""
    if isinstance(part, Compound) and part.arguments:
        arguments = zip(*[_instances(one, table) for one in part.arguments], strict=True)
        return [Compound(part.name, own) for own in arguments]
    if part in table.variables:
        return list(map(itemgetter(table.variables.index(part)), table.rows))
    return [part] * len(table.rows)
