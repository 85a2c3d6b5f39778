"""`groundmt parser`"""

from pathlib import Path

import click

from groundmt.cli import options
from groundmt.data.parallel import read_in_step
from groundmt.query.database import Database
from groundmt.semparse.names import read_entities, sqlite_entities
from groundmt.semparse.parser import PARSER_FOLDER
from groundmt.semparse.syntaxes import SYNTAXES, recognise_syntax
from groundmt.semparse.teaching import METHODS


@click.group("parser")
def command() -> None:
    """Train semantic parsers, which `groundmt parse` then runs.

    Example: groundmt parser train --questions train.en --queries train.funql --out parser
    """


@command.command()
@click.option("--questions", type=options.input_file, required=True, help="One question a line.")
@click.option("--queries", type=options.input_file, required=True, help="Their queries, in step.")
@click.option("--out", type=options.output_path, required=True, help="The parser folder to write.")
@click.option("--entities", type=options.input_file, help="Lines of a name, a tab and its term.")
@click.option("--database", type=options.input_file, help="Prolog facts or SQLite, for its names.")
@options.declaration
@click.option("--language", default="english", help="The questions' Snowball stemmer, or `none`.")
@click.option(
    "--syntax",
    type=click.Choice(list(SYNTAXES)),
    help="The queries' syntax.  [default: what most of them look like]",
)
@click.option(
    "--method",
    type=click.Choice(METHODS),
    help="[default: grammar for Prolog terms without variables, else templates]",
)
@options.seed
@options.threads
def train(
    questions: Path,
    queries: Path,
    out: Path,
    entities: Path | None,
    database: Path | None,
    declaration: Path | None,
    language: str,
    syntax: str | None,
    method: str | None,
    seed: int,
    threads: int | None,
) -> None:
    """Learn to turn questions into queries.

    A grammar knows only the names in the training queries, --entities and --database. Templates
    also copy new names from the question.

    Example: groundmt parser train --questions train.en --queries train.funql --out parser
    """
    # `groundmt --help` loads this module, and should not wait for scipy.
    from groundmt.semparse.training import train_parser

    if declaration and not database:
        raise click.UsageError("--declaration needs --database")
    PARSER_FOLDER.check_free(out)
    texts, terms = read_in_step(questions, queries)
    syntax = syntax or recognise_syntax(terms)
    names = read_entities(entities, syntax) if entities else []
    if database and syntax == "sql":
        names += sqlite_entities(database)
    elif database:
        names += Database.load(database, declaration).entities()
    parser = train_parser(
        texts,
        terms,
        entities=names,
        language=language,
        syntax=syntax,
        method=method,
        seed=seed,
        threads=threads,
    )
    parser.save(out)
