"""Prolog queries (Zelle and Mooney 1996) and the bodies of rules, solved by joins."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import partial

from groundmt.query import arithmetic
from groundmt.query.goals import conjuncts, outputs, unconnected, without_implied_types
from groundmt.query.limits import Budget, QueryError
from groundmt.query.plans import Computation, Lookup, Step, run_steps, select
from groundmt.query.relations import BY_COUNT, Ranking, Relation, Row, count_winners, total
from groundmt.query.schema import Schema, Signature, signature_of, unknown
from groundmt.query.tables import TRUE, Table
from groundmt.query.terms import AND, Compound, Term, Variable, size, variables_of, write_term

_PLANNING_STEPS = 10
"""Planning goes over each subterm about this often."""


def run_prolog(schema: Schema, query: Term, budget: Budget) -> Set[Term]:
    match query:
        case Compound("answer", (Variable() as wanted, goal)):
            return {row[0] for row in Solver(schema, budget).solve(goal, [wanted]).rows}
    raise QueryError("expected answer(Variable, Goal)")


class Solver:
    def __init__(self, schema: Schema, budget: Budget) -> None:
        self._schema = schema
        self._budget = budget

    def solve(self, goal: Term, wanted: Sequence[Variable], table: Table = TRUE) -> Table:
        """The values of `wanted` in the solutions of `goal` that extend a row of `table`."""
        goals = without_implied_types(conjuncts(goal), self._schema)
        uses = Counter([*wanted, *table.variables, *[v for g in goals for v in variables_of(g)]])
        shared = {variable for variable, count in uses.items() if count > 1}
        bindable = set(table.variables).union(*map(outputs, goals))
        self._budget.spend(_PLANNING_STEPS * size(goal))
        steps: list[Step] = []
        chosen: set[Variable] = set()
        for goal in goals:
            match goal:
                case Compound(name, (Variable() as subject, inner)) if (
                    name in self._schema.superlatives
                ):
                    exported = [v for v in variables_of(goal) if v in shared]
                    steps.append(self._superlative(name, subject, inner, exported, chosen))
                    chosen.update(exported)
                case _:
                    steps += self._steps(goal, shared, bindable)
        return run_steps(steps, table, wanted, self._budget)

    def solve_anew(
        self, goal: Term, wanted: Sequence[Variable], new: Mapping[Signature, Relation]
    ) -> Iterator[Table]:
        """Only the solutions that use one of the `new` rows of the relations that are growing."""
        goals = without_implied_types(conjuncts(goal), self._schema)
        growing = {
            at: one
            for at, one in enumerate(goals)
            if isinstance(one, Compound) and signature_of(one) in new
        }
        for at, one in growing.items():
            if len(growing) > 1:  # The others are joined with all of it, which takes a new index.
                self._budget.spend(len(self._schema.relations[signature_of(one)].rows))
            variables, start = self._select(one.arguments, new[signature_of(one)])
            others = Compound(AND, (*goals[:at], *goals[at + 1 :]))
            yield self.solve(others, wanted, Table(tuple(variables), start.rows))

    def _steps(self, goal: Term, shared: Set[Variable], bindable: Set[Variable]) -> list[Step]:
        """`shared` variables also occur outside the goal; `bindable` ones can get a value there."""
        if not isinstance(goal, Compound):
            raise unknown(goal)
        schema, (name, arguments) = self._schema, goal
        if (relation := schema.relations.get(signature_of(goal))) is not None:
            return [self._select(arguments, relation)]
        variables = variables_of(goal)
        exported = [variable for variable in variables if variable in shared]
        match arguments:
            case (subject, constant) if name == "const":
                entities = Relation([(entity,) for entity in schema.denotation(constant)])
                return [self._select([subject], entities)]
            case (Variable() as subject, Variable() as counted, inner) if name in BY_COUNT:
                return [self._by_count(name, subject, counted, inner, exported)]
            case (inner,) if name == "not":
                inputs = [variable for variable in variables if variable in bindable]
                return [Computation(inputs, inputs, partial(self._negate, inner, inputs))]
            case (Variable() as subject, inner, result) if name in ("count", "sum"):
                inputs = [v for v in variables_of(inner) if v in bindable and v != subject]
                apply = partial(self._aggregate, name, subject, inner, result, inputs)
                return [Computation([*inputs, *variables_of(result)], inputs, apply)]
            case (left, right) if name in schema.comparatives:
                return self._compare(schema.comparatives[name], left, right, write_term(goal))
            case (left, right) if name in arithmetic.ORDERS or name in ("\\=", "\\=="):
                return [Computation(variables, variables, partial(self._test, name, left, right))]
            case (left, right) if name in ("is", "member"):
                apply = partial(self._generate, name, left, right)
                return [Computation(variables, variables_of(right), apply)]
        raise unknown(goal)

    def _select(self, patterns: Sequence[Term], relation: Relation) -> Lookup:
        return select(patterns, relation, self._budget)

    def _superlative(
        self,
        name: str,
        subject: Variable,
        goal: Term,
        exported: Sequence[Variable],
        chosen: Set[Variable],
    ) -> Lookup:
        """Ranks all its solutions, apart for each value that an earlier superlative chose."""
        table = self.solve(goal, _distinct([subject, *exported]))
        key = table.getter([variable for variable in table.variables[1:] if variable in chosen])
        groups: dict[Row, set[Term]] = {}
        for row in table.rows:
            groups.setdefault(key(row), set()).add(row[0])
        first = {group: self._schema.superlatives[name].first(groups[group]) for group in groups}
        return Lookup(
            table.variables, Relation([row for row in table.rows if row[0] in first[key(row)]])
        )

    def _by_count(
        self,
        name: str,
        subject: Variable,
        counted: Variable,
        goal: Term,
        exported: Sequence[Variable],
    ) -> Lookup:
        if subject == counted:
            raise QueryError(f"{name} expects two different variables")
        table = self.solve(goal, _distinct([subject, counted, *exported]))
        counts = dict(Counter([row[0] for row in table.project([subject, counted]).rows]))
        # What passes the goals that have nothing to do with the count takes part, if only with 0.
        others = unconnected(conjuncts(goal), counted, subject)
        if any(subject in outputs(other) for other in others):
            candidates = self.solve(Compound(AND, tuple(others)), [subject])
            counts = {row[0]: counts.get(row[0], 0) for row in candidates.rows}
        winners = count_winners(counts, name)
        if set(exported) <= {subject}:
            return Lookup([subject], Relation([(winner,) for winner in winners]))
        return Lookup(table.variables, Relation([row for row in table.rows if row[0] in winners]))

    def _compare(self, ranking: Ranking, left: Term, right: Term, label: str) -> list[Step]:
        """`longer(A, B)` is `length(A, X), length(B, Y), X > Y`."""
        first, second = (Variable(f"{side} measure of {label}") for side in ("first", "second"))
        test = partial(self._test, ">" if ranking.extreme is max else "<", first, second)
        return [
            self._select([left, first], ranking.measure),
            self._select([right, second], ranking.measure),
            Computation([first, second], [first, second], test),
        ]

    def _negate(self, goal: Term, inputs: Sequence[Variable], table: Table) -> Table:
        refuted = set(self.solve(goal, inputs, table.project(inputs)).rows)
        key = table.getter(inputs)
        return Table(table.variables, [row for row in table.rows if key(row) not in refuted])

    def _aggregate(
        self,
        name: str,
        subject: Variable,
        goal: Term,
        result: Term,
        inputs: Sequence[Variable],
        table: Table,
    ) -> Table:
        """A count or a sum for each value of the inputs."""
        wanted = [*inputs, subject]
        if name == "sum":  # Equal numbers of different things all count.
            owners = [g for g in conjuncts(goal) if subject in outputs(g)]
            wanted = _distinct([*wanted, *[v for owner in owners for v in outputs(owner)]])
        keys = table.project(inputs)
        groups: dict[Row, list[Term]] = {key: [] for key in keys.rows}
        for row in self.solve(goal, wanted, keys).rows:
            groups[row[: len(inputs)]].append(row[len(inputs)])
        reduce = len if name == "count" else total
        rows = [(*key, reduce(group)) for key, group in groups.items()]
        return table.join(*self._select([*inputs, result], Relation(rows)), self._budget)

    def _test(self, name: str, left: Term, right: Term, table: Table) -> Table:
        self._budget.spend(len(table.rows) * (size(left) + size(right)))
        rows = [
            row for row in table.rows if arithmetic.holds(name, left, right, table.bindings(row))
        ]
        return Table(table.variables, rows)

    def _generate(self, name: str, left: Term, right: Term, table: Table) -> Table:
        keys = table.project(variables_of(right))
        self._budget.spend(len(keys.rows) * size(right))
        rows = [
            (*key, value)
            for key in keys.rows
            for value in arithmetic.values(name, right, keys.bindings(key))
        ]
        # The items of a list in a variable were there before.
        if name == "member" and isinstance(right, Compound):
            self._budget.admit(row[-1] for row in rows)
        found = Relation(set(rows))
        return table.join(*self._select([*keys.variables, left], found), self._budget)


def _distinct(variables: Iterable[Variable]) -> list[Variable]:
    return list(dict.fromkeys(variables))
