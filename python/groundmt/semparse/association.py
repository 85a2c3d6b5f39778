"""Which words go with which symbols, mostly by IBM Model 1 (Brown et al. 1993) both ways."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit

from groundmt.semparse.names import Example, Names, without_names
from groundmt.semparse.symbols import Symbol

Lexicon: TypeAlias = dict[tuple[str, Symbol], float]
"""For a word and a symbol, how strongly they are associated, from 0 to 1."""

_Item = TypeVar("_Item")

_ITERATIONS = 8
_WEAKEST_ASSOCIATION = 0.06
_SYMBOLS_PER_WORD = 6
_WEAKEST_LINK = 0.001
_CUE_STEPS = 25
_CUE_RATE = 0.7
_CUE_PENALTY = 0.3
_WEAKEST_CUE = 0.05


def associate(examples: Sequence[Example], names: Names) -> Lexicon:
    """Candidate meanings for the words that are not part of a name."""
    pairs = [without_names(example, names) for example in examples]
    # No word is needed to explain a symbol that every query has.
    everywhere = set.intersection(*(set(symbols) for _, symbols in pairs))
    queries = [[symbol for symbol in row if symbol not in everywhere] for _, row in pairs]
    words, symbols, links, frequencies = count_links([words for words, _ in pairs], queries)
    strengths = links / frequencies[:, None]
    return {
        (word, symbols[column]): min(float(row[column]), 1.0)
        for word, row in zip(words, strengths, strict=True)
        for column in np.argsort(-row, kind="stable")[:_SYMBOLS_PER_WORD]
        if row[column] > _WEAKEST_ASSOCIATION
    }


def count_links(
    questions: Sequence[Sequence[str]], queries: Sequence[Sequence[_Item]]
) -> tuple[list[str], list[_Item], NDArray[np.float64], NDArray[np.float64]]:
    """Words, items, the links between them on which both directions agree, and words' counts."""
    words, word_counts = _count(questions)
    items, item_counts = _count(queries)
    links = np.sqrt(_links(word_counts, item_counts) * _links(item_counts, word_counts).T)
    return words, items, links, word_counts.sum(axis=0)


def link_probabilities(
    questions: Sequence[Sequence[str]], queries: Sequence[Sequence[str]]
) -> list[tuple[str, str, float, float]]:
    """Words and kinds, with P(word | kind) and P(kind | word). The empty kind is in every query."""
    words, word_counts = _count(questions)
    kinds, kind_counts = _count([[*query, ""] for query in queries])
    word_given_kind = _normalised(_links(kind_counts, word_counts)).T
    kind_given_word = _normalised(_links(word_counts, kind_counts))
    pairs = np.stack([word_given_kind, kind_given_word], axis=-1).round(5)
    return [
        (words[row], kinds[column], *pairs[row, column].tolist())
        for row, column in np.argwhere(pairs.max(axis=-1) > _WEAKEST_LINK)
    ]


def cue_weights(
    questions: Sequence[Sequence[str]], queries: Sequence[Sequence[str]]
) -> list[tuple[str, str, float]]:
    """For each kind, a logistic regression from words and word pairs to its presence."""
    phrases, counts = _count([[*words, *map(" ".join, pairwise(words))] for words in questions])
    kinds, kind_counts = _count(queries)
    present, wanted = csr_array(np.sign(counts)), np.sign(kind_counts)
    weights = np.zeros((len(phrases), len(kinds)))
    squares = weights + 0.1
    for _ in range(_CUE_STEPS):
        slopes = present.T @ (wanted - expit(present @ weights)) - _CUE_PENALTY * weights
        squares += slopes**2
        weights += _CUE_RATE * slopes / np.sqrt(squares)
    return [
        (phrases[row], kinds[column], round(float(weights[row, column]), 3))
        for row, column in np.argwhere(np.abs(weights) > _WEAKEST_CUE)
    ]


def _count(rows: Sequence[Sequence[_Item]]) -> tuple[list[_Item], NDArray[np.float64]]:
    columns = {item: None for row in rows for item in row}
    numbers = {item: number for number, item in enumerate(columns)}
    counts = np.zeros((len(rows), len(numbers)))
    for row, items in zip(counts, rows, strict=True):
        for item in items:
            row[numbers[item]] += 1
    return list(numbers), counts


def _links(given: NDArray[np.float64], generated: NDArray[np.float64]) -> NDArray[np.float64]:
    """The expected number of links between each given item and each generated one."""
    with_null = csr_array(np.column_stack([given, np.ones(len(given))]))
    probabilities = np.ones((with_null.shape[1], generated.shape[1]))
    for _ in range(_ITERATIONS):
        links = probabilities * (with_null.T @ (generated / (with_null @ probabilities + 1e-30)))
        probabilities = _normalised(links)
    return np.asarray(links[:-1])


def _normalised(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(counts / (counts.sum(axis=1, keepdims=True) + 1e-30))
