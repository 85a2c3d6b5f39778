"""The options that say what to learn from: the examples, and the task that judges them."""

import json
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import click

from groundmt import progress
from groundmt.cli import options
from groundmt.cli.databases import Command, database_options, open_given
from groundmt.data import checkpoints
from groundmt.data.functions import load_function
from groundmt.data.parallel import read_in_step
from groundmt.errors import InputError, naming
from groundmt.learning.feedback import Example, Feedback
from groundmt.learning.identity import task_name
from groundmt.learning.judge import CALLS_PER_EXAMPLE, Judge
from groundmt.tasks.examples import read_examples
from groundmt.tasks.gold import Gold
from groundmt.tasks.human import HumanTask
from groundmt.tasks.queries import ParsingTask, find_parser, task_for

_PARSING = ("query", "sql", "match")
_FUNCTION = "module:function"
_ANY_TASK = (*_PARSING, "human", _FUNCTION)
_TASKS_OF_OPTIONS = {
    ("parser", "queries"): _PARSING,
    ("database", "declaration", "seconds", "rows", "megabytes"): ("query", "sql"),
    ("language",): _PARSING,
    ("answers",): (*_PARSING, _FUNCTION),
    ("budget", "calls_per_example", "cache", "task_name"): _ANY_TASK,
}


def feedback_options(command: Command) -> Command:
    file = options.input_file
    for option in reversed(
        [
            click.option("--source", type=file, help="One sentence a line."),
            click.option(
                "--reference",
                type=file,
                multiple=True,
                help="Their translations; may have gaps. Repeat for several.",
            ),
            click.option("--answers", type=file, help="Their answers, one JSON value a line."),
            click.option("--queries", type=file, help="Their right queries, in place of answers."),
            click.option(
                "--questions", type=file, help="CSV, TSV or JSON Lines, in place of those."
            ),
            click.option(
                "--decimal", type=click.Choice([".", ","]), help="The mark in its answers."
            ),
            click.option("--task", metavar=f"[{'|'.join(_ANY_TASK)}]", help="The feedback."),
            click.option("--parser", help="A parser folder, or your own module:function."),
            click.option("--database", type=file, help="Prolog facts or SQLite."),
            database_options,
            click.option(
                "--budget", type=click.IntRange(min=0), help="The most calls of the task."
            ),
            click.option(
                "--calls-per-example",
                type=click.IntRange(min=0),
                show_default=f"{CALLS_PER_EXAMPLE}; of a person, {HumanTask.calls_per_example}",
                help="The most about one sentence; 0 for no limit.",
            ),
            click.option(
                "--cache",
                type=click.Path(dir_okay=False, path_type=Path),
                show_default="for a person, OUT.answers.sqlite",
                help="An SQLite file that keeps the verdicts.",
            ),
            click.option(
                "--task-name", help="What the cache knows the task by, in place of a digest."
            ),
        ]
    ):
        command = option(command)
    return command


@dataclass(frozen=True)
class FeedbackOptions:
    source: Path | None
    reference: tuple[Path, ...]
    answers: Path | None
    queries: Path | None
    questions: Path | None
    decimal: str | None
    task: str | None
    parser: str | None
    database: Path | None
    language: str | None
    declaration: Path | None
    seconds: float | None
    rows: int | None
    megabytes: int | None
    budget: int | None
    calls_per_example: int | None
    cache: Path | None
    task_name: str | None

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> Self:
        """Removes them from a command's options."""
        return cls(**{field.name: given.pop(field.name) for field in fields(cls)})

    def __post_init__(self) -> None:
        kind = _FUNCTION if self.task and ":" in self.task else self.task
        if kind not in (None, *_ANY_TASK):
            raise click.UsageError(f"--task must be one of {', '.join(_ANY_TASK)}, not {kind!r}")
        for names, tasks in _TASKS_OF_OPTIONS.items():
            for name in names:
                if getattr(self, name) is not None and kind not in tasks:
                    flag = name.replace("_", "-")
                    raise click.UsageError(f"--{flag} goes with --task {' or '.join(tasks)}")
        by_line = self.source or self.reference or self.answers or self.queries
        if by_line if self.questions else not self.source:
            raise click.UsageError("give either --source and its companions, or --questions")
        if kind in _PARSING:
            has_gold = self.questions or bool(self.answers) != bool(self.queries)
            if not (self.parser and has_gold and (self.database or kind == "match")):
                database = "" if kind == "match" else ", --database,"
                raise click.UsageError(
                    f"--task {kind} needs --parser{database} and --answers or --queries"
                )

    @contextmanager
    def opened(
        self, out: Path, threads: int | None, job: object
    ) -> Iterator[tuple[list[Example], Judge | None]]:
        """Work inside resumes after a kill, if `job` and these options are the same again."""
        task = self._task(threads)
        examples = self._examples(task)
        is_human = isinstance(task, HumanTask)
        cache = self.cache or (Path(f"{out.resolve()}.answers.sqlite") if is_human else None)
        if cache and cache.resolve().is_relative_to(out.resolve()):
            raise InputError(f"{out} is replaced as a whole; keep the cache outside it")
        name = self.task_name or (self._name_of(task) if task and cache else None)
        limit = math.inf if self.calls_per_example == 0 else self.calls_per_example
        judge = task and Judge(
            task, budget=self.budget, calls_per_example=limit, cache=cache, name=name
        )
        if is_human:
            click.echo(f"Each answer is saved in {cache}. The same command resumes.", err=True)
        # A person resumes from the cache alone, where they can take an answer back. A bar would
        # redraw itself over their questions.
        with (
            progress.showing(lambda *_: nullcontext(lambda _: None))
            if is_human
            else checkpoints.resuming(out, [job, self._inputs(), name])
        ):
            yield examples, judge
        if judge and (cache or self.budget is not None):
            click.echo(f"Feedback: {judge.calls} calls, {judge.cached} from the cache", err=True)

    def _inputs(self) -> list[object]:
        """With the parser's folder and the functions' modules, but not what the cache holds."""
        files: list[Path] = []
        for name in filter(None, (self.task, self.parser)):
            module = sys.modules.get(name.partition(":")[0]) if ":" in name else None
            path = Path(getattr(module, "__file__", None) or name)
            files += [path] if path.exists() and name not in _ANY_TASK else []
        return [vars(self) | {"cache": str(self.cache)}, files]

    def _task(self, threads: int | None) -> Feedback | None:
        if self.parser:
            language = self.language or ("sql" if self.task == "sql" else None)
            limits = {"seconds": self.seconds, "rows": self.rows, "megabytes": self.megabytes}
            path = self.database
            database = open_given(path, language, self.declaration, limits) if path else None
            return task_for(find_parser(self.parser), database, language, threads)
        if self.task == "human":
            return HumanTask()
        return load_function(self.task) if self.task else None

    def _name_of(self, task: Feedback) -> str:
        if not isinstance(task, ParsingTask):
            return task_name(task)
        parser = task.parser if callable(task.parser) else sorted(Path(str(self.parser)).iterdir())
        limits = self.seconds, self.rows, self.megabytes
        return task_name(
            (type(task), parser, task.language, self.database, self.declaration, limits), self.task
        )

    def _examples(self, task: Feedback | None) -> list[Example]:
        if self.questions:
            return read_examples(self.questions, task, decimal=self.decimal)
        assert self.source
        gold_file = self.answers or self.queries
        read: Callable[[str], object] = _json_value
        if isinstance(task, ParsingTask):
            read = task.gold if self.queries or self.task == "match" else Gold.from_json
        files = self.source, gold_file or self.source, *self.reference
        examples = []
        for number, (source, gold, *references) in enumerate(
            zip(*read_in_step(*files), strict=True), 1
        ):
            with naming(f"{gold_file}: line {number}"):
                answer = read(gold) if gold_file and source.strip() else None
            reference = references[0] if len(references) == 1 else references or None
            examples.append(Example(source, answer, reference))
        return examples


def _json_value(line: str) -> object:
    try:
        return json.loads(line) if line.strip() else None
    except (ValueError, RecursionError):
        raise InputError(
            f'expected a JSON value such as "texas" or [1, 2], found {line!r:.60}; '
            "for plain text, use --questions"
        ) from None
