import csv
import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

import groundmt as gmt
from groundmt.experiment.configured import load_experiment
from tiny_world import contents

EXAMPLE = Path(__file__).parents[1] / "examples/food-hall"
with (EXAMPLE / "questions.csv").open(encoding="utf-8") as file:
    ROWS = list(csv.DictReader(file))

TEXT = 'baseline = {source = "corpus.de", target = "corpus.en", tune = false}'
MODEL = 'baseline.model = "model"'
QUESTIONS = 'questions.file = "questions.csv"'
SQL = 'task.kind = "sql"\ntask.database = "menu.db"'
SHORT = "learning = {epochs = 2, k = 30}"
FUNCTIONS = """
import csv, pathlib, threading

with pathlib.Path(__file__).with_name("questions.csv").open(encoding="utf-8") as file:
    ROWS = list(csv.DictReader(file))
calls, failing = [], []

def words(text):
    return set(text.lower().strip("?.").split())

def overlap(example, translation):
    assert threading.current_thread() is threading.main_thread()
    calls.append(translation)
    if example.source in failing:
        raise TimeoutError
    return len(words(translation) & words(example.answer)) / len(words(example.answer))

def to_sql(question):
    calls.append(question)
    return next((row["query"] for row in ROWS if words(row["reference"]) == words(question)), None)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("own") / "food hall")
    with closing(sqlite3.connect(folder / "menu.db")) as connection:
        connection.executescript((folder / "menu.sql").read_text())
    gmt.train(gmt.read_parallel(folder / "corpus.de", folder / "corpus.en"), tune=False).save(
        folder / "model"
    )
    (folder / "own_functions.py").write_text(FUNCTIONS)
    write_questions(folder / "answers.csv", question="question", answer="answer")
    write_questions(folder / "english.csv", question="question", answer="reference")
    return folder


def write_questions(path, rows=ROWS, **columns):
    with path.open("w", encoding="utf-8", newline="") as file:
        cells = ([row.get(name) for name in columns.values()] for row in rows)
        csv.writer(file).writerows([list(columns), *cells])


def toml(folder, *lines):
    (folder / "own.toml").write_text("\n".join(lines), encoding="utf-8-sig", newline="\r\n")
    return folder / "own.toml"


def calls():
    made = sys.modules["own_functions"].calls
    count = len(made)
    made.clear()
    return count


def test_a_graded_function_needs_no_parser_and_no_reference(folder, tmp_path, caplog):
    task = f"""
        task = {{kind = "function", function = "own_functions:overlap", name = "overlap", \
            budget = 900, cache = {json.dumps(str(tmp_path / "verdicts.db"))}}}"""
    path = toml(folder, MODEL, 'questions = {file = "english.csv", test_share = 0.4}', task, SHORT)
    questions, functions = load_experiment(path).questions, sys.modules["own_functions"]
    functions.failing.append(questions.sources[questions.test_ids[0]])
    results = gmt.run_experiment(path, tmp_path / "out")
    assert 800 < calls() <= 900
    baseline, adapted = results.systems
    assert (adapted.name, adapted.bleu, adapted.queries) == ("exec+grow", None, None)
    assert adapted.better_than == ["baseline"]
    assert "2 test translations got no verdict" in caplog.text

    texts = (tmp_path / "out" / baseline.translations).read_text("utf-8").splitlines()
    rewards = [
        functions.overlap(gmt.Example(questions.sources[i], questions.answers[i]), text)
        for i, text in zip(questions.test_ids, texts, strict=True)
        if i != questions.test_ids[0]
    ]
    assert baseline.precision == pytest.approx(100 * sum(rewards) / len(rewards))
    assert "reward 0." in (tmp_path / "out/report.html").read_text("utf-8")

    calls()
    assert gmt.run_experiment(path, tmp_path / "out") == results
    assert calls() == 2


def test_a_text_to_sql_function_needs_only_answers(folder, tmp_path):
    parser = 'task.parser = "own_functions:to_sql"'
    path = toml(folder, TEXT, 'questions.file = "answers.csv"', SQL, parser, SHORT)
    results = gmt.run_experiment(path, tmp_path)
    assert results.system("exec+grow").recall > results.system("baseline").recall + 30
    assert results.parsers["standard"].f1 is None
    assert "given parser" in str(results)


def test_matching_learns_from_the_few_references_that_there_are(folder, tmp_path):
    rows = [row | {"reference": ""} if n % 4 == 0 else row for n, row in enumerate(ROWS)]
    write_questions(
        folder / "some.csv", rows, source="question", reference="reference", answer="query"
    )
    path = toml(folder, MODEL, 'questions.file = "some.csv"', 'task.kind = "match"', SHORT)
    results = gmt.run_experiment(path, tmp_path)
    assert [row.name for row in results.systems][1:] == ["exec+grow", "rampion+grow", "rebol+grow"]
    assert results.system("rebol+grow").f1 > results.system("baseline").f1
    assert results.system("rebol+grow").bleu > results.system("baseline").bleu
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "is the annotated one" in report
    assert "database" not in report and "None" not in report


def test_a_declared_fact_base_with_prolog_queries(folder, tmp_path):
    (folder / "rules.pl").write_text(
        "price(D, P) :- dish(D, _, P, _). aisle(S, A) :- stall(S, _, A).\n"
        "cuisine(S, C) :- stall(S, C, _)."
    )
    rows = [
        row | {"query": f"answer(A, {found[1]}({found[2]}, A))"}
        for row in ROWS
        if (found := re.fullmatch(r"SELECT (price|aisle|cuisine) .* = ('\w+')", row["query"]))
    ]
    write_questions(folder / "facts.csv", rows, **{name: name for name in ROWS[0]})
    task = 'task = {kind="query", database="menu.pl", declaration="rules.pl", language="prolog"}'
    path = toml(folder, TEXT, 'questions.file = "facts.csv"', task, SHORT)
    results = gmt.run_experiment(
        path, tmp_path, model="phrase", systems=["retrained", "rebol+grow"]
    )
    assert gmt.load(tmp_path / "models/retrained").decoder.settings.search == "stacks"
    baseline, *others = results.systems
    assert len(others) == 2 and all(row.f1 > baseline.f1 for row in others)


def test_a_match_ignores_spelling_but_not_names():
    task = gmt.MatchTask(str)
    example = gmt.Example("", "query(nwr(keyval('name','Paris')),qtype(count))")
    spaced = example.answer.replace(",", " , ")
    texts = [spaced, spaced.replace("Paris", "Rome"), "query(", ""]
    assert task.approve_all(example, texts) == [True, False, False, False]


def test_each_way_of_choosing_test_questions(folder, caplog):
    def test_sources(*lines):
        questions = load_experiment(toml(folder, TEXT, SQL, *lines)).questions
        return {questions.sources[i] for i in questions.test_ids}

    columns = {name: name for name in ROWS[0]}
    chosen = test_sources(QUESTIONS)
    assert len(chosen) == round(len(ROWS) / 4)
    write_questions(folder / "twice.csv", ROWS[::-1] + ROWS, **columns)
    assert test_sources('questions.file = "twice.csv"') == chosen

    last = [ROWS[-1] | {"split": "Test", "question": "Der Preis ist alt"}]
    write_questions(folder / "split.csv", ROWS + last, **columns, split="split")
    write_questions(folder / "test.csv", last, **columns)
    assert test_sources('questions.file = "split.csv"') == {"Der Preis ist alt"}
    assert test_sources(QUESTIONS, 'questions.test_file = "test.csv"') == {"Der Preis ist alt"}
    assert "left out 1 pairs of the corpus" in caplog.text


FUNCTION = 'task.kind = "function"\ntask.function = "own_functions:'
MISTAKES = [
    (["[baseline"], "not valid TOML.*at end"),
    ([r'baseline.model = "C:\models"'], "'single quotes'"),
    ([MODEL, SQL], "questions: is missing"),
    ([MODEL, SQL, 'questions = "questions.csv"'], r"questions: expected a section"),
    ([MODEL, QUESTIONS, SQL, "task.budgett = 5"], "task.budgett: unknown key; did you mean budget"),
    ([MODEL, QUESTIONS, SQL, 'learning.epochs = "2"'], "learning.epochs: expected an integer"),
    ([MODEL, QUESTIONS, SQL, "learning.epochs = 0"], "learning.epochs: .*at least 1"),
    ([MODEL, QUESTIONS, SQL, "questions.test_share = 25"], "questions.test_share: .*less than 1"),
    ([MODEL, QUESTIONS, 'task.kind = "SQLite"'], "task.kind: expected 'query', 'sql'"),
    ([MODEL, QUESTIONS, 'task.kind = "sql"'], "task.database: is missing"),
    ([MODEL, QUESTIONS, SQL.replace(".db", ".sql")], "task.database: .*not an SQLite"),
    ([MODEL, QUESTIONS, SQL.replace("sql", "query")], "task.database: .*is an SQLite"),
    ([MODEL, QUESTIONS, SQL.replace("sql", "match")], "task.database: does not go with"),
    ([MODEL, QUESTIONS, SQL, 'task.parser = "model"'], "task.parser: .*model"),
    ([MODEL, QUESTIONS, SQL, 'task.parser_language = "elvish"'], "task.parser_language: "),
    (
        [MODEL, QUESTIONS, FUNCTION + 'overlap"', 'task.cache = "menu.db"'],
        "task.cache: .*not a cache",
    ),
    (
        [MODEL, QUESTIONS, SQL, 'task.cache = "a.db"'],
        "task.cache: is for the verdicts of a function",
    ),
    ([MODEL, QUESTIONS, SQL, "task.budget = 10"], "task.budget: .*no call to learn"),
    ([MODEL, QUESTIONS, SQL, 'systems = ["retrained"]'], "systems: retrained needs"),
    ([MODEL, QUESTIONS, SQL, 'systems = ["mert"]'], "systems: .*not 'mert'"),
    ([MODEL, QUESTIONS, FUNCTION + 'absent"'], "task.function: cannot import"),
    ([MODEL, QUESTIONS, FUNCTION + 'words"'], r"task.function: .*\(example, translation\)"),
    ([MODEL, 'questions.file = "answers.csv"', SQL], "task.parser: is missing"),
    ([MODEL, QUESTIONS, SQL, 'questions.columns.query = "answer"'], "questions.file: .*line 2: "),
    (['baseline.model = "."', QUESTIONS, SQL], "baseline.model: "),
    ([TEXT.replace("corpus.en", "menu.pl"), QUESTIONS, SQL], "baseline.target: .*142 lines"),
    (
        [MODEL, QUESTIONS, SQL, 'questions.test_file = "answers.csv"\nquestions.test_share = 0.1'],
        "questions.test_share: test_file already",
    ),
]


@pytest.mark.parametrize(("lines", "message"), MISTAKES, ids=[row[1] for row in MISTAKES])
def test_a_mistake_is_reported_by_key_before_any_work(folder, tmp_path, lines, message):
    with pytest.raises(gmt.InputError, match=f"own.toml: .*{message}"):
        gmt.run_experiment(toml(folder, *lines), tmp_path)
    assert contents(tmp_path) == {}


def test_the_command_lists_all_mistakes_at_once(cli, folder, tmp_path):
    path = toml(folder, TEXT.replace(".de", ".fr"), QUESTIONS.replace(".csv", ".tsv"), SQL)
    message = cli("experiment", path, "--out", tmp_path, status=2).stderr
    assert "has 2 mistakes" in message
    assert f"baseline.source: there is no file {folder / 'corpus.fr'}" in message
    assert "questions.file: there is no file" in message
