"""Tunes a Hiero model of `small-enja` with each optimizer, and scores it on the test set.

python -m benchmarks.tuners
"""

import statistics
import time

import click

import groundmt as gmt
from groundmt.data import sets
from groundmt.learning.tuning.weights import OPTIMIZERS


@click.command()
@click.option("--seeds", default=3)
def main(seeds: int) -> None:
    folder = sets.get("small-enja")
    train, dev, test = (
        gmt.read_parallel(folder / f"{part}.en", folder / f"{part}.ja")
        for part in ("train", "dev", "test")
    )

    def bleu(model: gmt.Model) -> list[float]:
        return [
            gmt.corpus_bleu(model.translate(part.sources), part.targets, tokenize="none").score
            for part in (dev, test)
        ]

    model = gmt.train(train, tokenizer="none")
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
