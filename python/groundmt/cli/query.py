"""`groundmt query`"""

import json
from functools import partial
from pathlib import Path

import click

from groundmt.cli import options
from groundmt.cli.databases import database_options, open_given
from groundmt.data.files import STANDARD_INPUT, iter_lines
from groundmt.query.database import Database, QueryError


@click.command("query")
@click.argument("database", type=options.input_file)
@database_options
def command(
    database: Path, language: str | None, declaration: Path | None, **limits: float | None
) -> None:
    """Answer the queries on standard input from a file of Prolog facts, or an SQLite file.

    Each line gives one JSON value: a list, or {"error": ...} if the query cannot run.

    Example: echo "answer(count(state(all)))" | groundmt query geobase
    """
    opened = open_given(database, language, declaration, limits)
    answer = (
        partial(opened.answer, language=language or "funql")
        if isinstance(opened, Database)
        else opened.answer
    )
    for query in iter_lines(STANDARD_INPUT):
        result: object
        try:
            result = answer(query)
        except QueryError as error:
            result = {"error": str(error)}
        click.echo(json.dumps(result, ensure_ascii=False))
