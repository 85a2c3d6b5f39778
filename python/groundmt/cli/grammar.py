from collections.abc import Sequence
from pathlib import Path

import click

from groundmt.cli import options
from groundmt.data.files import check_replaceable, write_text
from groundmt.errors import InputError
from groundmt.translation import moses
from groundmt.translation.extraction import Extractor
from groundmt.translation.grammar import Grammar, has_binary_name, starts_grammar

_output_file = click.Path(dir_okay=False, path_type=Path)
_destination = click.argument("destination", metavar="OUT", type=_output_file)
_as_table = click.option("--moses", "as_table", is_flag=True, help="Write a Moses phrase table.")
_reordering_out = click.option(
    "--write-reordering",
    type=_output_file,
    help="With --moses, put the reordering scores in this table, not in the LexRO property.",
)
_escapes = click.option(
    "--escapes/--no-escapes",
    default=True,
    help="Whether &apos; and the like in a Moses table stand for characters, or stay as they are.",
)


@click.group()
def command() -> None:
    """Work with grammar files and phrase tables.

    Example: groundmt grammar convert rules.gz rules.bin
    """


@command.command()
@click.argument("source", metavar="IN", type=options.input_file)
@_destination
@click.option("--reordering", type=options.input_file, help="The Moses reordering table for IN.")
@click.option("--names", help="The features of the columns of IN, between commas.")
@_as_table
@_reordering_out
@_escapes
def convert(
    source: Path,
    destination: Path,
    reordering: Path | None,
    names: str | None,
    as_table: bool,
    write_reordering: Path | None,
    escapes: bool,
) -> None:
    """Convert between cdec's text, Moses's tables, and a binary file that loads much faster.

    IN may be any of these. OUT is binary if it is named *.bin. It replaces an earlier grammar or
    table, and no other file.

    Example: groundmt grammar convert phrase-table.gz rules.bin --reordering reordering-table.gz
    """
    _check_output(destination, as_table, write_reordering, [source, reordering or source])
    if reordering or names:
        columns = None if names is None else names.replace(",", " ").split()
        rules = moses.read_phrase_table(
            source, reordering=reordering, names=columns, escapes=escapes
        )
    else:
        rules = Grammar.load(source, escapes=escapes)
    if as_table:
        _write_table(rules, destination, write_reordering, escapes, threads=None)
    else:
        rules.save(destination)


@command.command()
@click.argument("model", type=click.Path(path_type=Path))
@_destination
@click.option(
    "--part",
    type=click.IntRange(min=1),
    help="Which of the model's corpora and grammars, if it has several.",
)
@_as_table
@_reordering_out
@_escapes
@options.threads
def export(
    model: Path,
    destination: Path,
    part: int | None,
    as_table: bool,
    write_reordering: Path | None,
    escapes: bool,
    threads: int | None,
) -> None:
    """Write all the rules of a model, in cdec's format or as a Moses phrase table.

    Example: groundmt grammar export model phrase-table.gz --moses
    """
    from groundmt.translation.model import load

    _check_output(destination, as_table, write_reordering, list(model.glob("*")))
    parts = load(model).decoder.rules
    if (part or 1) > len(parts) or (part is None and len(parts) > 1):
        raise InputError(f"{model} has {len(parts)} sets of rules; choose one with --part")
    rules = parts[(part or 1) - 1]
    if as_table:
        _write_table(rules, destination, write_reordering, escapes, threads)
    elif isinstance(rules, Grammar):
        rules.save(destination)
    elif has_binary_name(destination):
        raise InputError("a corpus's rules are exported as text, which `grammar convert` takes")
    else:
        grammars = rules.stream_all_rules(threads=threads)
        blocks = (block for grammar in grammars for block in grammar.encoded(threads=threads))
        write_text(destination, map(bytes.decode, blocks))


def _check_output(
    destination: Path, as_table: bool, reordering: Path | None, inputs: Sequence[Path]
) -> None:
    if reordering and not as_table:
        raise click.UsageError("--write-reordering needs --moses")
    if as_table and has_binary_name(destination):
        raise click.UsageError("a phrase table is text, so its name cannot end in .bin")
    for path in filter(None, [destination, reordering]):
        check_replaceable(path, "grammar or Moses table", starts_grammar, inputs)


def _write_table(
    rules: Grammar | Extractor,
    path: Path,
    reordering: Path | None,
    escapes: bool,
    threads: int | None,
) -> None:
    columns = moses.write_phrase_table(
        rules, path, reordering=reordering, escapes=escapes, threads=threads
    )
    click.echo(",".join(columns))
