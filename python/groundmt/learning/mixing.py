"""Iterative parameter mixing with l1/l2 feature selection (Simianer, Riezler and Dyer 2012).

In each epoch every shard learns from the same weights. The sparse features whose weights have
the greatest l2 norm over the shards are kept, and each gets its mean.
"""

import copy
import heapq
import math
import random
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import NamedTuple

from groundmt import progress
from groundmt.cluster.workers import Answer, Workers
from groundmt.data.arguments import plain
from groundmt.errors import InputError
from groundmt.learning.feedback import Example
from groundmt.learning.judge import AnyFeedback, Judge
from groundmt.learning.lessons import Findings, Lesson
from groundmt.learning.online import Course, Pass, Teacher
from groundmt.learning.optimizer import Optimizer, OptimizerState
from groundmt.learning.relay import Relay, Relayed
from groundmt.translation.kbest import KBest
from groundmt.translation.weights import Weights

ShardVisits = Callable[[Sequence[Lesson], Weights, random.Random], Iterable[tuple[Lesson, KBest]]]
"""As `Visits`, for some of the lessons and their own weights. It must pickle."""


@dataclass(frozen=True)
class _Shard:
    number: int
    lessons: list[Lesson]
    shuffler: random.Random


class _Learned(NamedTuple):
    updates: int
    state: OptimizerState
    findings: list[Findings]
    shuffler: random.Random
    counts: Mapping[str, int]
    """Of the calls of feedback that ran with the shard."""


def learn_in_shards(
    course: Course, visits: Callable[[], ShardVisits], workers: Workers, seed: int
) -> Generator[Pass, None, None]:
    """`visits` is called before each epoch. The result does not depend on `workers`."""
    parts = _dealt(course.lessons, course.teacher.settings.shards, seed)
    judge, optimizer = course.judge, course.optimizer
    feedback = judge.feedback if judge and judge.runs_anywhere else None

    def epoch(teacher: Teacher, advance: progress.Advance) -> int:
        relay = Relay(judge, parts) if judge and feedback is None else None
        sent = map(_without_answers, parts) if feedback is None else parts
        shards = map(_Shard, count(), sent, course.shufflers)
        is_batched = bool(judge and judge.is_batched)
        job = partial(_learn, visits(), optimizer, teacher, feedback, is_batched)
        results = []
        with workers.holding(job):
            for part, learned in zip(parts, workers.map(job, shards, relay), strict=True):
                results.append(learned)
                advance(len(part))
        course.shufflers = [learned.shuffler for learned in results]
        for part, learned in zip(parts, results, strict=True):
            for lesson, findings in zip(part, learned.findings, strict=True):
                lesson.take(findings)
            if judge:
                judge.add_counts(learned.counts)
        states = [learned.state for learned in results]
        optimizer.restore(mixed(states, teacher.settings.max_features, optimizer.is_sparse))
        return sum(learned.updates for learned in results)

    with workers.holding(*([] if feedback is None else [feedback])):
        yield from course.passes(epoch)


def mixed(
    states: Sequence[OptimizerState], max_features: int | None, is_sparse: Callable[[str], bool]
) -> OptimizerState:
    """The mean of the shards' weights, and of what AdaGrad and averaging keep for each."""
    names = dict.fromkeys(name for state in states for name in state.weights)
    if max_features is not None:
        norms = {
            name: math.hypot(*(state.weights.get(name, 0.0) for state in states))
            for name in filter(is_sparse, names)
        }
        kept = set(heapq.nlargest(max_features, norms, key=lambda name: (norms[name], name)))
        names = dict.fromkeys(name for name in names if name in kept or name not in norms)

    def mean(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
        columns = {name: [row[name] for row in rows if name in row] for name in names}
        return {name: math.fsum(cells) / len(rows) for name, cells in columns.items() if cells}

    weights, squares, missed, steps = zip(*states, strict=True)
    return OptimizerState(mean(weights), mean(squares), mean(missed), max(steps))


def _dealt(lessons: Sequence[Lesson], shards: int, seed: int) -> list[list[Lesson]]:
    """Twins share a shard, so that no two shards race for the same verdict in the cache."""
    sources = list(dict.fromkeys(lesson.source for lesson in lessons))
    if shards > len(sources):
        raise InputError(
            f"shards must be at most {len(sources)}, the distinct sources, not {shards}"
        )
    random.Random(plain(seed)).shuffle(sources)
    places = {source: place % shards for place, source in enumerate(sources)}
    parts: list[list[Lesson]] = [[] for _ in range(shards)]
    for lesson in lessons:
        parts[places[lesson.source]].append(lesson)
    return parts


def _without_answers(lessons: Sequence[Lesson]) -> list[Lesson]:
    """They stay with the feedback, and need not pickle. Each gives way to its position."""
    copies = list(map(copy.copy, lessons))
    for position, lesson in enumerate(copies):
        lesson.example = Example(lesson.example.source, position)
    return copies


def _learn(
    visits: ShardVisits,
    start: Optimizer,
    teacher: Teacher,
    feedback: AnyFeedback | None,
    is_batched: bool,
    shard: _Shard,
    ask: Answer | None = None,
) -> _Learned:
    optimizer, judge = start.copy(), None if feedback is None else Judge.of(feedback)
    known = [len(lesson.verdicts) for lesson in shard.lessons]
    lists = visits(shard.lessons, optimizer.weights, shard.shuffler)
    asked = Relayed(ask, shard.number, is_batched) if ask else judge
    with progress.step(f"Shard {shard.number + 1}", len(shard.lessons)) as advance:
        updates = teacher.teach(lists, optimizer, asked, advance)
    findings = list(map(Lesson.findings, shard.lessons, known))
    counts = judge.counts() if judge else {}
    return _Learned(updates, optimizer.state(), findings, shard.shuffler, counts)
