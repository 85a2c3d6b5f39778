"""Adapts a translation model to a task."""

import random
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from groundmt.learning.feedback import Example
from groundmt.learning.growth import GROWTH_WEIGHTS, Growth, without_growth
from groundmt.learning.judge import AnyFeedback
from groundmt.learning.learners import Learner, find_learner
from groundmt.learning.lessons import Lesson, for_each_example
from groundmt.learning.online import learn_online
from groundmt.learning.settings import LearningSettings
from groundmt.translation.decoder import Decoder, is_translatable
from groundmt.translation.fallbacks import FALLBACK_WEIGHTS
from groundmt.translation.kbest import KBest
from groundmt.translation.model import Model, Pair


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
    **settings: Any,
) -> Model:
    """A new model that has learned from the examples. `settings` are `LearningSettings`' fields.

    `rebol` learns from feedback, and from the references of the examples that have one; `exec`
    from feedback alone; `rampion` from references alone. `grow=False` is the paper's protocol.
    """
    epochs = adapt_by_epoch(
        model, examples, feedback, learner=learner, seed=seed, threads=threads, **settings
    )
    return deque(epochs, maxlen=1)[0].model


def adapt_by_epoch(
    model: Model,
    examples: Iterable[Example],
    feedback: AnyFeedback | None = None,
    *,
    learner: str = "rebol",
    seed: int = 0,
    threads: int | None = None,
    **settings: Any,
) -> Iterator[Epoch]:
    """As `adapt`, with the model after each epoch."""
    algorithm = find_learner(learner)
    algorithm.check_feedback(feedback)
    chosen = algorithm.settings(**settings)
    examples = list(examples)
    if model.restorer and chosen.grow and algorithm.uses_references:
        references = chain.from_iterable(for_each_example(examples, Example.references))
        model = replace(model, restorer=model.restorer.knowing(references, model.tokenizer))
    lessons = for_each_example(examples, partial(_lesson, model, algorithm))
    words = model.decoder.words
    usable = [
        lesson for lesson in lessons if lesson.source and is_translatable(words(lesson.source))
    ]
    if chosen.anchor_weight and (unguided := [lesson for lesson in usable if not lesson.given]):
        anchors = model.decoder.translate([lesson.source for lesson in unguided], threads=threads)
        for lesson, anchor in zip(unguided, anchors, strict=True):
            lesson.anchor(anchor)

    general = _starting_decoder(model, chosen)
    learned = _learned(model, usable, chosen)
    growth = Growth(general, learned, threads)

    def visits(shuffler: random.Random) -> Iterator[tuple[Lesson, KBest]]:
        for lesson, decoder in growth.held_out(usable, shuffler):
            yield lesson, decoder.kbest(lesson.source, chosen.k)

    passes = learn_online(usable, visits, general.weights, feedback, algorithm, chosen, seed=seed)
    for number, weights, updates in passes:
        if (latest := _learned(model, usable, chosen)) != learned:
            learned, growth = latest, Growth(general, latest, threads)
        yield Epoch(
            number,
            replace(model, decoder=growth.whole().with_weights(weights), learned=learned),
            updates,
            translations=[lesson.readable(lesson.translation) for lesson in lessons],
            approved=[
                lesson.readable(lesson.approved.text) if lesson.approved else None
                for lesson in lessons
            ],
        )


def _lesson(model: Model, learner: Learner, example: Example) -> Lesson:
    source = example.prepared_source(model)
    references = learner.references_of(example, model.tokenizer) if source else ()
    readable = partial(model.readable, example.source)
    return Lesson(example, source, references, readable, model.tokenizer)


def _starting_decoder(model: Model, settings: LearningSettings) -> Decoder:
    start = without_growth(model)
    weights = dict(start.weights)
    if settings.reach:
        start = start.with_settings(fallbacks=True, drop_words=True)
        weights = FALLBACK_WEIGHTS | weights
    if settings.grow:
        weights = GROWTH_WEIGHTS | weights
    return start.with_settings(sparse_features=True).with_weights(weights)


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
