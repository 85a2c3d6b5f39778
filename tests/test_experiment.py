import json
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

import groundmt as gmt
from groundmt import progress
from groundmt.concurrency import map_jobs
from groundmt.evaluation.answers import f1_from_statistics
from groundmt.evaluation.intervals import bootstrap_interval
from groundmt.experiment import systems
from groundmt.experiment.seeds import run_seeds
from groundmt.experiment.setup import TaskSetup
from groundmt.experiment.worlds import load_world
from tiny_world import contents, exact_match

SHORT = {"epochs": 2, "k": 20}
LEARNERS = ["exec", "rampion", "rebol"]
NAMES = ["baseline", *LEARNERS, "retrained", *(f"{name}+grow" for name in LEARNERS)]
DEMO = gmt.load_demo()
WORLD = replace(load_world("demo"), questions=replace(DEMO, train_ids=DEMO.train_ids[::3]))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    return folder, gmt.run_experiment(WORLD, folder, threads=2, **SHORT)


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished[0], tmp_path / "copy")


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def rebuilt(folder, world=WORLD, **options):
    """The models and parsers that another run writes anew."""
    manifests = folder.glob("*/*/groundmt.json")
    before = {path: path.stat().st_mtime_ns for path in manifests}
    gmt.run_experiment(world, folder, **SHORT | options)
    return {path.parent.name for path in before if path.stat().st_mtime_ns != before[path]}


def test_results_json_follows_from_the_saved_models(finished):
    folder, _ = finished
    results, database = read_json(folder / "results.json"), gmt.Database.load(DEMO.database)
    assert [(row["name"], row["parser"]) for row in results["systems"]] == [
        (name, parser) for parser in ("standard", "extended") for name in NAMES
    ]
    references = [DEMO.references[i] for i in DEMO.test_ids]
    parsers = {name: gmt.load_parser(folder / p["model"]) for name, p in results["parsers"].items()}

    def scores(queries):
        correct = 0
        for query, gold in zip(queries, (DEMO.queries[i] for i in DEMO.test_ids), strict=True):
            answer = database.answer(gold)
            correct += bool(query) and (
                database.answer(query) == answer if answer else query == gold
            )
        precision, recall = 100 * correct / sum(map(bool, queries)), 100 * correct / len(queries)
        return pytest.approx([precision, recall, 2 * precision * recall / (precision + recall)])

    for name, row in results["parsers"].items():
        assert [row["precision"], row["recall"], row["f1"]] == scores(
            parsers[name].parse(references)
        )
    for row in results["systems"]:
        translations, queries = lines(folder / row["translations"]), lines(folder / row["queries"])
        model = gmt.load(folder / row["model"])
        assert translations == model.translate([DEMO.sources[i] for i in DEMO.test_ids])
        assert queries == [query or "" for query in parsers[row["parser"]].parse(translations)]
        assert [row["precision"], row["recall"], row["f1"]] == scores(queries)
        assert row["bleu"] == gmt.corpus_bleu(translations, references, tokenize="words").score
        assert not row["model"].startswith("/")


def test_the_tables_name_their_parser_and_mark_only_real_wins(finished):
    _, results = finished
    standard, extended = str(results).split("\n\n")[:2]
    assert "training questions only" in standard and "test questions included" in extended
    assert f"{results.system('rebol+grow').f1:.2f}" in standard
    assert "baseline" in results.system("rebol+grow").better_than
    for row in results.systems:
        assert all(results.system(name, row.parser).f1 < row.f1 for name in row.better_than)
        assert all(results.system(n, row.parser).bleu < row.bleu for n in row.bleu_better_than)


def test_intervals_are_as_wide_as_sampling_makes_them(finished):
    _, results = finished
    for row in results.systems:
        assert row.f1_interval[0] <= row.f1 <= row.f1_interval[1]
        assert row.bleu_interval[0] <= row.bleu <= row.bleu_interval[1]
    # The share of heads in 400 tosses has a standard deviation of 2.5 points.
    tosses = gmt.score_answers(parsed=[True] * 400, correct=[True, False] * 200)
    interval = bootstrap_interval(tosses.statistics, f1_from_statistics)
    assert interval == pytest.approx((50 - 1.96 * 2.5, 50 + 1.96 * 2.5), abs=0.6)


@pytest.mark.parametrize(
    ("test_ids", "message"), [([], "both training and"), ([0, 2], "0 is both")]
)
def test_a_world_needs_test_questions_of_its_own(test_ids, message):
    with pytest.raises(gmt.InputError, match=message):
        replace(WORLD, questions=replace(DEMO, test_ids=test_ids))


def test_the_folder_says_what_made_it(finished):
    provenance = read_json(finished[0] / "provenance.json")
    assert (provenance["experiment"], provenance["seed"]) == ("demo", 0)
    assert provenance["versions"]["groundmt"]
    assert "no evidence" in (finished[0] / "report.html").read_text(encoding="utf-8")
    assert {name: settings["k"] for name, settings in provenance["settings"].items()} == {
        name: SHORT["k"] for name in NAMES if name not in ("baseline", "retrained")
    }


def test_the_same_seed_gives_the_same_bytes_on_one_thread(finished, tmp_path):
    gmt.run_experiment(WORLD, tmp_path, threads=1, **SHORT)
    one, two = contents(tmp_path), contents(finished[0])
    assert [name for name in one | two if one.get(name) != two.get(name)] == []


def test_finished_stages_are_reused_and_lost_ones_are_made_again(finished, copy):
    (copy / "models/rampion/weights.txt").unlink()
    (copy / "stages/models-exec-standard.json").write_text("{")
    assert rebuilt(copy) == {"rampion", "exec-standard"}
    assert contents(copy) == contents(finished[0])


def test_other_settings_rebuild_only_the_learners(copy):
    assert rebuilt(copy, grow=False, epochs=1) == {
        "rampion",
        *(f"{name}-{parser}" for name in ("exec", "rebol") for parser in ("standard", "extended")),
    }
    assert {row["name"] for row in read_json(copy / "results.json")["systems"]} == set(NAMES[:4])


def test_test_questions_reach_only_the_extended_parser(finished, copy):
    def poisoned(column, poison):
        return [poison if i in DEMO.test_ids else text for i, text in enumerate(column)]

    questions = replace(
        WORLD.questions,
        sources=poisoned(DEMO.sources, "nenne alle seen"),
        references=poisoned(DEMO.references, "name all lakes"),
        queries=poisoned(DEMO.queries, "answer(lake(all))"),
    )
    names = rebuilt(copy, replace(WORLD, questions=questions))
    assert "baseline" not in names
    before, after = contents(finished[0]), contents(copy)
    changed = {
        name.split("/")[1]
        for name in before
        if name.count("/") == 2 and before[name] != after.get(name)
    }
    assert "extended" in changed
    assert all(name.endswith("extended") for name in changed)


@pytest.mark.parametrize("name", ["thesis.txt", "results.json", "provenance.json"])
def test_a_foreign_folder_is_refused(cli, tmp_path, name):
    (tmp_path / name).write_text("{}")
    assert "choose a new folder" in cli("demo", "--out", tmp_path, status=2).stderr
    assert contents(tmp_path) == {name: b"{}"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["atis"], "free917 or a .toml file"),
        (["demo", "--epochs", 0], "at least 1"),
        (["demo", "--seed", -1], "seed"),
        (["demo", "--seeds", 2, "--epochs", 0], "at least 1"),
    ],
)
def test_a_mistake_leaves_earlier_results_alone(cli, finished, copy, arguments, message):
    assert message in cli("experiment", *arguments, "--out", copy, status=2).stderr
    assert contents(copy) == contents(finished[0])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send one process a Ctrl-C")
def test_ctrl_c_stops_a_run_that_would_take_hours(copy):
    command = ["experiment", "demo", "--out", copy, "--epochs", "1000000", "--threads", "2"]
    record = copy / "stages/models-exec-standard.json"
    with subprocess.Popen(
        [sys.executable, "-m", "groundmt", *command],
        stderr=subprocess.PIPE,
        # A shell's background jobs inherit an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            while record.exists() and process.poll() is None:
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            _, messages = process.communicate(timeout=30)
        finally:
            process.kill()
    assert process.returncode not in (0, 2)
    assert b"Traceback" not in messages
    assert not any(path.exists() for path in (record, copy / "results.json", copy / "report.html"))
    assert all(path.name.endswith("unfinished") for path in copy.rglob(".*"))


def test_a_killed_run_resumes_with_the_same_bytes(finished, copy):
    lost = ["parsers-extended", "models-exec-standard", "models-rebol+grow-standard"]
    records = [copy / f"stages/{name}.json" for name in lost]
    for record in records:
        record.unlink()
    run = "import sys, test_experiment as t; t.rebuilt(t.Path(sys.argv[1]), threads=1)"
    with subprocess.Popen([sys.executable, "-c", run, copy], cwd=Path(__file__).parent) as process:
        while not records[1].exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert process.returncode and not (copy / "results.json").exists()
    assert "exec-standard" not in rebuilt(copy)
    assert {n: b for n, b in contents(copy).items() if "/." not in f"/{n}"} == contents(finished[0])


def test_a_learner_goes_on_from_its_last_epoch(finished, copy, monkeypatch, caplog):
    def interrupt(*_):
        raise KeyboardInterrupt

    (copy / "stages/models-rebol+grow-standard.json").unlink()
    monkeypatch.setattr("groundmt.data.checkpoints.SHORTEST_JOB", 0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("groundmt.experiment.systems.Trainer._point", interrupt)
        rebuilt(copy)
    assert rebuilt(copy) == {"rebol+grow-standard"}
    assert "going on from the finished steps" in caplog.text
    assert contents(copy) == contents(finished[0])


def test_a_full_disk_names_the_file_and_loses_no_stage(finished, copy):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    (copy / "stages/models-baseline.json").unlink()
    run = (
        f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, {limits[1]})); "
        "import sys, test_experiment as t; t.rebuilt(t.Path(sys.argv[1]))"
    )
    command = [sys.executable, "-B", "-c", run, copy]
    failed = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
    assert failed.stderr.rstrip().endswith(f"File too large: '{copy / 'models/baseline'}'")
    assert contents(copy / "models") == contents(finished[0] / "models")


def test_a_baseline_inside_the_folder_is_not_replaced(finished, copy):
    with pytest.raises(gmt.InputError, match="its own baseline"):
        gmt.run_experiment(replace(WORLD, corpus=copy / "models/rampion"), copy)
    assert contents(copy) == contents(finished[0])


def test_ctrl_c_while_jobs_are_handed_out_stops_those_that_run():
    finished = []

    def job(item):
        with progress.step("Waiting") as advance:
            for _ in range(500):
                time.sleep(0.01)
                advance(1)
        finished.append(item)

    def items():
        yield "first"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        map_jobs(job, items())
    assert finished == []


def test_a_shortened_experiment_on_held_out_training_questions(public_data, tmp_path):
    geoquery = gmt.load_geoquery()
    held_out = sorted(geoquery.folds[0] + geoquery.folds[1])
    train_ids = sorted(set(geoquery.train_ids) - set(held_out))
    assert set(held_out).isdisjoint(geoquery.test_ids)
    questions = replace(geoquery, train_ids=train_ids, test_ids=held_out)
    world = gmt.World("geoquery folds", gmt.load_general_de_en(), questions)
    results = gmt.run_experiment(world, tmp_path, grow=False, epochs=1, k=50)
    assert 70 < results.parsers["standard"].f1 < results.parsers["extended"].f1
    assert results.system("baseline").bleu > 35
    assert results.system("rebol").f1 > results.system("baseline").f1


def test_seeds_are_experiments_of_their_own(finished, tmp_path):
    spread = run_seeds(WORLD, tmp_path, [0, 1], systems=["exec"], **SHORT)
    rows = [read_json(tmp_path / f"seed-{seed}/results.json")["systems"][1] for seed in (0, 1)]
    assert rows[0]["f1"] == finished[1].system("exec").f1
    assert read_json(tmp_path / "results.json")["systems"][1] == {
        "name": "exec",
        "parser": "standard",
        "f1": [row["f1"] for row in rows],
        "bleu": [row["bleu"] for row in rows],
    }
    assert f"{(rows[0]['f1'] + rows[1]['f1']) / 2:.2f} ± " in str(spread)


def test_seeds_train_the_baseline_once(finished, tmp_path, monkeypatch):
    trained, train = [], systems.train_as_in_the_paper
    monkeypatch.setattr(
        systems, "train_as_in_the_paper", lambda *a, **k: trained.append(1) or train(*a, **k)
    )
    run_seeds(replace(WORLD, task=TaskSetup(function=exact_match)), tmp_path, [0, 1], systems=[])
    assert len(trained) == 1
    for seed in "seed-0", "seed-1":
        baseline = contents(tmp_path / seed / "models/baseline")
        assert baseline == contents(finished[0] / "models/baseline")
