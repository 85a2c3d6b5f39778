"""Links questions' words to the parts of their queries, by IBM Model 1 (Brown et al. 1993)."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, hstack

_Item = TypeVar("_Item")
_Floats: TypeAlias = NDArray[np.float64]

_ITERATIONS = 8
_TINY = 1e-30


def agreed_links(
    questions: Sequence[Sequence[str]], queries: Sequence[Sequence[_Item]]
) -> Iterator[tuple[str, _Item, float, float]]:
    """Word by word: an item, the links on which both directions agree, and the word's count."""
    words, word_counts = count_items(questions)
    items, item_counts = count_items(queries)
    links = _links(word_counts, item_counts).multiply(_links(item_counts, word_counts).T).sqrt()
    frequencies = word_counts.sum(axis=0).tolist()
    return ((words[r], items[c], count, frequencies[r]) for r, c, count in _entries(links))


def link_probabilities(
    questions: Sequence[Sequence[str]], queries: Sequence[Sequence[_Item]]
) -> Iterator[tuple[str, _Item, float, float]]:
    """Each word and item that ever meet, with P(word | item) and P(item | word)."""
    words, word_counts = count_items(questions)
    items, item_counts = count_items(queries)
    of_word = _entries(_normalised(_links(item_counts, word_counts)).T)
    of_item = _entries(_normalised(_links(word_counts, item_counts)))
    return ((words[r], items[c], p, q) for (r, c, p), (*_, q) in zip(of_word, of_item, strict=True))


def count_items(rows: Sequence[Sequence[_Item]]) -> tuple[list[_Item], csr_array]:
    """The distinct items, and a column of counts for each."""
    numbers: dict[_Item, int] = {}
    columns = np.array([numbers.setdefault(one, len(numbers)) for row in rows for one in row], int)
    places = np.repeat(range(len(rows)), list(map(len, rows))), columns
    return list(numbers), csr_array((np.ones(len(columns)), places), (len(rows), len(numbers)))


def _links(given: csr_array, generated: csr_array) -> csr_array:
    """The expected number of links for each given item and generated one that ever meet."""
    with_null = hstack([given, csr_array(np.ones((given.shape[0], 1)))], format="csr")
    # A meeting is one of a sentence's generated items, with one of its given items.
    tokens = generated.tocoo()
    meetings = with_null[tokens.row].tocoo()
    shape = with_null.shape[1], generated.shape[1]
    cells = np.ravel_multi_index((meetings.col, tokens.col[meetings.row]), shape)
    pairs, pair_of = np.unique(cells, return_inverse=True)
    rows, columns = np.unravel_index(pairs, shape)
    probabilities = np.ones(len(pairs))
    for _ in range(_ITERATIONS):
        totals = np.bincount(meetings.row, meetings.data * probabilities[pair_of])
        shares = meetings.data * (tokens.data / (totals + _TINY))[meetings.row]
        links = probabilities * np.bincount(pair_of, shares)
        probabilities = _shares(links, rows)
    return csr_array((links, (rows, columns)), shape)[:-1]


def _normalised(counts: csr_array) -> csr_array:
    cells = counts.tocoo()
    return csr_array((_shares(cells.data, cells.row), (cells.row, cells.col)), counts.shape)


def _shares(counts: _Floats, rows: NDArray[np.integer]) -> _Floats:
    return np.asarray(counts / (np.bincount(rows, counts) + _TINY)[rows])


def _entries(matrix: csr_array | csc_array) -> Iterator[tuple[int, int, float]]:
    """Row by row."""
    cells = csr_array(matrix).sorted_indices().tocoo()
    return zip(cells.row.tolist(), cells.col.tolist(), cells.data.tolist(), strict=True)
