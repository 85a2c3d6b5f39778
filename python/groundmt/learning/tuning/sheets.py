"""A judged list as plain arrays: all that a tuner needs, and all that a worker sends back."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from groundmt.learning.tuning.judges import ListJudge
from groundmt.translation.kbest import KBest


class Sheet(NamedTuple):
    """The first four are the entries' features, as compressed sparse rows."""

    values: NDArray[np.float32]
    columns: NDArray[np.int32]
    row_bounds: NDArray[np.int64]
    names: list[str]
    statistics: ArrayLike
    texts: list[str]
    """In place of the statistics, if the list is yet to be judged."""


def sheets_of(lists: Iterable[KBest], judges: Iterable[ListJudge | None]) -> Iterator[Sheet]:
    for entries, judge in zip(lists, judges, strict=True):
        table = entries.native.features(len(entries))
        yield Sheet(*table, judge(entries), []) if judge else Sheet(*table, [], entries.texts)
