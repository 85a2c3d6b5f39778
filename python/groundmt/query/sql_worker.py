"""The process in which SQL runs. It is started as a script, and imports nothing of groundmt.

SQLite can be interrupted only between its instructions, some of which take minutes, and its limit
on memory holds for a whole process. So the limits need a process of their own.
"""

import faulthandler
import marshal
import os
import signal
import sqlite3
import sys
from contextlib import suppress

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
# What virtual tables such as json_each and FTS5 ask for when they are opened.
_HARMLESS = {
    (sqlite3.SQLITE_UPDATE, "sqlite_master"),
    (sqlite3.SQLITE_PRAGMA, "data_version"),
}
# These say nothing about the query.
_FAULTS_OF_THE_FILE = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOTADB,
}
_BYTES_OF_A_VALUE = 64


def serve(uri: str, seconds: float, max_rows: int, megabytes: int) -> None:
    """Replies to each query with ("rows", rows), ("query", message) or ("file", message)."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies, connection = sys.stdin.buffer, sys.stdout.buffer, None
    nowhere = os.open(os.devnull, os.O_WRONLY)
    while True:
        query = marshal.load(requests)
        # This watchdog needs no help from the thread that it watches.
        faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)
        reply: tuple[str, object]
        try:
            connection = connection or _connect(uri, seconds, megabytes)
            reply = "rows", _distinct_rows(connection, query, max_rows, megabytes << 20)
        except MemoryError:
            reply = "query", f"stopped at the limit of {megabytes:,} MB of memory"
        except (sqlite3.Error, ValueError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            message = "only SELECT is allowed" if code == sqlite3.SQLITE_AUTH else str(error)
            reply = "file" if code in _FAULTS_OF_THE_FILE else "query", message
        faulthandler.cancel_dump_traceback_later()
        marshal.dump(reply, replies)
        replies.flush()


def _connect(uri: str, seconds: float, megabytes: int) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, timeout=seconds / 2, isolation_level=None)
    connection.text_factory = lambda text: text.decode(errors="replace")
    connection.execute(f"PRAGMA hard_heap_limit = {megabytes << 20}")
    connection.execute("PRAGMA temp_store = MEMORY")
    connection.execute("PRAGMA query_only = ON")
    connection.set_authorizer(_authorize)
    return connection


def _authorize(action: int, subject: str | None, *_: str | None) -> int:
    allowed = action in _READING or (action, subject) in _HARMLESS
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _distinct_rows(
    connection: sqlite3.Connection, query: str, max_rows: int, room: int
) -> list[tuple[object, ...]]:
    cursor = connection.execute(query)
    if cursor.description is None:
        raise ValueError("expected a SELECT statement")
    rows: dict[tuple[object, ...], None] = {}
    for row in cursor:
        if row not in rows:
            rows[row] = None
            room -= sum(max(sys.getsizeof(value), _BYTES_OF_A_VALUE) for value in row)
            if len(rows) > max_rows:
                raise ValueError(f"stopped at the limit of {max_rows:,} rows")
            if room < 0:
                raise MemoryError
    return list(rows)


if __name__ == "__main__":
    with suppress(EOFError):
        serve(sys.argv[1], float(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
