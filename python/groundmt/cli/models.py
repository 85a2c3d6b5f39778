"""Options of the commands that make or open a translation model, and their text files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from groundmt.data.files import PathLike, read_lines
from groundmt.data.functions import load_function
from groundmt.data.parallel import read_in_step
from groundmt.errors import InputError
from groundmt.translation.rule_features import RuleFunction

if TYPE_CHECKING:
    from groundmt.learning.feedback import Example

_NO_INPUTS = ("out", "threads", "scheduler")


def _functions(
    _: click.Context, __: click.Parameter, given: Sequence[str]
) -> dict[str, RuleFunction]:
    functions = {}
    for text in given:
        name, _equals, function = text.rpartition("=")
        functions[name or function.rpartition(":")[2]] = load_function(function)
    return functions


# Loading says why a folder is missing, and `--out` may first have to put it back.
folder = click.argument("folder", metavar="MODEL", type=click.Path(path_type=Path))
rule_features = click.option(
    "--rule-feature",
    "rule_features",
    metavar="[NAME=]MODULE:FUNCTION",
    multiple=True,
    callback=_functions,
    help="A feature of your own, computed from each rule. Repeat for several.",
)


@contextmanager
def making(out: Path) -> Iterator[None]:
    """Around a command's work on a model: check `out` first, and go on where a killed run was."""
    from groundmt.data.checkpoints import resuming
    from groundmt.translation.storage import MODEL_FOLDER

    MODEL_FOLDER.check_free(out)
    context = click.get_current_context()
    given = {name: value for name, value in context.params.items() if name not in _NO_INPUTS}
    with resuming(out, [context.command_path, given]):
        yield


def read_sides(paths: Sequence[PathLike], trees: PathLike | None) -> list[list[str]]:
    """Files in step. The one that is `trees` may be in any tree format, and gives Penn brackets."""
    return read_in_step(
        *paths, read=lambda path: (tree_lines if path is trees else read_lines)(path)
    )


def read_examples(source: Path, references: Sequence[Path], *, trees: bool) -> list["Example"]:
    from groundmt.learning.feedback import Example

    lines = zip(*read_sides([source, *references], source if trees else None), strict=True)
    return [Example(sentence, reference=translations) for sentence, *translations in lines]


def tree_lines(path: PathLike) -> list[str]:
    from groundmt.syntax.treebanks import read_trees

    try:
        return list(map(str, read_trees(path)))
    except InputError as error:
        raise InputError(
            f"{error}; for sentences in place of trees, train with --syntax PCFG"
        ) from None
