"""Prints the table of docs/syntax.md."""

import click

from groundmt.data.tokenizer import Tokenizer
from groundmt.syntax.parseval import score_brackets
from groundmt.syntax.pcfg import Pcfg, count_flat_trees
from groundmt.syntax.treebanks import gum
from groundmt.syntax.trees import Tree

_MAX_WORDS = 40


@click.command(context_settings={"show_default": True})
@click.option("--split", type=click.Choice(["dev", "test"]), default="dev")
@click.option("--threads", type=click.IntRange(min=1))
def main(split: str, threads: int | None) -> None:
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


if __name__ == "__main__":
    main()
