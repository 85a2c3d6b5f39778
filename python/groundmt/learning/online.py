"""Online learning: decode an example, pick a hope and a fear, move the weights, and go on.

It serves anything that gives a `KBest` for a lesson under the current weights.
"""

import logging
import math
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from groundmt import progress
from groundmt.errors import InputError
from groundmt.learning.candidates import Candidates
from groundmt.learning.judge import AnyFeedback, Judge
from groundmt.learning.learners import Learner
from groundmt.learning.lessons import Lesson
from groundmt.learning.optimizer import Optimizer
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
) -> Iterator[Pass]:
    """Changes `weights`, which `visits` decodes with, in place. It pauses after each epoch.

    `is_sparse` tells the features that take `learning_rate` and are never held, if they are not
    named as the decoder's are.
    """
    learner.check_feedback(feedback)
    if not lessons:
        raise InputError("there is no example to learn from")
    judge = Judge.of(feedback) if learner.uses_feedback and feedback is not None else None
    guided = any(lesson.given for lesson in lessons)
    optimizer = Optimizer(weights, settings, guided=guided, is_sparse=is_sparse)
    shuffler = random.Random(seed)
    title = f"Learning with {learner.name}{'+grow' if settings.grow else ''}"
    with progress.step(title, settings.epochs * len(lessons)) as advance:
        for number in range(1, settings.epochs + 1):
            updates, allowance = 0, _allowance(judge, number / settings.epochs)
            for lesson, entries in visits(shuffler):
                if entries:
                    (lesson.translation,) = entries.texts_at([0])
                    candidates = Candidates(entries, lesson, judge, settings, allowance)
                    updates += optimizer.step(*learner.hope_and_fear(candidates, lesson, settings))
                advance(1)
            if judge and number == 1:
                judge.check_working()
                _warn_if_none_approved(lessons)
            if judge and number == settings.epochs:
                judge.report()
            yield Pass(number, optimizer.result(), updates)


def _allowance(judge: Judge | None, share: float) -> float:
    """How many questions an example may have had by now. Later epochs have better lists."""
    limit = judge.calls_per_example if judge else 0
    return limit if limit == math.inf else min(limit, max(_FIRST_QUESTIONS, round(limit * share)))


def _warn_if_none_approved(lessons: Sequence[Lesson]) -> None:
    verdicts = {verdict for lesson in lessons for verdict in lesson.verdicts.values()}
    if set(filter(math.isfinite, verdicts)) == {0}:
        _log.warning(
            "feedback approved no translation in the first epoch; check the examples' answers, "
            "and that it accepts text as the model spells it, such as %r",
            lessons[0].readable(lessons[0].translation),
        )
