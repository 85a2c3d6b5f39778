"""Right answers, and whether a query's result is one."""

import json
import unicodedata
from dataclasses import dataclass
from math import isnan

from groundmt.data.arguments import plain
from groundmt.data.numbers import readings
from groundmt.data.question_files import answer_parts
from groundmt.errors import InputError
from groundmt.query.answers import Answer, Ordered, Value, in_standard_order, is_nothing


@dataclass(frozen=True)
class Gold:
    """A right answer. If it is empty, any wrong query might find it, so only `query` counts."""

    answer: Answer
    query: str | None = None
    """In canonical form."""

    @classmethod
    def of(cls, answer: object) -> "Gold":
        """From a number, a name, or a list of them or of rows. A text may list `a; b` or `a|b`."""
        if isinstance(answer, Gold):
            return answer
        if isinstance(answer := plain(answer), str):
            answer = answer_parts(answer)
        things = answer if isinstance(answer, list | tuple | set | frozenset) else [answer]
        rows = [
            tuple(map(plain, thing)) if isinstance(thing, list | tuple) else (thing,)
            for thing in map(plain, things)
        ]
        if answer is None or not all(_is_value(value) for row in rows for value in row):
            raise InputError(f"an answer is a list of numbers and names, not {answer!r:.60}")
        values = [row[0] if len(row) == 1 else row for row in rows]
        if isinstance(answer, set | frozenset):
            return cls(in_standard_order(values))
        return cls(tuple(dict.fromkeys(values)))

    @classmethod
    def from_json(cls, line: str) -> "Gold":
        try:
            answer = json.loads(line)
        except (ValueError, RecursionError):
            raise InputError(
                f'expected a JSON list such as ["texas"], found {line!r:.60}'
            ) from None
        return cls.of(answer)


@dataclass(frozen=True)
class Response:
    """No parse has no `query`; a query that cannot run has an `error`; `()` is an answer."""

    query: str | None
    answer: Answer | None = None
    error: str | None = None
    form: str | None = None
    """The query in canonical form."""

    def matches(self, gold: Gold) -> bool:
        if is_nothing(gold.answer):
            return self.form is not None and self.form == gold.query
        if not self.answer or len(self.answer) != len(gold.answer):
            return False
        in_order = isinstance(self.answer, Ordered)
        if gold.query is None:
            # An answer that a person gave does not say whether its order matters.
            found, given = (list(map(_as_typed, answer)) for answer in (self.answer, gold.answer))
            return found == given if in_order else set(found) == set(given)
        if isinstance(gold.answer, Ordered):
            return self.answer == gold.answer and (in_order or len(gold.answer) == 1)
        return (in_standard_order(self.answer) if in_order else self.answer) == gold.answer


def _is_value(value: object) -> bool:
    """NaN, which a data frame has for an empty cell, would equal no answer."""
    return not isnan(value) if isinstance(value, float) else isinstance(value, int | str | None)


def _as_typed(thing: Value) -> Value:
    """An answer that a person gave may differ from the database's in case, spacing and type."""
    if isinstance(thing, tuple):
        return tuple(map(_as_typed, thing))
    if isinstance(thing, str):
        if not (numbers := readings(thing)):
            return " ".join(unicodedata.normalize("NFKC", thing).casefold().split())
        thing = next(iter(numbers.values()))
    # Spreadsheets save about as many digits as they show.
    return float(f"{thing:.9g}") if isinstance(thing, float) and not thing.is_integer() else thing
