"""Tunes named weights for anything that makes k-best lists."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from groundmt import progress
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
    with progress.step(f"Tuning with {optimizer}", iterations + 1) as advance:

        def decode(vector: Array) -> Pool:
            lists = kbest_all(columns.named(vector))
            if envelopes:
                lists = with_envelopes(lists, columns.dense_axes(), threads)
            judged = ((each, judge(each)) for each, judge in zip(lists, judges, strict=True))
            pool = columns.pool(judged)
            advance(1)
            return pool

        tuning = decode_and_merge(decode, columns.start, optimize, iterations=iterations, seed=seed)
    return columns.named(tuning.weights)
