"""Checks of what Python callers pass."""

import os
from collections.abc import Iterable
from typing import Any, TypeVar

from groundmt.errors import InputError

Item = TypeVar("Item")


def several(items: Iterable[Item], name: str = "sentences") -> Iterable[Item]:
    """Refuses a string, which would give its letters, and a data frame, its headings."""
    if isinstance(items, str):
        raise InputError(f"expected a list of {name}, not one string")
    if getattr(items, "ndim", 1) > 1:
        raise InputError(f"expected a list of {name}, not a table; give one of its columns")
    if items is None or isinstance(items, bytes | os.PathLike):
        raise InputError(f"expected a list of {name}, not {items!r:.60}")
    return items


def plain(value: Any) -> Any:
    """NumPy's and pandas's numbers and arrays become Python's, which JSON and `random` need."""
    return value.tolist() if hasattr(value, "tolist") else value


def checked_kind(value: Item, kind: type | tuple[type, ...], expected: str) -> Item:
    """Commands take paths, so callers often give one in place of what it holds."""
    if not isinstance(value, kind):
        raise InputError(f"expected {expected}, not {value!r:.60}")
    return value
