"""The one place where text files are read and where anything is written to disk."""

import codecs
import io
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from groundmt.errors import InputError

PathLike = str | os.PathLike[str]

STANDARD_INPUT = "-"

_BUFFER_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 18


class _UnreadableError(Exception):
    pass


class _Bytes(io.RawIOBase):
    """Raises one exception in place of each decompressor's own."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._file.readinto1(buffer))
        except Exception as error:
            raise _UnreadableError(error) from None


def name_of(path: PathLike) -> PathLike:
    """What messages call the file."""
    return "standard input" if path == STANDARD_INPUT else path


@contextmanager
def open_text(path: PathLike) -> Iterator[IO[str]]:
    """Open UTF-8 text, compressed or not, with or without a BOM. Only LF ends a line."""
    with _open_bytes(path) as file:
        yield io.TextIOWrapper(file, encoding="utf-8-sig", newline="\n")


@contextmanager
def open_blocks(path: PathLike) -> Iterator[Iterator[bytes]]:
    """The text of `open_text` in blocks of whole lines, for native code to decode and split."""
    with _open_bytes(path) as file:
        blocks = iter(lambda: file.read(_BLOCK_BYTES) + file.readline(), b"")
        yield chain([next(blocks, b"").removeprefix(codecs.BOM_UTF8)], blocks)


@contextmanager
def _open_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    name = name_of(path)
    try:
        with xopen(sys.stdin.buffer if path == STANDARD_INPUT else path, "rb", threads=0) as file:
            yield io.BufferedReader(_Bytes(file), _BUFFER_BYTES)
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: not UTF-8 text ({error.reason}); save it as UTF-8") from None
    except _UnreadableError as error:
        raise InputError(f"{name}: the file is cut or damaged ({error})") from None


def read_text(path: PathLike) -> str:
    """As `open_text`, and also UTF-16 with a BOM, which spreadsheets save as Unicode text."""
    with _open_bytes(path) as file:
        content = file.read()
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return content.decode("utf-16" if is_utf16 else "utf-8-sig")


def iter_lines(path: PathLike) -> Iterator[str]:
    """The lines of a file, without their LF or CRLF."""
    with open_text(path) as file:
        for line in file:
            yield line.rstrip("\r\n")


def read_lines(path: PathLike) -> list[str]:
    return list(iter_lines(path))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same name, which replaces `path` if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        scratch = Path(folder, path.name)
        yield scratch
        scratch.replace(path)


def write_text(path: PathLike, pieces: Iterable[str]) -> None:
    """Write UTF-8 text atomically, compressed if the name says so."""
    with replacing(path) as scratch, xopen(scratch, "wt", newline="\n", threads=0) as file:
        file.writelines(pieces)


def write_lines(path: PathLike, lines: Iterable[str]) -> None:
    write_text(path, (f"{line}\n" for line in lines))
