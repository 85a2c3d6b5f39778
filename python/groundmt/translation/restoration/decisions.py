"""Rules with exceptions, learned as in Brill (1995) but in a fixed order of templates."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import compress
from operator import attrgetter, ne
from typing import Any, Self

Context = tuple[str, ...]
"""A named tuple of strings."""

Tables = dict[str, dict[str, str]]
"""For each template, which names fields of a context, the answer for each value of those."""

_CACHED_CONTEXTS = 1 << 14


class DecisionList:
    """The last table that has an answer for a context decides. If none has, the answer is None."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        backwards = [(_key_of(template), table) for template, table in reversed(tables.items())]

        def decide(context: Context) -> str | None:
            for key_of, table in backwards:
                if (answer := table.get(key_of(context))) is not None:
                    return answer
            return None

        self.decide = lru_cache(_CACHED_CONTEXTS)(decide)

    @classmethod
    def learn(
        cls,
        cases: Iterable[tuple[Context, str]],
        templates: Mapping[str, int],
        default: str | None = None,
    ) -> Self:
        """`templates` go from general to specific. Each has the least gain that earns a rule.

        A rule's gain is how many more cases are right with it. `default` is the answer that the
        caller takes for None, and so needs no rule.
        """
        counted = Counter(cases)
        contexts, answers = [context for context, _ in counted], [answer for _, answer in counted]
        guesses = [default] * len(counted)
        tables: Tables = {}
        for template, least_gain in templates.items():
            keys = list(map(_key_of(template), contexts))
            mistaken = set(compress(keys, map(ne, answers, guesses)))
            rows = zip(keys, answers, guesses, counted.values(), strict=True)
            if table := _corrections(compress(rows, map(mistaken.__contains__, keys)), least_gain):
                tables[template] = table
                guesses = list(map(table.get, keys, guesses))
        return cls(tables)


def _corrections(
    rows: Iterable[tuple[str, str, str | None, int]], least_gain: int
) -> dict[str, str]:
    """Each row is a key, the right answer, the guess so far, and how many cases are like that."""
    votes: dict[tuple[str, str], int] = defaultdict(int)
    right: dict[str, int] = defaultdict(int)
    for key, answer, guess, count in rows:
        votes[key, answer] += count
        right[key] += count * (answer == guess)
    table: dict[str, str] = {}
    for (key, answer), count in Counter(votes).most_common():
        if count - right[key] >= least_gain:
            table.setdefault(key, answer)
    return table


def _key_of(template: str) -> Callable[[Context], str]:
    if not (fields := template.split()):
        return lambda _: ""
    values: Callable[[Context], Any] = attrgetter(*fields)
    return values if len(fields) == 1 else lambda context: "\t".join(values(context))
