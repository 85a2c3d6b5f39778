"""How an experiment gets its feedback, and how much of it each part may ask for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from groundmt.data.questions import QuestionSet
from groundmt.errors import InputError
from groundmt.learning.deep_digest import deep_digest
from groundmt.learning.feedback import BatchFeedback, Feedback
from groundmt.learning.identity import task_name
from groundmt.learning.judge import Judge
from groundmt.tasks.queries import AnyParser, ParsingTask

Task: TypeAlias = ParsingTask | Judge
"""What scores a translation."""


@dataclass(frozen=True, kw_only=True)
class TaskSetup:
    """By default a parser is trained, and its queries run on the questions' database, if any."""

    parser: AnyParser | None = None
    """One to use in place of training one."""
    parser_language: str = "english"
    extended: bool = True
    """Also train a parser that has seen the test questions, as the paper does."""
    limits: Mapping[str, Any] = field(default_factory=dict)
    """Those of `SqlDatabase`."""
    function: Feedback | BatchFeedback | None = None
    """Judges translations in place of any parser."""
    budget: int | None = None
    """For the whole experiment. The other fields below are as for a `Judge`."""
    calls_per_example: int | None = None
    cache: Path | None = None
    name: str | None = None

    @property
    def users_function(self) -> object:
        """It may cost money, so it is asked no more than needed, and only from one thread."""
        return self.function or (self.parser if callable(self.parser) else None)

    def function_name(self, questions: QuestionSet) -> str:
        """Changes whenever the user's function may judge otherwise. Raises if it cannot tell."""
        if self.name or self.function:
            return self.name or task_name(self.function)
        files = [path and path.resolve() for path in (questions.database, questions.declaration)]
        database = deep_digest([files, questions.language, dict(self.limits)])
        return f"{task_name(self.parser)}+{database}"

    def judge(self, feedback: Feedback | BatchFeedback, budget: int | None = None) -> Judge:
        return Judge(
            feedback,
            budget=budget,
            calls_per_example=self.calls_per_example,
            cache=self.cache,
            name=self.name,
        )

    def share(self, test_questions: int, rows: list[str]) -> int | None:
        """The calls of each learner, after those that score the references and every system."""
        learners = sum(name.startswith(("exec", "rebol")) for name in rows)
        scoring = test_questions * (len(rows) + 2)
        if self.budget is None:
            return None
        if self.budget < scoring + learners:
            raise InputError(
                f"a budget of {self.budget} leaves no call to learn from, since scoring "
                f"the {test_questions} test questions may take {scoring}"
            )
        return (self.budget - scoring) // max(learners, 1)
