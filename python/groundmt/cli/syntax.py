"""`groundmt syntax`"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from groundmt import progress
from groundmt.cli import options
from groundmt.cli.streams import input_batches, print_lines
from groundmt.data.files import STANDARD_INPUT, check_replaceable, read_lines
from groundmt.data.parallel import in_step, without_blank_end
from groundmt.errors import naming
from groundmt.syntax.pcfg import Pcfg, count_flat_trees, warn_of_flat_trees
from groundmt.syntax.pcfg_files import starts_saved_pcfg
from groundmt.syntax.preordering import METHODS, TREE_METHODS, Preordering
from groundmt.syntax.treebanks import read_trees
from groundmt.syntax.trees import Tree

_tree_file = click.Path(exists=True, dir_okay=False, allow_dash=True)


@click.group("syntax")
def command() -> None:
    """Train a PCFG, parse with it, and reorder sentences.

    Example: groundmt syntax parse english.pcfg < test.en
    """


@command.command()
@click.argument("treebanks", metavar="TREES...", nargs=-1, required=True, type=_tree_file)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The PCFG. An earlier one is replaced; any other file is refused.",
)
def train(treebanks: Sequence[str], out: Path) -> None:
    """Estimate a PCFG from files of Penn brackets or CoNLL-U.

    Example: groundmt syntax train "$(groundmt data get gum)"/*.ptb --out english.pcfg
    """
    check_replaceable(out, "saved PCFG", starts_saved_pcfg)
    trees = (tree for path in treebanks for tree in read_trees(path, function_tags=True))
    with progress.step("Estimating the PCFG"):
        Pcfg.train(trees).save(out)


@command.command()
@click.argument("path", metavar="PCFG", type=options.input_file)
@options.threads
def parse(path: Path, threads: int | None) -> None:
    """Print the best tree of each tokenised sentence on standard input, in Penn brackets.

    A sentence with no parse, or over 100 words, gets a flat tree. A warning counts those.

    Example: echo "he visited the white house" | groundmt syntax parse english.pcfg
    """
    pcfg, flat, total = Pcfg.load(path), 0, 0
    for sentences in input_batches():
        parses = pcfg.parse_all(sentences, threads=threads)
        print_lines(str(tree) for tree, _ in parses)
        flat, total = flat + count_flat_trees(parses), total + len(parses)
    warn_of_flat_trees(flat, total)


@command.command()
@click.option("--preorder", "method", type=click.Choice(METHODS), required=True, help="The method.")
@click.option("--syntax", metavar="PCFG", type=options.input_file, help="Parse with this grammar.")
@click.option("--trees", is_flag=True, help="The input and --source are trees, not sentences.")
@click.option("--source", type=options.input_file, help="Sentences for `learned` to learn from.")
@click.option("--alignment", type=options.input_file, help="Their `i-j` links, source first.")
@click.option("--positions", is_flag=True, help="Print each word's old position, from 0.")
@options.threads
def preorder(
    method: str,
    syntax: Path | None,
    trees: bool,
    source: Path | None,
    alignment: Path | None,
    positions: bool,
    threads: int | None,
) -> None:
    """Reorder the tokenised sentences on standard input.

    `reverse` is for Japanese to English, `head-final` for English to Japanese, and `learned` for
    any pair. The last two need --syntax or --trees.

    Example: groundmt syntax preorder --preorder head-final --syntax english.pcfg < test.en
    """
    if method in TREE_METHODS and trees == bool(syntax):
        raise click.UsageError(f"{method} needs either --syntax PCFG or --trees")
    if not (method == "learned") == bool(source) == bool(alignment):
        raise click.UsageError("--preorder learned, --source and --alignment go together")
    pcfg = Pcfg.load(syntax) if syntax else None
    if source and alignment:
        from groundmt.translation.alignment import read_alignments

        sides: list[Any] = [
            (read_trees if trees else read_lines)(source),
            read_alignments(alignment),
        ]
        known, links = in_step([source, alignment], sides, _trimmed)
        with naming(f"{source} and {alignment}"):
            preordering = Preordering.learn(known, links, pcfg, threads=threads)
    else:
        preordering = Preordering(method, pcfg)
    batches: Iterable[Sequence[str | Tree]]
    batches = [read_trees(STANDARD_INPUT)] if trees else input_batches()
    for batch in batches:
        if positions:
            orders = preordering.permutations(batch, threads=threads)
            print_lines(" ".join(map(str, order)) for order in orders)
        else:
            print_lines(preordering.reorder(batch, threads=threads))


def _trimmed(side: Any, length: int) -> Any:
    return without_blank_end(side, length) if isinstance(side, list) else side.trimmed(length)
