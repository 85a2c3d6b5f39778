"""Prints a table of docs/tuning.md: a model's BLEU under its initial weights, and each tuner's.

python -m benchmarks.tuners kftt --model phrase
"""

import statistics
import time
from collections.abc import Iterator

import click

import groundmt as gmt
from benchmarks.inputs import small_enja
from groundmt.data import sets
from groundmt.learning.tuning.weights import OPTIMIZERS


def _small_enja() -> Iterator[gmt.ParallelText]:
    return map(small_enja, ("train", "dev", "test"))


def _kftt() -> Iterator[gmt.ParallelText]:
    """In lower case. It has no test file, so `tune` is tuned on and `dev` is the test set."""
    folder = sets.get("kftt")
    for name in "train.{}.bz2", "tune.{}", "dev.{}":
        pairs = gmt.read_parallel(folder / name.format("ja"), folder / name.format("en"))
        yield gmt.ParallelText.from_pairs((ja.lower(), en.lower()) for ja, en in pairs)


# With the default of --every: kftt has many tuning sentences, and long ones.
_DATA = {"small-enja": (_small_enja, 1), "kftt": (_kftt, 2)}


@click.command(context_settings={"show_default": True})
@click.argument("data", type=click.Choice(list(_DATA)))
@click.option("--model", "kind", type=click.Choice(["hiero", "phrase"]), default="hiero")
@click.option("--seeds", type=click.IntRange(min=1), default=3)
@click.option("--every", type=click.IntRange(min=1), help="Tune on every n-th sentence.")
def main(data: str, kind: str, seeds: int, every: int | None) -> None:
    parts, stride = _DATA[data]
    train, dev, test = parts()
    dev = gmt.ParallelText.from_pairs(list(dev)[:: every or stride])

    def bleu(model: gmt.Model) -> list[float]:
        return [
            gmt.corpus_bleu(model.translate(part.sources), part.targets, tokenize="none").score
            for part in (dev, test)
        ]

    model = gmt.train(train, model=kind, tokenizer="none", tune=False)
    print("| Weights | Dev BLEU | Test BLEU | CPU seconds |\n|---|---|---|---|")
    print("| initial | {:.1f} | {:.1f} | |".format(*bleu(model)))
    for optimizer in OPTIMIZERS:
        runs = []
        for seed in range(seeds):
            start = time.process_time()
            tuned = gmt.tune(model, dev, optimizer=optimizer, seed=seed)
            seconds = time.process_time() - start
            runs.append([*bleu(tuned), seconds])
        means = map(statistics.mean, zip(*runs, strict=True))
        print("| {} | {:.1f} | {:.1f} | {:.0f} |".format(optimizer, *means), flush=True)


if __name__ == "__main__":
    main()
