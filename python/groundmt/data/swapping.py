"""Replaces a folder so that a kill at any moment leaves the old one or the new one, whole.

That takes two renames. Between them both lie in the scratch folder, where the next run finds them.
"""

import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from groundmt.errors import InputError

_NEW, _OLD, _CLAIM = "new", "old", "claim"


@contextmanager
def swapping_in(path: Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    undo_unfinished_swap(path)
    others = _scratch_folders(path)
    scratch = Path(tempfile.mkdtemp(prefix=_prefix(path), dir=path.parent))
    new = scratch / _NEW
    try:
        _sweep(others, scratch / "swept")
        (scratch / _CLAIM).touch()
        new.mkdir()
        try:
            yield new
        finally:
            if not (scratch / _CLAIM).exists():
                raise InputError(f"another run has begun to write {path}")
        if path.exists():
            _write_through(new)
            path.rename(scratch / _OLD)
        new.rename(path)
    finally:
        undo_unfinished_swap(path)
        shutil.rmtree(scratch, ignore_errors=True)


def displaced(path: Path) -> Path | None:
    """Where the folder lies, if a run has moved it aside and put nothing in its place."""
    for scratch in [] if path.exists() else _scratch_folders(path):
        if (scratch / _OLD).exists() and (scratch / _NEW).exists():
            return scratch / _OLD
    return None


def undo_unfinished_swap(path: Path) -> None:
    if earlier := displaced(path):
        earlier.rename(path)


def _prefix(path: Path) -> str:
    return f".{path.name}.groundmt-saving-"


def _scratch_folders(path: Path) -> list[Path]:
    return sorted(path.parent.glob(f"{glob.escape(_prefix(path))}*"))


def _sweep(folders: list[Path], into: Path) -> None:
    # Each goes in one rename, so a run that is still alive loses its claim with its first file.
    into.mkdir()
    for folder in folders:
        with suppress(OSError):
            folder.rename(into / folder.name)
    shutil.rmtree(into, ignore_errors=True)


def _write_through(folder: Path) -> None:
    """Else a power cut could take the new files after the old ones are gone."""
    for path in folder.iterdir():
        # A link to an earlier model's file may be read-only.
        with suppress(PermissionError), path.open("r+b") as file:
            os.fsync(file.fileno())
