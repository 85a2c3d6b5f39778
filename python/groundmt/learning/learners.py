"""The three learners of Riezler, Simianer and Haas (2014). Each picks a hope and a fear."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from groundmt.errors import InputError
from groundmt.learning.candidates import Candidates
from groundmt.learning.feedback import Example
from groundmt.learning.lessons import Lesson
from groundmt.learning.settings import PAPER, LearningSettings
from groundmt.translation.kbest import Translation

HopeAndFear = tuple[Translation | None, Translation | None]


def rebol(candidates: Candidates, lesson: Lesson, settings: LearningSettings) -> HopeAndFear:
    """Algorithm 1: feedback says which side an entry is on, and the cost picks among them."""
    best, approved = candidates.best, candidates.verdict_on_best()
    if approved is None:
        return None, None
    if approved:
        kept = lesson.references if settings.approved == "join" else []
        lesson.references = list(dict.fromkeys([*kept, best.text]))
        lesson.approved = best
        return best, candidates.first_rejected(cost=+1)
    return candidates.first_approved(cost=-1), best


def execution(candidates: Candidates, lesson: Lesson, _: LearningSettings) -> HopeAndFear:
    """EXEC: feedback alone. An approved best translation stays the example's hope."""
    best, approved = candidates.best, candidates.verdict_on_best()
    if approved is None:
        return None, None
    if approved:
        lesson.approved = best
        return best, candidates.first_rejected(cost=0)
    return lesson.approved or candidates.first_approved(cost=0), best


def rampion(candidates: Candidates, lesson: Lesson, _: LearningSettings) -> HopeAndFear:
    """References alone: the online version of Gimpel and Smith (2012)."""
    best = candidates.best
    if best.text in lesson.references:
        return best, candidates.first(cost=+1)
    return candidates.first(cost=-1), best


def with_margin(
    candidates: Candidates, lesson: Lesson, settings: LearningSettings, judged: bool
) -> HopeAndFear:
    """Gimpel and Smith's third ramp loss, where a rejection adds `margin` to the cost.

    The paper's rule is its limit for a huge margin, and so chases any approved entry, however far
    down the list, and flees any rejected one. Those far entries are mostly noise.
    """
    margin = settings.margin or 0.0
    hope, fear = candidates.first(cost=-1), candidates.first(cost=+1)
    if judged and (approved := candidates.first_approved(cost=-1)):
        if approved.value >= hope.value - settings.trust:
            lesson.approved = approved
        # An entry without a verdict is neither preferred to an approved one, nor feared.
        if approved.value >= hope.value - margin or not candidates.is_rejected(hope):
            hope = approved
        rejected = candidates.first_rejected(cost=+1, at_least=fear.value - margin)
        return hope, rejected or candidates.first_approved(cost=+1)
    return hope, fear


def with_rewards(candidates: Candidates, lesson: Lesson, settings: LearningSettings) -> HopeAndFear:
    """The same loss among the entries with a reward, which owe a share of the margin: none for
    the highest reward, and all of it for the lowest. So the rewards' scale does not matter."""
    entries, rewards, less_cost, plus_cost = candidates.graded()
    if not entries.size:
        return None, None
    # Halved, so that the difference of any two finite numbers is finite.
    shortfall = rewards.max() / 2 - rewards / 2
    shortfall /= shortfall.max() or 1.0
    if settings.margin is None:
        hope = trusted = shortfall.argmin()
        fear = np.where(shortfall > 0, plus_cost, -np.inf).argmax()
    else:
        hope = (less_cost - settings.margin * shortfall).argmax()
        fear = (plus_cost + settings.margin * shortfall).argmax()
        trusted = np.where(less_cost >= less_cost[0] - settings.trust, shortfall, 1).argmin()
    if shortfall[trusted] < shortfall.max():
        lesson.approved = candidates.entry(entries[trusted])
    return candidates.entry(entries[hope]), candidates.entry(entries[fear])


@dataclass(frozen=True)
class Learner:
    name: str
    papers_rule: Callable[[Candidates, Lesson, LearningSettings], HopeAndFear]
    uses_feedback: bool
    uses_references: bool

    def hope_and_fear(
        self, candidates: Candidates, lesson: Lesson, settings: LearningSettings
    ) -> HopeAndFear:
        given = lesson.given
        if not lesson.is_graded:
            pair = (
                self.papers_rule(candidates, lesson, settings)
                if settings.margin is None
                else with_margin(candidates, lesson, settings, self.uses_feedback)
            )
        # The answers may have turned out to be rewards, or have brought a correction.
        if lesson.is_graded:
            pair = with_rewards(candidates, lesson, settings)
        return pair if lesson.given == given else self.hope_and_fear(candidates, lesson, settings)

    def check_feedback(self, feedback: object) -> None:
        if self.uses_feedback and feedback is None:
            raise InputError(f"{self.name} needs feedback; rampion learns from references alone")

    def references_of(self, example: Example, tokenise: Callable[[str], str]) -> tuple[str, ...]:
        """Those that it may read."""
        texts = tuple(
            filter(None, map(tokenise, example.references() if self.uses_references else ()))
        )
        if not texts and not self.uses_feedback:
            raise InputError(f"it has no reference, which {self.name} needs")
        return texts

    def settings(self, **changes: Any) -> LearningSettings:
        """The defaults with `changes` applied; with `grow=False`, the paper's protocol."""
        known = [field.name for field in fields(LearningSettings)]
        if unknown := [name for name in changes if name not in known]:
            raise InputError(f"there is no setting {unknown[0]}; there are {', '.join(known)}")
        return replace(LearningSettings() if changes.get("grow", True) else PAPER, **changes)


LEARNERS = {
    learner.name: learner
    for learner in (
        Learner("exec", execution, uses_feedback=True, uses_references=False),
        Learner("rampion", rampion, uses_feedback=False, uses_references=True),
        Learner("rebol", rebol, uses_feedback=True, uses_references=True),
    )
}


def find_learner(name: str) -> Learner:
    if name not in LEARNERS:
        raise InputError(f"the learner must be one of {', '.join(LEARNERS)}, not {name!r}")
    return LEARNERS[name]
