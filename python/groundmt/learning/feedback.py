"""What a learner is given: examples, and a function that judges their translations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from groundmt.data.tokenizer import checked_sentence
from groundmt.errors import InputError
from groundmt.translation.model import Model


@dataclass(frozen=True)
class Example:
    """A sentence to translate. Only the feedback function looks at `answer`."""

    source: str
    answer: Any = None
    reference: str | Sequence[str] | None = None
    """A good translation, or several."""

    def source_text(self) -> str:
        return _text("source", self.source)

    def prepared_source(self, model: Model) -> str:
        return model.prepare(self.source_text())

    def tokenised_references(self, model: Model) -> list[str]:
        return list(filter(None, map(model.tokenizer, self.references())))

    def references(self) -> list[str]:
        given = [] if self.reference is None else self.reference
        texts = given if isinstance(given, list | tuple) else [given]
        return [_text("reference", text) for text in texts]


def _text(field: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"the {field} is {value!r:.40}, not a string")
    return checked_sentence(value)


@dataclass(frozen=True)
class Correction:
    """Rejects a translation, and gives the example a reference. No more is asked about it."""

    text: str


@dataclass(frozen=True)
class Skip:
    """Gives no verdict, and asks for no more questions about the example."""


Verdict = bool | float | Correction | Skip
"""Whether a translation did its job, or else its reward: any number, where higher is better."""

Feedback = Callable[[Example, str], Verdict]
"""It is asked about each translation of an example at most once."""


def reward_of(verdict: Verdict | None) -> float | None:
    """True is 1, and False and a correction are 0."""
    if isinstance(verdict, Skip | None):
        return None
    return 0.0 if isinstance(verdict, Correction) else float(verdict)


class BatchFeedback(Protocol):
    """Feedback that is quicker on many translations at once. It may get a few more than needed."""

    def approve_all(self, example: Example, translations: Sequence[str]) -> Sequence[Verdict]: ...


@dataclass(frozen=True)
class batched:
    """Marks a function that takes an example and a list of translations, and gives a list."""

    approve_all: Callable[[Example, Sequence[str]], Sequence[Verdict]]

    def __call__(self, example: Example, translation: str) -> Verdict:
        return self.approve_all(example, [translation])[0]


class StopAsking(Exception):
    """Feedback raises this to be asked no more. Learning finishes with what is known."""
