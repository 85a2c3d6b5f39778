"""Prints the rows of docs/parser.md for NLmaps, Free917 and GeoQuery's SQL."""

from collections.abc import Sequence

import click

from groundmt.data.free917 import load_free917
from groundmt.data.geoquery_sql import load_geoquery_sql
from groundmt.data.nlmaps import load_nlmaps
from groundmt.data.tokenizer import Tokenizer
from groundmt.evaluation.answers import score_answers
from groundmt.query.sql import SqlDatabase
from groundmt.query.sql_names import sqlite_entities
from groundmt.semparse.training import train_parser
from groundmt.tasks.queries import task_for

SETS = {"nlmaps": load_nlmaps, "free917": load_free917, "geoquery-sql": load_geoquery_sql}


@click.command(context_settings={"show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(list(SETS)))
@click.option(
    "--split",
    type=click.Choice(["folds", "standard"]),
    default="folds",
    help="Cross-validate on four quarters of the training questions, or score the test questions.",
)
@click.option("--threads", type=click.IntRange(min=1))
def main(names: Sequence[str], split: str, threads: int | None) -> None:
    click.echo("| Set | Questions | Exact | Exact, tokenised | Precision | Recall | F1 |")
    for name in names or SETS:
        data = SETS[name]()
        database = SqlDatabase(data.database) if data.database else None
        folds = [data.train_ids[fold::4] for fold in range(4)]
        parsed, correct, exact, tokenised = [], [], [], []
        for scored in folds if split == "folds" else [data.test_ids]:
            seen = [i for i in data.train_ids if i not in scored]
            parser = train_parser(
                [data.references[i] for i in seen],
                [data.queries[i] for i in seen],
                entities=sqlite_entities(data.database) if data.database else (),
                threads=threads,
            )
            task = task_for(parser, database, parser.syntax, threads)
            for i in scored:
                question, gold = data.references[i], task.gold(data.queries[i])
                response, other = task.respond([question, Tokenizer()(question)])
                parsed.append(response.query is not None)
                correct.append(response.matches(gold))
                exact.append(response.query == gold.query)
                tokenised.append(other.query == gold.query)
        score = score_answers(parsed=parsed, correct=correct)
        figures = [100 * sum(hits) / len(hits) for hits in (exact, tokenised)]
        cells = [f"{figure:.1f}" for figure in (*figures, score.precision, score.recall, score.f1)]
        click.echo(f"| {' | '.join([name, str(len(parsed)), *cells])} |")


if __name__ == "__main__":
    main()
