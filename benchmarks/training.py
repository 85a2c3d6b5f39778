"""Trains on the first pairs of `small-enja` with no options, and scores its development set.

python -m benchmarks.training [PAIRS…]
"""

import sys

import groundmt as gmt
from benchmarks.inputs import small_enja


def main(sizes: list[int]) -> None:
    train, dev = small_enja("train"), small_enja("dev")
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
