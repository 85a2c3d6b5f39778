"""Hidden folders in which something is written before it takes its place.

A run holds a lock in its folder. The system frees that when the run dies, and so the next run can
tell what a killed one left from what a live one is writing.
"""

import errno
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from groundmt import _native

_PREFIX, _LOCK = "groundmt-", ".groundmt-lock"
# A name must stay within the file system's limit.
_NAME_LETTERS = 40
_ATTEMPTS = 100


def scratch_root(path: Path) -> Path:
    """Holds the scratch folders for `path`, so that no run need list its many neighbours."""
    mark = zlib.crc32(os.fsencode(path.name))
    return path.parent / f".{path.name[:_NAME_LETTERS]}.{mark:x}.groundmt-saving"


def scratch_folders(path: Path) -> list[Path]:
    """Of live and of killed runs."""
    try:
        return sorted(scratch_root(path).glob(f"{_PREFIX}*"))
    except FileNotFoundError:
        return []


@contextmanager
def scratch_for(path: Path) -> Iterator[Path]:
    """Yield a new folder on the disk of `path`, and remove those that killed runs left for it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for folder in scratch_folders(path):
        with suppress(OSError):
            with _native.files.Lock(folder / _LOCK, required=True):
                shutil.rmtree(folder, ignore_errors=True)
            # Some file systems keep a deleted file until it is closed.
            folder.rmdir()
    try:
        with ExitStack() as cleanup:
            yield _claim(scratch_root(path), cleanup)
    finally:
        with suppress(OSError):
            scratch_root(path).rmdir()


def _claim(root: Path, cleanup: ExitStack) -> Path:
    # Until the lock is held, another run may clear away the root or the folder.
    for _ in range(_ATTEMPTS):
        with suppress(BlockingIOError, FileNotFoundError):
            with suppress(FileExistsError):
                root.mkdir()
            folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=root))
            cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
            cleanup.enter_context(_native.files.Lock(folder / _LOCK, required=False))
            if (folder / _LOCK).exists():
                return folder
    raise OSError(errno.EBUSY, os.strerror(errno.EBUSY), str(root))
