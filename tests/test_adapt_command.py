import json
import re
import shutil
import sqlite3
from contextlib import closing
from importlib.resources import files

import pytest

import groundmt as gmt
from tiny_world import contents, demo_model, demo_task

DEMO = gmt.load_demo()
IDS = DEMO.train_ids[::8]
SHORT = "--epochs 2 --kbest 50"
TASK = "--task query --parser parser --database facts.pl"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder, task = tmp_path_factory.mktemp("inputs"), demo_task()
    demo_model().save(folder / "model")
    task.parser.save(folder / "parser")
    shutil.copy(DEMO.database, folder / "facts.pl")
    answers = [json.dumps(task.gold(query).answer) for query in DEMO.queries]
    columns = {"de": DEMO.sources, "en": DEMO.references, "funql": DEMO.queries, "json": answers}
    for name, column in columns.items():
        (folder / name).write_text("".join(f"{column[i]}\n" for i in IDS), encoding="utf-8")
    return folder


@pytest.fixture
def adapt(cli, inputs, tmp_path, monkeypatch):
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return lambda options, status=0: cli(
        *f"adapt model --source de --out out {SHORT} {options}".split(), status=status
    )


def test_the_command_does_what_the_call_does(adapt, inputs, tmp_path):
    assert adapt(f"{TASK} --queries funql --reference en --seed 3").stdout == ""
    task = demo_task()
    examples = [
        gmt.Example(DEMO.sources[i], task.gold(DEMO.queries[i]), DEMO.references[i]) for i in IDS
    ]
    gmt.adapt(demo_model(), examples, task, epochs=2, k=50, seed=3).save(tmp_path / "called")
    assert contents(tmp_path / "out") == contents(tmp_path / "called")
    assert contents(tmp_path / "model") == contents(inputs / "model")


def test_answers_alone_teach_also_from_windows_files_with_empty_lines(adapt, tmp_path):
    adapt(f"{TASK} --answers json --learner exec")
    clean = contents(tmp_path / "out")
    assert gmt.load(tmp_path / "out").learned
    for path in tmp_path / "de", tmp_path / "json":
        path.write_bytes(b"\xef\xbb\xbf\r\n" + path.read_bytes().replace(b"\n", b"\r\n"))
    adapt(f"{TASK} --answers json --learner exec")
    assert contents(tmp_path / "out") == clean


def test_a_database_may_have_a_declaration(adapt, tmp_path):
    adapt(f"{TASK} --queries funql")
    clean = contents(tmp_path / "out")
    rules = files("groundmt.query").joinpath("geobase.pl").read_text(encoding="utf-8")
    for name, text in ("facts.pl", DEMO.database.read_text(encoding="utf-8")), ("rules.pl", rules):
        renamed = re.sub(r"\bstate(?=/10|\((?:[^(),]*,){9})", "province", text)
        (tmp_path / name).write_text(renamed, encoding="utf-8")
    assert "funql: line 1" in adapt(f"{TASK} --queries funql", status=2).stderr
    adapt(f"{TASK} --queries funql --declaration rules.pl")
    assert contents(tmp_path / "out") == clean


def test_a_function_learns_within_a_budget_and_goes_on_from_its_cache(adapt, tmp_path):
    (tmp_path / "mine.py").write_text("def short(example, text): return -len(text) / 2")
    adapt("--task mine:short --calls-per-example 4")
    whole, cached = contents(tmp_path / "out"), "--task mine:short --calls-per-example 4 --cache c"
    assert "the budget was spent after 5 calls" in adapt(f"{cached} --budget 5").stderr
    assert contents(tmp_path / "out") != whole
    assert "5 from the cache" in adapt(cached).stderr
    assert contents(tmp_path / "out") == whole


def test_matching_needs_no_database_and_a_table_can_hold_the_questions(adapt, cli, tmp_path):
    adapt("--task match --parser parser --queries funql --learner exec")
    rows = [f"{DEMO.sources[i]}\t{DEMO.queries[i]}\n" for i in IDS]
    (tmp_path / "table.tsv").write_text("".join(["Question\tQuery\n", *rows]), encoding="utf-8")
    options = f"--task match --parser parser --questions table.tsv --learner exec {SHORT}"
    cli("adapt", "model", "--out", "table", *options.split())
    assert contents(tmp_path / "table") == contents(tmp_path / "out")
    assert gmt.load(tmp_path / "out").learned


def test_sql_verdicts_are_cached_for_one_database(cli, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("def to_sql(question): return 'SELECT x FROM t'")
    (tmp_path / "q.csv").write_text(f"source,answer\n{DEMO.sources[0]},1\n", encoding="utf-8")
    options = "--task query --language sql --parser mine:to_sql --database db --questions q.csv"
    command = "adapt", inputs / "model", *f"{options} --cache c --out out {SHORT}".split()
    with closing(sqlite3.connect("db")) as database:
        database.executescript("CREATE TABLE t (x); INSERT INTO t VALUES (1)")
        assert "approved no translation" not in cli(*command).stderr
        assert "Feedback: 0 calls" in cli(*command).stderr
        database.executescript("UPDATE t SET x = 2")
    assert "approved no translation" in cli(*command).stderr


def test_rampion_needs_no_task(adapt, tmp_path):
    adapt("--reference en --learner rampion --no-grow")
    adapted = gmt.load(tmp_path / "out")
    assert adapted.weights != demo_model().weights
    assert adapted.learned == ()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "rebol needs feedback"),
        ("--learner rampion", "example 1: it has no reference"),
        (TASK, "--answers or --queries"),
        (f"{TASK} --answers json --queries funql", "--answers or --queries"),
        ("--answers json", "--answers goes with --task query"),
        (f"{TASK} --answers funql", "funql: line 1: expected a JSON list"),
        (f"{TASK} --queries en", "en: line 1"),
        (f"{TASK} --answers facts.pl", f"{len(IDS)} lines"),
        (f"{TASK} --answers json --parser model", "not a parser"),
        (f"{TASK} --answers json --out parser", "choose a new or empty folder"),
        ("--task people", "human, module:function"),
        ("--task mine.py:approves", "with no .py"),
        ("--task json:loads", "failed 10 times in a row; last with TypeError"),
        ("--task human --cache out/answers", "keep the cache outside it"),
        (f"{TASK} --answers json --epochs 0", "at least 1"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(adapt, inputs, tmp_path, options, message):
    assert message in adapt(options, status=2).stderr
    assert contents(tmp_path) == contents(inputs)
