import math
import os
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing
from functools import lru_cache, partial
from zlib import crc32

import numpy as np
import pytest

import groundmt as gmt
from tiny_world import ADJECTIVES, NOUNS, exact_match, examples_with, general_model, pair

EXAMPLES = examples_with("erhebung", "elevation")
EXAMPLE = EXAMPLES[0]
QUICK = {"learner": "exec", "epochs": 2, "threads": 1}


def adapt(feedback, examples=EXAMPLES, **settings):
    return gmt.adapt(general_model(), examples, feedback, **QUICK | settings)


def recording(function, asked, in_batches=False):
    def one(example, text):
        asked.append((example.source, text))
        return function(example, text)

    return gmt.batched(lambda e, texts: [one(e, t) for t in texts]) if in_batches else one


def overlap(example, text):
    return float(gmt.sentence_chrf([text], example.answer)[0])


@pytest.mark.parametrize("in_batches", [False, True])
@pytest.mark.parametrize("function", [lambda *_: False, overlap])
@pytest.mark.parametrize("grow", [False, True])
def test_by_default_a_function_gets_few_questions_about_a_sentence(grow, function, in_batches):
    asked = []
    adapt(recording(function, asked, in_batches), EXAMPLES[:2], grow=grow, reach=True, k=1000)
    assert len(set(asked)) == len(asked)
    most = max(Counter(source for source, _ in asked).values())
    assert 20 <= most <= 40 if function is overlap else most == 100


@pytest.mark.parametrize("in_batches", [False, True])
@pytest.mark.parametrize("budget", [0, 1, 12])
def test_a_budget_is_never_exceeded_and_learning_finishes(budget, in_batches, caplog):
    asked = []
    judge = gmt.Judge(recording(lambda *_: False, asked, in_batches), budget=budget)
    assert adapt(judge).translate("der see ist alt") == "the lake is old"
    assert len(asked) == judge.calls == budget
    assert f"the budget was spent after {budget} calls" in caplog.text


def test_folds_share_a_budget():
    asked = []
    judge = gmt.Judge(recording(exact_match, asked), budget=9)
    gmt.cross_validate(general_model(), EXAMPLES, judge, folds=2, epochs=1, threads=2)
    assert len(asked) == 9


@pytest.mark.parametrize("in_batches", [False, True])
@pytest.mark.parametrize("function", [exact_match, overlap])
def test_runs_that_share_a_cache_pay_once_and_end_as_one_run(function, in_batches, tmp_path):
    whole, parts = [], []
    expected = adapt(recording(function, whole, in_batches)).weights
    for budget in 3, None, 0:
        feedback = recording(function, parts, in_batches)
        weights = adapt(gmt.Judge(feedback, budget=budget, cache=tmp_path / "c", name="t")).weights
        assert (weights == expected) == (budget != 3)
    assert parts == whole


def test_a_verdict_is_on_disk_before_the_next_call(tmp_path):
    counts = []

    def feedback(*_):
        with sqlite3.connect(tmp_path / "c") as other:
            counts.extend(other.execute("SELECT count(*) FROM verdicts").fetchone())
        other.close()
        return False

    gmt.Judge(feedback, cache=tmp_path / "c", name="t").verdicts(EXAMPLE, ["a", "b", "c"])
    assert counts == [0, 1, 2]


@pytest.mark.parametrize("verdict", [True, 0.0, -2.5, gmt.Skip(), gmt.Correction("'ä'); --")])
def test_a_verdict_comes_back_as_it_was(verdict, tmp_path):
    for budget in 1, 0:
        judge = gmt.Judge(lambda *_: verdict, budget=budget, cache=tmp_path / "c", name="t")
        (found,) = judge.verdicts(EXAMPLE, ["it's"])
        assert (found, type(found)) == (verdict, type(verdict))


def closure(value):
    return lambda _, text: text in value


def defined(source, **variables):
    exec(source, variables)
    return variables["task"]


class Task:
    def __init__(self, value):
        self.value = value

    def __call__(self, _, text):
        return text in self.value


def database(value):
    connection = sqlite3.connect(":memory:")
    connection.executescript(f"CREATE TABLE t (x); INSERT INTO t VALUES ('{value}')")
    return connection


TASKS = {
    "closure": closure,
    "set": lambda value: closure({value, "x", "y"}),
    "array": lambda value: closure(np.array([value])),
    "object": Task,
    "method": lambda value: Task(value).__call__,
    "partial": lambda value: partial(lambda value, _, text: text in value, value),
    "memoised": lambda value: lru_cache(closure(value)),
    "batched": lambda value: gmt.batched(lambda _, texts: [text in value for text in texts]),
    "edited": lambda value: defined(f"task = lambda _, text: text == {value!r}"),
    "default": lambda value: defined(f"def task(_, text, v={value!r}): return text == v"),
    "global": lambda value: defined("task = lambda _, t: any(t == v for v in V)", V=value),
    "helper": lambda value: defined(f"f = lambda t: t == {value!r}\ntask = lambda _, t: f(t)"),
    "class": lambda value: defined(f"class C: v = {value!r}\ntask = lambda _, t: t == C.v"),
    "connection": lambda value: defined(
        "task = lambda _, t: (t,) in db.execute('SELECT x FROM t')", db=database(value)
    ),
}


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("kind", TASKS)
def test_a_cache_serves_the_same_task_and_no_other(kind, tmp_path):
    for value, calls in ("a", 1), ("b", 1), ("a", 0), ("b", 0):
        judge = gmt.Judge(TASKS[kind](value), cache=tmp_path / "c")
        assert judge.verdicts(EXAMPLE, ["a"]) == [value == "a"]
        assert judge.calls == calls


MODULE = """
import dataclasses, enum, functools, json, logging, os, re
from pathlib import Path
import helper

FOLDER = Path(__file__).parent / "data"
class Kind(enum.Enum):
    A = 1
@dataclasses.dataclass
class Rules:
    words: frozenset = frozenset("abcdefgh")
    kind: Kind = Kind.A
    @functools.cached_property
    def pattern(self):
        return re.compile("a")
RULES, log = Rules(), logging.getLogger("mine")
REGION = "SHOP_REGION"

def task(example, text):
    import late
    from shop import prices
    log.debug(json.dumps(os.environ.get("SHOP")), os.getenv(REGION), text.split("_"))
    facts = open("facts.db").read() + (FOLDER / "more.txt").read_text()
    return text in RULES.words and helper.check(text) and late.OK and bool(facts)
"""


def test_a_name_lasts_across_processes_and_changes_with_files_and_variables(tmp_path):
    (tmp_path / "data").mkdir()
    files = {"helper.py": "check = lambda t: 1", "late.py": "OK = 1", "facts.db": "1"}
    (tmp_path / "shop").mkdir()
    files |= {"data/more.txt": "1", "shop/__init__.py": "OK = 1", "shop/prices.py": "OK = 1"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "mine.py").write_text(MODULE)
    script = "import mine; from groundmt.learning.identity import *; print(task_name(mine.task))"

    def name_now(**variables):
        command, environment = [sys.executable, "-Bc", script], os.environ | variables
        return subprocess.check_output(command, cwd=tmp_path, env=environment)

    names = [name_now(PYTHONHASHSEED="1")]
    assert name_now(PYTHONHASHSEED="2", _="/usr/bin/nice") == names[0]
    for name, text in files.items():
        (tmp_path / name).write_text(text.replace("1", "2"))
        names.append(name_now())
    names += [name_now(SHOP="other"), name_now(SHOP_REGION="north")]
    assert len(set(names)) == len(names)


def test_a_cache_tells_answers_and_references_apart(tmp_path):
    judge = gmt.Judge(lambda e, text: text in (e.answer, e.reference), cache=tmp_path / "c")
    fields = [("a", None), ("b", None), ("b", "a"), (["a"], None), ("a", None)]
    found = [judge.verdicts(gmt.Example("x", *given), ["a"])[0] for given in fields]
    assert (found, judge.calls) == ([True, False, True, False, True], 4)


def test_an_example_keeps_the_key_that_stored_caches_know_it_by(tmp_path):
    example = gmt.Example("wo", {"rows": [(1, "a"), {2.5}], "raw": b"x"}, "where")
    gmt.Judge(exact_match, cache=tmp_path / "c", name="t").verdicts(example, ["a"])
    with closing(sqlite3.connect(tmp_path / "c")) as file:
        assert file.execute("SELECT example FROM verdicts").fetchall() == [
            ("5f3e83f1d3660dd4e076",)
        ]


def test_what_cannot_be_compared_needs_a_name(tmp_path):
    with pytest.raises(gmt.InputError, match="--task-name"):
        gmt.Judge(Task(threading.Lock()), cache=tmp_path / "c")
    judge = gmt.Judge(Task(threading.Lock()), cache=tmp_path / "c", name="mine")
    with pytest.raises(gmt.InputError, match="its answer refers to a lock"):
        judge.verdicts(gmt.Example("x", threading.Lock()), ["a"])
    assert judge.calls == 0


def test_a_changed_task_is_told_the_earlier_name(tmp_path, caplog):
    gmt.Judge(closure("a"), cache=tmp_path / "c").verdicts(EXAMPLE, ["a"])
    gmt.Judge(closure("ab"), cache=tmp_path / "c")
    earlier = caplog.records[0].args[-1]
    renamed = gmt.Judge(closure("ab"), cache=tmp_path / "c", name=earlier, budget=0)
    assert renamed.verdicts(EXAMPLE, ["a"]) == [True]


@pytest.mark.parametrize("is_database", [False, True])
def test_another_file_is_refused_as_a_cache_and_left_alone(is_database, tmp_path):
    path = tmp_path / "mine"
    if is_database:
        sqlite3.connect(path).execute("CREATE TABLE t (x)").connection.close()
    else:
        path.write_text("my notes " * 20)
    before = path.read_bytes()
    with pytest.raises(gmt.InputError, match="cache of verdicts"):
        gmt.Judge(exact_match, cache=path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("count", [1, 5])
def test_a_function_that_always_fails_stops_the_run_with_its_error(count):
    judge = gmt.Judge(lambda *_: {}["key"])
    with pytest.raises(gmt.FeedbackError, match=r"KeyError: 'key' \(.*test_feedback") as caught:
        adapt(judge, EXAMPLES[:count])
    assert isinstance(caught.value.__cause__, KeyError)
    assert judge.calls <= 10


def test_a_function_that_stops_working_stops_the_run():
    answers = iter([True] * 3)
    with pytest.raises(gmt.FeedbackError, match="50 times in a row"):
        adapt(lambda *_: next(answers), EXAMPLES * 10)


@pytest.mark.parametrize("failure", [lambda: 1 / 0, lambda: None, lambda: math.nan, lambda: "no"])
def test_a_failure_is_reported_and_not_cached(failure, tmp_path, caplog):
    def flaky(example, text):
        return failure() if crc32(text.encode()) % 4 == 0 else exact_match(example, text)

    judge = gmt.Judge(flaky, cache=tmp_path / "c", name="t")
    adapt(judge)
    assert f"{judge.failures} of {judge.calls} calls of the feedback failed" in caplog.text
    with sqlite3.connect(tmp_path / "c") as file:
        texts = [text for (text,) in file.execute("SELECT translation FROM verdicts")]
    file.close()
    assert len(texts) == judge.calls - judge.failures
    assert all(crc32(text.encode()) % 4 for text in texts)


@pytest.mark.parametrize("margin", [None, 0.5])
@pytest.mark.parametrize("learner", ["exec", "rebol"])
def test_a_failure_is_no_rejection(learner, margin):
    rules = gmt.Grammar([gmt.Rule("a", "x", {"F": 0.1}), gmt.Rule("a", "y", {"G": 0.1})])
    search = gmt.SearchSettings(pass_through=False)
    model = gmt.Model(gmt.Decoder(rules, (), {"F": 1.0}, search))
    settings = {"learner": learner, "grow": False, "margin": margin, "epochs": 1}
    examples = [gmt.Example("a"), gmt.Example("a", answer="any")]
    updates = [
        next(gmt.adapt_by_epoch(model, examples, feedback, **settings)).updates
        for feedback in (
            lambda e, text: bool(e.answer) or text == "y" or 1 / 0,
            lambda e, text: bool(e.answer) or text == "y",
        )
    ]
    assert updates == [0, 1]


@pytest.mark.parametrize("grow", [False, True])
def test_rewards_teach_whatever_their_scale(grow):
    settings = {"grow": grow, "epochs": 5, "k": 50, "learning_rate": 0.2}
    plain = adapt(overlap, **settings)
    scaled = adapt(lambda example, text: overlap(example, text) * 1024 - 2**20, **settings)
    assert general_model().translate(EXAMPLE.source) != EXAMPLE.answer
    assert plain.translate(EXAMPLE.source) == EXAMPLE.answer
    assert scaled.weights == pytest.approx(plain.weights)


def test_rewards_of_0_and_1_teach_as_false_and_true_do():
    rules = [gmt.Rule(a, f"{a}{n}", {"F": n * n / 9}) for a in "ab" for n in range(4)]
    search = gmt.SearchSettings(pass_through=False)
    model = gmt.Model(gmt.Decoder(gmt.Grammar(rules), (), {"F": 0.3}, search))
    examples = [gmt.Example("a b", reference="a1 b0")]
    judged, graded = (
        gmt.adapt(model, examples, feedback, grow=False, margin=0.5, cost_weight=0.2).weights
        for feedback in (lambda _, t: "a2" in t, lambda _, t: float("a2" in t))
    )
    assert judged == pytest.approx(graded)
    assert judged != model.weights


def test_a_correction_teaches_a_new_word_and_ends_the_questions():
    asked, examples = [], examples_with("gipfel", "summit", ["groß", "schön", "alt", "neu"])
    adapted = adapt(recording(lambda e, _: gmt.Correction(f"{e.answer.title()}."), asked), examples)
    assert len(asked) == len(examples)
    assert adapted.learned == tuple((e.source, e.answer) for e in examples)
    assert adapted.translate("der gipfel ist fern") == "the summit is far"


def test_feedback_sees_readable_text_and_the_model_keeps_tokens():
    pairs = [pair(*nouns, adjektiv) for nouns in NOUNS.items() for adjektiv in ADJECTIVES]
    written = [(f"{source.capitalize()}!", f"{target.capitalize()}!") for source, target in pairs]
    examples = [gmt.Example(*written[0])]
    adapted = gmt.adapt(gmt.train(written, tune=False), examples, exact_match, **QUICK)
    assert adapted.learned == (pairs[0],)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"feedback": "mine:task"}, "must be a function"),
        ({"budget": -1}, "whole number"),
        ({"budget": 2.5}, "whole number"),
        ({"calls_per_example": 0}, "at least 1"),
        ({"name": "t"}, "goes with a cache"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(gmt.InputError, match=message):
        gmt.Judge(**{"feedback": exact_match} | options)
