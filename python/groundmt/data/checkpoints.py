"""Lets a job that was stopped or killed go on from the steps that it had finished."""

import inspect
import json
import logging
import secrets
import shutil
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from groundmt.data.digests import code_digest, digest, files_digest
from groundmt.data.files import PathLike, replacing

Product = TypeVar("Product")

SHORTEST_JOB = 2.0
"""Nothing is kept of a job's first seconds, as doing them again costs less than storing them."""

_log = logging.getLogger(__name__)


class _Job:
    def __init__(self, folder: Path, inputs: object) -> None:
        self.folder, self._inputs = folder, inputs
        self._steps: Counter[str] = Counter()
        self._start, self._resumed = time.monotonic(), False

    def next_file(self, name: str) -> Path:
        self._steps[name] += 1
        return self.folder / f"{name}-{self._steps[name]}"

    def read(self, path: Path) -> bytes | None:
        if not path.is_file():
            return None
        seal, _, content = path.read_bytes().partition(b"\n")
        if seal != self._seal(content):
            return None
        if not self._resumed:
            _log.warning("going on from the finished steps in %s", self.folder)
        self._resumed = True
        return content

    def write(self, path: Path, content: Callable[[], bytes]) -> None:
        if self._resumed or time.monotonic() - self._start >= SHORTEST_JOB:
            with replacing(path) as scratch:
                scratch.write_bytes(self._seal(stored := content()) + b"\n" + stored)

    def _seal(self, content: bytes) -> bytes:
        return f"{self.key} {zlib.crc32(content)}".encode()

    @cached_property
    def key(self) -> str:
        return digest([self._inputs, code_digest()])


_job: ContextVar[_Job | None] = ContextVar("job", default=None)


@contextmanager
def resuming(out: PathLike, inputs: object) -> Iterator[None]:
    """Keep the steps of the job that makes `out` beside it, until the block succeeds.

    They are used again only for equal `inputs`: JSON values, in which a `Path` stands for its
    contents, and a function for the source of its module.
    """
    out = Path(out).resolve()
    job = _Job(out.with_name(f".{out.name}.groundmt-unfinished"), _described(inputs))
    token = _job.set(job)
    try:
        yield
    finally:
        _job.reset(token)
    shutil.rmtree(job.folder, ignore_errors=True)


def step(
    name: str,
    compute: Callable[[], Product],
    dump: Callable[[Product], bytes] = lambda product: json.dumps(product).encode(),
    load: Callable[[bytes], Product] = json.loads,
) -> Product:
    """What `compute` gives, or what the job's nth step of this name gave in an earlier run."""
    if not (job := _job.get()):
        return compute()
    path = job.next_file(name)
    if (content := job.read(path)) is not None:
        return load(content)
    # Steps inside this one would not be counted in a run that skips it.
    token = _job.set(None)
    try:
        product = compute()
    finally:
        _job.reset(token)
    job.write(path, lambda: dump(product))
    return product


def own_file(name: str) -> Path | None:
    """Where the job's nth record of this name may grow, which only the same job finds again."""
    job = _job.get()
    return job.next_file(name).with_suffix(f".{job.key[:16]}") if job else None


def _described(value: Any) -> object:
    if isinstance(value, Path):
        # A pipe can be read only once, so nothing shows that it holds the same again.
        return files_digest(value) if value.is_file() or value.is_dir() else secrets.token_hex()
    if isinstance(value, Mapping):
        return {key: _described(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_described, value))
    if callable(value):
        with suppress(TypeError, AttributeError):
            return value.__qualname__, _described(Path(inspect.getfile(value)))
    return value
