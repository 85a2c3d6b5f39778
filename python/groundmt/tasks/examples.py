"""A user's file of questions, as examples to learn from."""

import logging
from collections.abc import Mapping, Sequence

from groundmt.data.files import PathLike
from groundmt.data.question_files import Question, read_questions
from groundmt.errors import naming
from groundmt.learning.feedback import Example
from groundmt.tasks.gold import Gold, Response
from groundmt.tasks.queries import ParsingTask

_log = logging.getLogger(__name__)


def read_examples(
    path: PathLike,
    task: object = None,
    *,
    columns: Mapping[str, str] | None = None,
    decimal: str | None = None,
) -> list[Example]:
    """The rows that `read_questions` finds, less those marked `test`.

    With a task that parses, each needs an answer or a query, and a query is run for its answer.
    """
    rows = read_questions(path, columns=columns, decimal=decimal)
    rows = [row for row in rows if row.split != "test"]
    answers = golds_of(rows, task, path) if isinstance(task, ParsingTask) else None
    return [
        Example(row.source, answers[at] if answers else row.answer, row.reference or None)
        for at, row in enumerate(rows)
    ]


def golds_of(rows: Sequence[Question], task: ParsingTask, path: PathLike) -> list[Gold]:
    golds, doubtful = [], []
    for row in rows:
        with naming(f"{path}: line {row.line}"):
            gold = task.gold_from(row.query, row.answer)
            has_both = row.query and gold.answer and row.answer is not None
            if has_both and not Response(row.query, gold.answer).matches(Gold.of(row.answer)):
                doubtful.append(row.line)
            golds.append(gold)
    if doubtful:
        message = "%s: %d answers, the first on line %d, differ from their queries', which are used"
        _log.warning(message, path, len(doubtful), doubtful[0])
    return golds
