"""Everything that a query can name: relations, rankings and entities."""

from collections.abc import Iterable, Mapping, Set

from groundmt.query.limits import QueryError
from groundmt.query.relations import Ranking, Relation
from groundmt.query.terms import ANONYMOUS, LIST, Compound, Term, Variable, write_term

Signature = tuple[str, int]
"""A predicate's name and its number of arguments."""


def signature_of(goal: Compound) -> Signature:
    return goal.name, len(goal.arguments)


class Schema:
    def __init__(self, aliases: Mapping[str, str], implications: Mapping[str, Set[str]]) -> None:
        self.aliases = aliases
        self.implications = implications
        self.relations: dict[Signature, Relation] = {}
        self.superlatives: dict[str, Ranking] = {}
        self.comparatives: dict[str, Ranking] = {}
        self.entities: set[Term] = set()
        self.values: set[Term] = set()
        """What queries can name besides the entities: all that a relation links, but numbers."""
        self._identifiers: dict[str, dict[Term, set[Term]]] = {}

    def register(self, signature: Signature) -> None:
        """A relation with one column is a type, and its members are entities."""
        if signature[1] == 1:
            members = self.relations[signature].members
            self.entities |= members
            self._index_identifiers(members)

    def finish(self) -> None:
        """With no type declared, whatever the relations link is an entity."""
        known = {LIST, *self._identifiers}
        self.values = {
            thing
            for (name, arity), relation in self.relations.items()
            if arity == 2 and name not in ("label", "called")
            for row in relation.rows
            for thing in row
            if isinstance(thing, str) or (isinstance(thing, Compound) and thing.name not in known)
        }
        self._index_identifiers(self.values)
        self.entities = self.entities or self.values

    def _index_identifiers(self, things: Iterable[Term]) -> None:
        for entity in things:
            if isinstance(entity, Compound) and entity.name.isidentifier():
                by_name = self._identifiers.setdefault(entity.name, {})
                for name in (entity.arguments[0], ANONYMOUS):
                    by_name.setdefault(name, set()).add(entity)

    def implied(self, type_name: str, functions: Iterable[str]) -> bool:
        """Whether the results of one of the functions are declared to be of the type."""
        return type_name in self.implications and not self.implications[type_name].isdisjoint(
            functions
        )

    def denotation(self, constant: Term) -> Set[Term]:
        """What a constant stands for: with `_` in it, that may be several entities."""
        if isinstance(constant, Compound) and constant.name in self._identifiers:
            for part in constant.arguments:
                if isinstance(part, Compound | Variable) and part != ANONYMOUS:
                    found = write_term(part)
                    raise QueryError(f"{constant.name} expects a quoted name or _, found {found}")
            named = self._identifiers[constant.name].get(constant.arguments[0], ())
            return {entity for entity in named if match(constant, entity, {})}
        if (
            isinstance(constant, int | float)
            or constant in self.entities
            or constant in self.values
        ):
            return {constant}
        match constant:
            case Compound(name, (_,)) if (name, 2) in self.relations:
                raise QueryError(f"{unknown(constant)}; in FunQL, write {name}_1 or {name}_2")
        raise unknown(constant)


def match(pattern: Term, value: Term, bindings: dict[Variable, Term]) -> bool:
    """One-way unification. A pattern may leave out the last arguments of an identifier."""
    if isinstance(pattern, Variable):
        return pattern == ANONYMOUS or bindings.setdefault(pattern, value) == value
    if not isinstance(pattern, Compound) or not isinstance(value, Compound):
        return pattern == value
    missing = len(value.arguments) - len(pattern.arguments)
    return (
        pattern.name == value.name
        and (missing == 0 or (missing > 0 and pattern.name.isidentifier()))
        and all(
            match(*pair, bindings) for pair in zip(pattern.arguments, value.arguments, strict=False)
        )
    )


def unknown(term: Term) -> QueryError:
    if isinstance(term, Compound):
        return QueryError(f"unknown predicate {write_term(term.name)}/{len(term.arguments)}")
    return QueryError(f"expected a predicate or an entity, found {write_term(term)}")
