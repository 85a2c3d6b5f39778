"""REBOL as the paper runs it, and an eager learner to compare it with."""

from collections.abc import Iterator, Mapping
from itertools import islice
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

import groundmt as gmt
from groundmt.data.files import read_lines
from groundmt.learning.adaptation import Epoch
from groundmt.learning.judge import Judge
from groundmt.learning.lessons import Lesson

PAPER_OPTIONS = ["--no-grow"]
EPOCHS = 2
THREADS = 2


def epochs(files: Mapping[str, str], k: int, questions: int | None = None) -> Iterator[Epoch]:
    """`files` are the model, and the options of `groundmt adapt`."""
    parser, database = gmt.load_parser(files["parser"]), gmt.Database.load(files["database"])
    task = gmt.QueryTask(parser, database, threads=THREADS)
    sources, queries, references = (
        read_lines(files[x]) for x in ("source", "queries", "reference")
    )
    examples = islice(map(gmt.Example, sources, map(task.gold, queries), references), questions)
    model = gmt.load(files["model"])
    return gmt.adapt_by_epoch(model, examples, task, epochs=EPOCHS, k=k, grow=False)


def eager_epochs(files: Mapping[str, str], k: int, questions: int) -> list[Epoch]:
    with patch("groundmt.learning.online.Candidates", EagerCandidates):
        return list(epochs(files, k, questions))


class EagerCandidates:
    """Spells out every entry, asks about every entry, and remembers no verdict."""

    def __init__(
        self,
        entries: gmt.KBest,
        lesson: Lesson,
        judge: Judge,
        settings: gmt.LearningSettings,
        allowance: float,
    ) -> None:
        self.best = entries[0]
        self._entries, self._lesson, self._settings = entries, lesson, settings
        self._approved = np.array(
            judge.verdicts(lesson.example, [*map(lesson.readable, entries.texts)])
        )

    def verdict_on_best(self) -> bool:
        return bool(self._approved[0])

    def first_approved(self, *, cost: int) -> gmt.Translation | None:
        return self._argmax(self._approved, cost)

    def first_rejected(self, *, cost: int) -> gmt.Translation | None:
        return self._argmax(~self._approved, cost)

    def _argmax(self, allowed: NDArray[np.bool_], cost: int) -> gmt.Translation | None:
        if not allowed.any():
            return None
        scores, settings = self._entries.scores, self._settings
        if settings.scale_scores:
            scores = (scores - scores.min()) / (np.ptp(scores) or 1)
        bleu = self._entries.bleu_plus_one(self._lesson.references, length_fix=settings.length_fix)
        values = np.where(allowed, scores + cost * (1 - bleu / 100), -np.inf)
        return self._entries[int(values.argmax())]
