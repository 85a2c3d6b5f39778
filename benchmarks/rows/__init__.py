"""A row takes a `Runner` and a `Suite`, and yields its comparisons."""

from benchmarks.rows import (
    alignment,
    conditions,
    decoding,
    extraction,
    learning,
    lm,
    parsing,
    phrases,
    scoring,
    trees,
    tuning,
)

ROWS = {
    "decode": decoding.best,
    "sparse": decoding.sparse,
    "kbest": decoding.kbest,
    "epoch": learning.epoch,
    "experiment": learning.experiment,
    "experiment-all": learning.experiment_with_growth,
    "align": alignment.align,
    "lm-train": lm.estimate,
    "lm-convert": lm.convert,
    "lm-score": lm.score,
    "extract": extraction.extract,
    "bleu": scoring.bleu,
    "queries": scoring.queries,
    "phrases": phrases.best,
    "phrases-bleu": phrases.bleu,
    "trees": trees.best,
    "mert": tuning.mert,
    "pcfg": parsing.pcfg,
    "threads": conditions.threads,
    "latency": conditions.latency,
    "growth": conditions.growth,
}
ON_REQUEST = ("experiment-all", "phrases-bleu")
