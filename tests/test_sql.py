import json
import pickle
import sqlite3
from contextlib import closing

import pytest

import groundmt as gmt
from groundmt.concurrency import map_jobs
from tiny_world import contents

FILMS = [("Dawn", 1999, 7.5), ("Noon", 2004, 6.1), ("O'Dusk", 2004, None), ("Ärger", 1987, 8.0)]
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("sql") / "my films #1 %41&mode=rw ü.db"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute('CREATE TABLE film (title TEXT, year INT, "the ""score""" REAL)')
        connection.executemany("INSERT INTO film VALUES (?, ?, ?)", FILMS)
    return path


@pytest.fixture(scope="module")
def database(path):
    return gmt.SqlDatabase(path, rows=1000, megabytes=16)


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("SELECT year FROM film;", (1987, 1999, 2004)),
        ("select year from film order\nby year desc", (2004, 1999, 1987)),
        ("SELECT * FROM (SELECT year FROM film ORDER BY year DESC)", (1987, 1999, 2004)),
        ("SELECT -year FROM film WHERE title <> ')order by' -- ORDER BY", (-2004, -1999, -1987)),
        ("SELECT year FROM film WHERE title <> '(' ORDER BY 1 DESC", (2004, 1999, 1987)),
        ("SELECT * FROM film WHERE year = 2004", (("Noon", 2004, 6.1), ("O'Dusk", 2004, None))),
        ("SELECT value FROM json_each('[\"a\", null, 2.0]')", (None, 2, "a")),
        ("SELECT 0.1 + 0.2, x'00ff', 1e999", ((0.3, "x'00ff'", "inf"),)),
        ("SELECT title FROM film WHERE year = 0", ()),
    ],
)
def test_answers_are_sets_unless_the_whole_query_is_ordered(database, query, answer):
    assert database.answer(query) == answer


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM film",
        "DROP TABLE film",
        "CREATE TEMP TABLE other (a)",
        "SELECT 1; DELETE FROM film",
        "WITH x AS (SELECT 1) INSERT INTO film SELECT * FROM film",
        "UPDATE sqlite_master SET sql = ''",
        "PRAGMA query_only = OFF",
        "PRAGMA journal_mode = WAL",
        "ATTACH '{folder}/other.db' AS other",
        "VACUUM INTO '{folder}/other.db'",
        "SELECT load_extension('{folder}/other')",
        "BEGIN",
        "-- nothing",
        "SELECT '\0'",
        "SELECT '\ud800'",
        "SELEC 1",
    ],
)
def test_only_reading_works(database, path, query):
    before = contents(path.parent)
    with pytest.raises(gmt.QueryError):
        database.answer(query.format(folder=path.parent))
    assert contents(path.parent) == before
    assert database.answer("SELECT count(*) FROM film") == (4,)


@pytest.mark.parametrize(
    ("query", "limit"),
    [
        (f"{ENDLESS} SELECT i FROM n", "1,000 rows"),
        (f"{ENDLESS} SELECT i || zeroblob(100000) FROM n ORDER BY 1", "16 MB"),
        (f"{ENDLESS} SELECT i, hex(zeroblob(100000)) FROM n", "16 MB"),
        ("SELECT randomblob(900000000)", "16 MB"),
    ],
)
def test_a_query_stops_at_its_limits(database, query, limit):
    with pytest.raises(gmt.QueryError, match=limit):
        database.answer(query)
    assert database.answer("SELECT 1") == (1,)


def test_the_command_goes_on_after_a_query_that_takes_too_long(cli, path):
    one_slow_step = "SELECT instr(hex(zeroblob(9000000)), hex(zeroblob(4000000)) || 'x')"
    queries = f"{one_slow_step}\n\nSELECT title, year FROM film WHERE year < 1990\n"
    result = cli("query", path, "--language", "sql", "--seconds", 0.5, input=queries)
    assert list(map(json.loads, result.stdout.splitlines())) == [
        {"error": "stopped at the limit of 0.5 s"},
        {"error": "no query"},
        [["Ärger", 1987]],
    ]


def test_a_file_of_the_wrong_kind_is_named(cli, path, tmp_path):
    facts = gmt.load_demo().database
    assert "not an SQLite" in cli("query", facts, "--language", "sql", status=2).stderr
    assert "is sql, not prolog" in cli("query", path, "--language", "prolog", status=2).stderr
    (tmp_path / "cut.db").write_bytes(path.read_bytes()[:100])
    with pytest.raises(gmt.InputError, match=r"cut\.db"):
        gmt.SqlDatabase(tmp_path / "cut.db")


def test_threads_and_processes_can_share_it(database):
    copy = pickle.loads(pickle.dumps(database))
    assert map_jobs(copy.answer, [f"SELECT {n}" for n in range(50)], 4) == [(n,) for n in range(50)]


QUERIES = {
    "years": "SELECT year FROM film",
    "rising": "SELECT DISTINCT year FROM film ORDER BY year",
    "falling": "SELECT year FROM film ORDER BY year DESC",
    "none": "SELECT title FROM film WHERE year = 0",
    "none either": "SELECT title FROM film WHERE year = 1",
    "null": "SELECT max(year) FROM film WHERE year = 0",
    "null too": "SELECT min(year) FROM film WHERE year = 0",
    "row": "SELECT title, year FROM film WHERE year = 1999",
    "broken": "SELECT nothing FROM film",
    "salad": None,
}


@pytest.mark.parametrize(
    ("gold", "approved"),
    [
        ("years", ["years", "rising", "falling"]),
        ("rising", ["rising"]),
        ("falling", ["falling"]),
        ("none", ["none"]),
        ("null", ["null"]),
        ([2004, "1999", 1987.0], ["years", "falling"]),
        ([["dawn", "1999"]], ["row"]),
        ([], []),
        ([None], []),
    ],
)
def test_a_text_to_sql_function_is_judged_by_its_rows(database, gold, approved):
    task = gmt.SqlTask(QUERIES.get, database)
    example = gmt.Example("", task.gold(QUERIES[gold]) if isinstance(gold, str) else gold)
    assert [text for text in QUERIES if task(example, text)] == approved


def test_a_failure_of_the_function_is_no_verdict(database):
    with pytest.raises(gmt.InputError, match="'salad': KeyError"):
        gmt.SqlTask({}.__getitem__, database)(gmt.Example("", 1), "salad")
