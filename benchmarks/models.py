"""Prints the table of docs/models.md: every kind of model on small-enja, tuned on its dev set.

python -m benchmarks.models --split test
"""

import time
from pathlib import Path

import click

import groundmt as gmt
from benchmarks.inputs import small_enja
from groundmt.syntax.permutations import kendall_tau, permuted_links
from groundmt.syntax.treebanks import gum

# Source language, model, pre-ordering. Trees are always English.
_SYSTEMS = (
    ("en", "phrase", None),
    ("en", "phrase", "head-final"),
    ("en", "phrase", "learned"),
    ("en", "hiero", None),
    ("en", "tree-to-string", None),
    ("ja", "phrase", None),
    ("ja", "phrase", "reverse"),
    ("ja", "hiero", None),
    ("ja", "string-to-tree", None),
)


def _taus(model: gmt.Model, train: gmt.ParallelText, test: gmt.ParallelText) -> str:
    """Of the held-out pairs, aligned together with the training pairs in their original order."""
    aligned = gmt.align(train.sources + test.sources, train.targets + test.targets)
    links = list(aligned)[len(train) :]
    syntax = model.syntax
    orders = syntax.preordering.permutations(
        syntax.pcfg.trees(test.sources) if syntax.pcfg else test.sources
    )
    return f"{kendall_tau(links):.2f} → {kendall_tau(map(permuted_links, links, orders)):.2f}"


def _timed(model: gmt.Model, sentences: list[str]) -> tuple[list[str], float, float]:
    """The translations, and the seconds to prepare and to decode them on one thread."""
    start = time.perf_counter()
    prepared = model.prepare_all(sentences, threads=1)
    middle = time.perf_counter()
    texts = model.decoder.translate(prepared, threads=1)
    return texts, middle - start, time.perf_counter() - middle


@click.command(context_settings={"show_default": True})
@click.option("--split", type=click.Choice(["dev", "test"]), default="dev")
@click.option("--work", type=Path, default="model-table", help="Keeps the models for a rerun.")
def main(split: str, work: Path) -> None:
    treebank = gum()
    pcfg = gmt.Pcfg.train(treebank.train + treebank.dev + treebank.test)
    click.echo("| From | Model | Pre-ordering | BLEU | Sentences a second | With parsing | Tau |")
    click.echo("|---|---|---|---|---|---|---|")
    for source, kind, preorder in _SYSTEMS:
        train, test = small_enja("train", source), small_enja(split, source)
        parses = "tree" in kind or preorder in ("head-final", "learned")
        if not (folder := work / f"{source}-{kind}-{preorder or 'plain'}").exists():
            options = {
                "preorder": preorder,
                "syntax": pcfg if parses else None,
                "tokenizer": "none",
            }
            gmt.train(train, model=kind, tune=small_enja("dev", source), **options).save(folder)
        # Freshly loaded, so that no rule is cached.
        model = gmt.load(folder)
        texts, preparing, decoding = _timed(model, test.sources)
        cells = (
            {"en": "English", "ja": "Japanese"}[source],
            f"`{kind}`",
            f"`{preorder}`" if preorder else "",
            f"{gmt.corpus_bleu(texts, test.targets, tokenize='none').score:.1f}",
            f"{len(test) / decoding:.0f}",
            f"{len(test) / (preparing + decoding):.0f}" if parses and source == "en" else "",
            _taus(model, train, test) if preorder else "",
        )
        click.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
