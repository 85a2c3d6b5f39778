"""Reads facts, rules and directives, and derives a schema from them in the order of their use."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from groundmt.errors import InputError, naming
from groundmt.query.derivation import Rule, derive_group
from groundmt.query.goals import conjuncts
from groundmt.query.limits import MAX_STEPS
from groundmt.query.relations import Extreme, Ranking, Row
from groundmt.query.schema import Schema, Signature, signature_of
from groundmt.query.terms import Compound, Term, read_clauses, variables_of, write_term

_EXTREMES: dict[Term, Extreme] = {"max": max, "min": min}
_STEPS_PER_FACT = 100

Group = tuple[Signature, ...]
"""A relation, with any that both use it and are used by it."""


class _RankingDirective(NamedTuple):
    place: str
    kind: str
    measure: Signature
    extreme: Extreme


class Program:
    """The clauses of one or more files."""

    def __init__(self) -> None:
        self.facts: dict[Signature, set[Row]] = {}
        self._first_places: dict[Signature, str] = {}
        self._rules: dict[Signature, list[Rule]] = {}
        self._rankings: dict[str, _RankingDirective] = {}
        self._aliases: dict[str, str] = {}
        self._implications: dict[str, set[str]] = {}
        self._declared: set[Signature] = set()

    @property
    def fact_count(self) -> int:
        return sum(map(len, self.facts.values()))

    def read(self, text: str, source: object) -> None:
        with naming(source):
            for line, clause in read_clauses(text):
                if (
                    isinstance(clause, Compound)
                    and clause.name != ":-"
                    and not variables_of(clause)
                ):
                    signature = signature_of(clause)
                    if signature not in self.facts:
                        self.facts[signature] = set()
                        self._first_places[signature] = f"{source}: line {line}"
                    self.facts[signature].add(clause.arguments)
                else:
                    with naming(f"line {line}"):
                        self._add_rule(clause, f"{source}: line {line}")

    def _add_rule(self, clause: Term, place: str) -> None:
        match clause:
            case Compound(":-", (directive,)):
                self._direct(directive, place)
            case Compound(":-", (Compound() as head, body)):
                self._rules.setdefault(signature_of(head), []).append(Rule(place, head, body))
            case _:
                raise InputError(
                    "expected a rule, or a fact without variables (quote a name that has a capital)"
                )

    def _direct(self, directive: Term, place: str) -> None:
        match directive:
            case Compound("facts", (Compound("/", (str(name), int(arity))),)):
                self._declared.add((name, arity))
            case Compound("dynamic" | "discontiguous", (listed,)):
                # Prolog needs these, and lets one name have several numbers of arguments.
                for part in conjuncts(listed):
                    match part:
                        case Compound("/", (str(name), int(arity))):
                            self._rules.setdefault((name, arity), [])
                        case _:
                            raise InputError(f"expected name/arity, found {write_term(part)}")
            case Compound("implies", (str(function), str(type_name))):
                self._implications.setdefault(type_name, set()).add(function)
            case Compound("alias", (str(name), str(function))):
                self._aliases[name] = function
            case Compound(
                "superlative" | "comparative" as kind, (str(name), extreme, str(measure))
            ) if extreme in _EXTREMES:
                self._rankings[name] = _RankingDirective(
                    place, kind, (measure, 2), _EXTREMES[extreme]
                )
            case _:
                raise InputError(f"unknown directive {write_term(directive)}")

    def derive(self) -> Schema:
        self._check_facts()
        schema = Schema(self._aliases, self._implications)
        steps = MAX_STEPS + _STEPS_PER_FACT * self.fact_count
        for group in self._in_order():
            rules = [rule for member in group for rule in self._rules.get(member, ())]
            recursive = [rule for rule in rules if self._recurs(rule, group)]
            rows = {member: set(self.facts.get(member, ())) for member in group}
            derive_group(rows, rules, recursive, schema, steps)
            for name, (_, kind, measure, extreme) in self._rankings.items():
                if measure in group:
                    rankings = schema.superlatives if kind == "superlative" else schema.comparatives
                    rankings[name] = Ranking(schema.relations[measure], extreme)
        schema.finish()
        return schema

    def _recurs(self, rule: Rule, group: Group) -> bool:
        """Recursion is refused where it might not end, or might take back what it has found."""
        if set(group).isdisjoint(self._used(rule.body)):
            return False
        goals = [goal for goal in conjuncts(rule.body) if isinstance(goal, Compound)]
        plain = sum(signature_of(goal) in group for goal in goals)
        if (
            plain < sum(used in group for used in self._used(rule.body))
            or any(goal.name in ("is", "member") for goal in goals)
            or any(isinstance(part, Compound) for part in rule.head.arguments)
        ):
            raise InputError(
                "{}: {}/{} depends on itself ".format(rule.place, *signature_of(rule.head))
                + "through a negation, a count, a ranking or a value that the rule makes"
            )
        return True

    def _check_facts(self) -> None:
        """A fact with an argument too many or too few would otherwise be ignored."""
        arities = dict(sorted(self._declared))
        for signature, place in self._first_places.items():
            name, arity = signature
            if name in arities and signature not in self._declared and signature not in self._rules:
                raise InputError(
                    f"{place}: {name} expects {arities[name]} arguments, found {arity}"
                )

    def _in_order(self) -> Iterable[Group]:
        """Every group, after those that its rules use."""
        uses: dict[Signature, list[Signature]] = {
            signature: [] for signature in [*self.facts, *sorted(self._declared), *self._rules]
        }
        for ranking in self._rankings.values():
            if ranking.measure not in uses:
                raise InputError(f"{ranking.place}: unknown measure {ranking.measure[0]}/2")
        for signature, rules in self._rules.items():
            uses[signature] = [s for rule in rules for s in self._used(rule.body) if s in uses]
        groups: dict[Signature, Group] = {signature: (signature,) for signature in uses}
        while True:
            graph = {
                group: [groups[used] for s in group for used in uses[s] if used not in group]
                for group in groups.values()
            }
            try:
                return list(TopologicalSorter(graph).static_order())
            except CycleError as error:
                merged = tuple(signature for group in error.args[1][1:] for signature in group)
                groups |= dict.fromkeys(merged, merged)

    def _used(self, goal: Term) -> Iterator[Signature]:
        if isinstance(goal, Compound):
            ranking = self._rankings.get(goal.name)
            yield ranking.measure if ranking else signature_of(goal)
            for argument in goal.arguments:
                yield from self._used(argument)
