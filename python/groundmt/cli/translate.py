import json
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

import click

from groundmt.cli import models, options
from groundmt.cli.streams import in_batches, input_batches, print_lines, print_lists
from groundmt.data.files import STANDARD_INPUT, read_lines
from groundmt.data.glossaries import read_glossary
from groundmt.errors import InputError, naming
from groundmt.syntax.treebanks import read_trees
from groundmt.translation.explanation import Explanation
from groundmt.translation.model import Model, Source, load
from groundmt.translation.rule_features import RuleFunction


@click.command()
@click.argument("folder", metavar="MODEL", type=options.input_folder)
@options.kbest
@options.list_format
@click.option("--explain", is_flag=True, help="Print rules, features and word links, as JSON.")
@click.option(
    "--force",
    type=options.input_file,
    help="A translation for each line: explain how the model reaches it, if it can.",
)
@click.option("--target-trees", is_flag=True, help="Print a string-to-tree model's trees.")
@click.option(
    "--glossary",
    type=options.input_file,
    help="Terms that are always translated so: CSV or TSV with the columns term and translation.",
)
@click.option("--trees", is_flag=True, help="The input is trees, in Penn brackets or CoNLL-U.")
@click.option("--tokenized", is_flag=True, help="Print tokens; restore no case or punctuation.")
@click.option("--pop-limit", type=int, show_default="the model's", help="The search's width.")
@click.option(
    "--reordering-limit", type=int, show_default="the model's", help="For phrases. 0: monotone."
)
@models.rule_features
@options.threads
def command(
    folder: Path,
    kbest: int | None,
    list_format: str,
    explain: bool,
    force: Path | None,
    target_trees: bool,
    glossary: Path | None,
    trees: bool,
    tokenized: bool,
    rule_features: dict[str, RuleFunction],
    threads: int | None,
    **search: int | None,
) -> None:
    """Translate standard input, one sentence a line.

    Example: echo "Wie lang ist der Colorado?" | groundmt translate model
    """
    if sum(map(bool, (kbest, explain or force, target_trees))) > 1:
        raise click.UsageError("choose one of --kbest, --explain or --force, and --target-trees")
    model, ids = load(folder, rule_features=rule_features), count()
    if changes := {name: value for name, value in search.items() if value is not None}:
        model = model.with_settings(**changes)
    if glossary:
        model = model.with_glossary(read_glossary(glossary))
    batches: Iterable[Sequence[Source]] = input_batches(kbest or 1)
    if trees or model.takes_trees:
        given = (
            models.tree_lines(STANDARD_INPUT) if model.takes_trees else read_trees(STANDARD_INPUT)
        )
        batches = in_batches(given, kbest or 1)
    if force:
        return _force(model, [sentence for batch in batches for sentence in batch], force)
    for batch in batches:
        if explain:
            print_lines(_as_json(model.explain(line, tokenized=tokenized)) for line in batch)
        elif target_trees:
            print_lines(map(str, model.target_trees(batch, threads=threads)))
        elif kbest is None:
            print_lines(model.translate(batch, tokenized=tokenized, threads=threads))
        else:
            lists = model.kbest_all(batch, kbest, tokenized=tokenized, threads=threads)
            print_lists(lists, ids, list_format, model.decoder.weights, threads)
    return None


def _force(model: Model, sentences: Sequence[Source], path: Path) -> None:
    if len(translations := read_lines(path)) != len(sentences):
        raise InputError(f"the input has {len(sentences)} lines but {path} has {len(translations)}")
    for number, pair in enumerate(zip(sentences, translations, strict=True), start=1):
        with naming(f"line {number}"):
            print_lines([_as_json(model.force(*pair))])


def _as_json(explanation: Explanation) -> str:
    rules = [vars(applied) | {"rule": str(applied.rule)} for applied in explanation.rules]
    return json.dumps(vars(explanation) | {"rules": rules}, ensure_ascii=False)
