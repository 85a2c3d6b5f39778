"""Builds a `World` from a user's TOML file. All that it names is checked before any long work."""

import inspect
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from groundmt.data.files import PathLike
from groundmt.data.functions import load_function
from groundmt.data.parallel import ParallelText, read_parallel
from groundmt.data.question_files import Question, read_questions
from groundmt.data.questions import QuestionSet, deal_folds
from groundmt.data.tokenizer import Tokenizer
from groundmt.errors import GroundmtError, InputError, naming
from groundmt.experiment.configuration import mistakes_in, read_configuration
from groundmt.experiment.setup import TaskSetup
from groundmt.experiment.splitting import choose_test_ids
from groundmt.experiment.worlds import GROWING, World, load_world, without_sentences
from groundmt.learning.cache import VerdictCache
from groundmt.learning.settings import LearningSettings
from groundmt.query.database import LANGUAGES, Database
from groundmt.query.opening import open_database
from groundmt.query.sql import SqlDatabase
from groundmt.semparse.entities import read_entities
from groundmt.semparse.stems import check_language
from groundmt.semparse.syntaxes import canonical_query, recognise_syntax
from groundmt.tasks.examples import golds_of
from groundmt.tasks.queries import find_parser, language_for, task_for
from groundmt.translation.model import load
from groundmt.translation.training import training_text

_ASKING = {"kind", "budget", "calls_per_example", "cache", "name"}
_TO_TRAIN = {"parser_language", "entities"}
_LIMITS = {"seconds", "rows", "megabytes"}
_TASK_KEYS = {
    "query": {"database", "declaration", "language", "parser", *_TO_TRAIN, *_ASKING},
    "sql": {"database", "language", "parser", *_LIMITS, *_TO_TRAIN, *_ASKING},
    "match": {"language", "parser", *_TO_TRAIN, *_ASKING},
    "function": {"function", *_ASKING},
}

_log = logging.getLogger(__name__)


def load_experiment(path: PathLike) -> World:
    """Read a TOML file, whose paths are relative to it. The error lists its mistakes by key."""
    return _Loader(path).world()


def find_world(world: PathLike | World) -> World:
    """From a TOML file or the name of a built-in one."""
    if isinstance(world, World):
        return world
    is_file = Path(world).suffix.lower() == ".toml"
    return load_experiment(world) if is_file else load_world(str(world))


class _Loader:
    def __init__(self, path: PathLike) -> None:
        self._path, self._given, self._folder = path, read_configuration(path), Path(path).parent
        self._mistakes: list[str] = []
        self._files: dict[str, tuple[Path, list[Question]]] = {}
        self._database: Database | SqlDatabase | None = None

    def world(self) -> World:
        given = self._given
        corpus, setup, settings = self._baseline(), self._setup(), self._settings()
        self._read_questions()
        self._stop_at_mistakes()
        questions = self._questions(setup)
        if cache := setup.cache:
            with self._key("task.cache"):
                if not setup.users_function:
                    raise InputError(
                        "is for the verdicts of a function of yours, but none is given"
                    )
                # The function's data may change as it is called, so it is named before any call.
                setup = replace(setup, name=setup.function_name(questions))
                VerdictCache(cache, str(setup.name))
        self._stop_at_mistakes()
        if isinstance(corpus, ParallelText):
            whole = len(corpus)
            corpus = without_sentences(corpus, (questions.sources[i] for i in questions.test_ids))
            if left_out := whole - len(corpus):
                _log.warning("left out %d pairs of the corpus that are test questions", left_out)
        world = World(
            given.name or Path(self._path).stem,
            corpus,
            questions,
            task=setup,
            systems=GROWING,
            training=given.baseline.model_dump(include={"tokenizer", "tune"})
            | {"model": given.baseline.kind},
            settings=settings,
        )
        with self._key("systems"):
            world = replace(world, systems=tuple(world.rows(given.systems)))
        with self._key("task.budget"):
            setup.share(len(questions.test_ids), world.rows())
        self._stop_at_mistakes()
        return world

    @contextmanager
    def _key(self, key: str) -> Iterator[None]:
        """Note a mistake in what the key names, and go on to find the others."""
        try:
            yield
        except GroundmtError as error:
            self._mistakes.append(f"{key}: {error}")
        except OSError as error:
            self._mistakes.append(f"{key}: {error.filename}: {error.strerror}")

    def _stop_at_mistakes(self) -> None:
        if self._mistakes:
            raise mistakes_in(self._path, self._mistakes)

    def _place(self, name: str) -> Path:
        # pathlib raises at a name such as ~$draft.csv.
        return self._folder / os.path.expanduser(name)  # noqa: PTH111

    def _file(self, key: str, name: str | None) -> Path | None:
        if name is not None and self._place(name).is_file():
            return self._place(name)
        problem = "is missing" if name is None else f"there is no file {self._place(name)}"
        self._mistakes.append(f"{key}: {problem}")
        return None

    def _baseline(self) -> ParallelText | Path:
        given = self._given.baseline
        if given.model is not None:
            for key in sorted(given.model_fields_set - {"model"}):
                self._mistakes.append(f"baseline.{key}: is for training, but a model is given")
            with self._key("baseline.model"):
                load(self._place(given.model))
            return self._place(given.model)
        source = self._file("baseline.source", given.source)
        if (target := self._file("baseline.target", given.target)) and source:
            with self._key("baseline.source, baseline.target"):
                return training_text(read_parallel(source, target), Tokenizer(given.tokenizer))
        return ParallelText([], [])

    def _settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = self._given.learning.model_dump(exclude_unset=True)
        for name, value in settings.items():
            with self._key(f"learning.{name}"):
                LearningSettings(**{name: value})
        return settings

    def _setup(self) -> TaskSetup:
        given = self._given.task
        for key in sorted(given.model_fields_set - _TASK_KEYS[given.kind]):
            self._mistakes.append(f"task.{key}: does not go with kind = {given.kind!r}")
        for key in sorted(given.model_fields_set & _TO_TRAIN if given.parser else ()):
            self._mistakes.append(f"task.{key}: is for training a parser, but one is given")
        if given.name and not given.cache:
            self._mistakes.append("task.name: names the task in a cache, but none is given")
        setup = TaskSetup(
            extended=False,
            limits=given.model_dump(include=_LIMITS, exclude_none=True),
            cache=self._place(given.cache) if given.cache else None,
            **given.model_dump(include={"parser_language", "budget", "calls_per_example", "name"}),
        )
        with self._key("task.parser_language"):
            check_language(given.parser_language)
        if given.kind == "function":
            with self._key("task.function"):
                if not given.function:
                    raise InputError("is missing")
                function = load_function(given.function, self._folder)
                _check_arguments(function, "example", "translation")
                setup = replace(setup, function=function)
        elif given.parser:
            with self._key("task.parser"):
                if callable(parser := find_parser(given.parser, self._folder)):
                    _check_arguments(parser, "question")
                setup = replace(setup, parser=parser)
        if given.kind in ("query", "sql"):
            self._open_database(setup)
        return setup

    def _open_database(self, setup: TaskSetup) -> None:
        given = self._given.task
        languages = ("sql",) if given.kind == "sql" else LANGUAGES
        if given.language not in (None, *languages):
            self._mistakes.append(f"task.language: expected {' or '.join(languages)}")
        rules = self._file("task.declaration", given.declaration) if given.declaration else None
        if (path := self._file("task.database", given.database)) and (
            rules or not given.declaration
        ):
            with self._key("task.database" + ", task.declaration" * bool(rules)):
                self._database = open_database(path, languages[0], rules, **setup.limits)

    def _read_questions(self) -> None:
        given = self._given.questions
        names = {"questions.file": given.file, "questions.test_file": given.test_file}
        for key, name in names.items():
            if name is not None and (path := self._file(key, name)):
                with self._key(key):
                    columns = given.columns.model_dump(exclude_none=True)
                    rows = read_questions(path, columns=columns, decimal=given.decimal)
                    self._files[key] = path, rows

    def _questions(self, setup: TaskSetup) -> QuestionSet:
        given = self._given.task
        rows = [row for _, own in self._files.values() for row in own]
        test_ids = self._test_ids(rows)
        train_ids = sorted(set(range(len(rows))) - set(test_ids))
        if not (train_ids and test_ids) and not self._mistakes:
            self._mistakes.append("questions.file: expected both training and test questions")
        # To match, the right query is the answer.
        spare = [str(row.answer or "") if given.kind == "match" else "" for row in rows]
        queries = [row.query or answer for row, answer in zip(rows, spare, strict=True)]
        parser = setup.parser or (lambda _: None)
        language = given.language or recognise_syntax(queries)
        if self._database:
            with self._key("task.parser"):
                language = language_for(parser, self._database, given.language)
        self._stop_at_mistakes()
        questions = QuestionSet(
            sources=[row.source for row in rows],
            references=[row.reference for row in rows],
            queries=queries,
            train_ids=train_ids,
            test_ids=test_ids,
            folds=deal_folds(train_ids),
            database=self._place(given.database) if given.database else None,
            language=language,
            declaration=self._place(given.declaration) if given.declaration else None,
            answers=[row.answer for row in rows],
        )
        task = task_for(parser, self._database, language)
        for key, (path, own) in self._files.items() if not setup.function else ():
            with self._key(key):
                golds_of(own, task, path)
        if setup.function or setup.parser:
            return questions
        return replace(questions, entities=self._check_parser_training(questions, rows))

    def _test_ids(self, rows: list[Question]) -> list[int]:
        given = self._given.questions
        ways = {
            "a split column": any(row.split for row in rows),
            "test_file": given.test_file is not None,
            "test_share": "test_share" in given.model_fields_set,
        }
        if len(used := [way for way, is_used in ways.items() if is_used]) > 1:
            problem = f"{used[0]} already chooses the test questions"
            self._mistakes.append(f"questions.{used[1]}: {problem}")
        if ways["a split column"]:
            return [i for i, row in enumerate(rows) if row.split == "test"]
        if ways["test_file"]:
            return list(range(len(self._files["questions.file"][1]), len(rows)))
        return choose_test_ids([row.source for row in rows], given.test_share)

    def _check_parser_training(
        self, questions: QuestionSet, rows: list[Question]
    ) -> list[tuple[str, str]]:
        """Gives the names that the parser is to know."""
        usable = [
            i for i in questions.train_ids if questions.references[i] and questions.queries[i]
        ]
        if len(usable) < 2:
            self._mistakes.append(
                "task.parser: is missing, and training one takes at least 2 training questions "
                f"with both a reference and a query; there are {len(usable)}"
            )
        with self._key("questions.file"):
            for i in [] if self._mistakes else usable:
                with naming(f"{self._files['questions.file'][0]}: line {rows[i].line}"):
                    canonical_query(questions.queries[i], questions.language)
        entities = []
        with self._key("task.database"):
            entities = self._database.entities() if self._database else []
        if (name := self._given.task.entities) and (path := self._file("task.entities", name)):
            with self._key("task.entities"):
                entities += read_entities(path, questions.language)
        return entities


def _check_arguments(function: Any, *names: str) -> None:
    try:
        inspect.signature(function).bind(*names)
    except TypeError:
        raise InputError(f"expected a function of ({', '.join(names)})") from None
    except ValueError:
        # Some built-in functions do not say what they take.
        return
