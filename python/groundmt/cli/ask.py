"""`groundmt ask`"""

import json
from pathlib import Path

import click

from groundmt.cli import models, options
from groundmt.cli.databases import database_options, open_given
from groundmt.cli.streams import input_batches, print_lines
from groundmt.tasks.asking import ask
from groundmt.tasks.queries import find_parser
from groundmt.translation.model import load
from groundmt.translation.rule_features import RuleFunction


@click.command()
@click.argument("folder", metavar="MODEL", type=options.input_folder)
@click.option("--parser", required=True, help="A parser folder, or your own module:function.")
@click.option("--database", type=options.input_file, required=True, help="Prolog facts or SQLite.")
@database_options
@models.rule_features
@options.threads
def command(
    folder: Path,
    parser: str,
    database: Path,
    language: str | None,
    declaration: Path | None,
    rule_features: dict[str, RuleFunction],
    threads: int | None,
    **limits: float | None,
) -> None:
    """Answer the foreign questions on standard input.

    Each line gives a JSON object with the question, its translation, query and answer, and an error
    if there is no answer.

    \b
    Example: echo "Wie lang ist der Colorado?" | \\
               groundmt ask model --parser parser --database geobase
    """
    model, chosen = load(folder, rule_features=rule_features), find_parser(parser)
    opened = open_given(database, language, declaration, limits)
    for batch in input_batches():
        replies = ask(model, batch, chosen, opened, language=language, threads=threads)
        print_lines(json.dumps(vars(reply), ensure_ascii=False) for reply in replies)
