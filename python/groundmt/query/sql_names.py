"""The names in an SQLite file, for a parser to know."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

from groundmt import progress
from groundmt.data.files import PathLike
from groundmt.errors import InputError

_COLUMNS = """
    SELECT tables.name, columns.name FROM sqlite_master AS tables, pragma_table_info(tables.name)
    AS columns WHERE tables.type = 'table' AND substr(tables.name, 1, 7) != 'sqlite_'
"""
_LONGEST_VALUE = 60
_MOST_VALUES = 20_000
_INSTRUCTIONS_BETWEEN_CHECKS = 100_000

_log = logging.getLogger(__name__)


def sqlite_entities(path: PathLike) -> list[tuple[str, str]]:
    """The short texts of an SQLite file, each as a condition that says which column has it."""
    entities = []
    try:
        with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)) as file:
            file.set_progress_handler(progress.check_cancelled, _INSTRUCTIONS_BETWEEN_CHECKS)
            # A text that is not UTF-8 comes out unprintable, and is left out below.
            file.text_factory = lambda text: text.decode(errors="surrogateescape")
            for table, column in file.execute(_COLUMNS).fetchall():
                source = _quoted(table)
                field = f"{source}.{_quoted(column)}"
                names = file.execute(
                    f"SELECT DISTINCT {field}, quote({field}) FROM {source} "
                    f"WHERE typeof({field}) = 'text' AND length({field}) <= ? LIMIT ?",
                    (_LONGEST_VALUE, _MOST_VALUES + 1),
                ).fetchall()
                if len(names) > _MOST_VALUES:
                    _log.warning("took no names from %s, which has over %d", field, _MOST_VALUES)
                    continue
                entities += [(name, f"{field} = {text}") for name, text in names]
    except sqlite3.Error as error:
        # sqlite3 turns Ctrl-C in the progress handler into this.
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        raise InputError(f"cannot take names from {path} as an SQLite file: {error}") from None
    return [(name, term) for name, term in entities if name.isprintable() and _has_letter(name)]


def _quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def _has_letter(name: str) -> bool:
    return any(map(str.isalpha, name))
