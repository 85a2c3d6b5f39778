"""Replaces a folder so that a kill at any moment leaves the old one or the new one, whole.

That takes two renames. Between them both lie in the scratch folder, where the next run finds them.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from groundmt.data.scratch import scratch_folders, scratch_for

_NEW, _OLD = "new", "old"


@contextmanager
def swapping_in(path: Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of `path` if the block succeeds."""
    undo_unfinished_swap(path)
    with scratch_for(path) as scratch:
        (new := scratch / _NEW).mkdir()
        yield new
        try:
            if path.exists():
                _write_through(new)
                path.rename(scratch / _OLD)
            new.rename(path)
        finally:
            undo_unfinished_swap(path)


def displaced(path: Path) -> Path | None:
    """Where the folder lies, if a run has moved it aside and put nothing in its place."""
    for scratch in [] if path.exists() else scratch_folders(path):
        if (scratch / _OLD).exists() and (scratch / _NEW).exists():
            return scratch / _OLD
    return None


def undo_unfinished_swap(path: Path) -> None:
    if earlier := displaced(path):
        earlier.rename(path)


def _write_through(folder: Path) -> None:
    """Else a power cut could take the new files after the old ones are gone."""
    for path in folder.iterdir():
        # A link to an earlier model's file may be read-only.
        with suppress(PermissionError), path.open("r+b") as file:
            os.fsync(file.fileno())
