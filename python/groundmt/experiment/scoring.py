"""Scores an experiment's systems on the test questions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from groundmt.evaluation.answers import (
    AnswerScore,
    f1_from_statistics,
    f1_p_value,
    score_statistics,
)
from groundmt.evaluation.bleu import BleuScore, bleu_from_statistics, bleu_p_value, corpus_bleu
from groundmt.evaluation.intervals import bootstrap_interval
from groundmt.experiment.results import SIGNIFICANCE_LEVEL, Scores
from groundmt.experiment.setup import Task
from groundmt.learning.feedback import Example, reward_of
from groundmt.learning.judge import Judge
from groundmt.tasks.queries import Response


@dataclass(frozen=True)
class Attempt:
    """What became of one translation."""

    translation: str
    reward: float | None
    """1 if it is right and 0 if not, unless the task grades it. None: no parse, or no verdict."""
    response: Response | None = None


@dataclass(frozen=True)
class Outcome:
    """What became of a translation of each example."""

    attempts: list[Attempt]
    answers: AnswerScore
    bleu: BleuScore | None
    """On the examples that have a reference, if any has."""

    @classmethod
    def of(
        cls, attempts: Sequence[Attempt], examples: Sequence[Example], threads: int | None
    ) -> "Outcome":
        texts = [attempt.translation for attempt in attempts]
        return cls(list(attempts), _score_rewards(attempts), score_bleu(texts, examples, threads))

    def scores(self, seed: int) -> Scores:
        answers, bleu = self.answers, self.bleu
        return Scores(
            answers.precision,
            answers.recall,
            answers.f1,
            bleu.score if bleu else None,
            bootstrap_interval(answers.statistics, f1_from_statistics, seed=seed),
            bootstrap_interval(bleu.statistics, bleu_from_statistics, seed=seed) if bleu else None,
        )

    def answers_better_than(self, other: "Outcome", seed: int) -> bool:
        return (
            self.answers.f1 > other.answers.f1
            and f1_p_value(self.answers, other.answers, seed=seed) < SIGNIFICANCE_LEVEL
        )

    def bleu_better_than(self, other: "Outcome", seed: int) -> bool:
        return (
            self.bleu is not None
            and other.bleu is not None
            and self.bleu.score > other.bleu.score
            and bleu_p_value(self.bleu, other.bleu, seed=seed) < SIGNIFICANCE_LEVEL
        )


def judge(
    translations: Sequence[str], examples: Sequence[Example], task: Task, threads: int | None = None
) -> Outcome:
    if isinstance(task, Judge):
        attempts = [
            Attempt(text, reward_of(*task.verdicts(example, [text])))
            for text, example in zip(translations, examples, strict=True)
        ]
    else:
        responses = task.respond(translations)
        attempts = [
            Attempt(text, float(found.matches(example.answer)) if found.query else None, found)
            for text, found, example in zip(translations, responses, examples, strict=True)
        ]
    return Outcome.of(attempts, examples, threads)


def score_bleu(
    translations: Sequence[str], examples: Sequence[Example], threads: int | None
) -> BleuScore | None:
    known = [at for at, example in enumerate(examples) if example.reference]
    texts, references = [translations[at] for at in known], [examples[at].reference for at in known]
    if not known:
        return None
    return corpus_bleu(texts, list(map(str, references)), tokenize="words", threads=threads)


def _score_rewards(attempts: Sequence[Attempt]) -> AnswerScore:
    """As `score_answers`, with a reward in place of each right answer."""
    statistics = np.array([[a.reward or 0, a.reward is not None, 1] for a in attempts], np.float64)
    return score_statistics(statistics)
