"""Long jobs report progress here. Nothing is shown unless a display is installed."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_displays: list[Display] = []
_cancellation: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)


@contextmanager
def showing(display: Display) -> Iterator[None]:
    """Send the progress of every job in this process to `display`."""
    _displays.append(display)
    try:
        yield
    finally:
        _displays.remove(display)


@contextmanager
def step(description: str, total: int | None = None) -> Iterator[Advance]:
    """Announce a job of `total` units; the function it yields counts the units done."""
    with _displays[-1](description, total) if _displays else nullcontext() as show:

        def advance(units: int) -> None:
            check_cancelled()
            if show:
                show(units)

        yield advance


def cancel_on(event: threading.Event) -> None:
    """Once `event` is set, this thread's jobs stop at their next report, as if by Ctrl-C."""
    _cancellation.set(event)


def check_cancelled() -> None:
    """For a job that waits, and so has nothing to report."""
    if (cancellation := _cancellation.get()) and cancellation.is_set():
        raise KeyboardInterrupt
