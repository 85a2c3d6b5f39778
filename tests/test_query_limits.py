"""Odd and oversized input to the readers of queries, questions, experiments and parsers."""

import json
import sqlite3
import threading
from contextlib import closing
from contextvars import copy_context
from functools import partial

import pytest

import groundmt as gmt
from groundmt import progress

TOWNS = ["Ulm", "Bonn", "Kiel", "Jena", "Gera", "Hof"]


@pytest.fixture(scope="module")
def parser():
    queries = [f"answer(A, size('{town}', A))" for town in TOWNS]
    return gmt.train_parser([f"how big is {town}" for town in TOWNS], queries)


@pytest.fixture
def facts(tmp_path):
    (tmp_path / "towns.pl").write_text("size('Ulm', 3).")
    return gmt.Database.load(tmp_path / "towns.pl")


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "towns.db")) as file:
        file.execute(
            "CREATE TABLE t AS SELECT 'Ulm' AS name UNION SELECT CAST(x'4bf66c6e' AS TEXT)"
        )
    return gmt.SqlDatabase(tmp_path / "towns.db", seconds=3600)


def nested(levels):
    return ("SELECT a FROM t WHERE " + "a = 1 AND " * 11 + "a IN (") * levels + "1" + ")" * levels


def test_subqueries_nest_up_to_their_limit():
    assert gmt.canonical_query(nested(15)) == nested(15)
    with pytest.raises(gmt.InputError, match="over 15 levels"):
        gmt.canonical_query(nested(49))


@pytest.mark.parametrize("syntax", ["prolog", "nlmaps", "lisp", "sql"])
def test_a_query_has_a_longest_length(syntax):
    with pytest.raises(gmt.InputError, match="at most 10,000 characters"):
        gmt.canonical_query("a" * 10_001, syntax)


def test_a_document_has_no_parse(parser):
    assert parser.parse(["how big is Ulm" + " " * 5_000, "word " * 10**6]) == [None, None]


@pytest.mark.parametrize(("question", "message"), [(None, "a string"), ("\ud83d", "surrogate")])
def test_a_question_must_be_text(parser, question, message):
    with pytest.raises(gmt.InputError, match=message):
        parser.parse(question)


def test_half_an_emoji_in_a_file_is_found_before_any_report_is_written(tmp_path):
    (tmp_path / "q.jsonl").write_text('{"question": "a"}\n{"question": "b \\ud83d"}')
    with pytest.raises(gmt.InputError, match=r"line 2: .* half a character"):
        gmt.read_questions(tmp_path / "q.jsonl")


def test_a_parsers_memory_holds_only_queries(parser, tmp_path):
    parser.save(tmp_path)
    manifest = json.loads((tmp_path / "groundmt.json").read_text())
    del manifest["checksum"]
    (tmp_path / "groundmt.json").write_text(json.dumps(manifest | {"memory": {"a": 1}}))
    with pytest.raises(gmt.ModelError, match="damaged"):
        gmt.load_parser(tmp_path)


@pytest.mark.parametrize(
    ("value", "message"), [("'~$draft.csv'", "there is no file"), ("9" * 5000, "not valid TOML")]
)
def test_odd_values_in_an_experiment(tmp_path, value, message):
    lines = ["baseline = {}", "task.kind = 'match'", f"questions.file = {value}"]
    (tmp_path / "own.toml").write_text("\n".join(lines))
    with pytest.raises(gmt.InputError, match=message):
        gmt.load_experiment(tmp_path / "own.toml")


def test_a_task_speaks_the_language_of_its_parser(parser, facts, sqlite):
    assert gmt.QueryTask(parser, facts).respond(["how big is Ulm"])[0].answer == (3,)
    with pytest.raises(gmt.InputError, match="writes prolog, but the task needs funql"):
        gmt.QueryTask(parser, facts, language="funql")
    with pytest.raises(gmt.InputError, match="writes prolog, but the task needs sql"):
        gmt.SqlTask(parser, sqlite)
    with pytest.raises(gmt.QueryError, match="set the language to prolog"):
        facts.answer("answer(A, size('Ulm', A))")


def test_a_task_takes_no_paths(parser, facts, sqlite):
    with pytest.raises(gmt.InputError, match=r"use load_parser\('parser'\)"):
        gmt.QueryTask("parser", facts)
    with pytest.raises(gmt.InputError, match=r"use Database\.load"):
        gmt.QueryTask(parser, "towns.pl")
    with pytest.raises(gmt.InputError, match="use SqlTask"):
        gmt.QueryTask(str, sqlite)


def test_a_text_that_is_not_utf8_is_no_name(sqlite):
    assert [name for name, _ in sqlite.entities()] == ["Ulm"]


def cancelled(job, *arguments):
    progress.cancel_on(stop := threading.Event())
    stop.set()
    job(*arguments)


def test_a_cancelled_job_does_not_wait_for_its_query(sqlite):
    endless = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n"
    with pytest.raises(KeyboardInterrupt):
        copy_context().run(cancelled, sqlite.answer, endless)
    assert sqlite.answer("SELECT 1") == (1,)


def test_a_cancelled_job_does_not_wait_for_the_names_of_a_long_table(sqlite):
    with closing(sqlite3.connect(sqlite.path)) as file, file:
        file.executemany("INSERT INTO t VALUES (?)", [("Ulm",)] * 50_000)
    with pytest.raises(KeyboardInterrupt):
        copy_context().run(cancelled, sqlite.entities)


@pytest.mark.parametrize("method", ["grammar", "templates"])
def test_a_cancelled_job_does_not_finish_training(method):
    train = partial(gmt.train_parser, TOWNS, [f"size('{town}')" for town in TOWNS], method=method)
    with pytest.raises(KeyboardInterrupt):
        copy_context().run(cancelled, train)
