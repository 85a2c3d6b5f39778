"""Prints the tables of docs/syntax.md and docs/preordering.md."""

import click

from groundmt.data import sets
from groundmt.data.files import read_lines
from groundmt.data.tokenizer import Tokenizer
from groundmt.syntax.parseval import score_brackets
from groundmt.syntax.pcfg import Pcfg, count_flat_trees
from groundmt.syntax.permutations import kendall_tau, permuted_links
from groundmt.syntax.preordering import Preordering
from groundmt.syntax.treebanks import gum
from groundmt.syntax.trees import Tree
from groundmt.translation.alignment import align

_MAX_WORDS = 40

_split = click.option("--split", type=click.Choice(["dev", "test"]), default="dev")
_threads = click.option("--threads", type=click.IntRange(min=1))


@click.group(context_settings={"show_default": True})
def main() -> None:
    pass


@main.command()
@_split
@_threads
def parser(split: str, threads: int | None) -> None:
    """Labelled bracket scores on GUM."""
    treebank = gum()
    pcfg = Pcfg.train(treebank.train)
    gold = [tree for tree in getattr(treebank, split) if len(tree.words) <= _MAX_WORDS]
    lowered = [tree.with_words([word.lower() for word in tree.words]) for tree in gold]
    click.echo("| Input | Sentences | Flat | Precision | Recall | F1 |")
    for name, trees in (
        ("As in the treebank", gold),
        ("Lower-cased", lowered),
        ("From the `words` tokenizer", list(filter(None, map(_tokenised, gold)))),
    ):
        parses = pcfg.parse_all([" ".join(tree.words) for tree in trees], threads=threads)
        score = score_brackets([tree for tree, _ in parses], gold=trees)
        cells = " | ".join(f"{figure:.1f}" for figure in score)
        click.echo(f"| {name} | {len(trees)} | {count_flat_trees(parses)} | {cells} |")


def _tokenised(tree: Tree) -> Tree:
    """Lower-cased, split further, with `don 't` for `do n't`, and without the final stop."""
    # The extra word keeps a full stop inside the sentence from being dropped.
    words = [Tokenizer()(f"{word} x").removesuffix("x") for word in tree.words]
    for position, word in enumerate(words):
        if word == "n 't " and position:
            words[position - 1 : position + 1] = f"{words[position - 1].strip()}n", "'t"
    return tree.with_words([*words[:-1], Tokenizer()(words[-1])])


@main.command()
@_split
@_threads
def preordering(split: str, threads: int | None) -> None:
    """Kendall's tau on small-enja's held-out pairs, aligned together with the training pairs."""
    folder = sets.get("small-enja")
    english, japanese = (
        read_lines(folder / f"train.{side}") + read_lines(folder / f"{split}.{side}")
        for side in ("en", "ja")
    )
    size, treebank = len(read_lines(folder / "train.en")), gum()
    links = list(align(english, japanese, threads=threads))
    pcfg = Pcfg.train(treebank.train + treebank.dev + treebank.test)
    learned = Preordering.learn(english[:size], links[:size], pcfg, threads=threads)
    inverse = [[(target, source) for source, target in pair] for pair in links[size:]]
    click.echo("| Method | Direction | Before | After |")
    for method, direction, sources, held_out in (
        (Preordering("reverse"), "Japanese to English", japanese, inverse),
        (Preordering("head-final", pcfg), "English to Japanese", english, links[size:]),
        (learned, "English to Japanese", english, links[size:]),
    ):
        orders = method.permutations(sources[size:], threads=threads)
        before, after = kendall_tau(held_out), kendall_tau(map(permuted_links, held_out, orders))
        click.echo(f"| `{method.method}` | {direction} | {before:.2f} | {after:.2f} |")


if __name__ == "__main__":
    main()
