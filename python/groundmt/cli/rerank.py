"""`groundmt rerank`"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from groundmt.cli import options
from groundmt.cli.feedback import FeedbackOptions, feedback_options
from groundmt.cli.learning import given
from groundmt.cli.streams import print_lines
from groundmt.data.files import STANDARD_INPUT, read_lines
from groundmt.data.nbest import Hypothesis, read_nbest
from groundmt.errors import naming
from groundmt.learning.learners import LEARNERS
from groundmt.learning.reranking.reranker import RERANKER_FOLDER, load_reranker, with_lists
from groundmt.learning.reranking.training import train_reranker
from groundmt.learning.settings import LearningSettings

_LISTS = "Moses's or cdec's n-best lines, or JSON Lines."


@click.group()
def command() -> None:
    """Learn to choose from another system's n-best lists.

    Example: groundmt rerank apply reranker --source test.de --nbest test.nbest
    """


@command.command()
@click.option("--nbest", type=options.input_file, required=True, help=_LISTS)
@feedback_options
@click.option("--out", type=options.output_path, required=True, help="The folder to write.")
@click.option(
    "--learner", type=click.Choice(list(LEARNERS)), show_default="rebol; without a task, rampion"
)
@click.option(
    "--epochs", type=int, show_default=str(LearningSettings.epochs), help="The learner's."
)
@click.option(
    "--learning-rate",
    type=float,
    show_default=str(LearningSettings.learning_rate),
    help="Its step size for sparse features.",
)
@click.option(
    "--optimizer", metavar="[mert|mira|pro|xbleu]", help="A tuner, in place of a learner."
)
@click.option("--metric", metavar="[bleu|chrf]", help="What it maximises if there is no task.")
@click.option("--iterations", type=click.IntRange(min=1), help="The tuner's, at most.")
@click.option(
    "--word-features/--no-word-features",
    default=None,
    show_default="on, but for MERT",
    help="Add sparse features of words and word pairs.",
)
@options.seed
@options.threads
def train(nbest: Path, out: Path, threads: int | None, **settings: Any) -> None:
    """Train a reranker on a task's feedback, on references, or on both.

    The tasks are those of `groundmt adapt`. After a kill or Ctrl-C, the same command goes on.

    \b
    Example: groundmt rerank train --nbest train.nbest --source train.de \\
               --task mytask:is_good --out reranker
    """
    inputs = FeedbackOptions.taken_from(settings)
    RERANKER_FOLDER.check_free(out)
    lists = read_nbest(nbest)
    with inputs.opened(out, threads, ["rerank", nbest, settings]) as (examples, judge):
        train_reranker(lists, examples, judge, threads=threads, **given(settings)).save(out)


@command.command()
@click.argument("folder", metavar="RERANKER", type=options.input_folder)
@click.option("--source", type=options.input_file, required=True, help="One sentence a line.")
@click.option("--nbest", type=options.input_file, show_default="standard input", help=_LISTS)
@click.option("--kbest", type=click.IntRange(min=1), help="Print this many, as JSON Lines.")
def apply(folder: Path, source: Path, nbest: Path | None, kbest: int | None) -> None:
    """Print each sentence's best hypothesis, one a line.

    Example: groundmt rerank apply reranker --source test.de --nbest test.nbest
    """
    reranker, sources = load_reranker(folder), read_lines(source)
    lists = read_nbest(nbest or STANDARD_INPUT)
    if kbest is None:
        texts = reranker.best(sources, lists)
        print_lines(text.replace("\r", " ").replace("\n", " ") for text in texts)
        return
    for number, (sentence, hypotheses) in enumerate(with_lists(sources, lists)):
        with naming(f"the list with id {number}"):
            print_lines(_as_json(number, reranker.rerank(sentence, hypotheses)[:kbest]))


def _as_json(number: int, hypotheses: list[Hypothesis]) -> Iterator[str]:
    return (json.dumps({"id": number, **vars(entry)}, ensure_ascii=False) for entry in hypotheses)
