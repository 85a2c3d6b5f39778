"""Learns when to give no parse, from held-out questions and damaged copies of them."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from groundmt.semparse.analysis import Analysis, Gates

Words: TypeAlias = Sequence[str]

_Item = TypeVar("_Item")

_FOLDS = 4
_UNKNOWN = "0unknown0"
_LEAST_SENSE = 0.4
# A wrong query often has the right answer, so this lies below the F1/2 that exact matches call for.
_LEAST_CONFIDENCE = 0.3
_PENALTY = 1.0
_NEWTON_STEPS = 15


class Trial(NamedTuple):
    text: str
    query: str | None
    """None for nonsense."""


def split_folds(examples: Sequence[_Item], seed: int) -> list[tuple[list[_Item], list[_Item]]]:
    """For each fold, the examples to train on and those held out."""
    shuffled = Random(seed).sample(examples, len(examples))
    parts = [shuffled[fold::_FOLDS] for fold in range(min(_FOLDS, len(examples)))]
    return [([e for other in parts if other is not part for e in other], part) for part in parts]


def make_trials(pairs: Sequence[tuple[Words, str]], seed: int) -> list[Trial]:
    """Each question, three clumsy copies of it and three kinds of nonsense."""
    random = Random(seed)
    vocabulary = [word for words, _ in pairs for word in words]
    trials = []
    for words, query in pairs:
        copies = [words, *_clumsy(words, vocabulary, random)]
        trials += [Trial(" ".join(copy), query) for copy in copies]
        trials += [Trial(" ".join(salad), None) for salad in _nonsense(words, vocabulary, random)]
    return trials


def calibrate(judged: Iterable[tuple[Trial, Analysis]]) -> Gates:
    """Each trial comes with its analysis by a parser that was not trained on its question."""
    wordings, makes_sense, parses, is_right = [], [], [], []
    for trial, (wording, margin, candidates) in judged:
        wordings.append(wording)
        makes_sense.append(trial.query is not None)
        if trial.query and candidates:
            query, features = candidates[0]
            parses.append([*wording, margin, *features])
            is_right.append(query == trial.query)
    return Gates(
        _classifier(wordings, makes_sense, _LEAST_SENSE),
        _classifier(parses, is_right, _LEAST_CONFIDENCE) if parses else [1.0],
    )


def _clumsy(words: Words, vocabulary: Sequence[str], random: Random) -> Iterator[list[str]]:
    """With a word unknown, with one missing or wrong, and with one too many."""
    stranger = random.choice(vocabulary)
    for slip in [_UNKNOWN], random.choice([[], [stranger]]):
        place = random.randrange(len(words))
        yield [*words[:place], *slip, *words[place + 1 :]]
    place = random.randint(0, len(words))
    yield [*words[:place], random.choice([_UNKNOWN, stranger]), *words[place:]]


def _nonsense(words: Words, vocabulary: Sequence[str], random: Random) -> Iterator[list[str]]:
    shuffled = random.sample(words, len(words))
    if shuffled != list(words):
        yield shuffled
    yield random.choices(vocabulary, k=len(words))
    lost = random.sample(range(len(words)), random.randint((len(words) + 1) // 2, len(words)))
    yield [_UNKNOWN if place in lost else word for place, word in enumerate(words)]


def _classifier(rows: ArrayLike, labels: ArrayLike, least_probability: float) -> list[float]:
    """Logistic regression, shifted to score 0 at `least_probability`. Column 0 is constant."""
    features, targets = np.array(rows), np.array(labels)
    weights = np.zeros(features.shape[1])
    # Unlike a matrix product, einsum sums in the same order on any number of threads.
    for _ in range(_NEWTON_STEPS):
        predicted = expit(np.einsum("ij,j", features, weights))
        slope = np.einsum("ij,i", features, targets - predicted) - _PENALTY * weights
        curvature = np.einsum("ij,i,ik", features, predicted * (1 - predicted), features)
        weights += np.linalg.solve(curvature + _PENALTY * np.eye(len(weights)), slope)
    weights[0] -= logit(least_probability)
    return list(map(float, weights))
