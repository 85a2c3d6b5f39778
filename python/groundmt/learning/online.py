"""Online learning: decode an example, pick a hope and a fear, move the weights, and go on.

It serves anything that gives a `KBest` for a lesson under the current weights.
"""

import json
import logging
import math
import random
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from groundmt import progress
from groundmt.data import checkpoints
from groundmt.data.arguments import plain
from groundmt.errors import InputError
from groundmt.learning.candidates import Candidates, Judging
from groundmt.learning.judge import AnyFeedback, Judge
from groundmt.learning.learners import Learner
from groundmt.learning.lessons import Lesson
from groundmt.learning.optimizer import Optimizer, OptimizerState
from groundmt.learning.settings import LearningSettings
from groundmt.translation.kbest import KBest
from groundmt.translation.weights import Weights

# Fewer questions at a time rarely find both a hope and a fear.
_FIRST_QUESTIONS = 3

Visits = Callable[[random.Random], Iterable[tuple[Lesson, KBest]]]
"""One epoch's lessons in a random order. Each is decoded only when its turn has come."""

_log = logging.getLogger(__name__)


class Pass(NamedTuple):
    number: int
    weights: Mapping[str, float]
    """What has been learned by the end of this epoch."""
    updates: int


def shuffled(lessons: Sequence[Lesson], decode: Callable[[Lesson], KBest]) -> Visits:
    return lambda shuffler: (
        (lesson, decode(lesson)) for lesson in shuffler.sample(lessons, len(lessons))
    )


def learn_online(
    lessons: Sequence[Lesson],
    visits: Visits,
    weights: Weights,
    feedback: AnyFeedback | None,
    learner: Learner,
    settings: LearningSettings,
    *,
    seed: int = 0,
    is_sparse: Callable[[str], bool] | None = None,
) -> Generator[Pass, None, None]:
    """Changes `weights`, which `visits` decodes with, in place. It pauses after each epoch.

    `is_sparse` tells the features that take `learning_rate` and are never held, if they are not
    named as the decoder's are.
    """
    if settings.mixes:
        raise InputError("shards and max_features are only for adapting a translation model")
    course = Course(lessons, weights, feedback, Teacher(learner, settings), seed, is_sparse)
    return course.passes(
        lambda teacher, advance: teacher.teach(
            visits(course.shufflers[0]), course.optimizer, course.judge, advance
        )
    )


@dataclass(frozen=True)
class Teacher:
    learner: Learner
    settings: LearningSettings
    allowance: float = 0
    """How many questions an example may have had by the end of this epoch."""

    def teach(
        self,
        lists: Iterable[tuple[Lesson, KBest]],
        optimizer: Optimizer,
        judge: Judging | None,
        advance: progress.Advance,
    ) -> int:
        """One epoch. It gives the number of updates."""
        learner, settings, updates = self.learner, self.settings, 0
        for lesson, entries in lists:
            if entries:
                (lesson.translation,) = entries.texts_at([0])
                candidates = Candidates(entries, lesson, judge, settings, self.allowance)
                updates += optimizer.step(*learner.hope_and_fear(candidates, lesson, settings))
            advance(1)
        return updates


class Course:
    """All that a run carries from one epoch to the next, and so must keep against a kill."""

    def __init__(
        self,
        lessons: Sequence[Lesson],
        weights: Weights,
        feedback: AnyFeedback | None,
        teacher: Teacher,
        seed: int,
        is_sparse: Callable[[str], bool] | None = None,
    ) -> None:
        learner, settings = teacher.learner, teacher.settings
        learner.check_feedback(feedback)
        if not lessons:
            raise InputError("there is no example to learn from")
        self.lessons, self.teacher = lessons, teacher
        self.judge = Judge.of(feedback) if learner.uses_feedback and feedback is not None else None
        guided = any(lesson.given for lesson in lessons)
        self.optimizer = Optimizer(weights, settings, guided=guided, is_sparse=is_sparse)
        self.shufflers = [
            random.Random(f"{seed} {shard}" if shard else plain(seed))
            for shard in range(settings.shards)
        ]
        """One for each shard."""

    def passes(
        self, epoch: Callable[[Teacher, progress.Advance], int]
    ) -> Generator[Pass, None, None]:
        judge, settings = self.judge, self.teacher.settings
        title = f"Learning with {self.teacher.learner.name}{'+grow' if settings.grow else ''}"
        with progress.step(title, settings.epochs * len(self.lessons)) as advance:
            for number in range(1, settings.epochs + 1):
                teacher = replace(self.teacher, allowance=self._allowance(number))
                updates = self._kept(partial(epoch, teacher, advance), advance)
                if judge and number == 1:
                    judge.check_working()
                    _warn_if_none_approved(self.lessons)
                if judge and number == settings.epochs:
                    judge.report()
                yield Pass(number, self.optimizer.result(), updates)

    def _allowance(self, epoch: int) -> float:
        """Later epochs have better lists, so questions are saved up for them."""
        limit = self.judge.calls_per_example if self.judge else 0
        share = epoch / self.teacher.settings.epochs
        if limit == math.inf:
            return limit
        return min(limit, max(_FIRST_QUESTIONS, round(limit * share)))

    def _kept(self, epoch: Callable[[], int], advance: progress.Advance) -> int:
        """Runs the epoch, or takes on what it did in a run that was killed."""
        judge, known = self.judge, [len(lesson.verdicts) for lesson in self.lessons]
        before = judge.counts() if judge else Counter()

        def dump(updates: int) -> bytes:
            findings = list(map(Lesson.findings, self.lessons, known))
            shufflers = [shuffler.getstate() for shuffler in self.shufflers]
            counts = judge.counts() - before if judge else {}
            return json.dumps(
                [updates, self.optimizer.state(), findings, shufflers, counts]
            ).encode()

        def load(content: bytes) -> int:
            updates, state, findings, shufflers, counts = json.loads(content)
            self.optimizer.restore(OptimizerState(*state))
            for lesson, found in zip(self.lessons, findings, strict=True):
                lesson.take(found)
            for shuffler, (version, numbers, rest) in zip(self.shufflers, shufflers, strict=True):
                shuffler.setstate((version, tuple(numbers), rest))
            if judge:
                judge.add_counts(counts)
            advance(len(self.lessons))
            return int(updates)

        with judge.keeping_receipts() if judge else nullcontext():
            return checkpoints.step("epoch", epoch, dump, load)


def _warn_if_none_approved(lessons: Sequence[Lesson]) -> None:
    verdicts = {verdict for lesson in lessons for verdict in lesson.verdicts.values()}
    if set(filter(math.isfinite, verdicts)) == {0}:
        _log.warning(
            "feedback approved no translation in the first epoch; check the examples' answers, "
            "and that it accepts text as the model spells it, such as %r",
            lessons[0].readable(lessons[0].translation),
        )
