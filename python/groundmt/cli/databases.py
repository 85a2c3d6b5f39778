"""The options with which commands open a database."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import click

from groundmt.cli import options
from groundmt.query import sql
from groundmt.query.database import Database
from groundmt.query.opening import ALL_LANGUAGES, open_database

Command = TypeVar("Command", bound=Callable[..., None])

_LIMITS = (
    ("--seconds", float, sql.SECONDS, "The time that an SQL query may take."),
    ("--rows", int, sql.MAX_ROWS, "The distinct rows that it may find."),
    ("--megabytes", int, sql.MEGABYTES, "The memory that it may use."),
)


def database_options(command: Command) -> Command:
    for flag, kind, default, meaning in reversed(_LIMITS):
        command = click.option(flag, type=kind, show_default=f"{default:g}", help=meaning)(command)
    return click.option(
        "--language",
        type=click.Choice(ALL_LANGUAGES),
        show_default="what the parser writes, else funql; for an SQLite file, sql",
        help="The queries' language.",
    )(options.declaration(command))


def open_given(
    path: Path, language: str | None, declaration: Path | None, limits: Mapping[str, float | None]
) -> Database | sql.SqlDatabase:
    given = {name: limit for name, limit in limits.items() if limit is not None}
    return open_database(path, language, declaration, **given)
