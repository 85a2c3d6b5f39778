"""Kills, Ctrl-C and a full disk, while a model is trained, tuned, saved or used."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from itertools import product
from pathlib import Path

import pytest
from click.testing import CliRunner

import groundmt as gmt
from groundmt.cli.app import app
from groundmt.concurrency import map_jobs
from groundmt.data import checkpoints
from groundmt.data.scratch import scratch_root
from test_model_kinds import SENTENCES, english, german, pcfg, trained

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")

# Saves a model over itself in a child process, which dies at its nth change to the disk.
KILLED_SAVE = """
import os, sys
import groundmt as gmt

folder, deaths = sys.argv[1], 0
while True:
    before = gmt.load(folder)
    after = before.with_weights({"Glue": deaths + 1})
    if not os.fork():
        changes = iter(range(deaths))
        events = "os.rename", "os.mkdir", "os.link", "os.remove", "os.rmdir"
        sys.addaudithook(lambda event, _: event in events and next(changes, -1) < 0 and os._exit(9))
        after.save(folder)
        os._exit(0)
    if not os.wait()[1]:
        break
    deaths += 1
    try:
        gmt.load(folder)
    except gmt.ModelError as error:
        print(error)
        gmt.translation.storage.MODEL_FOLDER.check_free(folder)
    assert gmt.load(folder).weights in (before.weights, after.weights)
    before.save(folder)
    assert os.listdir(os.path.dirname(folder)) == ["model"]
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def here():
    return {path.name for path in Path().iterdir()}


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(checkpoints, "SHORTEST_JOB", 0)
    for name, side in ("en", english), ("de", german):
        Path(name).write_text("".join(side(*each) + "\n" for each in SENTENCES), "utf-8")
        Path(f"dev.{name}").write_text(
            "".join(
                side(*each).replace("hat", "hatte", each[0] == "Bär") + "\n"
                for each in SENTENCES[::4]
            ),
            "utf-8",
        )
    pcfg().save("pcfg")
    trained("phrase").save("model")


@pytest.fixture
def steps(monkeypatch):
    """Lists the steps that are computed; Ctrl-C comes in the one that `steps.last` counts."""

    class Steps(list):
        last = None

    done, step = Steps(), checkpoints.step

    def counted(name, compute, *formats):
        def interrupted():
            if len(done) == done.last:
                raise KeyboardInterrupt
            done.append(name)
            return compute()

        return step(name, interrupted, *formats)

    monkeypatch.setattr(checkpoints, "step", counted)
    return done


TRAIN = (
    "train --source en --target de --tune-source dev.en --tune-reference dev.de "
    "--preorder learned --syntax pcfg --out"
)
TUNE = (
    "tune model --source dev.en --reference dev.de --optimizer pro --sparse-features "
    "--iterations 2 --out"
)


@pytest.mark.parametrize(("command", "out"), [(TRAIN, "new"), (TUNE, "model")])
def test_a_run_that_is_stopped_after_every_step_repeats_none(files, steps, command, out):
    run(*command.split(), "whole")
    needed, listed = steps.copy(), {*here(), out}
    assert {"lists", "weights"} <= set(needed)
    steps.clear()
    for steps.last in range(1, len(needed) + 1):
        status = run(*command.split(), out, "--threads", 1 + steps.last % 2).exit_code
        assert status == (steps.last < len(needed))
    assert steps == needed
    assert contents(out) == contents("whole")
    assert here() == listed


@pytest.mark.parametrize("change", ["input", "option", "damage"])
def test_steps_of_another_job_or_damaged_ones_are_not_used(files, steps, change):
    steps.last = 1
    assert run(*TUNE.split(), "new").exit_code
    if change == "input":
        Path("dev.de").write_text(
            Path("dev.de").read_text("utf-8").replace("hatte", "hat"), "utf-8"
        )
    if change == "damage":
        (stored,) = Path(".new.groundmt-unfinished").iterdir()
        stored.write_bytes(stored.read_bytes()[:-8])
    steps.last = None
    run(*TUNE.split(), "new", "--seed", int(change == "option"))
    assert steps[:2] == ["lists", "lists"]


@posix
def test_a_save_that_is_killed_at_any_moment_leaves_a_whole_model(tmp_path):
    trained("hiero").save(tmp_path / "model")
    script = [sys.executable, "-c", KILLED_SAVE, tmp_path / "model"]
    printed = subprocess.run(script, check=True, stdout=subprocess.PIPE, text=True).stdout
    assert printed.count("a run was killed") == 1


def test_a_parser_that_was_killed_as_it_replaced_itself_is_put_back(cli, tmp_path):
    parser = tmp_path / "parser"
    scratch = scratch_root(parser) / "groundmt-killed"
    shutil.copytree(Path(__file__).parent / "stored/grammar-parser", scratch / "old")
    (scratch / "new").mkdir()
    (empty := tmp_path / "empty").touch()
    files = ["--questions", empty, "--database", empty, "--out", parser]
    cli("parser", "adapt", parser, *files, status=2)
    assert isinstance(gmt.load_parser(parser), gmt.Parser)


def test_of_two_runs_that_write_one_folder_the_last_to_finish_wins(tmp_path):
    with gmt.translation.storage.MODEL_FOLDER.writing(tmp_path / "m", {}) as scratch:
        (scratch / "early").touch()
        trained("hiero").save(tmp_path / "m")
    assert contents(tmp_path / "m").keys() == {"early", "groundmt.json"}
    assert list(tmp_path.iterdir()) == [tmp_path / "m"]


@posix
@pytest.mark.parametrize("limit", [10, 5000])
def test_a_full_disk_is_named_and_leaves_the_earlier_model(files, limit):
    before, listed = contents("model"), here()
    assert "model" in error_on_full_disk(
        "train --source en --target de --no-tune --out model", limit
    )
    assert (contents("model"), here()) == (before, listed)


@posix
def test_a_full_disk_is_named_while_verdicts_are_kept(files):
    command = "adapt model --source en --task operator:eq --out adapted"
    assert ".adapted.groundmt-unfinished" in error_on_full_disk(command, 10)


def error_on_full_disk(command, limit):
    import resource

    result = subprocess.run(
        [sys.executable, "-B", "-m", "groundmt", *command.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 2 and result.stderr.endswith(": File too large\n")
    return result.stderr


def test_a_read_only_output_is_refused_before_the_work(files, monkeypatch):
    # The superuser may write whatever the mode says.
    monkeypatch.setattr(os, "access", lambda path, _: Path(path).name != "model")
    with pytest.raises(gmt.InputError, match="model is read-only"):
        gmt.translation.storage.MODEL_FOLDER.check_free("model")


def test_a_changed_number_in_a_manifest_is_found_but_other_line_ends_are_not(tmp_path):
    gmt.Reranker({"Score": 1}, {"Score": 0.25}, word_features=False).save(tmp_path)
    manifest = tmp_path / "groundmt.json"
    manifest.write_text(manifest.read_text(), newline="\r\n")
    assert gmt.load_reranker(tmp_path).scales == {"Score": 0.25}
    manifest.write_text(manifest.read_text().replace("0.25", "0.65"))
    with pytest.raises(gmt.ModelError, match=r"groundmt\.json has been changed"):
        gmt.load_reranker(tmp_path)


def slow_decoder(search):
    words = list("abcdefghijkl")
    rules = [f"[X] ||| x ||| {word}" for word in words] + ["[X] ||| [X,1] [X,2] ||| [2] [1]"]
    lm = gmt.LanguageModel.train(map(" ".join, product(words, repeat=3)), order=4)
    settings = gmt.SearchSettings(search=search, pop_limit=10**5, reordering_limit=63)
    return gmt.Decoder(gmt.Grammar(rules), lm, {"LanguageModel": 1}, settings)


def test_a_failure_in_one_thread_stops_native_work_in_another():
    started, stopped = threading.Event(), []
    decoder = slow_decoder("chart").with_rule_features({"Start": lambda _: started.set() or 0})

    def job(fails):
        if fails:
            started.wait()
            raise ValueError("failed")
        with pytest.raises(KeyboardInterrupt):
            decoder.translate("x " * 1000)
        stopped.append(True)

    with pytest.raises(ValueError, match="failed"):
        map_jobs(job, [False, True], threads=2)
    assert stopped


@posix
@pytest.mark.parametrize("search", ["chart", "stacks"])
def test_ctrl_c_stops_a_search_that_would_take_long(search, tmp_path):
    gmt.Model(slow_decoder(search)).save(tmp_path / "model")
    (tmp_path / "signals.py").write_text(
        "import os, signal, threading\n"
        "timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])\n"
        "def start(rule):\n"
        "    return timer.ident is None and timer.start() or 0\n"
    )
    result = subprocess.run(
        [sys.executable, "-m", "groundmt", "translate", "model", "--rule-feature", "signals:start"],
        input="x " * 1000,
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (result.stdout, result.stderr.strip()) == ("", "Aborted!")
