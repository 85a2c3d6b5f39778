"""Tunes the parser's dense weights."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from groundmt import _native
from groundmt.learning.line_search import Array
from groundmt.learning.tuning.loop import decode_and_merge
from groundmt.learning.tuning.mert import mert
from groundmt.learning.tuning.pool import Candidates
from groundmt.semparse.analysis import Gates
from groundmt.semparse.calibration import Trial
from groundmt.semparse.grammar.model import Model

CANDIDATES = _native.semparse.CANDIDATES

_MERT_ITERATIONS = 2
# In the order of a candidate's features: those of the rules, then those of the whole query.
INITIAL_WEIGHTS = {
    "Word": 0.8,
    "Name": 2.0,
    "Skip": 0.6,
    "Type": 0.3,
    "Silent": 0.4,
    "Order": 0.7,
    "QueryModel": 0.7,
    "Symbols": -0.2,
    "Kinds": 0.4,
    "SeenShape": 0.5,
    "WordsGivenQuery": 0.6,
    "SymbolsGivenWords": -0.2,
    "Cues": 0.2,
}


def tune(
    folds: Sequence[tuple[Model, Sequence[Trial]]], seed: int, threads: int | None
) -> dict[str, float]:
    """The mean of a run of MERT on each fold, which is steadier than one run on all of them."""
    return _named(np.mean([_tune_fold(*fold, seed, threads) for fold in folds], axis=0))


def _tune_fold(model: Model, trials: Sequence[Trial], seed: int, threads: int | None) -> Array:
    questions = [trial for trial in trials if trial.query]

    def decode(weights: Array) -> list[Candidates]:
        parser = model.native(_named(weights), Gates())
        analyses = parser.analyse([trial.text for trial in questions], CANDIDATES, threads)
        return [
            Candidates([row for _, row in found], [query == trial.query for query, _ in found])
            for trial, (_, _, found) in zip(questions, analyses, strict=True)
        ]

    initial = list(INITIAL_WEIGHTS.values())
    climb = partial(mert, restarts=0, threads=threads)
    return decode_and_merge(decode, initial, climb, iterations=_MERT_ITERATIONS, seed=seed).weights


def _named(weights: Array) -> dict[str, float]:
    return dict(zip(INITIAL_WEIGHTS, weights.tolist(), strict=True))
