"""What keeps one query from running for ever."""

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

    def admit(self, made: Term) -> Term:
        """Goes level by level, since a term that repeats its parts can be too large to walk."""
        level, parts = [made], 1
        for _ in range(MAX_DEPTH + 1):
            below = [term.arguments for term in level if isinstance(term, Compound)]
            parts += sum(map(len, below))
            if parts > MAX_PARTS:
                break
            if not below:
                self.spend(parts)
                return made
            level = [term for arguments in below for term in arguments]
        raise QueryError(f"made a term of over {MAX_PARTS:,} parts or {MAX_DEPTH} levels")
