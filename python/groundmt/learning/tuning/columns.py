"""Between named features and the columns of a pool."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping
from math import log2

import numpy as np
from scipy.sparse import csr_array

from groundmt.learning.line_search import Array
from groundmt.learning.tuning.pool import Pool
from groundmt.learning.tuning.sheets import Sheet
from groundmt.translation.decoder import is_sparse_feature


class Columns:
    """Numbers the features as they turn up. Column 0 sums the sparse ones that are not tuned."""

    def __init__(self, weights: Mapping[str, float], sparse: bool) -> None:
        self._fixed = {n: w for n, w in weights.items() if not sparse and is_sparse_feature(n)}
        tuned = {name: weight for name, weight in weights.items() if name not in self._fixed}
        self._sparse = sparse
        self._numbers = {name: number for number, name in enumerate(tuned, start=1)}
        self.start = [1.0, *tuned.values()]
        self._yardstick = [self._numbers[n] for n in tuned if tuned[n] and not is_sparse_feature(n)]
        self._scale = self._size(np.array(self.start))

    def named(self, weights: Array) -> dict[str, float]:
        """On the starting weights' scale, which the learners' steps assume.

        The factor is a power of two, so that not even rounding changes a ranking.
        """
        if size := self._size(weights):
            weights = weights * 2.0 ** round(log2(self._scale / size))
        scale, *tuned = weights.tolist()
        # Features that turned up after these weights were chosen have none.
        named = {name: weight for name, weight in zip(self._numbers, tuned, strict=False) if weight}
        return named | {name: scale * weight for name, weight in self._fixed.items()}

    def dense_axes(self) -> Iterator[dict[str, float]]:
        return ({name: 1.0} for name in self._numbers if not is_sparse_feature(name))

    def pool(self, sheets: Iterable[Sheet]) -> Pool:
        """In one matrix: making one for each list is slow."""
        values, columns, lengths, statistics, sentences = [], [], [], [], []
        for sentence, (cells, own_columns, bounds, names, counts, _) in enumerate(sheets):
            if rows := len(bounds) - 1:
                places = np.array([self._place(name) for name in names]).reshape(-1, 2)
                columns.append(places[:, 0].astype(np.int32)[own_columns])
                values.append(cells * places[own_columns, 1])
                lengths.append(np.diff(bounds))
                statistics.append(np.asarray(counts, np.float64).reshape(rows, -1))
                sentences.append(np.full(rows, sentence))
        if not sentences:
            return Pool.of([])
        bounds = np.concatenate([[0], *lengths]).cumsum()
        shape = len(bounds) - 1, len(self._numbers) + 1
        # scipy would widen the columns to match 64-bit bounds.
        bounds = bounds.astype(np.int32) if bounds[-1] < 2**31 else bounds
        table = csr_array((np.concatenate(values), np.concatenate(columns), bounds), shape)
        if self._fixed:
            table.sum_duplicates()
        return Pool(table, np.vstack(statistics), np.concatenate(sentences))

    def dump(self, pool: Pool) -> bytes:
        """A checkpoint of a pool, with the features that have turned up so far."""
        table, file = pool.features, io.BytesIO()
        file.write(json.dumps([list(self._numbers), table.shape]).encode() + b"\n")
        for array in table.data, table.indices, table.indptr, pool.statistics, pool.sentences:
            np.save(file, array)
        return file.getvalue()

    def load(self, checkpoint: bytes) -> Pool:
        file = io.BytesIO(checkpoint)
        names, shape = json.loads(file.readline())
        self._numbers = {name: number for number, name in enumerate(names, start=1)}
        values, columns, bounds, statistics, sentences = (np.load(file) for _ in range(5))
        return Pool(csr_array((values, columns, bounds), tuple(shape)), statistics, sentences)

    def _size(self, weights: Array) -> float:
        return float(np.median(np.abs(weights[self._yardstick]))) if self._yardstick else 0.0

    def _place(self, name: str) -> tuple[int, float]:
        if not self._sparse and is_sparse_feature(name):
            return 0, self._fixed.get(name, 0.0)
        return self._numbers.setdefault(name, len(self._numbers) + 1), 1.0
