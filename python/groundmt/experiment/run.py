"""The experiment of Riezler, Simianer and Haas (2014), from raw text to its tables and report."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from groundmt.cluster.workers import workers_at
from groundmt.concurrency import map_jobs
from groundmt.data.arguments import plain
from groundmt.data.files import PathLike, write_lines, write_text
from groundmt.errors import InputError
from groundmt.experiment.analysis import Trial
from groundmt.experiment.configured import find_world
from groundmt.experiment.folder import REPORT, RESULTS, ExperimentFolder
from groundmt.experiment.report import render_report
from groundmt.experiment.results import ParserResult, QuestionCounts, Results, SystemResult
from groundmt.experiment.scoring import Outcome, judge
from groundmt.experiment.setup import Task
from groundmt.experiment.systems import Run, System, Trainer, examples_of
from groundmt.experiment.worlds import World
from groundmt.learning.feedback import Example
from groundmt.learning.judge import Judge
from groundmt.learning.learners import LEARNERS
from groundmt.tasks.queries import ParsingTask

_log = logging.getLogger(__name__)


def run_experiment(
    world: PathLike | World,
    out: PathLike,
    *,
    model: str | None = None,
    systems: Collection[str] | None = None,
    grow: bool = True,
    seed: int = 0,
    threads: int | None = None,
    scheduler: str | None = None,
    **changes: Any,
) -> Results:
    """Train and score every system on a built-in world, a TOML file or a `World` of your own.

    `model` makes the baseline a tuned `hiero` or `phrase` model. `systems` names the rows after
    the baseline's; `grow=False` keeps to the paper's. `changes` are other fields of
    `LearningSettings`, and apply to every learner. Stages that `out` already holds are reused,
    unless their inputs, their settings or groundmt itself changed. With a dask `scheduler`
    the learners' epochs run on its workers.
    """
    if (seed := plain(seed)) < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    LEARNERS["rebol"].settings(**changes)
    folder = out if isinstance(out, ExperimentFolder) else ExperimentFolder(out)
    world = find_world(world)
    world = world.with_model(model) if model else world
    if isinstance(world.corpus, Path) and folder.path.resolve() in world.corpus.resolve().parents:
        raise InputError(
            f"the run would replace its own baseline {world.corpus}; choose another folder"
        )
    questions, names = world.questions, world.rows(systems, grow)
    runs, budget = _runs(world, names, changes), world.task.share(len(questions.test_ids), names)
    trainer = Trainer(world, folder, seed, threads)
    # A wrong address shows at once, and all jobs share the connection.
    with workers_at(scheduler):
        provenance = folder.begin(_provenance(world, seed, runs))
        tasks, baseline = trainer.tasks(), trainer.baseline()
        adapted = partial(trainer.adapted, model=baseline.model, budget=budget, scheduler=scheduler)
        jobs: list[Callable[[], System]] = [
            partial(adapted, run, task=tasks[run.parser or "standard"]) for run in runs
        ]
        if "retrained" in names:
            jobs.insert(sum(not run.settings.grow for run in runs), trainer.retrained)
        if world.task.users_function:
            built = [baseline, *(job() for job in jobs)]
        else:
            at_once = len(jobs) if scheduler else threads
            built = [baseline, *map_jobs(lambda job: job(), jobs, at_once)]

    train = examples_of(questions, questions.train_ids, tasks["standard"])
    test = examples_of(questions, sorted(questions.test_ids), tasks["standard"])
    sources, unseen = [example.source for example in test], world.unseen_positions()
    translations = {s.folder: s.model.translate(sources, threads=threads) for s in built}

    results = Results(QuestionCounts(len(train), len(test), len(unseen)), parsers={}, systems=[])
    trials = {}
    for parser, task in tasks.items():
        results.parsers[parser] = _on_references(world, parser, task, test, seed, threads)
        rows = {system.name: system for system in built if system.parser in (None, parser)}
        outcomes = {n: judge(translations[r.folder], test, task, threads) for n, r in rows.items()}
        trial = trials[parser] = Trial(parser, task, train, test, rows, outcomes)
        results.systems.extend(_row(name, trial, unseen, folder, seed, threads) for name in rows)
        if isinstance(task, Judge) and (missing := task.failures + task.unanswered):
            _log.warning("%d test translations got no verdict, and count as not parsed", missing)
    folder.write_json(RESULTS, asdict(results))
    write_text(folder.path / REPORT, [render_report(results, trials, provenance, world)])
    return results


def _runs(world: World, names: Sequence[str], changes: dict[str, Any]) -> list[Run]:
    setup = world.task
    has_two = setup.extended and not (setup.parser or setup.function)
    parsers: list[str | None] = ["standard", "extended"] if has_two else ["standard"]
    return [
        Run(learner.name, learner.settings(grow=name != learner.name, **settings), parser)
        for settings in [{**world.settings, **changes}]
        for name in names
        if (learner := LEARNERS.get(name.removesuffix("+grow")))
        for parser in (parsers if learner.uses_feedback else [None])
    ]


def _on_references(
    world: World, parser: str, task: Task, test: Sequence[Example], seed: int, threads: int | None
) -> ParserResult:
    """What a perfect translator would score."""
    model = None if world.task.users_function else f"parsers/{parser}"
    if not (known := [example for example in test if example.reference]):
        return ParserResult(_describe(world, parser), model)
    own = judge([str(example.reference) for example in known], known, task, threads).scores(seed)
    figures = own.precision, own.recall, own.f1, own.f1_interval
    return ParserResult(_describe(world, parser), model, *figures)


def _describe(world: World, parser: str) -> str:
    if world.task.function:
        return "Judged by the task's function"
    if world.task.parser:
        return "With the given parser"
    if parser == "extended":
        return "Extended parser, trained on all questions, the test questions included"
    names = ", and a list of names" if world.questions.entities else ""
    return f"Standard parser, trained on the training questions only{names}"


def _row(
    name: str,
    trial: Trial,
    unseen: Sequence[int],
    folder: ExperimentFolder,
    seed: int,
    threads: int | None,
) -> SystemResult:
    """A row of one parser's table, whose translations and queries are written to the folder."""
    own, others = trial.outcomes[name], trial.outcomes.items()
    stem = f"outputs/{name}-{trial.parser}"
    attempts, examples = [own.attempts[at] for at in unseen], [trial.test[at] for at in unseen]
    row = SystemResult(
        **asdict(own.scores(seed)),
        name=name,
        parser=trial.parser,
        model=trial.systems[name].folder,
        translations=f"{stem}.translations",
        queries=f"{stem}.queries" if isinstance(trial.task, ParsingTask) else None,
        unseen=Outcome.of(attempts, examples, threads).scores(seed) if unseen else None,
        better_than=[n for n, other in others if own.answers_better_than(other, seed)],
        bleu_better_than=[n for n, other in others if own.bleu_better_than(other, seed)],
    )
    write_lines(folder.path / row.translations, (attempt.translation for attempt in own.attempts))
    if row.queries:
        queries = (attempt.response.query or "" for attempt in own.attempts if attempt.response)
        write_lines(folder.path / row.queries, (" ".join(query.splitlines()) for query in queries))
    return row


def _provenance(world: World, seed: int, runs: Sequence[Run]) -> dict[str, object]:
    return {
        "experiment": world.name,
        "seed": seed,
        "training": world.training and {name: str(v) for name, v in world.training.items()},
        "settings": {run.name: asdict(run.settings) for run in runs},
        "data": world.checksums(),
    }
