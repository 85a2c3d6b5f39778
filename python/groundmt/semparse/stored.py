"""The tables in a parser's folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from groundmt.data.files import read_text, write_text
from groundmt.errors import InputError, ModelError


@contextmanager
def trusting_tables() -> Iterator[None]:
    """For spelling out a parse, which fails only if files were changed and given new checksums."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, StopIteration, RuntimeError) as e:
        raise ModelError(f"the parser is damaged: its tables do not agree ({e!r:.80})") from e


def write_json(path: Path, value: object) -> None:
    write_text(path, [json.dumps(value, ensure_ascii=False)])


def read_json(path: Path) -> Any:
    """With tuples for lists: the native module takes a tuple for a list, but not the reverse."""
    try:
        return _with_tuples(json.loads(read_text(path)))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path.name}: {error}") from None


def _with_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_tuples(item) for key, item in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
