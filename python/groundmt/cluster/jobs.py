"""The worker's side of a job."""

import threading
from contextvars import copy_context

from distributed import get_worker

from groundmt import progress
from groundmt.cluster.parcels import unpack
from groundmt.cluster.questions import asking


def run_job(parcel: bytes, desk_name: str | None) -> object:
    try:
        return copy_context().run(_run, parcel, desk_name)
    except KeyboardInterrupt:
        # Nobody waits for the job any more. Passed on, this would end the worker.
        return None


def _run(parcel: bytes, desk_name: str | None) -> object:
    progress.cancel_on(_Abandoned())
    job, item = unpack(parcel)
    if desk_name is None:
        return job(item)
    with asking(desk_name) as ask:
        return job(item, ask)


class _Abandoned(threading.Event):
    """Set once the sender has cancelled this thread's job, or is gone."""

    def __init__(self) -> None:
        super().__init__()
        worker = get_worker()
        self._task = worker.state.tasks[worker.get_current_task()]

    def is_set(self) -> bool:
        return self._task.state == "cancelled"
