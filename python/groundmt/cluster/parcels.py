"""What crosses to a worker: pickles in which anything that it already holds is just a name."""

import io
import pickle
import threading
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from typing import Any

import cloudpickle
from distributed import WorkerPlugin, get_worker

from groundmt.cluster.workers import ClusterError


class Held(WorkerPlugin):
    """A scheduler gives its plugins once to each worker, also to one that joins later.

    Scattered data would be lost with its workers, and dask drops idle copies between epochs.
    """

    _unpacking = threading.RLock()

    def __init__(self, parcel: bytes) -> None:
        self._parcel: bytes | None = parcel

    def thing(self) -> object:
        with self._unpacking:
            if self._parcel is not None:
                self._thing, self._parcel = unpack(self._parcel), None
            return self._thing


def pack(thing: object, names: Mapping[int, str]) -> bytes:
    """`names` has those of the held things, by their `id`."""
    file = io.BytesIO()
    pickle.dump(_version(), file)
    try:
        _Packer(file, names).dump(thing)
    except (pickle.PicklingError, TypeError) as error:
        raise ClusterError(f"the job cannot be sent to the cluster: {error}") from error
    return file.getvalue()


def unpack(parcel: bytes) -> Any:
    file = io.BytesIO(parcel)
    if (wanted := pickle.load(file)) != _version():
        raise ClusterError(f"a worker has groundmt {_version()}; install {wanted} there too")
    try:
        return _Unpacker(file).load()
    except (ImportError, AttributeError) as error:
        raise ClusterError(
            f"a worker lacks some code that the job uses ({error}); install it there too"
        ) from None


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, names: Mapping[int, str]) -> None:
        super().__init__(file)
        self._names = names

    def persistent_id(self, thing: object) -> str | None:
        return self._names.get(id(thing))


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, name: str) -> object:
        held = get_worker().plugins[name]
        assert isinstance(held, Held)
        return held.thing()


@cache
def _version() -> str:
    return version("groundmt")
