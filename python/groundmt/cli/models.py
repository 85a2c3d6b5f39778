"""Options of the commands that make or open a translation model, and their text files."""

from collections.abc import Sequence

import click

from groundmt.data.files import PathLike, read_lines
from groundmt.data.functions import load_function
from groundmt.data.parallel import read_in_step
from groundmt.errors import InputError
from groundmt.syntax.treebanks import read_trees
from groundmt.translation.rule_features import RuleFunction


def _functions(
    _: click.Context, __: click.Parameter, given: Sequence[str]
) -> dict[str, RuleFunction]:
    functions = {}
    for text in given:
        name, _equals, function = text.rpartition("=")
        functions[name or function.rpartition(":")[2]] = load_function(function)
    return functions


rule_features = click.option(
    "--rule-feature",
    "rule_features",
    metavar="[NAME=]MODULE:FUNCTION",
    multiple=True,
    callback=_functions,
    help="A feature of your own, computed from each rule. Repeat for several.",
)


def read_sides(paths: Sequence[PathLike], trees: PathLike | None) -> list[list[str]]:
    """Files in step. The one that is `trees` may be in any tree format, and gives Penn brackets."""
    return read_in_step(
        *paths, read=lambda path: (tree_lines if path is trees else read_lines)(path)
    )


def tree_lines(path: PathLike) -> list[str]:
    try:
        return list(map(str, read_trees(path)))
    except InputError as error:
        raise InputError(
            f"{error}; for sentences in place of trees, train with --syntax PCFG"
        ) from None
