"""Stands between a learner and feedback that may be slow, cost money or fail."""

import logging
import math
import threading
import traceback
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral, Real

import numpy as np

from groundmt.data import checkpoints
from groundmt.data.files import PathLike
from groundmt.errors import GroundmtError, InputError
from groundmt.learning.cache import VerdictCache
from groundmt.learning.feedback import (
    BatchFeedback,
    Correction,
    Example,
    Feedback,
    Skip,
    StopAsking,
    Verdict,
)
from groundmt.learning.identity import example_key, task_name
from groundmt.learning.receipts import Receipts

CALLS_PER_EXAMPLE = 100

# How many failures in a row end the run: of feedback that has never worked, and of any other.
_FAILURES_AT_FIRST = 10
_FAILURES_LATER = 50
_FAILURES_SHOWN = 3
_COUNTS = "calls", "failures", "cached", "unanswered", "_stops"

_log = logging.getLogger(__name__)


class FeedbackError(InputError):
    """The feedback keeps failing. Its latest exception is the `__cause__`."""


class Judge:
    """Feedback with limits and a cache. Learners take one wherever they take feedback.

    A call is a question about one translation, also in a batch. `budget` limits the calls of all
    runs that share this judge; what the `cache` file knows is free. `calls_per_example` limits the
    questions about an example in one run, cached or not. It defaults to the feedback's attribute
    of that name, or 100; `math.inf` lifts it. Verdicts are cached under `name`, which by default
    changes with the function's code and the data that it refers to.
    """

    def __init__(
        self,
        feedback: Feedback | BatchFeedback,
        *,
        budget: int | None = None,
        calls_per_example: float | None = None,
        cache: PathLike | None = None,
        name: str | None = None,
    ) -> None:
        self.feedback, self.is_batched = feedback, hasattr(feedback, "approve_all")
        if not self.is_batched and not callable(feedback):
            raise InputError(f"feedback must be a function, not {feedback!r:.60}")
        if calls_per_example is None:
            calls_per_example = getattr(feedback, "calls_per_example", CALLS_PER_EXAMPLE)
        if not calls_per_example >= 1:
            raise InputError(f"calls_per_example must be at least 1, not {calls_per_example}")
        if budget is not None and not (isinstance(budget, Integral) and budget >= 0):
            raise InputError(f"the budget must be a whole number of calls from 0, not {budget!r}")
        if name is not None and cache is None:
            raise InputError("a task's name goes with a cache")
        self.budget, self.calls_per_example = budget, calls_per_example
        self.calls = 0
        """Those that were made, whether or not they failed."""
        self.failures = 0
        self.cached = 0
        """Questions that the cache answered."""
        self.unanswered = 0
        """Questions that came after the budget was spent, or the feedback had stopped."""
        self._cache = None if cache is None else VerdictCache(cache, name or task_name(feedback))
        self._lock = threading.Lock()
        self._receipts: Receipts | None = None
        self._stops, self._has_worked = 0, False
        self._latest_errors: list[Exception] = []

    @classmethod
    def of(cls, feedback: "AnyFeedback") -> "Judge":
        return feedback if isinstance(feedback, Judge) else cls(feedback)

    @property
    def runs_anywhere(self) -> bool:
        """Whether the feedback says that it may be copied and called again at no cost, and no
        budget or cache has to see each call."""
        is_free = getattr(self.feedback, "runs_anywhere", False)
        return bool(is_free) and self.budget is None and self._cache is None

    def verdicts(
        self, example: Example, translations: Sequence[str], *, most_calls: float = math.inf
    ) -> list[Verdict | None]:
        """None stands for a call that failed, or that the budget did not allow."""
        if getattr(self.feedback, "reads_source_only", False):
            example = Example(example.source)
        key = example_key(example) if self._receipts or self._cache else ""
        paid = self._receipts.take(key, translations) if self._receipts else {}
        unpaid = [text for text in translations if text not in paid] if paid else translations
        known = latest = self._cache.read(key, unpaid) if self._cache else {}
        with self._lock:
            self.cached += len(known)
        new = [text for text in dict.fromkeys(translations) if text not in known]
        for batch in [new] if self.is_batched else [[text] for text in new]:
            if any(isinstance(verdict, Skip | Correction) for verdict in latest.values()):
                break
            if allowed := batch[: self._spend(len(batch), most_calls)]:
                most_calls -= len(allowed)
                latest = self._bought(example, key, allowed, paid)
                known |= latest
        return list(map(known.get, translations))

    @contextmanager
    def keeping_receipts(self) -> Iterator[None]:
        """For a step of a job that resumes: calls that it made before a kill are not made again."""
        path = None if self.runs_anywhere else checkpoints.own_file("verdicts")
        self._receipts = Receipts(path) if path else None
        try:
            yield
        finally:
            self._receipts = None

    def counts(self) -> Counter[str]:
        return Counter({name: getattr(self, name) for name in _COUNTS})

    def add_counts(self, counts: Mapping[str, int]) -> None:
        """Of calls that were made elsewhere, or before a kill."""
        with self._lock:
            vars(self).update({name: getattr(self, name) + n for name, n in counts.items()})
            self._has_worked |= counts.get("calls", 0) > counts.get("failures", 0)

    def check_working(self) -> None:
        """Raise the feedback's error if it has done nothing but fail."""
        if self._latest_errors and not (self._has_worked or self.cached):
            self._give_up()

    def report(self) -> None:
        """Warn of the questions that got no verdict."""
        if self.failures:
            _log.warning(
                "%d of %d calls of the feedback failed, and were left out of learning",
                self.failures,
                self.calls,
            )
        if self.unanswered:
            reason = "no more answers came" if self._stops else "the budget was spent"
            _log.warning(
                "%s after %d calls; learning finished with the verdicts known by then%s",
                reason,
                self.calls,
                f". They are in {self._cache.path}, so a new run goes on" if self._cache else "",
            )

    def _spend(self, wanted: int, most: float) -> int:
        with self._lock:
            left = math.inf if self.budget is None else self.budget - self.calls
            granted = 0 if self._stops else int(min(wanted, most, left))
            self.calls += granted
            self.unanswered += wanted - granted
            return granted

    def _bought(
        self, example: Example, key: str, texts: list[str], paid: Mapping[str, Verdict]
    ) -> dict[str, Verdict]:
        unpaid = [text for text in texts if text not in paid] if paid else texts
        found = self._call(example, unpaid) if unpaid else {}
        if found and self._receipts:
            self._receipts.write(key, found)
        if len(unpaid) < len(texts):
            found |= {text: paid[text] for text in texts if text in paid}
            self._has_worked, self._latest_errors = True, []
        if found and self._cache:
            self._cache.write(key, example.source, found)
        return found

    def _call(self, example: Example, texts: list[str]) -> dict[str, Verdict]:
        try:
            if hasattr(self.feedback, "approve_all"):
                answers = list(self.feedback.approve_all(example, list(texts)))
            else:
                answers = [self.feedback(example, texts[0])]
            if len(answers) != len(texts):
                raise ValueError(f"it gave {len(answers)} verdicts on {len(texts)} translations")
        except StopAsking:
            with self._lock:
                self._stops += 1
                self.calls -= len(texts)
                self.unanswered += len(texts)
            return {}
        except GroundmtError:
            raise
        except Exception as error:
            self._fail(example, texts, error)
            return {}
        answered = dict(zip(texts, answers, strict=True))
        # The built-in tasks give thousands of these a second.
        if set(map(type, answers)) == {bool}:
            found = answered
        else:
            found = {t: v for t, a in answered.items() if (v := _as_verdict(a)) is not None}
        if found:
            self._has_worked, self._latest_errors = True, []
        if len(found) < len(texts):
            bad = [text for text in texts if text not in found]
            problem = f"it must give True, False or a finite number, not {answered[bad[0]]!r:.60}"
            self._fail(example, bad, TypeError(problem))
        return found

    def _fail(self, example: Example, texts: list[str], error: Exception) -> None:
        with self._lock:
            if self.failures < _FAILURES_SHOWN:
                question = f"{texts[0]!r:.80} for {example.source!r:.80}"
                _log.warning("the feedback failed on %s: %s", question, _describe(error))
            self.failures += len(texts)
            self._latest_errors.append(error)
            limit = _FAILURES_LATER if self._has_worked or self.cached else _FAILURES_AT_FIRST
            if len(self._latest_errors) >= limit:
                self._give_up()

    def _give_up(self) -> None:
        errors, self._latest_errors = self._latest_errors, []
        raise FeedbackError(
            f"the feedback failed {len(errors)} times in a row; last with {_describe(errors[-1])}"
        ) from errors[-1]


AnyFeedback = Feedback | BatchFeedback | Judge


def _as_verdict(answer: object) -> Verdict | None:
    match answer:
        case bool() | Skip() | Correction(str()):
            return answer
        case np.bool_() | Integral() if answer in (0, 1):
            return bool(answer)
        case Real() if math.isfinite(answer):
            return float(answer)
    return None


def _describe(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)[1:]
    place = f" ({frames[0].filename}, line {frames[0].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"
