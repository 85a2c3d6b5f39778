"""Questions to a database, with translations and queries."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

_FOLDS = 10


@dataclass(frozen=True, repr=False)
class QuestionSet:
    """`sources`, `references`, `queries` and `answers` are indexed by a question's id."""

    sources: list[str]
    """The questions in the foreign language."""
    references: list[str]
    """The questions in English. An unknown one is an empty string."""
    queries: list[str]
    """Their meanings. An unknown one is an empty string."""
    train_ids: list[int]
    test_ids: list[int]
    folds: list[list[int]] = field(default_factory=list)
    """The training ids that each fold of a cross-validation holds out."""
    entities: list[tuple[str, str]] = field(default_factory=list)
    """English names and their terms, such as ("new york", "stateid('new york')")."""
    database: Path | None = None
    """A file of Prolog facts, or an SQLite file."""
    language: str = "funql"
    """That of the queries: funql, prolog, sql, nlmaps or lisp."""
    declaration: Path | None = None
    """Rules that derive relations from the Prolog facts."""
    answers: list[object] | None = None
    """Needed where there is no query to find them with."""

    def __repr__(self) -> str:
        return f"<QuestionSet of {len(self.train_ids)} + {len(self.test_ids)} questions>"


def deal_folds(ids: Sequence[int]) -> list[list[int]]:
    """Ten folds, for a set that has no standard ones."""
    return [list(ids[fold::_FOLDS]) for fold in range(_FOLDS)]


def join_splits(
    train: Sequence[Sequence[str]], test: Sequence[Sequence[str]], language: str
) -> QuestionSet:
    """From each split's sources, references and queries. The training questions come first."""
    sources, references, queries = (
        [line.strip() for line in (*first, *second)]
        for first, second in zip(train, test, strict=True)
    )
    train_ids, test_ids = list(range(len(train[0]))), list(range(len(train[0]), len(sources)))
    folds = deal_folds(train_ids)
    return QuestionSet(sources, references, queries, train_ids, test_ids, folds, language=language)
