"""Names a task by everything that its verdicts can be seen to depend on.

Where in doubt the name changes, or is refused: a cache that misses costs calls, but one that
serves another task's verdicts spoils a model without a sign.
"""

import dis
import hashlib
import os
import site
import sqlite3
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePath
from types import (
    CellType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from groundmt.errors import InputError
from groundmt.learning.feedback import Example

_LONGEST_FILE_NAME = 255
# Bookkeeping that Python puts in modules and classes, and that changes while they do not.
_IGNORED_ATTRIBUTES = {
    "__annotations__",
    "__builtins__",
    "__cached__",
    "__dataclass_fields__",
    "__dataclass_params__",
    "__doc__",
    "__firstlineno__",
    "__loader__",
    "__slotnames__",
    "__spec__",
    "_abc_impl",
}


def task_name(feedback: object) -> str:
    """The feedback's own `task_name`, or else its name and a digest of what it refers to."""
    if own := getattr(feedback, "task_name", None):
        return str(own)
    name = getattr(feedback, "__qualname__", type(feedback).__qualname__)
    try:
        return f"{name}@{digest(feedback)}"
    except InputError as error:
        raise InputError(
            f"{name} {error}, so a cache cannot tell when the task changes. Name the task "
            "(`name=`, or --task-name), and choose a new name whenever its verdicts may change"
        ) from None


def example_key(example: Example) -> str:
    try:
        answer = digest(example.answer)
    except InputError as error:
        raise InputError(
            f"cannot cache verdicts on {example.source!r}: its answer {error}"
        ) from None
    return _hash(example.source, answer, example.references())


def digest(thing: object) -> str:
    """Of a value, the code and data that it refers to, and the files that any of them name."""
    walk = _Walk()
    try:
        return _hash(walk.digest(thing), walk.files())
    except RecursionError:
        raise InputError("refers to data that is nested too deeply") from None


class _Walk:
    def __init__(self) -> None:
        # Holding each object keeps its id from being used again.
        self._seen: dict[int, tuple[str, object]] = {}
        self._names: set[str] = set()

    def digest(self, thing: object) -> str:
        if type(thing) is str or isinstance(thing, PurePath):
            self._names.add(str(thing))
            return repr(thing)
        if thing is None or thing is ... or type(thing) in (bool, int, float, complex):
            return repr(thing)
        if id(thing) not in self._seen:
            self._seen[id(thing)] = f"cycle {len(self._seen)}", thing
            self._seen[id(thing)] = _hash(type(thing).__name__, self._contents(thing)), thing
        return self._seen[id(thing)][0]

    def files(self) -> list[tuple[str, str]]:
        """The contents of each file that a string names, here or in a folder that another does."""
        names = sorted(name for name in self._names if 0 < len(name) <= _LONGEST_FILE_NAME)
        folders = ["", *(name for name in names if os.path.isdir(name))]  # noqa: PTH112
        paths = {os.path.expanduser(Path(folder, name)) for folder in folders for name in names}  # noqa: PTH111
        # SQLite keeps a database's latest changes in a second file.
        found = [path for path in sorted(paths) if os.path.isfile(path)]  # noqa: PTH113
        found += [log for path in found if os.path.isfile(log := f"{path}-wal")]  # noqa: PTH113
        stats = [(Path(path), Path(path).stat()) for path in found]
        return [
            (path.name, _file_digest(path.absolute(), stat.st_size, stat.st_mtime_ns))
            for path, stat in stats
            if stat.st_size
        ]

    def _contents(self, thing: Any) -> object:
        kind = type(thing)
        if kind in (bytes, bytearray):
            return hashlib.sha256(thing).hexdigest()
        if kind in (set, frozenset):
            return sorted(map(self.digest, thing))
        if isinstance(thing, sqlite3.Connection):
            return list(map(_hash, thing.iterdump()))
        return list(map(self.digest, self._parts(thing)))

    def _parts(self, thing: Any) -> Iterator[object]:
        match thing:
            case list() | tuple() if type(thing) in (list, tuple):
                yield from thing
            case dict() if type(thing) is dict:
                yield from thing.items()
            case CodeType():
                yield from (thing.co_code, thing.co_exceptiontable, thing.co_consts)
                yield from (" ".join(thing.co_names), " ".join(thing.co_varnames))
                yield [os.environ.get(name) for name in thing.co_consts if isinstance(name, str)]
            case FunctionType():
                yield from (thing.__qualname__, thing.__closure__)
                if not _is_installed(thing.__code__.co_filename):
                    yield from (thing.__code__, thing.__defaults__, thing.__kwdefaults__)
                    yield from (vars(thing), *self._used_by(thing.__code__, thing.__globals__))
                else:
                    yield _file_version(thing.__code__.co_filename)
            case CellType():
                with suppress(ValueError):
                    yield thing.cell_contents
            case MethodType():
                yield from (thing.__func__, thing.__self__)
            case ModuleType() | type():
                module = (
                    thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
                )
                yield f"<{thing.__name__}>"
                file = getattr(module, "__file__", None)
                if getattr(module, "__name__", "__main__") != "__main__" and _is_installed(file):
                    yield _file_version(file)
                else:
                    yield getattr(thing, "__bases__", ())
                    yield from (a for a in vars(thing).items() if a[0] not in _IGNORED_ATTRIBUTES)
            case property():
                yield thing.fget
            case GetSetDescriptorType() | MemberDescriptorType():
                yield thing.__name__
            case _ if hasattr(type(thing), "cache_info") or type(thing) in (
                staticmethod,
                classmethod,
            ):
                yield thing.__wrapped__
            case _:
                yield from _as_pickled(thing)

    def _used_by(self, code: CodeType, variables: dict[str, Any]) -> Iterator[object]:
        """The global variables that the code reads, and the modules that it imports."""
        for instruction in dis.get_instructions(code):
            name = instruction.argval
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME") and name in variables:
                yield variables[name]
                if name == "__file__":
                    yield Path(variables[name]).parent
            elif instruction.opname == "IMPORT_NAME":
                yield Path(code.co_filename).parent / f"{name.replace('.', '/')}.py"
            elif isinstance(name, CodeType):
                yield from self._used_by(name, variables)


def _as_pickled(thing: object) -> Iterator[object]:
    """What `pickle` would store of it, though nothing is stored."""
    try:
        parts = thing.__reduce_ex__(4)
    except Exception:
        raise InputError(f"refers to a {type(thing).__name__}, which cannot be compared") from None
    if isinstance(parts, str):
        yield f"<{getattr(thing, '__module__', '')}.{parts}>"
    else:
        yield from (list(part) if isinstance(part, Iterator) else part for part in parts)


def _is_installed(file: str | None) -> bool:
    """Whether it is part of Python, of an installed package or of this one."""
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), Path(__file__).parents[1]]
    return (
        file is None
        or file.startswith("<frozen")
        or any(Path(file).is_relative_to(str(folder)) for folder in folders)
    )


def _file_version(file: str | None) -> Path | None:
    return Path(file) if file else None


@lru_cache(maxsize=1024)
def _file_digest(path: Path, size: int, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
