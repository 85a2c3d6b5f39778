"""The error analysis: what feedback approved, and where one system wins against another."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from groundmt.experiment.scoring import Attempt, Outcome
from groundmt.experiment.setup import Task
from groundmt.experiment.systems import System
from groundmt.learning.feedback import Example
from groundmt.tasks.queries import ParsingTask, Response

# Each system against the baseline, or against one that lacks just one of its means.
_RIVALS = (
    ("rebol", "baseline"),
    ("rebol", "rampion"),
    ("rebol", "exec"),
    ("exec+grow", "exec"),
    ("rebol+grow", "rebol"),
    ("rebol+grow", "rampion+grow"),
    ("rebol+grow", "retrained"),
)


@dataclass(frozen=True)
class Trial:
    """The systems of one parser's table, by name, and what became of their test translations."""

    parser: str
    task: Task
    train: Sequence[Example]
    test: Sequence[Example]
    systems: Mapping[str, System]
    outcomes: Mapping[str, Outcome]


@dataclass(frozen=True)
class Case:
    example: Example
    attempts: Mapping[str, Attempt]
    """By system."""


@dataclass(frozen=True)
class Approvals:
    """The approved translations that a learner kept, and those that differ from the reference."""

    system: str
    count: int
    same_query: list[Case]
    other_query: list[Case]
    """These find the right answer another way, or by luck."""


@dataclass(frozen=True)
class Wins:
    """The test questions that only the winner answers rightly."""

    winner: str
    loser: str
    cases: list[Case]


def approvals(trial: Trial, with_queries: bool) -> Iterator[Approvals]:
    """Their queries are not kept, so showing them takes the parser again."""
    for name, system in trial.systems.items():
        if system.parser is None:
            continue
        pairs = zip(trial.train, system.notes["approved"], strict=True)
        kept = [(example, text) for example, text in pairs if text]
        tokenize = system.model.tokenizer
        differing = [(e, text) for e, text in kept if tokenize(text) != tokenize(str(e.reference))]
        responses: Sequence[Response | None] = [None] * len(differing)
        if with_queries and isinstance(trial.task, ParsingTask):
            responses = trial.task.respond([text for _, text in differing])
        found = Approvals(name, len(kept), [], [])
        for (example, text), response in zip(differing, responses, strict=True):
            is_other = response and example.answer.query not in (None, response.form)
            cases = found.other_query if is_other else found.same_query
            cases.append(Case(example, {name: Attempt(text, 1.0, response)}))
        yield found


def rivalries(trial: Trial) -> Iterator[tuple[Wins, Wins]]:
    """If no pair has the baseline, the last system meets it."""
    pairs = [pair for pair in _RIVALS if set(pair) <= set(trial.outcomes)]
    if all(second != "baseline" for _, second in pairs) and len(trial.outcomes) > 1:
        pairs.insert(0, (list(trial.outcomes)[-1], "baseline"))
    for first, second in pairs:
        yield _wins(trial, first, second), _wins(trial, second, first)


def _wins(trial: Trial, winner: str, loser: str) -> Wins:
    rows = zip(trial.test, *(trial.outcomes[n].attempts for n in (winner, loser)), strict=True)
    cases = [
        Case(example, {winner: better, loser: worse})
        for example, better, worse in rows
        if (better.reward or 0) > (worse.reward or 0)
    ]
    return Wins(winner, loser, cases)
