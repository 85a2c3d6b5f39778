"""Adapts a translation model to a task."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from groundmt.learning.feedback import Example
from groundmt.learning.growth import GROWTH_WEIGHTS, Growth, without_growth
from groundmt.learning.judge import AnyFeedback
from groundmt.learning.learners import Learner, find_learner
from groundmt.learning.lessons import Lesson, for_each_example
from groundmt.learning.mixing import ShardVisits, learn_in_shards
from groundmt.learning.online import Course, Teacher, learn_online
from groundmt.learning.settings import LearningSettings
from groundmt.learning.sharing import holding_parts
from groundmt.translation.decoder import Decoder, is_translatable
from groundmt.translation.fallbacks import FALLBACK_WEIGHTS
from groundmt.translation.model import Model, Pair, check_model
from groundmt.translation.weights import Weights


@dataclass(frozen=True)
class Epoch:
    number: int
    model: Model
    """As it is after this epoch."""
    updates: int
    translations: list[str]
    """For each example, its best translation just before the learner learned from it."""
    approved: list[str | None]
    """For each example, the approved translation that the learner has kept, if any."""


def adapt(
    model: Model,
    examples: Iterable[Example],
    feedback: AnyFeedback | None = None,
    *,
    learner: str = "rebol",
    seed: int = 0,
    threads: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Model:
    """A new model that has learned from the examples. `settings` are `LearningSettings`' fields.

    `rebol` learns from feedback, and from the references of the examples that have one; `exec`
    from feedback alone; `rampion` from references alone. `grow=False` is the paper's protocol.
    With the address of a dask `scheduler`, the `shards` learn on its workers, to the same model.
    """
    settings |= {"learner": learner, "seed": seed, "threads": threads, "scheduler": scheduler}
    return deque(adapt_by_epoch(model, examples, feedback, **settings), maxlen=1)[0].model


def adapt_by_epoch(
    model: Model,
    examples: Iterable[Example],
    feedback: AnyFeedback | None = None,
    *,
    learner: str = "rebol",
    seed: int = 0,
    threads: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Iterator[Epoch]:
    """As `adapt`, with the model after each epoch."""
    check_model(model)
    algorithm = find_learner(learner)
    algorithm.check_feedback(feedback)
    chosen = algorithm.settings(**settings)
    examples = list(examples)
    if model.restorer and chosen.grow and algorithm.uses_references:
        references = chain.from_iterable(for_each_example(examples, Example.references))
        model = replace(model, restorer=model.restorer.knowing(references, model.tokenizer))
    lessons = for_each_example(examples, partial(_lesson, model, algorithm))
    usable = _usable(model, lessons, chosen, threads)
    general, weights = _start(model, chosen)
    learned = _learned(model, usable, chosen)
    growth = Growth(general, learned, threads)

    def visits() -> ShardVisits:
        return partial(growth.held_out, k=chosen.k)

    with holding_parts(model, scheduler, threads) as workers, workers.holding(model, general):
        if chosen.mixes or scheduler:
            course = Course(usable, weights, feedback, Teacher(algorithm, chosen), seed)
            passes = learn_in_shards(course, visits, workers, seed)
        else:
            passes = learn_online(
                usable,
                lambda shuffler: visits()(usable, weights, shuffler),
                weights,
                feedback,
                algorithm,
                chosen,
                seed=seed,
            )
        with closing(passes), general.keeping_rules():
            for number, result, updates in passes:
                if (latest := _learned(model, usable, chosen)) != learned:
                    learned, growth = latest, Growth(general, latest, threads)
                adapted = replace(model, decoder=growth.whole(result), learned=learned)
                yield _epoch(number, adapted, updates, lessons)


def _epoch(number: int, model: Model, updates: int, lessons: Sequence[Lesson]) -> Epoch:
    translations = [lesson.readable(lesson.translation) for lesson in lessons]
    approved = [
        lesson.readable(lesson.approved.text) if lesson.approved else None for lesson in lessons
    ]
    return Epoch(number, model, updates, translations, approved)


def _usable(
    model: Model, lessons: Sequence[Lesson], settings: LearningSettings, threads: int | None
) -> list[Lesson]:
    """Those that can be translated. Any without a reference get their anchor."""
    words = model.decoder.words
    usable = [
        lesson for lesson in lessons if lesson.source and is_translatable(words(lesson.source))
    ]
    if settings.anchor_weight and (unguided := [lesson for lesson in usable if not lesson.given]):
        anchors = model.decoder.translate([lesson.source for lesson in unguided], threads=threads)
        for lesson, anchor in zip(unguided, anchors, strict=True):
            lesson.anchor(anchor)
    return usable


def _lesson(model: Model, learner: Learner, example: Example) -> Lesson:
    source = example.prepared_source(model)
    references = learner.references_of(example, model.tokenizer) if source else ()
    readable = partial(model.readable, example.source)
    return Lesson(example, source, references, readable, model.tokenizer)


def _start(model: Model, settings: LearningSettings) -> tuple[Decoder, Weights]:
    """The general decoder, and apart from it the weights."""
    start = without_growth(model)
    weights = dict(start.weights)
    if settings.reach:
        start = start.with_settings(fallbacks=True, drop_words=True)
        weights = FALLBACK_WEIGHTS | weights
    if settings.grow:
        weights = GROWTH_WEIGHTS | weights
    return start.with_settings(sparse_features=True).with_weights({}), Weights(weights)


def _learned(
    model: Model, lessons: Sequence[Lesson], settings: LearningSettings
) -> tuple[Pair, ...]:
    """The pairs from earlier adaptations, then each lesson's reference and approved translation."""
    new = [
        (model.decoder.words(lesson.source), target)
        for lesson in (lessons if settings.grow else ())
        for target in dict.fromkeys(
            [*lesson.given, lesson.approved.text if lesson.approved else ""]
        )
        if target
    ]
    earlier = set(model.learned)
    return (*model.learned, *(pair for pair in new if pair not in earlier))
