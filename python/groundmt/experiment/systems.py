"""Trains an experiment's parsers and translation models, or finds them in its folder."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from groundmt.concurrency import map_jobs
from groundmt.data.checkpoints import resuming
from groundmt.data.digests import digest, files_digest
from groundmt.data.parallel import ParallelText
from groundmt.data.questions import QuestionSet
from groundmt.data.tokenizer import Tokenizer
from groundmt.errors import InputError
from groundmt.experiment.folder import ExperimentFolder
from groundmt.experiment.scoring import judge, score_bleu
from groundmt.experiment.setup import Task
from groundmt.experiment.worlds import World
from groundmt.learning.adaptation import Epoch, adapt_by_epoch
from groundmt.learning.feedback import Example
from groundmt.learning.judge import Judge
from groundmt.learning.settings import LearningSettings
from groundmt.learning.tuning.models import tune
from groundmt.query.opening import open_database
from groundmt.semparse.parser import Parser, load_parser
from groundmt.semparse.training import train_parser
from groundmt.tasks.queries import AnyParser, ParsingTask, task_for
from groundmt.training.pipeline import train
from groundmt.translation.model import Model, load
from groundmt.translation.training import train as train_as_in_the_paper

_TUNING_EVERY = 4


@dataclass(frozen=True)
class Run:
    """One adaptation of the baseline."""

    learner: str
    settings: LearningSettings
    parser: str | None
    """The parser that gives its feedback, if it needs any."""

    @property
    def name(self) -> str:
        return f"{self.learner}+grow" if self.settings.grow else self.learner


@dataclass(frozen=True)
class System:
    name: str
    parser: str | None
    """The parser whose feedback it learned from, if any."""
    folder: str
    model: Model
    notes: Mapping[str, Any]
    """Of a learner: `epochs`, scored on the training questions, and each one's `approved` text."""


def train_question_parser(
    questions: QuestionSet,
    ids: Sequence[int],
    seed: int,
    threads: int | None,
    language: str = "english",
) -> Parser:
    ids = [i for i in ids if questions.references[i] and questions.queries[i]]
    return train_parser(
        [questions.references[i] for i in ids],
        [questions.queries[i] for i in ids],
        entities=questions.entities,
        language=language,
        syntax=questions.language,
        seed=seed,
        threads=threads,
    )


def examples_of(questions: QuestionSet, ids: Sequence[int], task: Task) -> list[Example]:
    def answer(i: int) -> object:
        given = questions.answers[i] if questions.answers else None
        return given if isinstance(task, Judge) else task.gold_from(questions.queries[i], given)

    return [Example(questions.sources[i], answer(i), questions.references[i] or None) for i in ids]


class Trainer:
    def __init__(self, world: World, folder: ExperimentFolder, seed: int, threads: int | None):
        self._world, self._folder, self._seed, self._threads = world, folder, seed, threads
        questions, corpus, setup = world.questions, world.corpus, world.task
        self._database = (
            open_database(
                questions.database, questions.language, questions.declaration, **setup.limits
            )
            if questions.database
            else None
        )
        try:
            self._function_key = setup.users_function and setup.function_name(questions)
        except InputError:
            # Nothing shows whether the function has changed, so it is taken to have.
            self._function_key = uuid4().hex
        self._corpus_key = (
            files_digest(corpus)
            if isinstance(corpus, Path)
            else digest([corpus.sources, corpus.targets, world.training])
        )
        files = {name: getattr(questions, name) for name in ("database", "declaration")}
        self._questions_key = digest(
            asdict(questions) | {name: path and files_digest(path) for name, path in files.items()}
        )

    def baseline(self) -> System:
        def build(path: Path) -> None:
            corpus = self._world.corpus
            model = load(corpus) if isinstance(corpus, Path) else self._train(corpus, tuned=True)
            model.save(path)

        model, notes = self._folder.stage("models/baseline", self._corpus_key, build, load)
        return System("baseline", None, "models/baseline", model, notes)

    def _train(self, pairs: Iterable[tuple[str, str]], tuned: bool = False) -> Model:
        if (options := self._world.training) is None:
            return train_as_in_the_paper(pairs, threads=self._threads)
        options = options if tuned else {**options, "tune": False}
        return train(pairs, **options, threads=self._threads)

    def tasks(self) -> dict[str, Task]:
        """What scores each table: a task for each parser, or the user's function."""
        questions, setup = self._world.questions, self._world.task
        if setup.function:
            return {"standard": setup.judge(setup.function)}
        if isinstance(setup.parser, Parser):
            setup.parser.save(self._folder.path / "parsers/standard")
        if setup.parser:
            return {"standard": self._task(setup.parser)}
        seen = {"standard": questions.train_ids}
        if setup.extended:
            seen["extended"] = sorted(questions.train_ids + questions.test_ids)

        def task(name: str) -> ParsingTask:
            def build(path: Path) -> None:
                train_question_parser(
                    questions, seen[name], self._seed, self._threads, setup.parser_language
                ).save(path)

            inputs = [self._questions_key, self._seed, setup.parser_language]
            return self._task(self._folder.stage(f"parsers/{name}", inputs, build, load_parser)[0])

        return dict(zip(seen, map_jobs(task, seen, self._threads), strict=True))

    def _task(self, parser: AnyParser) -> ParsingTask:
        return task_for(parser, self._database, self._world.questions.language, self._threads)

    def retrained(self) -> System:
        """What a practitioner would do first: add the training pairs to the corpus, and tune."""
        corpus, questions, tokenize = self._world.corpus, self._world.questions, Tokenizer()
        assert isinstance(corpus, ParallelText)
        pairs = [(questions.sources[i], questions.references[i]) for i in questions.train_ids]
        pairs = [pair for pair in pairs if pair[1]]

        def build(path: Path) -> None:
            # Weights tuned on pairs that are in the corpus would trust long rules too much.
            held_out = pairs[::_TUNING_EVERY]
            twins = {tokenize(source) for source, _ in held_out}
            others = [pair for pair in pairs if tokenize(pair[0]) not in twins]
            model = self._train([*corpus, *others])
            weights = tune(
                model, ParallelText.from_pairs(held_out), seed=self._seed, threads=self._threads
            ).weights
            del model
            self._train([*corpus, *pairs]).with_weights(weights).save(path)

        folder, inputs = "models/retrained", [self._corpus_key, self._questions_key, self._seed]
        return System("retrained", None, folder, *self._folder.stage(folder, inputs, build, load))

    def adapted(
        self, run: Run, model: Model, task: Task, budget: int | None, scheduler: str | None
    ) -> System:
        questions, setup = self._world.questions, self._world.task

        def build(path: Path) -> dict[str, Any]:
            ids = [i for i in questions.train_ids if run.parser or questions.references[i]]
            examples = examples_of(questions, ids, task)
            feedback = setup.judge(task.feedback if isinstance(task, Judge) else task, budget)
            options = asdict(run.settings)
            options.update(learner=run.learner, seed=self._seed, threads=self._threads)
            curve = []
            # Finished epochs, and calls that may have been paid for, outlast a kill.
            with resuming(path, inputs):
                epochs = adapt_by_epoch(model, examples, feedback, scheduler=scheduler, **options)
                for epoch in epochs:
                    curve.append(self._point(epoch, examples, task))
                epoch.model.save(path)
            return {"epochs": curve, "approved": epoch.approved}

        folder = f"models/{run.name}-{run.parser}" if run.parser else f"models/{run.name}"
        inputs = [self._corpus_key, self._questions_key, self._seed, asdict(run.settings)]
        inputs += [self._task_key(), run.parser and budget]
        return System(
            run.name, run.parser, folder, *self._folder.stage(folder, inputs, build, load)
        )

    def _point(self, epoch: Epoch, examples: Sequence[Example], task: Task) -> dict[str, Any]:
        """Of a learning curve, which is not worth calls of a user's function."""
        is_free = not self._world.task.users_function
        outcome = judge(epoch.translations, examples, task, self._threads) if is_free else None
        bleu = outcome.bleu if outcome else score_bleu(epoch.translations, examples, self._threads)
        f1 = outcome.answers.f1 if outcome else None
        return {"updates": epoch.updates, "f1": f1, "bleu": bleu.score if bleu else None}

    def _task_key(self) -> list[object]:
        setup = self._world.task
        key: list[object] = [setup.parser_language, dict(setup.limits), setup.calls_per_example]
        key.append(self._function_key)
        if isinstance(setup.parser, Parser):
            key.append(files_digest(self._folder.path / "parsers/standard"))
        return key
