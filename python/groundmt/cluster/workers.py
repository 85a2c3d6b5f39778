"""Where jobs run. Importing this does not import dask."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import Any, Protocol, TypeVar

from groundmt.errors import GroundmtError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Answer = Callable[[Any], Any]

# Few enough to share out evenly, and enough to outweigh what a task costs.
_PART_SIZE = 50


class ClusterError(GroundmtError):
    """The cluster cannot be reached, or cannot run a job."""


class Workers(Protocol):
    def holding(self, *things: object) -> AbstractContextManager[None]:
        """Each worker keeps one copy of each thing, which jobs and later things only refer to."""

    def map(
        self, job: Callable[..., Outcome], items: Iterable[Any], answer: Answer | None = None
    ) -> Iterator[Outcome]:
        """`job(item)` for each item, in order. A job whose worker dies is run again.

        With `answer` it is `job(item, ask)`, where `ask` has the calling thread run `answer`.
        """


class _Threads:
    def __init__(self, threads: int | None) -> None:
        self._threads = threads

    def holding(self, *things: object) -> AbstractContextManager[None]:
        return nullcontext()

    def map(
        self, job: Callable[..., Outcome], items: Iterable[Any], answer: Answer | None = None
    ) -> Iterator[Outcome]:
        from groundmt.concurrency import map_jobs

        if answer:
            return (job(item, answer) for item in items)
        return iter(map_jobs(job, items, self._threads))


def workers_at(
    scheduler: str | None, threads: int | None = None
) -> AbstractContextManager[Workers]:
    """Those of the dask scheduler at this address; without one, this machine's threads."""
    if scheduler is None:
        return nullcontext(_Threads(threads))
    try:
        from groundmt.cluster.connection import connected
    except ModuleNotFoundError as error:
        raise ClusterError(
            f"a scheduler needs the package {error.name}: pip install 'groundmt[cluster]'"
        ) from None
    return connected(scheduler)


def map_parts(
    scheduler: str, job: Callable[[list[Item]], Outcome], items: Iterable[Item]
) -> Iterator[Outcome]:
    """What the job gives for each run of a few items, in order. A worker gets the job once."""
    with workers_at(scheduler) as workers, workers.holding(job):
        yield from workers.map(job, parts_of(items))


def parts_of(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, _PART_SIZE)), [])
