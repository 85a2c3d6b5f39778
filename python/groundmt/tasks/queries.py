"""Tasks in which a translation is parsed, and is good if its query is."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from groundmt import progress
from groundmt.data.arguments import several
from groundmt.data.functions import load_function
from groundmt.errors import InputError
from groundmt.learning.feedback import Example
from groundmt.learning.judge import CALLS_PER_EXAMPLE
from groundmt.query.answers import Answer
from groundmt.query.database import LANGUAGES, Database, QueryError
from groundmt.query.sql import SqlDatabase
from groundmt.semparse.parser import Parser, load_parser
from groundmt.semparse.syntaxes import canonical_query
from groundmt.tasks.gold import Gold, Response

__all__ = [
    "AnyParser",
    "Gold",
    "MatchTask",
    "ParsingTask",
    "QueryTask",
    "Response",
    "SqlTask",
    "find_parser",
    "language_for",
    "task_for",
]

AnyParser: TypeAlias = Parser | Callable[[str], str | None]
"""Ours, or a function that gives a question's query, or None if it finds none."""

_CACHED = 200_000


class ParsingTask(ABC):
    """Feedback on examples whose `answer` is a `Gold`, or anything that `Gold.of` takes."""

    _cached_answers = _CACHED

    def __init__(self, parser: AnyParser, language: str | None, threads: int | None) -> None:
        if isinstance(parser, str | Path):
            raise InputError(f"expected a parser, not its name; use load_parser({str(parser)!r})")
        self.parser, self.language, self.threads = parser, language, threads
        self.calls_per_example = CALLS_PER_EXAMPLE if callable(parser) else math.inf
        self.runs_anywhere = not callable(parser)
        """Whether a cluster's workers may each get a copy. A user's function may cost money."""
        self._start_caches()

    def _start_caches(self) -> None:
        self._run = lru_cache(self._cached_answers)(self._run_afresh)
        self._call_parser = lru_cache(_CACHED)(self._call_parser_afresh)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start_caches()

    @abstractmethod
    def _execute(self, query: str) -> Answer | None: ...

    def _form(self, query: str) -> str:
        try:
            return canonical_query(query, self.language)
        except InputError:
            # A user's function may write any syntax, and more SQL than our parser reads.
            return " ".join(query.split())

    def gold(self, query: str) -> Gold:
        """What a query that is known to be right finds."""
        return Gold(self._execute(query) or (), self._form(query))

    def gold_from(self, query: str, answer: object) -> Gold:
        """From a question's query if that is known, and else from its answer."""
        if not query and answer is None:
            raise InputError("expected an answer or a query")
        return self.gold(query) if query else self._as_gold(answer)

    def respond(self, questions: Sequence[str]) -> list[Response]:
        """Each question's query and answer."""
        return list(map(self._run, self._parse(list(several(questions, "questions")))))

    def approve_all(self, example: Example, translations: Sequence[str]) -> list[bool]:
        gold, queries = self._as_gold(example.answer), self._parse(translations)
        verdicts = {query: self._run(query).matches(gold) for query in set(queries)}
        return list(map(verdicts.__getitem__, queries))

    def __call__(self, example: Example, translation: str) -> bool:
        return self.approve_all(example, [translation])[0]

    def _as_gold(self, answer: object) -> Gold:
        return Gold.of(answer)

    def _parse(self, questions: Sequence[str]) -> list[str | None]:
        if callable(self.parser):
            return list(map(self._call_parser, questions))
        return self.parser.parse(questions, threads=self.threads)

    def _call_parser_afresh(self, question: str) -> str | None:
        assert callable(self.parser)
        if not question.strip():
            return None
        try:
            query = self.parser(question)
        except Exception as error:
            raise InputError(
                f"the parser function failed on {question!r}: {type(error).__name__}: {error}"
            ) from error
        if not isinstance(query, str | None):
            raise InputError(f"the parser function must return text or None, not {query!r:.60}")
        return (query or "").strip() or None

    def _run_afresh(self, query: str | None) -> Response:
        if query is None:
            return Response(None)
        progress.check_cancelled()
        try:
            return Response(query, self._execute(query), form=self._form(query))
        except QueryError as error:
            return Response(query, error=str(error))


class QueryTask(ParsingTask):
    """The paper's task: the query must find the right answer among Prolog facts."""

    def __init__(
        self,
        parser: AnyParser,
        database: Database,
        *,
        language: str | None = None,
        threads: int | None = None,
    ) -> None:
        """By default the `language` is the one that our parser writes, and else FunQL."""
        if isinstance(database, SqlDatabase):
            raise InputError("a QueryTask takes Prolog facts; for an SQLite file use SqlTask")
        super().__init__(parser, language_for(parser, database, language), threads)
        self.database = database

    def _execute(self, query: str) -> Answer:
        return self.database.answer(query, str(self.language))


class SqlTask(ParsingTask):
    """The query must find the right rows in an SQLite file."""

    # An answer may have many rows.
    _cached_answers = 2_000

    def __init__(
        self, parser: AnyParser, database: SqlDatabase, *, threads: int | None = None
    ) -> None:
        super().__init__(parser, language_for(parser, database), threads)
        self.database = database
        # The file may be large or private, so it stays where it is.
        self.runs_anywhere = False

    def _execute(self, query: str) -> Answer:
        return self.database.answer(query)


class MatchTask(ParsingTask):
    """With no database: the query must have the canonical form of the example's `answer`."""

    def __init__(
        self, parser: AnyParser, *, language: str | None = None, threads: int | None = None
    ) -> None:
        super().__init__(parser, language, threads)

    def _execute(self, query: str) -> None:
        return None

    def _as_gold(self, answer: object) -> Gold:
        if not isinstance(answer, str | Gold):
            raise InputError(f"to match, an answer must be a query, not {answer!r:.60}")
        return self.gold(answer) if isinstance(answer, str) else answer


def language_for(
    parser: AnyParser, database: Database | SqlDatabase, wanted: str | None = None
) -> str:
    """Refuses a parser none of whose queries could run, which would only seem to be a poor one."""
    if isinstance(database, str | Path):
        raise InputError("expected a database, not its name; use Database.load or SqlDatabase")
    usable = ["sql"] if isinstance(database, SqlDatabase) else [wanted] if wanted else LANGUAGES
    written = parser.teaching.query_language if isinstance(parser, Parser) else usable[0]
    if written not in usable:
        raise InputError(f"the parser writes {written}, but the task needs {' or '.join(usable)}")
    return written


def task_for(
    parser: AnyParser,
    database: Database | SqlDatabase | None,
    language: str | None = None,
    threads: int | None = None,
) -> ParsingTask:
    """The task that goes with a database, or with having none."""
    if database is None:
        return MatchTask(parser, language=language, threads=threads)
    if isinstance(database, SqlDatabase):
        return SqlTask(parser, database, threads=threads)
    return QueryTask(parser, database, language=language, threads=threads)


def find_parser(name: str, folder: Path = Path()) -> AnyParser:
    """A parser's folder or a `module:function`, either of them relative to `folder`."""
    if name.partition(":")[2].isidentifier() and not (folder / name).exists():
        return load_function(name, folder)
    return load_parser(folder / name)
