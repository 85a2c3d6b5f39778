import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tiny_world import contents, examples_with, general_model

EXAMPLES = examples_with("erhebung", "elevation") + examples_with("gipfel", "summit")
TASK = """
import os
from groundmt.data import checkpoints

import signal

checkpoints.SHORTEST_JOB = 0
calls = 0

# A job that a shell started in the background inherits an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)

def judge(example, text):
    global calls
    calls += 1
    if calls == int(os.environ.get("STOP_AT", 0)):
        os.kill(os.getpid(), int(os.environ["SIGNAL"]))
    with open("paid", "a") as file:
        print(example.source, text, file=file)
    return text == example.answer
"""
EXAMPLE_FILES = "--source de --answers answers --task mine:judge --threads 1"
ADAPT = f"adapt model {EXAMPLE_FILES} --epochs 3 --calls-per-example 12"
RERANK = f"rerank train --nbest nbest {EXAMPLE_FILES} --calls-per-example 9"


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = general_model().with_settings(drop_words=True)
    model.save("model")
    lists = (model.kbest(e.source, 12).cdec_lines(n) for n, e in enumerate(EXAMPLES))
    Path("nbest").write_text("".join(lists), encoding="utf-8")
    Path("de").write_text("".join(f"{e.source}\n" for e in EXAMPLES), encoding="utf-8")
    Path("answers").write_text("".join(f"{json.dumps(e.answer)}\n" for e in EXAMPLES))
    Path("mine.py").write_text(TASK)


@pytest.fixture
def stopped(monkeypatch):
    def run(command, call, how=signal.SIGKILL):
        with monkeypatch.context() as patch:
            patch.setenv("STOP_AT", str(call))
            patch.setenv("SIGNAL", str(int(how)))
            arguments = [sys.executable, "-m", "groundmt", *command.split(), "--out", "out"]
            result = subprocess.run(arguments, capture_output=True, text=True)
        assert result.returncode != 0
        assert "Traceback" not in result.stderr
        assert not Path("out").exists()

    return run


def paid():
    calls = Path("paid").read_text().splitlines()
    Path("paid").unlink()
    return calls


@pytest.mark.parametrize(
    ("command", "how"),
    [
        (ADAPT, signal.SIGINT),
        (f"{ADAPT} --learner exec --no-grow --kbest 50", signal.SIGKILL),
        (
            f"{ADAPT} --shards 2 --budget 70 --task-name t --cache c",
            signal.SIGKILL,
        ),
        (RERANK, signal.SIGKILL),
        (f"{RERANK} --optimizer mira --budget 70", signal.SIGINT),
    ],
)
def test_a_stopped_command_goes_on_to_the_same_result_and_pays_once(cli, stopped, command, how):
    cli(*command.split(), "--out", "whole")
    calls = paid()
    Path("c").unlink(missing_ok=True)
    stopped(command, len(calls) - 1, how)
    messages = cli(*command.split(), "--out", "out").stderr
    assert paid() == calls
    assert contents(Path("out")) == contents(Path("whole"))
    assert "going on from the finished steps" in messages or "--optimizer" in command
    assert not list(Path().glob(".out*"))


def test_an_edited_task_is_asked_anew(cli, stopped):
    stopped(ADAPT, 20)
    before = paid()
    Path("mine.py").write_text(TASK.replace("text == example", "text.lower() == example"))
    cli(*ADAPT.split(), "--out", "out")
    assert paid()[:19] == before
