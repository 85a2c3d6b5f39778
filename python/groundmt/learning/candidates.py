"""An example's k-best list as the learners see it. Entries are searched for, compared with the
references and sent for feedback only as far as it takes to be sure of the winner."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from groundmt.learning.feedback import Example, Verdict
from groundmt.learning.lessons import Lesson
from groundmt.learning.settings import LearningSettings
from groundmt.translation.kbest import KBest, Translation

_FIRST_ENTRIES = 32
_LIST_GROWTH = 3
_LARGEST_BATCH = 1024
_GRADED_ENTRIES = 20
# After this many calls without a verdict, the example waits for the next epoch.
_MISSES = 3

_Ranking = tuple[NDArray[np.intp], NDArray[np.float64]]


class Judging(Protocol):
    """A `Judge`, or what stands for one on a worker."""

    is_batched: bool

    def verdicts(self, example: Example, translations: Sequence[str]) -> list[Verdict | None]: ...


@dataclass(frozen=True)
class Candidate(Translation):
    value: float
    """What it was picked by: its score, with the cost added or taken off."""
    entry: int


class Graded(NamedTuple):
    """The entries that have a reward, by falling score - cost."""

    entries: NDArray[np.intp]
    rewards: NDArray[np.float64]
    less_cost: NDArray[np.float64]
    plus_cost: NDArray[np.float64]


class Candidates:
    """`cost` says whether 1 - BLEU+1 is added to the score (+1), taken off (-1) or not.

    The lesson gets no more questions once it has had `allowance`. An entry without a verdict is
    neither approved nor rejected.
    """

    def __init__(
        self,
        entries: KBest,
        lesson: Lesson,
        judge: Judging | None,
        settings: LearningSettings,
        allowance: float,
    ) -> None:
        self._entries = entries
        self._lesson = lesson
        self._judge = judge
        self._settings = settings
        self._allowance = allowance
        self._misses = 0

    @cached_property
    def best(self) -> Translation:
        return self._entries[0]

    def verdict_on_best(self) -> bool | None:
        """None if there is none to be had, or it is a reward."""
        best = np.zeros(1, np.intp)
        return next((v for v in (True, False) if self._first_with(v, best) is not None), None)

    def first(self, *, cost: int) -> Candidate:
        entries, values = next(part for part in self._ranked(cost, -np.inf) if part[0].size)
        return self._candidate(entries[0], values[0])

    def first_approved(self, *, cost: int) -> Candidate | None:
        return self._first_judged(True, cost, -np.inf)

    def first_rejected(self, *, cost: int, at_least: float = -np.inf) -> Candidate | None:
        return self._first_judged(False, cost, at_least)

    def graded(self) -> Graded:
        """Asks about the first entries by score - cost, and adds those asked about before."""
        entries, less_cost = map(np.concatenate, zip(*self._ranked(-1, -np.inf), strict=True))
        first = entries[:_GRADED_ENTRIES]
        unasked = first[np.isnan(self._verdicts(first))]
        size = len(unasked) if self._judge and self._judge.is_batched else 1
        while asked := self._ask(unasked[:size]):
            unasked = unasked[asked:]
        rewards = self._verdicts(entries)
        known = np.isfinite(rewards)
        others, plus_cost = map(np.concatenate, zip(*self._ranked(+1, -np.inf), strict=True))
        plus_cost = plus_cost[np.argsort(others)][entries]
        return Graded(entries[known], rewards[known], less_cost[known], plus_cost[known])

    def is_rejected(self, candidate: Candidate) -> bool:
        """As far as is known."""
        return bool(self._verdicts(np.array([candidate.entry]))[0] == 0)

    def entry(self, entry: int) -> Translation:
        return self._entries[int(entry)]

    def _candidate(self, entry: int, value: float) -> Candidate:
        found = self.entry(entry)
        return Candidate(found.text, found.score, found.features, float(value), int(entry))

    def _first_judged(self, wanted: bool, cost: int, at_least: float) -> Candidate | None:
        for entries, values in self._ranked(cost, at_least):
            if (hit := self._first_with(wanted, entries)) is not None:
                return self._candidate(entries[hit], values[hit])
        return None

    def _ranked(self, cost: int, at_least: float) -> Iterator[_Ranking]:
        """The entries by falling value, in parts. Of equals, the earlier comes first."""
        native, references, settings = self._entries.native, self._lesson.references, self._settings
        weight = cost * self._lesson.cost_weight(settings)
        scaled = settings.scale_scores and weight != 0
        entries, values = np.empty(0, np.intp), np.empty(0)
        seen, wanted = 0, self._entries.k if scaled else _FIRST_ENTRIES
        while (count := self._entries.available(wanted)) > seen:
            scores = native.scores(seen, count)
            if scaled:
                scores = (scores - scores[-1]) / (scores[0] - scores[-1] or 1.0)
            bleu = (
                native.bleu_plus_one(references, settings.length_fix, seen, count) if weight else 1
            )
            entries = np.concatenate([entries, np.arange(seen, count)])
            values = np.concatenate([values, scores + weight * (1 - bleu)])

            # No later entry scores above the last one, and 1 - BLEU+1 is from 0 to 1.
            horizon = scores[-1] + max(weight, 0)
            if horizon < at_least:
                break
            yield _by_value(entries, values, horizon)
            entries, values = entries[values < horizon], values[values < horizon]
            seen, wanted = count, count * _LIST_GROWTH
        yield _by_value(entries, values, at_least)

    def _first_with(self, wanted: bool, entries: NDArray[np.intp]) -> int | None:
        """The position of the first hit. Only entries before a known one need asking about."""
        verdicts = self._verdicts(entries)
        hits = np.flatnonzero(verdicts == wanted)
        unasked = np.flatnonzero(np.isnan(verdicts[: hits[0] if hits.size else None]))
        size = 1
        while not self._lesson.is_graded and (asked := self._ask(entries[unasked[:size]])):
            batch, unasked = unasked[:asked], unasked[asked:]
            if (found := batch[self._verdicts(entries[batch]) == wanted]).size:
                hits = found
                break
            if self._judge and self._judge.is_batched:
                size = min(size * 2, _LARGEST_BATCH)
        return int(hits[0]) if hits.size and not self._lesson.is_graded else None

    def _verdicts(self, entries: NDArray[np.intp]) -> NDArray[np.float64]:
        keys = self._entries.native.fingerprints(entries).tolist()
        return np.fromiter(map(self._lesson.verdicts.get, keys, repeat(np.nan)), float, len(keys))

    def _ask(self, entries: NDArray[np.intp]) -> int:
        """Asks about as many of the first entries as it may, and says how many."""
        lesson, native = self._lesson, self._entries.native
        count = int(min(len(entries), self._allowance - len(lesson.verdicts)))
        if count <= 0 or not self._judge or lesson.is_closed or self._misses >= _MISSES:
            return 0
        texts = list(map(lesson.readable, native.texts(entries[:count].tolist())))
        verdicts = self._judge.verdicts(lesson.example, texts)
        self._misses += None in verdicts
        lesson.record(native.fingerprints(entries[:count]).tolist(), verdicts)
        return count


def _by_value(entries: NDArray[np.intp], values: NDArray[np.float64], at_least: float) -> _Ranking:
    kept = np.flatnonzero(values >= at_least)
    order = kept[np.argsort(-values[kept], kind="stable")]
    return entries[order], values[order]
