"""Tunes named weights for anything that makes k-best lists."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import numpy as np

from groundmt import progress
from groundmt.data import checkpoints
from groundmt.errors import InputError
from groundmt.learning.line_search import Array
from groundmt.learning.tuning.columns import Columns
from groundmt.learning.tuning.loop import Optimizer, decode_and_merge
from groundmt.learning.tuning.mert import mert
from groundmt.learning.tuning.mira import mira
from groundmt.learning.tuning.pool import Pool
from groundmt.learning.tuning.pro import pro
from groundmt.learning.tuning.sheets import Sheet
from groundmt.learning.tuning.xbleu import xbleu

OPTIMIZERS: dict[str, Optimizer] = {"mert": mert, "mira": mira, "pro": pro, "xbleu": xbleu}
ITERATIONS = 10


def find_optimizer(name: str) -> Optimizer:
    if name not in OPTIMIZERS:
        raise InputError(f"the optimizer must be one of {', '.join(OPTIMIZERS)}, not {name!r}")
    return OPTIMIZERS[name]


def tune_weights(
    sheets: Callable[[dict[str, float], Iterable[dict[str, float]]], Iterable[Sheet]],
    weights: Mapping[str, float],
    *,
    optimizer: str = "mert",
    sparse_features: bool = False,
    fixed_lists: bool = False,
    iterations: int = ITERATIONS,
    seed: int = 0,
    threads: int | None = None,
) -> dict[str, float]:
    """Of all the weights that `sheets` was given, those whose lists began best.

    It also gets the axis of every dense feature, and gives a sheet for each sentence. Without
    `sparse_features`, the weights of the decoder's sparse features keep their proportions. With
    `fixed_lists`, weights change only the order of the entries, so `sheets` is called once.
    """
    if optimizer == "mert" and sparse_features:
        raise InputError("MERT cannot tune sparse features; choose mira, pro or xbleu")
    optimize = partial(mert, threads=threads) if optimizer == "mert" else find_optimizer(optimizer)
    columns = Columns(weights, sparse_features)
    fixed: Pool | None = None

    def judged_pool(vector: Array) -> Pool:
        return columns.pool(sheets(columns.named(vector), columns.dense_axes()))

    def optimum(pool: Pool, start: Array, seed: int) -> Array:
        return np.array(checkpoints.step("weights", lambda: optimize(pool, start, seed).tolist()))

    with progress.step(f"Tuning with {optimizer}", iterations + 1) as advance:

        def decode(vector: Array) -> Pool:
            nonlocal fixed
            if fixed:
                pool = fixed.only(fixed.winners(vector))
            else:
                decoded = partial(judged_pool, vector)
                pool = checkpoints.step("lists", decoded, columns.dump, columns.load)
                fixed = pool if fixed_lists else None
            advance(1)
            return pool

        tuning = decode_and_merge(decode, columns.start, optimum, iterations=iterations, seed=seed)
    return columns.named(tuning.weights)
