"""An SQLite file that answers queries, and that no query can change."""

import marshal
import math
import re
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from groundmt.concurrency import wait_for
from groundmt.data.files import PathLike, starts_with
from groundmt.errors import InputError
from groundmt.query.answers import Answer, Ordered, Value, in_standard_order
from groundmt.query.limits import QueryError, check_text
from groundmt.query.sql_names import sqlite_entities

SECONDS = 5.0
MAX_ROWS = 100_000
MEGABYTES = 256

_LONGEST_WAIT = 86_400
_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|[\w$]+|.""", re.S
)


class SqlDatabase:
    """Each query may take so many seconds, distinct rows and megabytes. Threads can share it."""

    def __init__(
        self,
        path: PathLike,
        *,
        seconds: float = SECONDS,
        rows: int = MAX_ROWS,
        megabytes: int = MEGABYTES,
    ) -> None:
        if not 0 < seconds <= _LONGEST_WAIT:
            raise InputError(f"seconds must be above 0 and at most {_LONGEST_WAIT}, not {seconds}")
        if rows < 1 or megabytes < 1:
            raise InputError("the limits on rows and megabytes must be at least 1")
        self.path = Path(path).resolve(strict=True)
        self.seconds, self.rows, self.megabytes = seconds, rows, megabytes
        if not is_sqlite(path):
            raise InputError(f"{path}: not an SQLite database")
        self._lock = threading.Lock()
        self._worker: _Worker | None = None
        self._select("SELECT count(*) FROM sqlite_master")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock(), _worker=None)

    def answer(self, query: str) -> Answer:
        """The distinct rows, with a lone column as plain values. Raises QueryError."""
        check_text(query)
        rows = (tuple(map(_show, row)) for row in self._select(query))
        values = [row[0] if len(row) == 1 else row for row in rows]
        return Ordered(dict.fromkeys(values)) if _is_ordered(query) else in_standard_order(values)

    def entities(self) -> list[tuple[str, str]]:
        """Each short text, with a condition that says which column has it."""
        return sqlite_entities(self.path)

    def _select(self, query: str) -> list[tuple[Any, ...]]:
        with self._lock:
            # A worker that is interrupted, or has run out of time, is dropped.
            worker, self._worker = self._worker or _Worker(self), None
            try:
                kind, content = worker.reply(query)
            except BaseException as error:
                worker.stop()
                if isinstance(error, EOFError):
                    raise QueryError(f"stopped at the limit of {self.seconds:g} s") from None
                raise
            self._worker = worker
        if kind != "rows":
            raise QueryError(content) if kind == "query" else InputError(f"{self.path}: {content}")
        return list(content)


class _Worker:
    def __init__(self, database: SqlDatabase) -> None:
        script, uri = Path(__file__).with_name("sql_worker.py"), f"{database.path.as_uri()}?mode=ro"
        limits = map(str, (database.seconds, database.rows, database.megabytes))
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", str(script), uri, *limits],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.stop = weakref.finalize(self, _end, self._process)
        self._listener = ThreadPoolExecutor(1)

    def reply(self, query: str) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        # NumPy's strings would be sent as their bytes.
        marshal.dump(str(query), requests)
        requests.flush()
        # Ctrl-C interrupts a read in the main thread only.
        return wait_for(self._listener.submit(marshal.load, replies)).result()


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(BrokenPipeError), process:
        process.kill()


def is_sqlite(path: PathLike) -> bool:
    return starts_with(path, b"SQLite format 3\0")


def _is_ordered(query: str) -> bool:
    """An ORDER BY in brackets belongs to a subquery or a window."""
    depth = 0
    for token in _TOKEN.findall(query):
        depth += (token == "(") - (token == ")")
        if depth == 0 and token.upper() == "ORDER":
            return True
    return False


def _show(value: float | str | bytes | None) -> Value:
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    if not isinstance(value, float):
        return value
    if math.isinf(value):
        return str(value)
    # The last digits of a sum depend on the order in which the rows were found.
    rounded = float(f"{value:.14g}")
    return int(value) if value.is_integer() and abs(value) < 2**53 else rounded
