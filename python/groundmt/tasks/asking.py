"""From a foreign question to its answer."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import overload

from groundmt.data.arguments import several
from groundmt.query.answers import Answer
from groundmt.query.database import Database
from groundmt.query.sql import SqlDatabase
from groundmt.tasks.queries import AnyParser, task_for
from groundmt.translation.model import Model


@dataclass(frozen=True)
class Reply:
    question: str
    translation: str
    query: str | None
    answer: Answer | None
    error: str | None
    """Why there is no answer: the translation has no parse, or its query cannot run."""


@overload
def ask(  # type: ignore[overload-overlap]
    model: Model,
    question: str,
    parser: AnyParser,
    database: Database | SqlDatabase,
    *,
    language: str | None = None,
    threads: int | None = None,
) -> Reply: ...
@overload
def ask(
    model: Model,
    question: Iterable[str],
    parser: AnyParser,
    database: Database | SqlDatabase,
    *,
    language: str | None = None,
    threads: int | None = None,
) -> list[Reply]: ...
def ask(
    model: Model,
    question: str | Iterable[str],
    parser: AnyParser,
    database: Database | SqlDatabase,
    *,
    language: str | None = None,
    threads: int | None = None,
) -> Reply | list[Reply]:
    """Translate a question or each of several, parse the translation, and run its query."""
    questions = [question] if isinstance(question, str) else list(several(question, "questions"))
    translations = model.translate(questions, threads=threads)
    responses = task_for(parser, database, language, threads).respond(translations)
    replies = [
        Reply(asked, text, found.query, found.answer, found.error if found.query else "no parse")
        for asked, text, found in zip(questions, translations, responses, strict=True)
    ]
    return replies[0] if isinstance(question, str) else replies
