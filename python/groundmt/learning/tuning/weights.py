"""Tunes named weights for anything that makes k-best lists."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from groundmt import progress
from groundmt.errors import InputError
from groundmt.learning.line_search import Array
from groundmt.learning.tuning.judges import Judge
from groundmt.learning.tuning.loop import Optimizer, decode_and_merge
from groundmt.learning.tuning.mert import mert
from groundmt.learning.tuning.mira import mira
from groundmt.learning.tuning.pool import Candidates
from groundmt.learning.tuning.pro import pro
from groundmt.learning.tuning.xbleu import xbleu
from groundmt.translation.decoder import is_sparse_feature
from groundmt.translation.kbest import KBest

OPTIMIZERS: dict[str, Optimizer] = {"mert": mert, "mira": mira, "pro": pro, "xbleu": xbleu}
ITERATIONS = 10


def tune_weights(
    kbest_all: Callable[[dict[str, float]], Sequence[KBest]],
    weights: Mapping[str, float],
    judges: Sequence[Judge],
    *,
    optimizer: str = "mert",
    sparse_features: bool = False,
    iterations: int = ITERATIONS,
    seed: int = 0,
    threads: int | None = None,
) -> dict[str, float]:
    """Of all the weights that `kbest_all` was given, those whose lists began best.

    It gives a list for each judge. Without `sparse_features`, the weights of the decoder's sparse
    features keep their proportions.
    """
    if optimizer not in OPTIMIZERS:
        raise InputError(f"the optimizer must be one of {', '.join(OPTIMIZERS)}, not {optimizer!r}")
    if optimizer == "mert" and sparse_features:
        raise InputError("MERT cannot tune sparse features; choose mira, pro or xbleu")
    columns = _Columns(weights, sparse_features)
    optimize = partial(mert, threads=threads) if optimizer == "mert" else OPTIMIZERS[optimizer]
    with progress.step(f"Tuning with {optimizer}", iterations + 1) as advance:

        def decode(vector: Array) -> list[Candidates]:
            lists = kbest_all(columns.named(vector))
            advance(1)
            return [
                Candidates(columns.table(entries), judge(entries))
                for entries, judge in zip(lists, judges, strict=True)
            ]

        tuning = decode_and_merge(decode, columns.start, optimize, iterations=iterations, seed=seed)
    return columns.named(tuning.weights)


class _Columns:
    """Numbers the features as they turn up. Column 0 sums the sparse ones that are not tuned."""

    def __init__(self, weights: Mapping[str, float], sparse: bool) -> None:
        self._fixed = {n: w for n, w in weights.items() if not sparse and is_sparse_feature(n)}
        tuned = {name: weight for name, weight in weights.items() if name not in self._fixed}
        self._sparse = sparse
        self._numbers = {name: number for number, name in enumerate(tuned, start=1)}
        self.start = [1.0, *tuned.values()]

    def named(self, weights: Array) -> dict[str, float]:
        scale, *tuned = weights.tolist()
        # Features that turned up after these weights were chosen have none.
        named = {name: weight for name, weight in zip(self._numbers, tuned, strict=False) if weight}
        return named | {name: scale * weight for name, weight in self._fixed.items()}

    def table(self, entries: KBest) -> "csr_array[np.float64]":
        places = [self._place(name) for name in entries.feature_names]
        columns, factors = zip(*places, strict=True) if places else ((), ())
        shape = len(places), len(self._numbers) + 1
        rows = range(len(places) + 1)
        return csr_array(entries.features @ csr_array((factors, columns, rows), shape, np.float64))

    def _place(self, name: str) -> tuple[int, float]:
        if not self._sparse and is_sparse_feature(name):
            return 0, self._fixed.get(name, 0.0)
        return self._numbers.setdefault(name, len(self._numbers) + 1), 1.0
