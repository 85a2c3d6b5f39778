"""Runs independent jobs side by side. They spend their time in native code, without the GIL."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from groundmt import progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_SECONDS_BETWEEN_CHECKS = 0.1


def map_jobs(
    job: Callable[[Item], Outcome], items: Iterable[Item], threads: int | None = None
) -> list[Outcome]:
    """The first failure, or Ctrl-C, stops the other jobs too."""
    stop = threading.Event()
    workers = threads or os.cpu_count()
    with ThreadPoolExecutor(workers, initializer=progress.cancel_on, initargs=(stop,)) as pool:
        try:
            futures = [pool.submit(job, item) for item in items]
            pending = set(futures)
            while pending:
                done, pending = wait(pending, _SECONDS_BETWEEN_CHECKS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                # This call may itself be one of the jobs of another.
                progress.check_cancelled()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]


def wait_for(*futures: Future[Any]) -> Future[Any]:
    """The first of those that are done, unless this thread's job is cancelled before any is."""
    while not wait(futures, _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED).done:
        progress.check_cancelled()
    return next(future for future in futures if future.done())
