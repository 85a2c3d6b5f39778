"""Precision, recall and F1 of a system's answers, from 0 to 100 (Riezler et al. 2014)."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from groundmt.errors import InputError
from groundmt.evaluation.significance import TRIALS, approximate_randomization


@dataclass(frozen=True)
class AnswerScore:
    precision: float
    """Right answers among the questions that got a parse."""
    recall: float
    """Right answers among all questions."""
    f1: float
    correct: int
    parsed: int
    questions: int
    statistics: NDArray[np.float64] = field(repr=False, compare=False)
    """For each question: correct, parsed, and 1."""

    def __str__(self) -> str:
        return f"precision {self.precision:.2f}, recall {self.recall:.2f}, F1 {self.f1:.2f}"


def score_answers(*, parsed: Iterable[bool], correct: Iterable[bool]) -> AnswerScore:
    """Score a test set from whether each question got a parse, and whether its answer is right."""
    got_parse, is_right = np.fromiter(parsed, bool), np.fromiter(correct, bool)
    if len(got_parse) != len(is_right):
        raise InputError(f"parsed has {len(got_parse)} entries but correct has {len(is_right)}")
    if not len(got_parse):
        raise InputError("there are no questions to score")
    if (impossible := np.flatnonzero(is_right & ~got_parse)).size:
        raise InputError(f"question {impossible[0]} is marked correct but has no parse")

    return score_statistics(np.column_stack([is_right, got_parse, np.ones(len(got_parse))]))


def score_statistics(statistics: NDArray[np.float64]) -> AnswerScore:
    """From a row for each question: its credit, 1 if it was parsed, and 1."""
    total = statistics.sum(axis=0)
    credit, parses, questions = map(float, total)
    return AnswerScore(
        precision=100 * credit / max(parses, 1),
        recall=100 * credit / questions,
        f1=float(f1_from_statistics(total)),
        correct=round(credit),
        parsed=int(parses),
        questions=int(questions),
        statistics=statistics,
    )


def f1_p_value(
    first: AnswerScore, second: AnswerScore, *, trials: int = TRIALS, seed: int = 0
) -> float:
    """How likely so large a difference in F1 is between two equally good systems."""
    return approximate_randomization(
        first.statistics, second.statistics, f1_from_statistics, trials=trials, seed=seed
    )


def f1_from_statistics(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    correct, parsed, questions = totals.T
    return np.asarray(200 * correct / (parsed + questions))
