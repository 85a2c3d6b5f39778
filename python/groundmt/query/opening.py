"""Opens a database of either kind."""

from typing import Any

from groundmt.data.files import PathLike
from groundmt.errors import InputError
from groundmt.query.database import LANGUAGES, Database
from groundmt.query.sql import SqlDatabase, is_sqlite

ALL_LANGUAGES = (*LANGUAGES, "sql")


def open_database(
    path: PathLike, language: str | None = None, declaration: PathLike | None = None, **limits: Any
) -> Database | SqlDatabase:
    """An SQLite file, with the `limits` of `SqlDatabase`, or else a file of Prolog facts."""
    if language == "sql" or is_sqlite(path):
        if language not in (None, "sql"):
            raise InputError(
                f"{path} is an SQLite database, so its language is sql, not {language}"
            )
        if declaration:
            raise InputError("a declaration goes with Prolog facts, not with SQL")
        return SqlDatabase(path, **limits)
    if limits:
        raise InputError(f"a limit on {' or '.join(limits)} goes with SQL, not with Prolog facts")
    return Database.load(path, declaration)
