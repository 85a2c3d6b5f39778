"""`groundmt parser`"""

from pathlib import Path

import click

from groundmt.cli import options
from groundmt.cli.databases import database_options, open_given
from groundmt.cli.learning import given
from groundmt.data.parallel import read_in_step
from groundmt.errors import naming
from groundmt.learning.feedback import Example
from groundmt.query.opening import open_database
from groundmt.semparse.entities import read_entities
from groundmt.semparse.parser import PARSER_FOLDER, load_parser
from groundmt.semparse.syntaxes import SYNTAXES, recognise_syntax
from groundmt.semparse.teaching import METHODS
from groundmt.tasks.answers import answer_feedback
from groundmt.tasks.examples import read_examples
from groundmt.tasks.gold import Gold
from groundmt.tasks.queries import language_for


@click.group("parser")
def command() -> None:
    """Train and improve semantic parsers, which `groundmt parse` then runs.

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
    if database:
        language_of_queries = "sql" if syntax == "sql" else "funql"
        names += open_database(database, language_of_queries, declaration).entities()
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


@command.command()
@click.argument("folder", metavar="PARSER", type=options.input_folder)
@click.option(
    "--questions",
    type=options.input_file,
    required=True,
    help="One a line, with --answers; else CSV, TSV or JSON Lines with an answer column.",
)
@click.option("--answers", type=options.input_file, help="Their answers, one JSON value a line.")
@click.option("--database", type=options.input_file, required=True, help="Prolog facts or SQLite.")
@database_options
@click.option("--out", type=options.output_path, required=True, help="The parser folder to write.")
@click.option("--epochs", type=int, show_default="4", help="Passes over the questions.")
@click.option("--kbest", "k", type=int, show_default="300", help="The queries tried for each.")
@options.seed
@options.threads
def adapt(
    folder: Path,
    questions: Path,
    answers: Path | None,
    database: Path,
    language: str | None,
    declaration: Path | None,
    out: Path,
    epochs: int | None,
    k: int | None,
    seed: int,
    threads: int | None,
    **limits: float | None,
) -> None:
    """Improve a parser from questions that have answers but no queries.

    \b
    Example: groundmt parser adapt parser --questions more.en --answers more.jsonl \\
               --database facts.pl --out better
    """
    from groundmt.semparse.adaptation import adapt_parser

    PARSER_FOLDER.check_free(out)
    parser = load_parser(folder)
    opened = open_given(database, language, declaration, limits)
    task = answer_feedback(opened, language_for(parser, opened, language))
    examples = _examples(questions, answers) if answers else read_examples(questions, task)
    settings = given({"epochs": epochs, "k": k})
    adapted = adapt_parser(parser, examples, task, seed=seed, threads=threads, **settings)
    adapted.save(out)
    learned = len(adapted.teaching.pairs) - len(parser.teaching.pairs)
    click.echo(f"Found queries for {learned} of {len(examples)} questions", err=True)


def _examples(questions: Path, answers: Path) -> list[Example]:
    examples = []
    lines = zip(*read_in_step(questions, answers), strict=True)
    for number, (question, answer) in enumerate(lines, start=1):
        if question.strip():
            with naming(f"{answers}: line {number}"):
                examples.append(Example(question, Gold.from_json(answer)))
    return examples
