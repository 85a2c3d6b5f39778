"""A digest of any Python value, functions included, that is the same in every process."""

import dis
import hashlib
import os
import site
import sqlite3
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from importlib.util import find_spec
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


def deep_digest(thing: object, own_module: str | None = None) -> str:
    """Of a value, the code and data that it refers to, and what any string among them names.

    Of installed libraries, other than the one with `own_module`, only the files that it uses
    directly count.
    """
    walk = _Walk(_package_of(own_module))
    try:
        return short_hash(walk.digest(thing), _files(walk.strings) + _variables(walk.strings))
    except RecursionError:
        raise InputError("refers to data that is nested too deeply") from None


def short_hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


class _Walk:
    def __init__(self, own_package: str) -> None:
        self.strings: set[str] = set()
        self._own_package = own_package
        # Holding each object keeps its id from being used again.
        self._seen: dict[int, tuple[str, object]] = {}

    def digest(self, thing: object) -> str:
        if type(thing) is str or isinstance(thing, PurePath):
            self.strings.add(str(thing))
            return repr(thing)
        if thing is None or thing is ... or type(thing) in (bool, int, float, complex):
            return repr(thing)
        if id(thing) not in self._seen:
            self._seen[id(thing)] = f"cycle {len(self._seen)}", thing
            self._seen[id(thing)] = short_hash(type(thing).__name__, self._contents(thing)), thing
        return self._seen[id(thing)][0]

    def _contents(self, thing: Any) -> object:
        # Subclasses may hold more, which only pickling shows.
        kind = type(thing)
        if kind in (list, tuple, dict):
            return list(map(self.digest, thing.items() if kind is dict else thing))
        if kind in (set, frozenset):
            return sorted(map(self.digest, thing))
        if kind in (bytes, bytearray):
            return hashlib.sha256(thing).hexdigest()
        if isinstance(thing, sqlite3.Connection):
            return list(map(short_hash, thing.iterdump()))
        return list(map(self.digest, self._parts(thing)))

    def _parts(self, thing: Any) -> Iterator[object]:
        """`pickle` would store these kinds by their name, or not at all."""
        match thing:
            case FunctionType():
                yield from self._of_function(thing)
            case ModuleType():
                yield from self._of_module(thing)
            case type():
                yield from self._of_class(thing)
            case CodeType():
                yield from (thing.co_code, thing.co_exceptiontable, thing.co_consts)
                yield from (" ".join(thing.co_names), " ".join(thing.co_varnames))
            case CellType():
                with suppress(ValueError):
                    yield thing.cell_contents
            case MethodType():
                yield from (thing.__func__, thing.__self__)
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

    def _of_function(self, function: FunctionType) -> Iterator[object]:
        code, variables = function.__code__, function.__globals__
        yield from (function.__qualname__, function.__closure__)
        if self._is_library(variables.get("__name__"), code.co_filename):
            yield Path(code.co_filename)
        else:
            yield from (code, function.__defaults__, function.__kwdefaults__, vars(function))
            yield from self._used_by(code, variables)

    def _of_module(self, module: ModuleType) -> Iterator[object]:
        yield f"<{module.__name__}>"
        if self._is_library(module.__name__, file := getattr(module, "__file__", None)):
            yield file and Path(file)
        else:
            yield from _attributes(module)

    def _of_class(self, kind: type) -> Iterator[object]:
        yield f"<{kind.__qualname__}>"
        module = sys.modules.get(kind.__module__)
        is_native = not kind.__flags__ & _HEAP_TYPE
        # A class that was made at run time may claim a library as its module.
        is_listed = getattr(module, kind.__name__, None) is kind
        file = getattr(module, "__file__", None)
        if is_native or (is_listed and self._is_library(kind.__module__, file)):
            yield module
        else:
            yield from (kind.__bases__, *_attributes(kind))

    def _used_by(self, code: CodeType, variables: dict[str, Any]) -> Iterator[object]:
        """The global variables that the code reads, and the files that it imports."""
        for instruction in dis.get_instructions(code):
            name = instruction.argval
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME") and name in variables:
                yield variables[name]
                if name == "__file__":
                    yield Path(variables[name]).parent
            elif instruction.opname == "IMPORT_NAME":
                yield Path(code.co_filename).parent / f"{name.replace('.', '/')}.py"
                # A relative import may reach any module of the function's own package.
                for module in name, variables.get("__package__"):
                    yield from self._source_files(_package_of(module))
            elif isinstance(name, CodeType):
                yield from self._used_by(name, variables)

    def _source_files(self, package: str) -> Iterator[Path]:
        """Found without running them."""
        # A script has no specification.
        with suppress(ValueError):
            if package and (found := find_spec(package)):
                yield Path(found.origin or "")
                if not self._is_library(package, found.origin):
                    for folder in found.submodule_search_locations or ():
                        yield from sorted(Path(folder).rglob("*.py"))

    def _is_library(self, module: str | None, file: str | None) -> bool:
        package = _package_of(module)
        is_standard = package in sys.stdlib_module_names
        if package == "groundmt" or (is_standard and not file):
            return True
        if package == "__main__" or (package == self._own_package and not is_standard):
            return False
        folders = sysconfig.get_path("stdlib"), *site.getsitepackages()
        return (file or "").startswith(("<frozen", *folders))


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
    """The brackets keep a name such as PATH from being taken for a variable's or a file's."""
    return [(f"<{n}>", value) for n, value in vars(thing).items() if n not in _IGNORED_ATTRIBUTES]


def _package_of(module: object) -> str:
    return str(module or "").partition(".")[0]


def _variables(names: Iterable[str]) -> list[tuple[str, str]]:
    # Shells set `_` to the program that they start.
    return [(name, os.environ[name]) for name in sorted({*os.environ} & {*names} - {"_"})]


def _files(names: Iterable[str]) -> list[tuple[str, str]]:
    """The contents of each file that a string names, here or in a folder that another does."""
    # `os.path` takes any string, and is several times as fast as `pathlib`.
    names = [os.path.expanduser(name) for name in names if "\0" not in name]  # noqa: PTH111
    folders = ["", *filter(os.path.isdir, names)]
    paths = (os.path.join(folder, name) for folder in folders for name in names)  # noqa: PTH118
    found = sorted(set(map(Path, filter(os.path.isfile, paths))))
    # SQLite keeps a database's latest changes in a second file.
    found += [log for path in found if (log := Path(f"{path}-wal")).is_file()]
    return [
        (path.name, _file_digest(path.absolute(), stat.st_size, stat.st_mtime_ns))
        for path in found
        if (stat := path.stat()).st_size
    ]


@lru_cache(maxsize=1024)
def _file_digest(path: Path, size: int, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
