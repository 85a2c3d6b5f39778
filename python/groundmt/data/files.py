"""The one place where text files are read and where anything is written to disk."""

import codecs
import io
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, AnyStr

from xopen import xopen

from groundmt.data.scratch import scratch_for, scratch_root
from groundmt.errors import InputError

PathLike = str | os.PathLike[str]

STANDARD_INPUT = "-"
BINARY_MAGIC = b"GROUNDMT"
MAX_LINE_LENGTH = 1 << 26

_BUFFER_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 18


class _UnreadableError(Exception):
    """Becomes an InputError where the file was opened, outside any `naming`."""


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
            raise _UnreadableError(f"the file is cut or damaged ({error})") from None


def name_of(path: PathLike) -> PathLike:
    """What messages call the file."""
    return "standard input" if path == STANDARD_INPUT else path


def starts_with(path: PathLike, magic: bytes) -> bool:
    """False for a pipe, which cannot be mapped, and would lose the bytes that were looked at."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(magic)) == magic


@contextmanager
def open_text(path: PathLike) -> Iterator[IO[str]]:
    """Open UTF-8 text, compressed or not, with or without a BOM. Only LF ends a line."""
    with _open_bytes(path) as file:
        yield io.TextIOWrapper(file, encoding="utf-8-sig", newline="\n")


@contextmanager
def open_blocks(path: PathLike) -> Iterator[Iterator[bytes]]:
    """The text of `open_text` in blocks of whole lines, for native code to decode and split."""
    with _open_bytes(path) as file:
        blocks = iter(lambda: file.read(_BLOCK_BYTES) + file.readline(MAX_LINE_LENGTH), b"")
        yield map(_without_marks, _whole_lines(blocks, b"\n", b"\r"))


def _without_marks(block: bytes) -> bytes:
    """Files that were joined may each have begun with a BOM. Seeking one byte is much faster."""
    mark = codecs.BOM_UTF8
    return block.removeprefix(mark).replace(b"\n" + mark, b"\n") if mark[0] in block else block


def _whole_lines(pieces: Iterator[AnyStr], lf: AnyStr, cr: AnyStr) -> Iterator[AnyStr]:
    """Refuses a piece that the limit has cut, and a file whose lines end with CR alone."""
    for number, piece in enumerate(pieces):
        if not piece.endswith(lf):
            if number == 0 and lf not in piece and piece.count(cr) > 1:
                raise _UnreadableError("its lines end with CR alone; save it with LF or CRLF")
            if len(piece) >= MAX_LINE_LENGTH:
                raise _UnreadableError(f"a line is past the limit of {MAX_LINE_LENGTH >> 20} MiB")
        yield piece


@contextmanager
def _open_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    name = name_of(path)
    if path == STANDARD_INPUT and sys.stdin.closed:
        raise InputError("standard input can be read only once")
    try:
        with xopen(sys.stdin.buffer if path == STANDARD_INPUT else path, "rb", threads=0) as file:
            yield io.BufferedReader(_Bytes(file), _BUFFER_BYTES)
    except UnicodeDecodeError as error:
        if error.object.startswith(BINARY_MAGIC):
            raise InputError(
                f"{name}: expected text, not a binary model; "
                "a command that takes one needs it as a plain file, not compressed or piped"
            ) from None
        raise InputError(f"{name}: not UTF-8 text ({error.reason}); save it as UTF-8") from None
    except _UnreadableError as error:
        raise InputError(f"{name}: {error}") from None


def read_text(path: PathLike) -> str:
    """As `open_text`, and also UTF-16 with a BOM, which spreadsheets save as Unicode text."""
    with _open_bytes(path) as file:
        content = file.read()
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return content.decode("utf-16" if is_utf16 else "utf-8-sig").replace("\n\ufeff", "\n")


def iter_lines(path: PathLike) -> Iterator[str]:
    """The lines of a file, without their LF or CRLF."""
    with open_text(path) as file:
        for line in _whole_lines(iter(partial(file.readline, MAX_LINE_LENGTH), ""), "\n", "\r"):
            yield line.rstrip("\r\n").removeprefix("\ufeff")


def read_lines(path: PathLike) -> list[str]:
    """As `iter_lines`, but a block at a time, which is faster."""
    with open_blocks(path) as blocks:
        texts = (block.decode().removesuffix("\n") for block in blocks if block)
        return [line.rstrip("\r") for text in texts for line in text.split("\n")]


def check_writable(path: PathLike) -> None:
    """Lets a long job fail before its work. The folders on the way need not exist."""
    # Before Python 3.13, `resolve` raises RuntimeError for a loop of links.
    with suppress(FileNotFoundError, NotADirectoryError):
        Path(path).stat()
    real = Path(path).resolve()
    parent = next((parent for parent in real.parents if parent.exists()), real)
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"cannot write {path}: {parent} is not a folder that you can write to")


def check_replaceable(
    path: PathLike,
    kind: str,
    is_of_kind: Callable[[bytes], bool],
    inputs: Iterable[PathLike] = (),
) -> None:
    """Refuse an output that would destroy one of a command's `inputs`, or a file of another kind.

    `is_of_kind` is given the first bytes of the file, decompressed and without a BOM.
    """
    path = Path(path)
    if _is_special(path):
        return
    check_writable(path)
    if not path.exists() or not path.stat().st_size:
        return
    if any(Path(source).exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is both read and written; choose another name for the output")
    with suppress(InputError), _open_bytes(path) as file:
        if is_of_kind(file.read(_BUFFER_BYTES).removeprefix(codecs.BOM_UTF8)):
            return
    raise InputError(f"{path} exists and is no {kind}; choose another name, or delete it first")


def _is_special(path: Path) -> bool:
    """A device or a pipe must stay what it is, and a folder is refused by whoever opens it."""
    return path.exists() and not path.is_file()


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same name, which replaces `path` if the block succeeds."""
    path = Path(path)
    if _is_special(path):
        with _blamed_on(path, path):
            yield path
        return
    real = path.resolve()
    with _blamed_on(path, scratch_root(real)), scratch_for(real) as folder:
        scratch = folder / path.name
        yield scratch
        if real.exists():
            # Some file systems report a full disk only now, and the old file is at stake.
            with scratch.open("r+b") as file:
                os.fsync(file)
            shutil.copymode(real, scratch)
        scratch.replace(real)


@contextmanager
def _blamed_on(path: Path, scratch_prefix: Path) -> Iterator[None]:
    """Makes a failed write name the user's path, where it would name a scratch file or none."""
    try:
        yield
    except OSError as error:
        if error.errno and str(error.filename or scratch_prefix).startswith(str(scratch_prefix)):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from None
        raise


def create_text(scratch: Path) -> IO[str]:
    """Open a path from `replacing` for UTF-8 text, compressed if the name says so."""
    # Below level 3, gzip is ISA-L's, whose bytes differ from run to run.
    return xopen(scratch, "wt", compresslevel=3, newline="\n", threads=0)


def write_text(path: PathLike, pieces: Iterable[str]) -> None:
    with replacing(path) as scratch, create_text(scratch) as file:
        file.writelines(pieces)


def write_lines(path: PathLike, lines: Iterable[str]) -> None:
    write_text(path, (f"{line}\n" for line in lines))
