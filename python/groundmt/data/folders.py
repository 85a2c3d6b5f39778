"""Folders that hold one stored thing, such as a model, and say what they hold in a manifest."""

import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from groundmt.data.files import PathLike, check_writable, read_text, write_text
from groundmt.data.swapping import displaced, swapping_in, undo_unfinished_swap
from groundmt.errors import InputError, ModelError

MANIFEST = "groundmt.json"
_OWN_CHECKSUM = "checksum"

# File managers leave these in any folder that they show.
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class FolderFormat:
    kind: str
    version: int
    unchecked: tuple[str, ...] = ()
    """Patterns of the files that get no checksum: those with their own, and those to be edited."""

    def check_free(self, path: PathLike) -> None:
        """Refuse a path where writing would destroy anything but an earlier folder of this kind.

        If a killed run had moved the earlier folder aside, it is put back.
        """
        path = Path(path)
        check_writable(path)
        real = path.resolve()
        undo_unfinished_swap(real)
        if not path.exists():
            return
        if not path.is_dir():
            raise InputError(f"{path} is a file; choose another name for the {self.kind}")
        # The folder is replaced as a whole, which would leave a shell inside a deleted one.
        if real == Path.cwd() or os.path.ismount(real):
            raise InputError(
                f"{path} is the current folder or a mount point, and cannot be replaced; "
                f"choose a folder such as {path / 'model'}"
            )
        if not os.access(path, os.W_OK):
            raise InputError(f"{path} is read-only; choose another name for the {self.kind}")
        present = {entry.name for entry in path.iterdir()} - _LITTER
        try:
            ours = {MANIFEST, *self._manifest(path)["files"]} if MANIFEST in present else set()
        except ModelError as error:
            raise InputError(f"{error}; choose a new or empty folder") from None
        # macOS adds `._NAME` beside each file on a foreign disk, and in an archive.
        if foreign := sorted(name for name in present if name.removeprefix("._") not in ours):
            raise InputError(
                f"{path} holds {foreign[0]}, which is no part of a {self.kind}; "
                "choose a new or empty folder"
            )

    @contextmanager
    def writing(self, path: PathLike, settings: Mapping[str, object]) -> Iterator[Path]:
        """Yield a scratch folder, which gets a manifest and then takes the place of `path`."""
        self.check_free(path)
        try:
            with swapping_in(Path(path).resolve()) as new:
                yield new
                files = sorted(new.iterdir())
                checked = (file for file in files if not any(map(file.match, self.unchecked)))
                manifest = {
                    "kind": self.kind,
                    "version": self.version,
                    "files": [file.name for file in files],
                    "checksums": {file.name: zlib.crc32(file.read_bytes()) for file in checked},
                    **settings,
                }
                if MANIFEST not in self.unchecked:
                    manifest[_OWN_CHECKSUM] = _checksum_of(manifest)
                text = json.dumps(manifest, indent=2, ensure_ascii=False)
                write_text(new / MANIFEST, [text, "\n"])
        except OSError as error:
            # The user knows nothing of the scratch folder.
            reason = os.strerror(error.errno) if error.errno else str(error)
            raise OSError(error.errno, reason, os.fspath(path)) from error

    @contextmanager
    def reading(self, path: PathLike) -> Iterator[dict[str, Any]]:
        """Yield the manifest. Whatever is wrong with the folder becomes a ModelError."""
        manifest = self._manifest(Path(path))
        if manifest.get("version") != self.version:
            raise ModelError(
                f"{path} has format version {manifest.get('version')}, "
                f"but this groundmt reads version {self.version}"
            )
        try:
            _check_files(Path(path), manifest)
            yield manifest
        except KeyError as error:
            raise ModelError(f"{Path(path, MANIFEST)} is damaged: it lacks {error}") from None
        except (TypeError, AttributeError, ValueError, OverflowError, FileNotFoundError) as error:
            raise ModelError(f"the {self.kind} in {path} is damaged: {error}") from None

    def _manifest(self, path: Path) -> dict[str, Any]:
        try:
            manifest = json.loads(read_text(path / MANIFEST))
        except (FileNotFoundError, NotADirectoryError):
            raise ModelError(self._why_absent(path)) from None
        except (ValueError, RecursionError) as error:
            raise ModelError(f"{path / MANIFEST} is damaged: {error}") from None
        match manifest:
            case {"kind": self.kind, "files": list(files)} if all(map(_is_file_name, files)):
                return dict(manifest)
            case {"kind": str(kind), "files": list()} if kind != self.kind:
                raise ModelError(f"{path} holds a {kind}, not a {self.kind}")
        raise ModelError(f"{path / MANIFEST} is damaged: expected `kind` and a list of `files`")

    def _why_absent(self, path: Path) -> str:
        if earlier := displaced(path.resolve()):
            return f"a run was killed as it replaced {path}; run it again, or move {earlier} back"
        if not path.exists():
            return f"{path} does not exist; expected the folder of a {self.kind}"
        return f"{path} is not a {self.kind}: it has no {MANIFEST}"


def _checksum_of(manifest: Mapping[str, Any]) -> int:
    """Of its values, so that other line ends or spacing do not matter."""
    values = {key: value for key, value in manifest.items() if key != _OWN_CHECKSUM}
    return zlib.crc32(json.dumps(values).encode())


def _check_files(folder: Path, manifest: Mapping[str, Any]) -> None:
    if _OWN_CHECKSUM in manifest and manifest[_OWN_CHECKSUM] != _checksum_of(manifest):
        raise InputError(f"{MANIFEST} has been changed")
    checksums = manifest.get("checksums", {})
    if unlisted := sorted(checksums.keys() - manifest["files"]):
        raise InputError(f"{MANIFEST} has a checksum for {unlisted[0]}, but does not list it")
    for name in manifest["files"]:
        if not (folder / name).is_file():
            raise InputError(f"{name} is missing")
        if name in checksums and zlib.crc32((folder / name).read_bytes()) != checksums[name]:
            raise InputError(f"{name} has been cut or changed")


def _is_file_name(name: object) -> bool:
    return isinstance(name, str) and Path(name).name == name
