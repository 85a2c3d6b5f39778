"""Tunes named weights for anything that makes k-best lists."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from groundmt import progress
from groundmt.data import checkpoints
from groundmt.errors import InputError
from groundmt.learning.line_search import Array
from groundmt.learning.tuning.columns import Columns
from groundmt.learning.tuning.envelopes import with_envelopes
from groundmt.learning.tuning.judges import Judge
from groundmt.learning.tuning.loop import Optimizer, decode_and_merge
from groundmt.learning.tuning.mert import mert
from groundmt.learning.tuning.mira import mira
from groundmt.learning.tuning.pool import Pool
from groundmt.learning.tuning.pro import pro
from groundmt.learning.tuning.xbleu import xbleu
from groundmt.translation.kbest import KBest

OPTIMIZERS: dict[str, Optimizer] = {"mert": mert, "mira": mira, "pro": pro, "xbleu": xbleu}
ITERATIONS = 10


def tune_weights(
    kbest_all: Callable[[dict[str, float]], Iterable[KBest]],
    weights: Mapping[str, float],
    judges: Sequence[Judge],
    *,
    optimizer: str = "mert",
    sparse_features: bool = False,
    envelopes: bool = False,
    iterations: int = ITERATIONS,
    seed: int = 0,
    threads: int | None = None,
) -> dict[str, float]:
    """Of all the weights that `kbest_all` was given, those whose lists began best.

    It gives a list for each judge. Without `sparse_features`, the weights of the decoder's sparse
    features keep their proportions. With `envelopes`, each list also gets its forest's envelope
    along the axis of every dense feature.
    """
    if optimizer not in OPTIMIZERS:
        raise InputError(f"the optimizer must be one of {', '.join(OPTIMIZERS)}, not {optimizer!r}")
    if optimizer == "mert" and sparse_features:
        raise InputError("MERT cannot tune sparse features; choose mira, pro or xbleu")
    columns = Columns(weights, sparse_features)
    optimize = partial(mert, threads=threads) if optimizer == "mert" else OPTIMIZERS[optimizer]

    def judged_pool(vector: Array) -> Pool:
        lists = kbest_all(columns.named(vector))
        if envelopes:
            lists = with_envelopes(lists, columns.dense_axes(), threads)
        return columns.pool((each, judge(each)) for each, judge in zip(lists, judges, strict=True))

    def optimum(pool: Pool, start: Array, seed: int) -> Array:
        return np.array(checkpoints.step("weights", lambda: optimize(pool, start, seed).tolist()))

    with progress.step(f"Tuning with {optimizer}", iterations + 1) as advance:

        def decode(vector: Array) -> Pool:
            pool = checkpoints.step(
                "lists", lambda: judged_pool(vector), columns.dump, columns.load
            )
            advance(1)
            return pool

        tuning = decode_and_merge(decode, columns.start, optimum, iterations=iterations, seed=seed)
    return columns.named(tuning.weights)
