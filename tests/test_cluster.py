"""On real worker processes, which listen on the loopback interface only."""

import io
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import groundmt as gmt
from groundmt.cluster import connection
from groundmt.cluster.workers import map_parts
from groundmt.experiment.seeds import run_seeds
from test_experiment import SHORT, WORLD
from tiny_world import contents, demo_model, demo_task, exact_match, examples_with, general_model

EXAMPLES = examples_with("erhebung", "elevation") + examples_with("gipfel", "summit")
SHARDED = {"shards": 2, "epochs": 2, "k": 50, "max_features": 30}
LOOPBACK = "127.0.0.1"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its workers have a folder of their own, and cannot import the tests."""
    home, processes = tmp_path_factory.mktemp("workers"), []
    unwatched = {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
    local = LocalCluster(n_workers=0, host=LOOPBACK, scheduler_kwargs=unwatched)
    command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
    command += ["--host", LOOPBACK, "--nthreads", "1", "--no-nanny", "--no-dashboard"]
    command += ["--dashboard-address", f"{LOOPBACK}:0"]
    with local, Client(local, set_as_default=False) as client:
        try:
            for _ in range(3):
                processes.append(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))
            client.wait_for_workers(len(processes), timeout=120)
            yield client
        finally:
            for process in processes:
                process.kill()
                process.wait()


@pytest.fixture
def scheduler(cluster):
    yield cluster.scheduler.address
    assert not [name for name in cluster.cluster.scheduler.worker_plugins if "groundmt" in name]


def assert_same(model, other):
    assert model.weights == other.weights != general_model().weights
    assert model.learned == other.learned


def test_models_translate_as_they_do_here(scheduler, cli, tmp_path):
    model, sources = demo_model(), [*gmt.load_demo().sources, ""]
    assert model.translate(sources, scheduler=scheduler) == model.translate(sources)
    model.save(tmp_path / "model")
    command, text = ["translate", tmp_path / "model", "--kbest", 3], "\n".join(sources)
    there = cli(*command, "--scheduler", scheduler, input=text)
    assert (there.stdout, there.stderr) == (cli(*command, input=text).stdout, "")


@pytest.mark.parametrize(
    "settings",
    [
        {"envelopes": True},
        {"optimizer": "mira", "sparse_features": True, "metric": "chrf"},
        {"optimizer": "mira", "metric": exact_match},
    ],
)
def test_tuning_gives_the_same_weights(scheduler, settings):
    here, there = (
        gmt.tune(general_model(), EXAMPLES * 6, iterations=2, k=10, scheduler=where, **settings)
        for where in (None, scheduler)
    )
    assert_same(here, there)


@pytest.mark.parametrize("learner", ["rebol", "exec", "rampion"])
def test_shards_give_the_same_model(scheduler, learner):
    """Neither the feedback nor the answers could be sent."""
    examples = [gmt.Example(e.source, (e.answer, threading.Lock()), e.reference) for e in EXAMPLES]
    callers = set()

    def feedback(example, text):
        callers.add(threading.current_thread())
        return text == example.answer[0]

    here, there = (
        gmt.adapt(general_model(), examples, feedback, learner=learner, scheduler=where, **SHARDED)
        for where in (None, scheduler)
    )
    assert_same(here, there)
    assert callers <= {threading.current_thread()}


def test_the_command_sends_the_parser_and_the_database(scheduler, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo, task = gmt.load_demo(), demo_task()
    ids = demo.train_ids[::8]
    demo_model().save("model")
    task.parser.save("parser")
    for name, column in ("de", demo.sources), ("funql", demo.queries):
        Path(name).write_text("".join(f"{column[i]}\n" for i in ids), encoding="utf-8")
    options = "--source de --queries funql --task query --parser parser --out there"
    options += f" --epochs 2 --kbest 50 --shards 2 --max-features 30 --scheduler {scheduler}"
    cli("adapt", "model", "--database", demo.database, *options.split())
    examples = [gmt.Example(demo.sources[i], task.gold(demo.queries[i])) for i in ids]
    assert gmt.Judge(task).runs_anywhere
    gmt.adapt(demo_model(), examples, task, **SHARDED).save("here")
    assert contents(Path("there")) == contents(Path("here"))


def test_folds_give_the_same_curve_and_the_rules_are_sent_once(scheduler, monkeypatch):
    model, sent, send = general_model(), [], connection.Cluster._send
    monkeypatch.setattr(connection.Cluster, "_send", lambda c, x: sent.append(x) or send(c, x))
    packed, reduce = [], gmt.Extractor.save
    monkeypatch.setattr(gmt.Extractor, "save", lambda e, path: packed.append(e) or reduce(e, path))
    here, there = (
        gmt.cross_validate(model, EXAMPLES, exact_match, folds=3, epochs=2, k=50, scheduler=where)
        for where in (None, scheduler)
    )
    assert here == there
    assert packed == model.decoder.rules == [x for x in sent if isinstance(x, gmt.Extractor)]


def test_an_experiments_seeds_learn_on_the_workers(scheduler, tmp_path):
    options = {"systems": ["exec+grow"], **SHORT}
    run_seeds(WORLD, tmp_path / "there", [0, 1], scheduler=scheduler, **options)
    gmt.run_experiment(WORLD, tmp_path / "here", seed=1, **options)
    here = contents(tmp_path / "here/models")
    assert any("exec+grow" in name for name in here)
    assert here == contents(tmp_path / "there/seed-1/models")


def test_a_person_is_asked_at_their_own_terminal(scheduler):
    screen = io.StringIO()
    person = gmt.HumanTask(io.StringIO("s\n" * 99), screen)
    gmt.adapt(general_model(), EXAMPLES, person, scheduler=scheduler, **SHARDED)
    assert [screen.getvalue().count(example.source) for example in EXAMPLES] == [1] * 10


def test_killing_a_worker_changes_neither_the_model_nor_the_calls(cluster, scheduler, tmp_path):
    processes, before = cluster.run(os.getpid), len(cluster.nthreads())

    judges = []

    def run(where):
        asked = []

        def feedback(example, text):
            asked.append((example.source, text))
            if where and len(asked) == 10:
                busy = next(worker for worker, jobs in cluster.processing().items() if jobs)
                os.kill(processes[busy], signal.SIGKILL)
            return exact_match(example, text)

        judge = gmt.Judge(feedback, budget=21, cache=tmp_path / str(bool(where)), name="t")
        judges.append(judge)
        return gmt.adapt(general_model(), EXAMPLES, judge, scheduler=where, **SHARDED), asked

    (here, asked_here), (there, asked_there) = run(None), run(scheduler)
    assert len(cluster.nthreads()) == before - 1
    assert_same(here, there)
    assert sorted(asked_here) == sorted(asked_there)
    assert len(set(asked_there)) == len(asked_there) == judges[-1].calls <= 21


def test_a_worker_that_dies_in_its_own_feedback_changes_nothing(cluster, scheduler, tmp_path):
    before, mark, home = len(cluster.nthreads()), tmp_path / "died", os.getpid()

    def feedback(example, text):
        if os.getpid() != home and example.source == "der gipfel ist alt" and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return text == example.answer

    feedback.runs_anywhere = True
    judges = {where: gmt.Judge(feedback) for where in (None, scheduler)}
    here, there = (
        gmt.adapt(general_model(), EXAMPLES, judge, scheduler=where, **SHARDED)
        for where, judge in judges.items()
    )
    assert len(cluster.nthreads()) == before - 1
    assert_same(here, there)
    assert judges[None].calls == judges[scheduler].calls > 0


def test_ctrl_c_frees_the_workers(cluster, scheduler):
    def interrupted(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gmt.adapt(general_model(), EXAMPLES, interrupted, scheduler=scheduler, **SHARDED)
    for worker in cluster.nthreads():
        assert cluster.submit(abs, -1, workers=[worker], pure=False).result(timeout=60) == 1


def test_what_a_killed_sender_left_is_dropped(cluster, scheduler):
    cluster.register_plugin(connection.Held(b""), "groundmt Client-gone 0")
    assert list(map_parts(scheduler, len, range(60))) == [50, 10]


def test_code_that_the_workers_lack_or_cannot_get_is_named(scheduler):
    with pytest.raises(gmt.GroundmtError, match=r"a worker lacks some code .*tiny_world"):
        list(map_parts(scheduler, exact_match, [1]))
    with pytest.raises(gmt.GroundmtError, match=r"cannot be sent .*lock"):
        list(map_parts(scheduler, len, [threading.Lock()]))


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(connection, "_SECONDS_TO_CONNECT", 0.2)
    with closing(socket.socket()) as unanswered:
        unanswered.bind((LOOPBACK, 0))
        address = f"tcp://{LOOPBACK}:{unanswered.getsockname()[1]}"
        with pytest.raises(gmt.GroundmtError, match=f"no dask scheduler answers at {address}"):
            gmt.adapt(general_model(), EXAMPLES, exact_match, scheduler=address)


def test_without_dask_the_message_names_the_extra(scheduler, monkeypatch):
    monkeypatch.delitem(sys.modules, "groundmt.cluster.connection")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(gmt.GroundmtError, match=r"pip install 'groundmt\[cluster\]'"):
        gmt.adapt(general_model(), EXAMPLES, exact_match, scheduler=scheduler)


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")
def test_ctrl_c_and_a_lost_scheduler_print_no_traceback(tmp_path):
    general_model().save(tmp_path / "model")
    (tmp_path / "de").write_text("der gipfel ist alt\n")
    serve = f"-m distributed.cli.dask_scheduler --host {LOOPBACK} --port 0 --no-dashboard"
    serve += f" --dashboard-address {LOOPBACK}:0 --scheduler-file address"
    adapt = "-m groundmt adapt model --source de --task operator:eq --out out --scheduler"

    def started(command):
        return subprocess.Popen(
            [sys.executable, *command.split()],
            cwd=tmp_path,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )

    def last_words(client, stop):
        sender = started(f"{adapt} {client.scheduler.address}")
        while not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)):
            assert sender.poll() is None
            time.sleep(0.1)
        stop(sender)
        waiting, *lines = filter(None, sender.communicate(timeout=60)[1].splitlines())
        assert "waiting for a worker" in waiting
        return [line for line in lines if not line.startswith("Learning")]

    with started(serve) as server:
        try:
            with Client(scheduler_file=str(tmp_path / "address"), set_as_default=False) as client:
                lost = f"groundmt: lost the scheduler at {client.scheduler.address}"
                assert last_words(client, lambda s: s.send_signal(signal.SIGINT)) == ["Aborted!"]
                assert last_words(client, lambda _: (client.close(), server.kill())) == [lost]
        finally:
            server.kill()
