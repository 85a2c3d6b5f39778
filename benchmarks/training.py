"""Trains on the first pairs of `small-enja` with no options, and scores its development set.

python -m benchmarks.training [PAIRS…]
"""

import sys

import groundmt as gmt
from groundmt.data import sets


def main(sizes: list[int]) -> None:
    folder = sets.get("small-enja")
    train, dev = (
        gmt.read_parallel(folder / f"{part}.en", folder / f"{part}.ja") for part in ("train", "dev")
    )
    print("| Pairs | `--no-tune` | Default |\n|---|---|---|")
    for size in sizes:
        models = (gmt.train(list(train)[:size], tune=tune) for tune in (False, True))
        untuned, tuned = (
            gmt.corpus_bleu(model.translate(dev.sources), dev.targets, tokenize="none").score
            for model in models
        )
        print(f"| {size:,} | {untuned:.1f} | {tuned:.1f} |", flush=True)


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [200, 2000, 50_000])
