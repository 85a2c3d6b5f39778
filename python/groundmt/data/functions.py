"""Users' own Python functions, named on the command line or in a file."""

import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from groundmt.errors import InputError


def load_function(name: str, folder: Path | None = None) -> Callable[..., Any]:
    """Import `module:function`, from `folder` (by default the current one) or the environment."""
    if ":" not in name:
        raise InputError(f"expected a function as module:function, not {name!r}")
    # It stays on the path, since the module may import its neighbours later.
    if (place := str((folder or Path()).absolute())) not in sys.path:
        sys.path.insert(0, place)
    try:
        function: Callable[..., Any] = pkgutil.resolve_name(name)
    except Exception as error:
        if name.partition(":")[0].endswith(".py"):
            raise InputError(f"expected module:function, with no .py, not {name!r}") from error
        raise InputError(f"cannot import {name}: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise InputError(f"{name} is a {type(function).__name__}, not a function")
    return function
