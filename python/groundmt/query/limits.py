"""What keeps one query from running for ever."""

from collections.abc import Iterable
from itertools import chain

from groundmt.errors import InputError
from groundmt.query.terms import MAX_DEPTH, Compound, Term

MAX_CHARACTERS = 10_000
MAX_STEPS = 1_000_000
MAX_PARTS = 1_000
"""Of a term that a rule or a query makes. Every later step on it must hash it."""


class QueryError(InputError):
    """A query cannot run: it is malformed, names an unknown relation or exceeds a limit."""


def check_text(query: object) -> None:
    """None is what a parser gives for no parse."""
    if not isinstance(query, str | None):
        raise InputError(f"expected one query as text, not {query!r:.60}")
    if not query or query.isspace():
        raise QueryError("no query")
    if len(query) > MAX_CHARACTERS:
        raise QueryError(f"a query may have at most {MAX_CHARACTERS:,} characters")


class Budget:
    """Counts steps, a step being one value that is looked at."""

    def __init__(self, steps: int) -> None:
        self._limit = steps
        self._spent = 0

    def spend(self, steps: int) -> None:
        self._spent += steps
        if self._spent > self._limit:
            raise QueryError(f"stopped at the limit of {self._limit:,} steps")

    def admit(self, made: Iterable[Term]) -> None:
        """Measures level by level, since a term that repeats its parts can be too large to walk."""
        for term in made:
            level, parts, depth = [term], 1, 0
            while below := [part.arguments for part in level if isinstance(part, Compound)]:
                parts, depth = parts + sum(map(len, below)), depth + 1
                if parts > MAX_PARTS or depth > MAX_DEPTH:
                    limits = f"{MAX_PARTS:,} parts or {MAX_DEPTH} levels"
                    raise QueryError(f"made a term of over {limits}")
                level = list(chain.from_iterable(below))
            self.spend(parts)
