import json
from itertools import count
from pathlib import Path

import click

from groundmt.cli import options
from groundmt.cli.streams import input_batches, print_lines, print_lists
from groundmt.translation.explanation import Explanation
from groundmt.translation.model import load


@click.command()
@click.argument("folder", metavar="MODEL", type=options.input_folder)
@options.kbest
@click.option("--explain", is_flag=True, help="Print rules, features and word links, as JSON.")
@click.option("--tokenized", is_flag=True, help="Print tokens; restore no case or punctuation.")
@options.threads
def command(
    folder: Path, kbest: int | None, explain: bool, tokenized: bool, threads: int | None
) -> None:
    """Translate standard input, one sentence a line.

    Example: echo "Wie lang ist der Colorado?" | groundmt translate model
    """
    if kbest and explain:
        raise click.UsageError("--explain shows the best translation only; leave out --kbest")
    model, ids = load(folder), count()
    for batch in input_batches(kbest or 1):
        if explain:
            print_lines(_as_json(model.explain(line, tokenized=tokenized)) for line in batch)
        elif kbest is None:
            print_lines(model.translate(batch, tokenized=tokenized, threads=threads))
        else:
            lists = model.kbest_all(batch, kbest, tokenized=tokenized, threads=threads)
            print_lists(lists, ids, threads)


def _as_json(explanation: Explanation) -> str:
    rules = [vars(applied) | {"rule": str(applied.rule)} for applied in explanation.rules]
    return json.dumps(vars(explanation) | {"rules": rules}, ensure_ascii=False)
