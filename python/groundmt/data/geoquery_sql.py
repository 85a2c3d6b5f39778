"""GeoQuery with the SQL of Finegan-Dollak et al. (2018), after Iyer et al. (2017)."""

import json
import re
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from groundmt.data import sets
from groundmt.data.files import read_text
from groundmt.data.geoquery import load_geoquery
from groundmt.data.questions import QuestionSet


def load_geoquery_sql(language: str = "de") -> QuestionSet:
    """GeoQuery's questions, ids and split. `language` is that of the sources.

    A question whose English finds no SQL, or whose SQL fails in SQLite, has an empty query and is
    in neither split. `sqlite_entities` lists the names in the database.
    """
    questions, folder = load_geoquery(language), sets.get("geoquery-sql")
    database = folder / "geography-db.added-in-2020.sqlite"
    by_text = _queries_by_text(folder / "geography.json")
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        queries = [by_text.get(_letters(english), "") for english in questions.references]
        queries = [query if _compiles(query, connection) else "" for query in queries]

    def kept(ids: list[int]) -> list[int]:
        return [i for i in ids if queries[i]]

    return replace(
        questions,
        queries=queries,
        train_ids=kept(questions.train_ids),
        test_ids=kept(questions.test_ids),
        folds=list(map(kept, questions.folds)),
        entities=[],
        database=database,
        language="sql",
    )


def _queries_by_text(path: Path) -> dict[str, str]:
    # The file quotes strings with ", which only some builds of SQLite accept.
    return {
        _letters(_fill(sentence["text"], sentence["variables"])): _fill(
            entry["sql"][0].replace('"', "'"), sentence["variables"]
        )
        for entry in json.loads(read_text(path))
        for sentence in entry["sentences"]
    }


def _fill(text: str, variables: Mapping[str, str]) -> str:
    return re.sub(r"\w+", lambda word: variables.get(word[0], word[0]), text)


def _letters(text: str) -> str:
    """The two sets punctuate differently."""
    return re.sub(r"\W", "", text.lower())


def _compiles(query: str, connection: sqlite3.Connection) -> bool:
    try:
        connection.execute(f"EXPLAIN {query}")
    except sqlite3.OperationalError:
        return False
    return True
