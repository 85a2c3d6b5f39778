"""Pickles what lives in a mapped file by value, so that the receiver needs no shared disk."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

# Both grammars and language models take this ending for their binary format.
_FILE = "part.bin"


class Stored(Protocol):
    def save(self, path: Path) -> None: ...

    @classmethod
    def load(cls, path: Path) -> Self: ...


Part = TypeVar("Part", bound=Stored)


def reduced_through_file(part: Stored) -> tuple[Callable[..., Any], tuple[type, bytes]]:
    """A `__reduce__` that sends the bytes of the part's file."""
    with tempfile.TemporaryDirectory() as folder:
        part.save(Path(folder, _FILE))
        return _restored, (type(part), Path(folder, _FILE).read_bytes())


def _restored(kind: type[Part], content: bytes) -> Part:
    # A mapping outlives its file's name, but Windows refuses to delete a mapped file.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, _FILE).write_bytes(content)
        return kind.load(Path(folder, _FILE))
