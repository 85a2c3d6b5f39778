"""The verdicts that an unfinished step has paid for, so that it need not pay again after a kill."""

import json
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from groundmt.learning.cache import decoded, encoded
from groundmt.learning.feedback import Verdict


class Receipts:
    """Unlike a cached verdict, each is used once and counts as a call, as it did the first time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._unused: defaultdict[tuple[str, str], deque[Verdict]] = defaultdict(deque)
        for line in path.read_bytes().splitlines() if path.exists() else ():
            # A kill may have cut a line short.
            with suppress(ValueError):
                key, verdicts = json.loads(line)
                for text, verdict in verdicts.items():
                    self._unused[key, text].append(decoded(verdict))

    def take(self, key: str, translations: Sequence[str]) -> dict[str, Verdict]:
        waiting = {text: self._unused.get((key, text)) for text in translations}
        return {text: verdicts.popleft() for text, verdicts in waiting.items() if verdicts}

    def write(self, key: str, verdicts: Mapping[str, Verdict]) -> None:
        line = json.dumps([key, {t: encoded(v) for t, v in verdicts.items()}])
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with self._path.open("a", encoding="ascii") as file:
                file.write(f"\n{line}")
        except OSError as error:
            # A full disk names no file.
            raise OSError(error.errno, error.strerror, str(self._path)) from None
