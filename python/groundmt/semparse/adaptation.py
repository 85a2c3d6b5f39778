"""Improves a parser from questions and their answers, with the learners that adapt translators."""

import logging
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import compress
from typing import Any
from urllib.parse import quote, unquote

from groundmt.data.arguments import checked_kind, plain
from groundmt.errors import InputError
from groundmt.learning.feedback import Example
from groundmt.learning.judge import AnyFeedback, Judge
from groundmt.learning.learners import Learner, find_learner
from groundmt.learning.lessons import Lesson, for_each_example
from groundmt.learning.online import learn_online
from groundmt.semparse.parser import Parser
from groundmt.semparse.stems import is_parsable
from groundmt.semparse.syntaxes import canonical_query
from groundmt.semparse.teaching import Teaching
from groundmt.semparse.training import exploring_weights, train_explorer, train_on
from groundmt.translation.forest import Edge, Forest
from groundmt.translation.kbest import KBest
from groundmt.translation.weights import Weights

_SETTINGS = {"epochs": 4, "k": 300, "trust": 10.0, "anchor_weight": None}
_FOLDS = 4

_log = logging.getLogger(__name__)


def adapt_parser(
    parser: Parser,
    examples: Iterable[Example],
    feedback: AnyFeedback | None = None,
    *,
    learner: str = "rebol",
    seed: int = 0,
    threads: int | None = None,
    **settings: Any,
) -> Parser:
    """A new parser, trained on what `parser` was, and on the queries that feedback approves.

    An example's `source` is a question, and its `reference` a query if one is known. `feedback`
    gets an example and a query; `answer_feedback(database)` runs the query and compares its answer.
    `settings` are `LearningSettings`' fields, of which `epochs`, `k` and `trust` matter most.
    """
    seed = plain(seed)
    checked_kind(parser, Parser, "a parser from train_parser or load_parser")
    algorithm = find_learner(learner)
    algorithm.check_feedback(feedback)
    _check_takes_queries(feedback)
    chosen = algorithm.settings(**(_SETTINGS | settings))
    if not chosen.grow:
        raise InputError("a parser learns by being trained again, so it needs grow=True")
    lessons = for_each_example(examples, partial(_lesson, parser, algorithm))
    usable = [lesson for lesson in lessons if is_parsable(lesson.source, parser.language)]
    weights = Weights(exploring_weights(parser))
    needed = parser.teaching.needed_entities(lesson.source for lesson in usable)
    lean = parser.teaching._replace(entities=list(compress(parser.teaching.entities, needed)))

    def visits(shuffler: random.Random) -> Iterator[tuple[Lesson, KBest]]:
        # A parser that had learned a question's query would only confirm it, right or spurious.
        order = shuffler.sample(usable, len(usable))
        for fold in range(min(_FOLDS, len(order))):
            own = order[fold::_FOLDS]
            questions = [lesson.source for lesson in own]
            others = [lesson for at, lesson in enumerate(order) if at % _FOLDS != fold]
            engine = train_explorer(_grown(lean, others), questions, seed, threads)
            analyses = engine.analyse(questions, chosen.k, threads)
            for lesson, (_, _, candidates) in zip(own, analyses, strict=True):
                yield lesson, _entries(candidates, list(engine.weights), weights, chosen.k)

    for number, _, _ in learn_online(
        usable, visits, weights, feedback, algorithm, chosen, seed=seed
    ):
        found = sum(bool(lesson.given or lesson.approved) for lesson in usable)
        _log.info("epoch %d: %d of %d questions have a query", number, found, len(lessons))
    return train_on(_grown(parser.teaching, usable), seed, threads)


def _check_takes_queries(feedback: AnyFeedback | None) -> None:
    task = feedback.feedback if isinstance(feedback, Judge) else feedback
    if isinstance(getattr(task, "parser", None), Parser):
        raise InputError("that task judges questions; for queries use answer_feedback(database)")


def _lesson(parser: Parser, learner: Learner, example: Example) -> Lesson:
    def as_entry(query: str) -> str:
        """One word, so that white space in its strings survives."""
        return quote(canonical_query(query, parser.syntax)) if query.strip() else ""

    given = learner.references_of(example, as_entry)
    return Lesson(example, example.source_text(), given, unquote, as_entry)


def _grown(teaching: Teaching, lessons: Sequence[Lesson]) -> Teaching:
    """A question that already has a query keeps it."""
    known = {question for question, _ in teaching.pairs}
    new = [
        (lesson.source, unquote(query))
        for lesson in lessons
        for query in lesson.given[:1] or ([lesson.approved.text] if lesson.approved else [])
        if lesson.source not in known
    ]
    return teaching._replace(pairs=[*teaching.pairs, *new])


def _entries(
    candidates: Sequence[tuple[str, Sequence[float]]],
    names: Sequence[str],
    weights: Mapping[str, float],
    k: int,
) -> KBest:
    edges = [Edge(0, (), quote(q), dict(zip(names, row, strict=True))) for q, row in candidates]
    return Forest(edges, 0, weights).kbest(k)
