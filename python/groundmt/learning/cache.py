"""Verdicts on disk, in an SQLite file. Each is committed before the learner sees it."""

import json
import logging
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from groundmt.data.files import PathLike
from groundmt.errors import InputError
from groundmt.learning.feedback import Correction, Skip, Verdict

_APPLICATION_ID = int.from_bytes(b"gmt1")
_SECONDS_TO_WAIT = 60
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS verdicts (
        task TEXT, example TEXT, source TEXT, translation TEXT, verdict TEXT,
        PRIMARY KEY (task, example, translation)
    );
    PRAGMA application_id = {_APPLICATION_ID};
    COMMIT;
"""

_log = logging.getLogger(__name__)


class VerdictCache:
    """One task's part of a file, which other tasks, threads and processes may share.

    A `key` is an `example_key`.
    """

    def __init__(self, path: PathLike, task: str) -> None:
        self.path, self.task = Path(path), task
        self._lock = threading.Lock()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._access():
            self._file = sqlite3.connect(
                self.path.absolute(), _SECONDS_TO_WAIT, check_same_thread=False
            )
            weakref.finalize(self, self._file.close)
            is_ours = self._file.execute("PRAGMA application_id").fetchone() == (_APPLICATION_ID,)
            if not is_ours and self.path.stat().st_size:
                raise InputError(f"{path} is not a cache of verdicts; choose another file")
            # This also shows that the file can be written, before any call is paid for.
            self._file.executescript(_SCHEMA)
            query = "SELECT task FROM verdicts WHERE task = ? LIMIT 1"
            own = self._file.execute(query, [task]).fetchone()
            query = "SELECT task FROM verdicts ORDER BY rowid DESC LIMIT 1"
            last = self._file.execute(query).fetchone()
        if last and not own:
            _log.warning(
                "%s has no verdicts of the task %s, so all are asked for anew. If it judges "
                "exactly as %s did, give it that name",
                path,
                task,
                last[0],
            )

    def read(self, key: str, translations: Sequence[str]) -> dict[str, Verdict]:
        query = "SELECT verdict FROM verdicts WHERE task = ? AND example = ? AND translation = ?"
        with self._access():
            return {
                text: decoded(verdict)
                for text in translations
                for (verdict,) in self._file.execute(query, (self.task, key, text))
            }

    def write(self, key: str, source: str, verdicts: Mapping[str, Verdict]) -> None:
        rows = [(self.task, key, source, text, encoded(found)) for text, found in verdicts.items()]
        with self._access(), self._file:
            self._file.executemany("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?)", rows)

    @contextmanager
    def _access(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, json.JSONDecodeError) as error:
            raise InputError(f"cannot use {self.path} as a cache of verdicts: {error}") from None


def encoded(verdict: Verdict) -> str:
    return json.dumps(verdict, default=asdict, ensure_ascii=False)


def decoded(text: str) -> Verdict:
    match json.loads(text):
        case bool(verdict) | float(verdict):
            return verdict
        case {"text": str(correction)}:
            return Correction(correction)
        case {}:
            return Skip()
    raise json.JSONDecodeError("expected a verdict", text, 0)
