"""Names a task by everything that its verdicts can be seen to depend on.

Where in doubt the name changes, or is refused: a cache that misses costs calls, but one that
serves another task's verdicts spoils a model without a sign.
"""

import dis
import hashlib
import os
import re
import site
import sqlite3
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial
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
from groundmt.learning.feedback import Example, batched

_FILE_NAME = re.compile(r"[^\0\n]{1,4096}")
_HEAP_TYPE = 1 << 9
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


def task_name(feedback: object, name: str | None = None) -> str:
    """The feedback's own `task_name`, or else its name and a digest of what it refers to."""
    if own := getattr(feedback, "task_name", None):
        return str(own)
    function = feedback.approve_all if isinstance(feedback, batched) else feedback
    function = function.func if isinstance(function, partial) else function
    name = name or getattr(function, "__qualname__", type(function).__qualname__)
    try:
        return f"{name}@{digest(feedback, _package_of(function))}"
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


def digest(thing: object, own_package: str = "") -> str:
    """Of a value, the code and data that it refers to, and the files that any of them name.

    Of installed libraries other than `own_package`, only the files that it uses directly count.
    """
    walk = _Walk(own_package)
    try:
        return _hash(walk.digest(thing), walk.files())
    except RecursionError:
        raise InputError("refers to data that is nested too deeply") from None


class _Walk:
    def __init__(self, own_package: str) -> None:
        self._own_package = own_package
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
        names = sorted(name for name in self._names if _FILE_NAME.fullmatch(name))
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
                if self._is_library(thing.__globals__.get("__name__"), thing.__code__.co_filename):
                    yield Path(thing.__code__.co_filename)
                else:
                    yield from (thing.__code__, thing.__defaults__, thing.__kwdefaults__)
                    yield from (vars(thing), *self._used_by(thing.__code__, thing.__globals__))
            case CellType():
                with suppress(ValueError):
                    yield thing.cell_contents
            case MethodType():
                yield from (thing.__func__, thing.__self__)
            case ModuleType():
                yield f"<{thing.__name__}>"
                file = getattr(thing, "__file__", None)
                if self._is_library(thing.__name__, file):
                    yield file and Path(file)
                else:
                    yield from _attributes(thing)
            case type():
                yield f"<{thing.__qualname__}>"
                module = sys.modules.get(thing.__module__)
                # A class that was made at run time may claim a library as its module.
                is_listed = getattr(module, thing.__name__, None) is thing
                if not thing.__flags__ & _HEAP_TYPE or (
                    is_listed
                    and self._is_library(thing.__module__, getattr(module, "__file__", None))
                ):
                    yield module
                else:
                    yield from (thing.__bases__, *_attributes(thing))
            case property():
                yield thing.fget
            case cached_property():
                yield thing.func
            case GetSetDescriptorType() | MemberDescriptorType():
                yield thing.__name__
            case staticmethod() | classmethod():
                yield thing.__func__
            case _ if hasattr(type(thing), "cache_info"):
                yield thing.__wrapped__
            case _:
                yield from _as_pickled(thing)

    def _is_library(self, module: str | None, file: str | None) -> bool:
        package = (module or "").partition(".")[0]
        if package == "groundmt" or (package in sys.stdlib_module_names and not file):
            return True
        if package == "__main__":
            return False
        folders = [sysconfig.get_path("stdlib"), *site.getsitepackages()]
        is_own = package == self._own_package and package not in sys.stdlib_module_names
        return not is_own and any(map((file or "").startswith, ["<frozen", *folders]))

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


def _attributes(thing: object) -> list[tuple[str, object]]:
    return [item for item in vars(thing).items() if item[0] not in _IGNORED_ATTRIBUTES]


def _package_of(function: object) -> str:
    return str(getattr(function, "__module__", "")).partition(".")[0]


@lru_cache(maxsize=1024)
def _file_digest(path: Path, size: int, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
