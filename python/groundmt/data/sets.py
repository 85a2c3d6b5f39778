"""The public data sets: fetched once from pinned addresses, checked, and cached."""

import errno
import os
import shutil
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from groundmt import progress
from groundmt.data.files import replacing
from groundmt.errors import DataError, InputError

MIRROR_VARIABLE = "GROUNDMT_DATA"
_GITHUB = "https://raw.githubusercontent.com"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class DataFile:
    name: str
    """Its path in the set's folder."""
    address: str
    """OWNER/REPOSITORY/COMMIT/PATH, on GitHub or in a mirror."""
    sha256: str
    licence: str


@dataclass(frozen=True)
class DataSet:
    name: str
    description: str
    credit: str
    files: tuple[DataFile, ...]

    @property
    def licences(self) -> list[str]:
        return list(dict.fromkeys(file.licence for file in self.files))


@cache
def registry() -> dict[str, DataSet]:
    """Every public set, by name."""
    entries = tomllib.loads(files(__package__).joinpath("sets.toml").read_text("utf-8"))
    return {
        name: DataSet(
            name,
            entry["description"],
            entry["credit"],
            tuple(
                DataFile(file, f"{origin['address']}/{file}", sha256, origin["licence"])
                for origin in entry["origins"]
                for file, sha256 in origin["files"].items()
            ),
        )
        for name, entry in entries.items()
    }


def get(name: str) -> Path:
    """The folder of a set in the user's cache. Missing and damaged files are fetched."""
    import pooch

    if name not in registry():
        raise InputError(f"there is no data set {name!r}; the sets are {', '.join(registry())}")
    data_files = registry()[name].files
    folder = Path(pooch.os_cache("groundmt"), name)
    with progress.step(f"Fetching {name}", len(data_files)) as advance:
        for file in data_files:
            path = folder / file.name
            if not (path.is_file() and pooch.file_hash(path) == file.sha256):
                # pooch's own temporary file would outlive a kill.
                with replacing(path) as scratch:
                    _fetch(file, scratch)
            advance(1)
    return folder


def _fetch(file: DataFile, path: Path) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    base = os.environ.get(MIRROR_VARIABLE) or _GITHUB
    origin = f"{base.rstrip('/')}/{file.address}"
    downloader = None if base.startswith(("http://", "https://")) else _copy
    try:
        pooch.retrieve(origin, file.sha256, path.name, path.parent, downloader=downloader)
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise DataError(
            f"cannot fetch {origin} ({_reason(error)}). Check the connection, or set "
            f"{MIRROR_VARIABLE} to a folder or base URL that holds the files as "
            "OWNER/REPOSITORY/COMMIT/PATH; `groundmt data list --files` prints them. "
            "`groundmt demo` needs no download."
        ) from error
    except ValueError as error:
        raise DataError(f"{origin} is not the expected file, of SHA-256 {file.sha256}") from error


def _copy(origin: str, destination: str, _pooch: object) -> None:
    shutil.copyfile(Path(origin).expanduser(), destination)


def _reason(error: BaseException) -> str:
    """The root cause, which the HTTP library wraps in several layers."""
    while error.__context__:
        error = error.__context__
    return getattr(error, "strerror", None) or str(error)
