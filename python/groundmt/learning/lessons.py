"""What a learner knows about one example."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from groundmt.errors import InputError, naming
from groundmt.learning.feedback import Correction, Example, Skip, Verdict
from groundmt.learning.settings import LearningSettings
from groundmt.translation.forest import Edge, Forest
from groundmt.translation.kbest import Translation

NO_VERDICT = -np.inf

Prepared = TypeVar("Prepared")

Findings = dict[str, Any]
"""What an epoch has found out about a lesson, as JSON can hold it."""

_PLAIN_FINDINGS = "references", "is_anchored", "translation", "is_graded", "is_closed"


@dataclass(eq=False)
class Lesson:
    """An example, and what the learner has found out about it. Texts are tokenised."""

    example: Example
    source: str
    given: tuple[str, ...] = ()
    """The references that the learner may read."""
    readable: Callable[[str], str] = str
    """From an entry's text to what the feedback is shown."""
    tokenise: Callable[[str], str] = str
    """From a correction to the spelling of the entries."""
    references: list[str] = field(init=False)
    """What the cost is measured against: those given or an anchor, and perhaps approved texts."""
    is_anchored: bool = False
    approved: Translation | None = None
    """The approved translation that the learner now hopes for."""
    translation: str = ""
    """Its best translation when it was last decoded."""
    verdicts: dict[int, float] = field(default_factory=dict)
    """By the fingerprint of the translation: True, False, a reward or `NO_VERDICT`."""
    is_graded: bool = False
    """Whether the feedback has given it a reward."""
    is_closed: bool = False
    """Whether the feedback wants no more questions about it."""

    def __post_init__(self) -> None:
        self.references = list(self.given)

    def anchor(self, translation: str) -> None:
        """Measure the cost against this translation, for want of a reference."""
        self.references, self.is_anchored = [translation], True

    def cost_weight(self, settings: LearningSettings) -> float:
        if not self.references:
            return 0.0
        return (settings.anchor_weight or 0.0) if self.is_anchored else settings.cost_weight

    def findings(self, known: int) -> Findings:
        """Without the first `known` verdicts, which only a correction can have changed."""
        start, approved = 0 if self.is_closed else known, self.approved
        return {name: getattr(self, name) for name in _PLAIN_FINDINGS} | {
            "given": self.given,
            "approved": approved and (approved.text, approved.score, approved.features),
            "fingerprints": list(islice(self.verdicts, start, None)),
            "verdicts": list(islice(self.verdicts.values(), start, None)),
        }

    def take(self, findings: Findings) -> None:
        vars(self).update({name: findings[name] for name in _PLAIN_FINDINGS})
        self.given = tuple(findings["given"])
        self.approved = findings["approved"] and Translation(*findings["approved"])
        self.verdicts.update(zip(findings["fingerprints"], findings["verdicts"], strict=True))

    def record(self, fingerprints: Sequence[int], verdicts: Sequence[Verdict | None]) -> None:
        for fingerprint, verdict in zip(fingerprints, verdicts, strict=True):
            if verdict is True or verdict is False:
                self.verdicts[fingerprint] = verdict
            else:
                self._record_other(fingerprint, verdict)

    def _record_other(self, fingerprint: int, verdict: Verdict | None) -> None:
        if isinstance(verdict, float):
            self.verdicts[fingerprint] = verdict
            self.is_graded = True
            return
        self.verdicts[fingerprint] = NO_VERDICT
        self.is_closed |= isinstance(verdict, Skip | Correction)
        if isinstance(verdict, Correction) and (text := self.tokenise(verdict.text)):
            self.given = tuple(dict.fromkeys([*self.given, text]))
            self.references, self.is_anchored = list(self.given), False
            if not self.is_graded:
                self.verdicts |= {fingerprint: False, _fingerprint(text): True}


def for_each_example(
    examples: Iterable[Example], prepare: Callable[[Example], Prepared]
) -> list[Prepared]:
    """An InputError names the example by its number."""
    prepared = []
    for number, example in enumerate(examples, start=1):
        with naming(f"example {number}"):
            if not isinstance(example, Example):
                raise InputError(f"expected an Example, not a {type(example).__name__}")
            prepared.append(prepare(example))
    return prepared


def _fingerprint(text: str) -> int:
    entries = Forest([Edge(0, (), text)], 0).kbest(1)
    return int(entries.native.fingerprints(np.arange(len(entries)))[0])
