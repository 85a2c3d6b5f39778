"""The entries of all k-best lists so far, in one table."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, vstack

from groundmt.errors import InputError
from groundmt.evaluation.bleu import bleu_from_statistics
from groundmt.learning.line_search import Array

if TYPE_CHECKING:
    Table = csr_array[np.float64, tuple[int, int]]

# How many average sentences surround an entry when its gain is measured.
_CONTEXT_SENTENCES = 20
# Hashing takes several times a table's memory.
_ROWS_AT_ONCE = 2048


class Candidates(NamedTuple):
    """One sentence's k-best list, best first, in the form that `line_search` describes.

    `features` may be sparse, and may have more columns than earlier lists had.
    """

    features: "ArrayLike | Table"
    statistics: ArrayLike


@dataclass(frozen=True, eq=False)
class Pool:
    features: "Table"
    statistics: Array
    """One column of gains, whose mean is the score, or BLEU's columns."""
    sentences: NDArray[np.intp]
    """Each entry's sentence, in rising order."""

    @classmethod
    def of(cls, lists: list[Candidates]) -> Self:
        """Sentences with an empty list are left out."""
        tables: list[Table] = []
        statistics, sentences = [], []
        for sentence, (features, counts) in enumerate(lists):
            table = (
                features if isinstance(features, csr_array) else np.asarray(features, np.float64)
            )
            rows, scores = table.shape[0], np.asarray(counts, np.float64)
            if rows != len(scores):
                raise InputError(f"a list has {rows} rows of features but {len(scores)} scores")
            if rows:
                tables.append(cast("Table", csr_array(table)).astype(np.float64))
                statistics.append(scores.reshape(rows, -1))
                sentences.append(np.full(rows, sentence))
        if not tables:
            return cls(csr_array((0, 0)), np.empty((0, 1)), np.empty(0, np.intp))
        return cls(_stacked(tables), np.vstack(statistics), np.concatenate(sentences))

    def only(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(self.features[rows], self.statistics[rows], self.sentences[rows])

    def merged(self, newer: Self) -> Self:
        """Entries of a sentence with the same features and statistics are kept once."""
        firsts = np.unique(np.concatenate([self._hashes, newer._hashes]), return_index=True)[1]
        own, added = np.split(np.sort(firsts), [np.count_nonzero(firsts < len(self.sentences))])
        is_wider = newer.features.shape[1] > self.features.shape[1]
        if len(own) == len(self.sentences) and not added.size and not is_wider:
            return self
        added -= len(self.sentences)
        sentences = np.concatenate([self.sentences, newer.sentences[added]])
        rows = np.concatenate([own, np.arange(len(self.sentences), len(sentences))])
        rows = rows[np.argsort(sentences[rows], kind="stable")]
        features = _stacked([self.features, newer.features[added]])
        statistics = np.vstack([self.statistics, newer.statistics[added]])
        return type(self)(features, statistics, sentences).only(rows)

    @cached_property
    def _hashes(self) -> NDArray[np.uint64]:
        """64 bits for each entry, which do not depend on the order of its cells."""
        hashes = _mixed(self.statistics, -1 - np.arange(self.statistics.shape[1])).sum(axis=1)
        for start in range(0, len(hashes), _ROWS_AT_ONCE):
            table = self.features[start : start + _ROWS_AT_ONCE]
            sums = np.zeros(len(table.data) + 1, np.uint64)
            np.cumsum(_mixed(table.data, table.indices), out=sums[1:])
            hashes[start : start + _ROWS_AT_ONCE] += np.diff(sums[table.indptr])
        return _mixed(hashes.view(np.float64), self.sentences)

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """Each list's first row."""
        return np.flatnonzero(np.diff(self.sentences, prepend=-1))

    @cached_property
    def lengths(self) -> NDArray[np.intp]:
        return np.diff(self.starts, append=len(self.sentences))

    def lists(self) -> Iterator[slice]:
        return map(slice, self.starts.tolist(), [*self.starts[1:].tolist(), None])

    def per_entry(self, per_list: Array) -> Array:
        return np.repeat(per_list, self.lengths, axis=0)

    def model_scores(self, weights: Array) -> Array:
        return np.asarray(self.features @ weights)

    def winners(self, weights: Array) -> NDArray[np.intp]:
        """Each list's first row with the highest model score."""
        scores = self.model_scores(weights)
        best = np.flatnonzero(scores == self.per_entry(np.maximum.reduceat(scores, self.starts)))
        return best[np.searchsorted(best, self.starts)]

    def score(self, rows: NDArray[np.intp]) -> float:
        """The tuning set's score if it is translated by these entries."""
        totals = self.statistics[rows].sum(axis=0)
        return float(
            totals[0] / max(len(rows), 1) if len(totals) == 1 else bleu_from_statistics(totals)
        )

    def gains(self, weights: Array) -> Array:
        """What each entry is worth on its own, scaled so that a list's gains spread by about 1.

        BLEU is measured amid average sentences (Chiang, Marton and Resnik 2008). Unlike BLEU+1,
        that does not favour short translations.
        """
        gains = self.statistics[:, 0]
        if self.statistics.shape[1] > 1:
            context = _CONTEXT_SENTENCES * self.statistics[self.winners(weights)].mean(axis=0)
            gains = bleu_from_statistics(self.statistics + context)
        return np.asarray(gains / (self.spread(gains) or 1.0))

    def spread(self, values: Array) -> float:
        """The mean difference between a list's highest and lowest value."""
        highest = np.maximum.reduceat(values, self.starts)
        return float(np.mean(highest - np.minimum.reduceat(values, self.starts)))


def _mixed(values: Array, places: NDArray[np.integer]) -> NDArray[np.uint64]:
    """Scrambles the bits of each value with its place, by the steps of SplitMix64."""
    bits = values.view(np.uint64) + places.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return np.asarray(bits ^ (bits >> np.uint64(31)))


def _stacked(tables: "list[Table]") -> "Table":
    width = max(table.shape[1] for table in tables)
    widened = [csr_array((t.data, t.indices, t.indptr), shape=(t.shape[0], width)) for t in tables]
    return csr_array(vstack(widened, format="csr"))
