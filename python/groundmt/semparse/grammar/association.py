"""Which words go with which symbols."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import groupby, pairwise
from operator import itemgetter
from typing import TypeAlias

import numpy as np
from scipy.special import expit

from groundmt.semparse.grammar.names import Example, Names, without_names
from groundmt.semparse.grammar.symbols import Symbol
from groundmt.semparse.links import agreed_links, count_items, link_probabilities

Lexicon: TypeAlias = dict[tuple[str, Symbol], float]
"""For a word and a symbol, how strongly they are associated, from 0 to 1."""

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
    links = agreed_links([words for words, _ in pairs], queries)
    lexicon: Lexicon = {}
    for word, own in groupby(links, itemgetter(0)):
        strengths = [(symbol, count / frequency) for _, symbol, count, frequency in own]
        for symbol, strength in nlargest(_SYMBOLS_PER_WORD, strengths, key=itemgetter(1)):
            if strength > _WEAKEST_ASSOCIATION:
                lexicon[word, symbol] = min(strength, 1.0)
    return lexicon


def kind_links(
    questions: Sequence[Sequence[str]], queries: Sequence[Sequence[str]]
) -> list[tuple[str, str, float, float]]:
    """Words and kinds, with P(word | kind) and P(kind | word). The empty kind is in every query."""
    links = link_probabilities(questions, [[*query, ""] for query in queries])
    rounded = ((word, kind, round(one, 5), round(other, 5)) for word, kind, one, other in links)
    return [link for link in rounded if max(link[2:]) > _WEAKEST_LINK]


def cue_weights(
    questions: Sequence[Sequence[str]], queries: Sequence[Sequence[str]]
) -> list[tuple[str, str, float]]:
    """For each kind, a logistic regression from words and word pairs to its presence."""
    phrases, counts = count_items(
        [[*words, *map(" ".join, pairwise(words))] for words in questions]
    )
    kinds, kind_counts = count_items(queries)
    present, wanted = counts.sign(), kind_counts.sign().toarray()
    weights = np.zeros((len(phrases), len(kinds)))
    squares = weights + 0.1
    for _ in range(_CUE_STEPS):
        slopes = present.T @ (wanted - expit(present @ weights)) - _CUE_PENALTY * weights
        squares += slopes**2
        weights += _CUE_RATE * slopes / np.sqrt(squares)
    rows, columns = np.nonzero(np.abs(weights) > _WEAKEST_CUE)
    cues = zip(rows.tolist(), columns.tolist(), weights[rows, columns].tolist(), strict=True)
    return [(phrases[row], kinds[column], round(weight, 3)) for row, column, weight in cues]
