"""Cross-validates learners' settings on GeoQuery's 600 training questions.

python -m benchmarks.learning_settings --work DIR rebol exec:reach=False rebol:grow=False,epochs=5
"""

from ast import literal_eval
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

import groundmt as gmt
from benchmarks.luck import Luck
from groundmt.concurrency import map_jobs
from groundmt.experiment.scoring import judge
from groundmt.experiment.systems import examples_of, train_question_parser
from groundmt.experiment.worlds import load_world
from groundmt.translation.training import train

# Each part holds out every third of the ten folds, at a quarter of the cost of ten runs.
_PARTS = 3


@dataclass(frozen=True)
class Part:
    learned: list[gmt.Example]
    held_out: list[gmt.Example]
    task: gmt.QueryTask
    """Its parser has not seen the held-out questions."""


@click.command()
@click.argument("variants", nargs=-1)
@click.option("--work", type=click.Path(path_type=Path), required=True, help="Keeps the models.")
@click.option("--world", default="geoquery", help="Or demo.")
@click.option("--threads", type=int)
def main(variants: Sequence[str], work: Path, world: str, threads: int | None) -> None:
    """Each variant is `baseline`, or a learner with an optional `:setting=value,…`."""
    data = load_world(world)
    questions, database = data.questions, gmt.Database.load(data.questions.database)
    if not (work / "baseline").exists():
        train(data.corpus, threads=threads).save(work / "baseline")

    def task_of(name: str, ids: Sequence[int]) -> gmt.QueryTask:
        if not (work / name).exists():
            train_question_parser(questions, ids, 0, threads).save(work / name)
        return gmt.QueryTask(gmt.load_parser(work / name), database, threads=threads)

    parts = []
    for number in range(_PARTS):
        held_out = [i for fold in questions.folds[number::_PARTS] for i in fold]
        learned = sorted(set(questions.train_ids) - set(held_out))
        task = task_of(f"parser-{number}", learned)
        examples = (examples_of(questions, ids, task) for ids in (learned, held_out))
        parts.append(Part(*examples, task))  # type: ignore[call-arg]
    extended, luck = task_of("parser", questions.train_ids), Luck(questions.database)

    print("| Variant | F1 | F1, extended | BLEU | Lucky of approved |\n|---|---|---|---|---|")
    baseline = gmt.load(work / "baseline")
    for variant in variants:
        print(_row(variant, baseline, parts, extended, luck, threads), flush=True)


def _row(
    variant: str,
    baseline: gmt.Model,
    parts: Sequence[Part],
    extended: gmt.QueryTask,
    luck: Luck,
    threads: int | None,
) -> str:
    def run(part: Part) -> tuple[list[str], tuple[int, int]]:
        model, counts = baseline, (0, 0)
        if variant != "baseline":
            settings = {"threads": threads, **_settings(variant)}
            epochs = gmt.adapt_by_epoch(baseline, part.learned, part.task, **settings)
            last = deque(epochs, maxlen=1)[0]
            model, counts = last.model, luck.count(last.approved, part.learned, part.task)
        return model.translate([e.source for e in part.held_out], threads=threads), counts

    texts, counts = zip(*map_jobs(run, parts, threads), strict=True)
    own = [judge(t, part.held_out, part.task).answers for t, part in zip(texts, parts, strict=True)]
    f1 = 200 * sum(a.correct for a in own) / sum(a.parsed + a.questions for a in own)
    examples = [example for part in parts for example in part.held_out]
    whole = judge([text for part in texts for text in part], examples, extended)
    lucky, approved = map(sum, zip(*counts, strict=True))
    scores = " | ".join(f"{score:.1f}" for score in (f1, whole.answers.f1, whole.bleu.score))
    return f"| `{variant}` | {scores} | {f'{lucky} of {approved}' if approved else ''} |"


def _settings(variant: str) -> dict[str, Any]:
    learner, _, changes = variant.partition(":")
    pairs = (change.split("=") for change in changes.split(",") if change)
    return {"learner": learner, **{name: literal_eval(value) for name, value in pairs}}


if __name__ == "__main__":
    main()
