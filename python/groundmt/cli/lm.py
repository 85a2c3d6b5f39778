"""`groundmt lm`"""

from pathlib import Path

import click

from groundmt import progress
from groundmt.cli import options
from groundmt.cli.streams import print_text
from groundmt.data.files import STANDARD_INPUT, check_replaceable
from groundmt.translation.language_model import MAX_ORDER, LanguageModel, starts_language_model

_output_file = click.Path(dir_okay=False, path_type=Path)


@click.group("lm")
def command() -> None:
    """Train, score with and convert n-gram language models.

    Example: groundmt lm train --order 5 --out en.lm < train.en
    """


@command.command()
@click.option("--order", type=click.IntRange(1, MAX_ORDER), default=5, help="Longest n-gram.")
@click.option(
    "--out",
    type=_output_file,
    required=True,
    help="The model: ARPA if named *.arpa (or .arpa.gz, .bz2, .xz), else binary.",
)
@options.threads
def train(order: int, out: Path, threads: int | None) -> None:
    """Estimate a modified Kneser-Ney model from tokenised text on standard input.

    Example: groundmt lm train --order 5 --out en.lm < train.en
    """
    check_replaceable(out, "language model", starts_language_model)
    with progress.step("Estimating the language model"):
        LanguageModel.train_file(STANDARD_INPUT, order, threads=threads).save(out, threads=threads)


@command.command()
@click.argument("model", metavar="LM", type=options.input_file)
@click.option("--perplexity", is_flag=True, help="Print only the perplexity of the whole text.")
@options.threads
def score(model: Path, perplexity: bool, threads: int | None) -> None:
    """Print the log10 probability of each line of tokenised text on standard input.

    Example: groundmt lm score en.lm < test.en
    """
    text = LanguageModel.load(model, threads=threads).score_file(STANDARD_INPUT, threads=threads)
    if perplexity:
        click.echo(f"{text.perplexity:.4f}")
        click.echo(f"{text.unknown_words} of {text.words} words are unknown", err=True)
    else:
        print_text(["%.6f\n" * len(text.scores) % tuple(text.scores)])


@command.command()
@click.argument("source", metavar="IN", type=options.input_file)
@click.argument("destination", metavar="OUT", type=_output_file)
@options.threads
def convert(source: Path, destination: Path, threads: int | None) -> None:
    """Convert between ARPA and binary. OUT is ARPA if it is named *.arpa (or .arpa.gz, .bz2, .xz).

    Example: groundmt lm convert en.arpa.gz en.lm
    """
    check_replaceable(destination, "language model", starts_language_model, [source])
    with progress.step("Converting the language model"):
        LanguageModel.load(source, threads=threads).save(destination, threads=threads)
