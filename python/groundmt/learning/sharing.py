"""Gives a model's large parts to the workers that will learn with it."""

from collections.abc import Iterator
from contextlib import contextmanager

from groundmt.cluster.workers import Workers, workers_at
from groundmt.translation.model import Model


@contextmanager
def holding_parts(
    model: Model, scheduler: str | None, threads: int | None = None
) -> Iterator[Workers]:
    """Inside, sending a model or decoder made from this one costs little more than its weights."""
    parts = *model.decoder.rules, *model.decoder.language_models.values()
    with workers_at(scheduler, threads) as workers, workers.holding(*parts):
        yield workers
