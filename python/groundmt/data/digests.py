"""Fingerprints that tell whether earlier work was done on the same inputs, by the same code."""

import hashlib
import json
from functools import cache
from pathlib import Path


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
def code_digest() -> str:
    # Builds from different commits can have the same version number.
    package, code = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(package.rglob("*")):
        if path.suffix in (".py", ".pl", ".so", ".pyd"):
            code.update(path.read_bytes())
    return code.hexdigest()
