"""An experiment's folder, which remembers its finished stages."""

import json
import platform
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

from groundmt.data.digests import code_digest, digest
from groundmt.data.files import PathLike, read_text, write_text
from groundmt.errors import InputError, ModelError

RESULTS, REPORT, _PROVENANCE = "results.json", "report.html", "provenance.json"
_PACKAGES = ("groundmt", "numpy", "PyStemmer", "regex")


class _Stored(Protocol):
    def save(self, path: Path) -> None: ...


Product = TypeVar("Product", bound=_Stored)


class ExperimentFolder:
    def __init__(self, path: PathLike) -> None:
        """Refuses a folder that holds anything but an earlier run."""
        self.path = Path(path)
        if self.path.is_file():
            raise InputError(f"{path} is a file; choose a folder for the experiment")
        if not (self.is_empty() or self._is_ours()):
            raise InputError(f"{path} holds files that are no experiment's; choose a new folder")
        # Both are by a stage's name and key.
        self._locks: defaultdict[tuple[str, str], threading.Lock] = defaultdict(threading.Lock)
        self._finished: dict[tuple[str, str], tuple[Path, dict[str, Any]]] = {}

    def __fspath__(self) -> str:
        return str(self.path)

    def part(self, name: str) -> Self:
        """An experiment inside this one. Parts copy a stage that another has just finished."""
        part = type(self)(self.path / name)
        part._locks, part._finished = self._locks, self._finished
        return part

    def is_empty(self) -> bool:
        return not any(self.path.glob("[!.]*"))

    def begin(self, provenance: Mapping[str, Any]) -> dict[str, Any]:
        """Write the provenance, and give it back with the versions of the software."""
        # Results must never lie beside the provenance of another run.
        for name in RESULTS, REPORT:
            (self.path / name).unlink(missing_ok=True)
        versions = {package: version(package) for package in _PACKAGES}
        versions["python"] = platform.python_version()
        whole = {**provenance, "versions": versions}
        self.write_json(_PROVENANCE, whole)
        return whole

    def write_json(self, name: str, content: Mapping[str, Any]) -> None:
        write_text(self.path / name, [json.dumps(content, indent=2, ensure_ascii=False), "\n"])

    def stage(
        self,
        name: str,
        inputs: object,
        build: Callable[[Path], Mapping[str, Any] | None],
        load: Callable[[Path], Product],
    ) -> tuple[Product, dict[str, Any]]:
        """Load what `build` writes to `name`, with the notes that it returns.

        It is built first, unless the same code has built it from the same inputs before.
        """
        path, key = self.path / name, digest([inputs, code_digest()])
        record_name = f"stages/{name.replace('/', '-')}.json"
        with self._locks[name, key]:
            record = self._read(record_name)
            if record.get("key") == key and "notes" in record:
                with suppress(ModelError):
                    product = load(path)
                    self._finished[name, key] = path, record["notes"]
                    return product, record["notes"]
            (self.path / record_name).unlink(missing_ok=True)
            if (name, key) in self._finished:
                original, notes = self._finished[name, key]
                load(original).save(path)
            else:
                notes = dict(build(path) or {})
            self.write_json(record_name, {"key": key, "notes": notes})
            self._finished[name, key] = path, notes
            return load(path), notes

    def _is_ours(self) -> bool:
        versions = self._read(_PROVENANCE).get("versions")
        return isinstance(versions, dict) and "groundmt" in versions

    def _read(self, name: str) -> dict[str, Any]:
        with suppress(FileNotFoundError, ValueError, TypeError, RecursionError):
            return dict(json.loads(read_text(self.path / name)))
        return {}
