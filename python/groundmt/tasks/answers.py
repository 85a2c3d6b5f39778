"""Feedback on queries rather than on questions, for a parser to learn from."""

import math

from groundmt.query.database import Database
from groundmt.query.sql import SqlDatabase
from groundmt.tasks.queries import ParsingTask, task_for


def answer_feedback(database: Database | SqlDatabase, language: str = "funql") -> ParsingTask:
    """Approves a query that finds its example's `answer`. `language` is that of Prolog queries.

    An empty answer approves nothing, since almost any wrong query finds it.
    """
    # What it is asked about are queries already, so `str` is all the parser that it needs.
    task = task_for(str, database, language)
    task.calls_per_example = math.inf
    task.runs_anywhere = isinstance(database, Database)
    return task
