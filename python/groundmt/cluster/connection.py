"""The sender's side: a connection to a dask scheduler, which this process's threads share."""

# mypy: allow-untyped-calls

import asyncio
import logging
import threading
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from itertools import count, islice
from typing import Any

from distributed import Client, Future, KilledWorker, Scheduler
from distributed.client import AllExit
from distributed.comm.core import CommClosedError

from groundmt.cluster.jobs import run_job
from groundmt.cluster.parcels import Held, pack
from groundmt.cluster.questions import Desk, in_background
from groundmt.cluster.workers import Answer, ClusterError, Outcome
from groundmt.concurrency import wait_for

_SECONDS_TO_CONNECT = 10
_JOBS_PER_THREAD = 4
_FEWEST_JOBS = 64
_PREFIX = "groundmt "


def _without(*errors: type[BaseException]) -> Callable[[logging.LogRecord], bool]:
    return lambda record: not (record.exc_info and record.exc_info[0] in errors)


# Its advice is for data sets. A shard's verdicts are new in each epoch, and must be sent.
warnings.filterwarnings("ignore", "Sending large graph", module="distributed")
# dask logs tracebacks of its attempt to reconnect to a lost scheduler, and of a wait for a result
# that was cancelled. The caller gets an exception of its own in both cases.
logging.getLogger("distributed.client").addFilter(_without(asyncio.CancelledError, CommClosedError))
logging.getLogger("distributed.batched").addFilter(_without(CommClosedError))
logging.getLogger("asyncio").addFilter(_without(AllExit))

_log = logging.getLogger(__name__)
_lock = threading.Lock()
_clusters: dict[str, "Cluster"] = {}
_users: Counter[str] = Counter()


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    with _lock:
        if not _users[address]:
            _clusters[address] = Cluster(address)
        _users[address] += 1
    try:
        yield _clusters[address]
    finally:
        with _lock:
            _users[address] -= 1
            if not _users[address]:
                _clusters.pop(address).client.close()


class Cluster:
    """The `Workers` of a dask scheduler."""

    def __init__(self, address: str) -> None:
        if not isinstance(address, str) or not address:
            raise ClusterError(f"expected an address such as tcp://HOST:8786, not {address!r:.60}")
        try:
            self.client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ClusterError(f"no dask scheduler answers at {address}: {error}") from None
        self._address, self._lock, self._numbers = address, threading.Lock(), count()
        self._names: dict[int, str] = {}
        self._holders: Counter[int] = Counter()
        try:
            left_behind = self.client.run_on_scheduler(_left_behind)
        except ImportError as error:
            self.client.close()
            raise ClusterError(f"install groundmt on the scheduler too: {error}") from None
        for name in left_behind:
            self._drop(name)
        self._threads = sum(self.client.nthreads().values())
        if not self._threads:
            _log.warning("waiting for a worker to join %s", address)

    @contextmanager
    def holding(self, *things: object) -> Iterator[None]:
        with ExitStack() as held:
            for thing in things:
                with self._lock, self._explained():
                    if not self._holders[id(thing)]:
                        self._names[id(thing)] = self._send(thing)
                    self._holders[id(thing)] += 1
                held.callback(self._release, thing)
            yield

    def map(
        self, job: Callable[..., Outcome], items: Iterable[Any], answer: Answer | None = None
    ) -> Iterator[Outcome]:
        with self._explained():
            desk = Desk(self.client, answer) if answer else None
        submitted = (self._submit(job, item, desk) for item in items)
        running = deque(islice(submitted, max(_FEWEST_JOBS, _JOBS_PER_THREAD * self._threads)))
        try:
            while running:
                yield self._outcome(running[0], desk)
                running.popleft()
                running.extend(islice(submitted, 1))
        finally:
            for future in running:
                future.release()
            if desk:
                desk.close()

    def _submit(self, job: object, item: object, desk: Desk | None) -> Future[Any]:
        parcel = pack((job, item), self._names)
        with self._explained():
            future: Future[Any] = self.client.submit(
                run_job, parcel, desk and desk.name, pure=False
            )
        return future

    def _outcome(self, future: Future[Any], desk: Desk | None) -> Any:
        # A result that is lost with its worker is made again, which may bring more questions.
        result = in_background(self.client, self.client.gather(future, asynchronous=True))
        with self._explained():
            try:
                (desk.serve_until if desk else wait_for)(result)
                return result.result()
            finally:
                result.cancel()

    def _send(self, thing: object) -> str:
        name, held = (
            f"{_PREFIX}{self.client.id} {next(self._numbers)}",
            Held(pack(thing, self._names)),
        )
        try:
            self.client.register_plugin(held, name)
        except OSError:
            # A worker died meanwhile, and the scheduler did not wait for the others.
            self.client.register_plugin(held, name)
        return name

    def _release(self, thing: object) -> None:
        with self._lock:
            self._holders[id(thing)] -= 1
            if not self._holders[id(thing)]:
                self._drop(self._names.pop(id(thing)))

    def _drop(self, name: str) -> None:
        # It is gone too if a worker has died, or if another client has just dropped it.
        with suppress(OSError, ValueError, KeyError):
            if self.client.status == "running":
                self.client.unregister_worker_plugin(name)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise ClusterError(
                "a job ended every worker that ran it; see their logs, and their memory limit"
            ) from None
        except Exception as error:
            is_cut_off = isinstance(error, CancelledError | CommClosedError)
            if is_cut_off or self.client.status != "running":
                raise ClusterError(f"lost the scheduler at {self._address}") from None
            raise


def _left_behind(dask_scheduler: Scheduler) -> list[str]:
    """What the workers still hold for senders that were killed."""
    ours = [name for name in dask_scheduler.worker_plugins if name.startswith(_PREFIX)]
    return [name for name in ours if name.split()[1] not in dask_scheduler.clients]
