"""Brings the shards' questions to feedback that must stay in one process.

So one judge keeps the budget and the cache, and a person is asked at their own terminal.
"""

from collections.abc import Sequence
from itertools import accumulate, count, pairwise
from typing import NamedTuple

from groundmt.cluster.workers import Answer
from groundmt.learning.feedback import Example, Verdict
from groundmt.learning.judge import Judge
from groundmt.learning.lessons import Lesson


class _Question(NamedTuple):
    shard: int
    number: int
    """How many the shard has asked before in this epoch."""
    lesson: int
    translations: Sequence[str]


class Relayed:
    """A shard's judge. An example's `answer` is the position of its lesson in the shard."""

    def __init__(self, ask: Answer, shard: int, is_batched: bool) -> None:
        self._ask, self._shard, self.is_batched = ask, shard, is_batched
        self._numbers = count()

    def verdicts(self, example: Example, translations: Sequence[str]) -> list[Verdict | None]:
        question = _Question(self._shard, next(self._numbers), example.answer, translations)
        return list(self._ask(question))


class Relay:
    """Answers one epoch's questions. Their order among shards changes no verdict."""

    def __init__(self, judge: Judge, shards: Sequence[Sequence[Lesson]]) -> None:
        self._judge, self._shards = judge, shards
        self._answered: dict[tuple[int, int], list[Verdict | None]] = {}
        self._shares = None
        if judge.budget is not None:
            self._shares = _shared_out(judge.budget - judge.calls, list(map(len, shards)))

    def __call__(self, question: _Question) -> list[Verdict | None]:
        # A shard that starts again, as its worker has died, asks the same in the same order.
        if (key := (question.shard, question.number)) not in self._answered:
            self._answered[key] = self._verdicts(question)
        return self._answered[key]

    def _verdicts(self, question: _Question) -> list[Verdict | None]:
        judge, shares, before = self._judge, self._shares, self._judge.calls
        example = self._shards[question.shard][question.lesson].example
        if shares is None or len(shares) == 1:
            return judge.verdicts(example, question.translations)
        verdicts = judge.verdicts(example, question.translations, most_calls=shares[question.shard])
        shares[question.shard] = max(0, shares[question.shard] - (judge.calls - before))
        return verdicts


def _shared_out(total: int, sizes: Sequence[int]) -> list[int]:
    bounds = (total * size // sum(sizes) for size in accumulate(sizes, initial=0))
    return [end - start for start, end in pairwise(bounds)]
