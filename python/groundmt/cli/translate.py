import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, starmap
from pathlib import Path
from typing import Any

import click

from groundmt.cli import models, options
from groundmt.cli.streams import (
    in_batches,
    input_batches,
    list_speller,
    print_lines,
    print_lists,
    print_text,
)
from groundmt.data.files import STANDARD_INPUT, read_lines
from groundmt.errors import naming
from groundmt.translation.explanation import Explanation
from groundmt.translation.kbest import KBest
from groundmt.translation.model import Model, Source, load
from groundmt.translation.rule_features import RuleFunction


@click.command()
@models.folder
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
@options.scheduler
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
    scheduler: str | None,
    **search: int | None,
) -> None:
    """Translate standard input, one sentence a line.

    Example: echo "Wie lang ist der Colorado?" | groundmt translate model
    """
    if sum(map(bool, (kbest, explain or force, target_trees))) > 1:
        raise click.UsageError("choose one of --kbest, --explain or --force, and --target-trees")
    if force and scheduler:
        raise click.UsageError("--force does not run on a cluster; leave out --scheduler")
    model = load(folder, rule_features=rule_features)
    if changes := {name: value for name, value in search.items() if value is not None}:
        model = model.with_settings(**changes)
    if glossary:
        from groundmt.data.glossaries import read_glossary

        model = model.with_glossary(read_glossary(glossary))
    batches: Iterable[Sequence[Source]] = input_batches(kbest or 1)
    if trees or model.takes_trees:
        from groundmt.syntax.treebanks import read_trees

        given = (
            models.tree_lines(STANDARD_INPUT) if model.takes_trees else read_trees(STANDARD_INPUT)
        )
        batches = in_batches(given, kbest or 1)
    output = _Output(model, kbest, list_format, explain, target_trees, tokenized)
    if force:
        _force(model, list(chain.from_iterable(batches)), force, threads)
    elif scheduler:
        from groundmt.cluster.workers import map_parts

        print_text(map_parts(scheduler, output.text, enumerate(chain.from_iterable(batches))))
    else:
        ids = count()
        for batch in batches:
            output.print(batch, ids, threads)


@dataclass(frozen=True)
class _Output:
    model: Model
    kbest: int | None
    list_format: str
    explain: bool
    target_trees: bool
    tokenized: bool

    def print(self, batch: Sequence[Source], ids: Iterable[int], threads: int | None) -> None:
        if self.kbest:
            weights = self.model.decoder.weights
            print_lists(self._lists(batch, threads), ids, self.list_format, weights, threads)
        else:
            print_lines(self._lines(batch, threads))

    def text(self, numbered: Sequence[tuple[int, Source]]) -> str:
        """What `print` would print, for a worker to send back."""
        ids, batch = zip(*numbered, strict=True)
        if not self.kbest:
            return "".join(f"{line}\n" for line in self._lines(batch, 1))
        lists = zip(self._lists(batch, 1), ids, strict=True)
        spell = list_speller(self.list_format, self.model.decoder.weights)
        return b"".join(starmap(spell, lists)).decode()

    def _lists(self, batch: Sequence[Source], threads: int | None) -> list[KBest]:
        k = self.kbest or 1
        return self.model.kbest_all(batch, k, tokenized=self.tokenized, threads=threads)

    def _lines(self, batch: Sequence[Source], threads: int | None) -> Iterable[str]:
        model, tokenized = self.model, self.tokenized
        if self.explain:
            return map(_as_json, model.explain_all(batch, tokenized=tokenized, threads=threads))
        if self.target_trees:
            return map(str, model.target_trees(batch, threads=threads))
        return model.translate(batch, tokenized=tokenized, threads=threads)


def _force(model: Model, given: list[Source], path: Path, threads: int | None) -> None:
    from groundmt.concurrency import map_jobs
    from groundmt.data.parallel import in_step, without_blank_end

    sides: list[list[Any]] = [given, read_lines(path)]
    sentences, translations = in_step([STANDARD_INPUT, path], sides, without_blank_end)

    def explained(line: int) -> str:
        with naming(f"line {line + 1}"):
            return _as_json(model.force(sentences[line], translations[line]))

    for lines in in_batches(range(len(sentences)), 1):
        print_lines(map_jobs(explained, lines, threads))


def _as_json(explanation: Explanation) -> str:
    rules = [vars(applied) | {"rule": str(applied.rule)} for applied in explanation.rules]
    return json.dumps(vars(explanation) | {"rules": rules}, ensure_ascii=False)
