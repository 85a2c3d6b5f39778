"""Reports the GeoQuery experiment over several seeds, on its test questions.

python -m benchmarks.paper_results --work DIR
"""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click

import groundmt as gmt
from groundmt.concurrency import map_jobs
from groundmt.data.files import read_lines
from groundmt.experiment.scoring import judge
from groundmt.experiment.systems import examples_of, train_question_parser
from groundmt.experiment.worlds import load_world

_PARTS = 5


class UnseenFeedback:
    """Judges each question by a parser that was not trained on its fold."""

    calls_per_example = math.inf

    def __init__(self, questions: gmt.QuestionSet, database: gmt.Database, seed: int) -> None:
        def tasks_for(part: int) -> dict[str, gmt.QueryTask]:
            held_out = {
                questions.sources[i] for fold in questions.folds[part::_PARTS] for i in fold
            }
            # Twins go too: their English is often the same.
            ids = [i for i in questions.train_ids if questions.sources[i] not in held_out]
            task = gmt.QueryTask(train_question_parser(questions, ids, seed, None), database)
            return dict.fromkeys(held_out, task)

        parts = map_jobs(tasks_for, range(_PARTS))
        self._tasks = {source: task for part in parts for source, task in part.items()}

    def approve_all(self, example: gmt.Example, translations: Sequence[str]) -> list[bool]:
        return self._tasks[example.source].approve_all(example, translations)


@click.command()
@click.option("--work", type=click.Path(path_type=Path), required=True, help="Keeps the runs.")
@click.option("--world", default="geoquery", help="Or demo.")
@click.option("--seeds", default=3)
def main(work: Path, world: str, seeds: int) -> None:
    data = load_world(world)
    questions, database = data.questions, gmt.Database.load(data.questions.database)
    new = data.unseen_positions()
    scores = defaultdict(list)
    for seed in range(seeds):
        folder = work / f"seed-{seed}"
        results = gmt.run_experiment(data, folder, seed=seed)
        print(f"Seed {seed}\n\n{results}\n", flush=True)
        for parser, english in results.parsers.items():
            task = gmt.QueryTask(gmt.load_parser(folder / english.model), database)
            test = examples_of(questions, sorted(questions.test_ids), task)
            outputs = {"original English": [example.reference or "" for example in test]}
            for row in results.systems:
                if row.parser == parser:
                    outputs[row.name] = read_lines(folder / row.translations)
            if parser == "standard":
                baseline = gmt.load(folder / results.system("baseline").model)
                examples = examples_of(questions, questions.train_ids, task)
                feedback = UnseenFeedback(questions, database, seed)
                model = gmt.adapt(baseline, examples, feedback, learner="exec", seed=seed)
                outputs["exec+grow, unseen feedback"] = model.translate([e.source for e in test])
            for name, texts in outputs.items():
                whole = judge(texts, test, task)
                part = judge([texts[n] for n in new], [test[n] for n in new], task)
                answers = whole.answers.precision, whole.answers.recall, whole.answers.f1
                scores[parser, name].append(
                    (*answers, whole.bleu.score, part.answers.f1, part.bleu.score)
                )

    print(f"| Parser | System | Precision | Recall | F1 | BLEU | F1, {len(new)} new | BLEU, new |")
    print("|---" * 8 + "|")
    for (parser, name), runs in scores.items():
        print(f"| {parser} | {name} | {' | '.join(map(_mean, zip(*runs, strict=True)))} |")


def _mean(values: Sequence[float]) -> str:
    spread = statistics.stdev(values) if len(values) > 1 else 0
    return f"{statistics.mean(values):.1f} ± {spread:.1f}"


if __name__ == "__main__":
    main()
