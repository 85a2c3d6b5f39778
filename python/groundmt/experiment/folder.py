"""An experiment's folder, which remembers its finished stages."""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from groundmt.data.files import PathLike, read_text, write_text
from groundmt.errors import InputError, ModelError

PROVENANCE = "provenance.json"

Product = TypeVar("Product")


class ExperimentFolder:
    def __init__(self, path: PathLike) -> None:
        """Refuses a folder that holds anything but an earlier run."""
        self.path = Path(path)
        if self.path.is_file():
            raise InputError(f"{path} is a file; choose a folder for the experiment")
        visible = self.path.glob("[!.]*")
        if any(visible) and "groundmt" not in self._read(PROVENANCE).get("versions", ()):
            raise InputError(f"{path} holds files that are no experiment's; choose a new folder")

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
        record_name, key = f"stages/{name.replace('/', '-')}.json", digest([inputs, _code_digest()])
        record = self._read(record_name)
        if record.get("key") == key:
            with suppress(ModelError):
                return load(self.path / name), record["notes"]
        (self.path / record_name).unlink(missing_ok=True)
        notes = dict(build(self.path / name) or {})
        self.write_json(record_name, {"key": key, "notes": notes})
        return load(self.path / name), notes

    def _read(self, name: str) -> dict[str, Any]:
        with suppress(FileNotFoundError, ValueError, TypeError):
            return dict(json.loads(read_text(self.path / name)))
        return {}


def digest(content: object) -> str:
    """The SHA-256 of anything that JSON can hold, or that its `repr` describes."""
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=repr).encode()).hexdigest()


def files_digest(path: Path) -> str:
    """Of a file's contents, or of those of a folder's files."""
    # SQLite keeps a database's latest changes in a second file.
    paths = sorted(path.rglob("*")) if path.is_dir() else [path, Path(f"{path}-wal")]
    digests = []
    for found in paths:
        if found.is_file() and found.stat().st_size:
            with found.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(digests)


@cache
def _code_digest() -> str:
    # Builds from different commits can have the same version number.
    package, code = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(package.rglob("*")):
        if path.suffix in (".py", ".pl", ".so", ".pyd"):
            code.update(path.read_bytes())
    return code.hexdigest()
