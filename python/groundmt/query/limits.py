"""What keeps one query from running for ever."""

from groundmt.errors import InputError

MAX_CHARACTERS = 10_000
MAX_STEPS = 1_000_000


class QueryError(InputError):
    """A query cannot run: it is malformed, names an unknown relation or exceeds a limit."""


def check_length(query: str) -> None:
    if not query.strip():
        raise QueryError("no query")
    if len(query) > MAX_CHARACTERS:
        raise QueryError(f"a query may have at most {MAX_CHARACTERS:,} characters")


class Budget:
    """Counts steps, a step being one value that is looked at."""

    def __init__(self, steps: int = MAX_STEPS) -> None:
        self._limit = steps
        self._spent = 0

    def spend(self, steps: int) -> None:
        self._spent += steps
        if self._spent > self._limit:
            raise QueryError(f"stopped at the limit of {self._limit:,} steps")
