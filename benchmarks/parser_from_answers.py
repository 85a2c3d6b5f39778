"""Prints the table of docs/parser.md on learning GeoQuery's parser from answers."""

from random import Random
from statistics import fmean

import click

from groundmt.data.geoquery import load_geoquery
from groundmt.evaluation.answers import score_answers
from groundmt.learning.feedback import Example
from groundmt.query.database import Database
from groundmt.semparse.adaptation import adapt_parser
from groundmt.semparse.parser import Parser
from groundmt.semparse.training import train_parser
from groundmt.tasks.answers import answer_feedback
from groundmt.tasks.queries import QueryTask


@click.command(context_settings={"show_default": True})
@click.option(
    "--split",
    type=click.Choice(["folds", "standard"]),
    default="folds",
    help="Score another quarter of the 600 with each seed; or the 280 test questions.",
)
@click.option("--queries", type=click.IntRange(min=2), default=100, help="How many are given.")
@click.option("--seeds", type=click.IntRange(min=1), default=3, help="Each draws other queries.")
@click.option("--threads", type=click.IntRange(min=1))
def main(split: str, queries: int, seeds: int, threads: int | None) -> None:
    data = load_geoquery()
    database = Database.load(data.database)

    def train(ids: list[int], seed: int) -> Parser:
        pairs = [data.references[i] for i in ids], [data.queries[i] for i in ids]
        return train_parser(*pairs, entities=data.entities, seed=seed, threads=threads)

    def f1(parser: Parser, ids: list[int]) -> float:
        task = QueryTask(parser, database, threads=threads)
        responses = dict(zip(ids, task.respond([data.references[i] for i in ids]), strict=True))
        return score_answers(
            parsed=[response.query is not None for response in responses.values()],
            correct=[one.matches(task.gold(data.queries[i])) for i, one in responses.items()],
        ).f1

    def show(name: object, few: float, adapted: float, full: float) -> None:
        closed = (adapted - few) / (full - few)
        click.echo(f"| {name} | {few:.1f} | {adapted:.1f} | {full:.1f} | {closed:.0%} |")

    click.echo(f"| Seed | {queries} queries | And the other answers | All queries | Gap closed |")
    rows = []
    for seed in range(seeds):
        scored = data.test_ids if split == "standard" else data.train_ids[seed % 4 :: 4]
        seen = [i for i in data.train_ids if i not in scored]
        drawn = Random(seed).sample(seen, len(seen))
        few = train(drawn[:queries], seed)
        examples = [
            Example(data.references[i], database.answer(data.queries[i])) for i in drawn[queries:]
        ]
        adapted = adapt_parser(few, examples, answer_feedback(database), seed=seed, threads=threads)
        rows.append([f1(parser, scored) for parser in (few, adapted, train(seen, seed))])
        show(seed, *rows[-1])
    show("Mean", *map(fmean, zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
