from pathlib import Path
from typing import Any

import click

from groundmt.cli import models, options
from groundmt.data.parallel import ParallelText
from groundmt.data.tokenizer import KINDS
from groundmt.learning.feedback import Example
from groundmt.learning.tuning.weights import OPTIMIZERS
from groundmt.syntax.preordering import METHODS
from groundmt.training.models import MODELS
from groundmt.training.pipeline import CHARACTER_LM_ORDER, OPTIMIZER, train
from groundmt.training.sides import tree_side
from groundmt.translation.training import LM_ORDER


@click.command()
@click.option("--source", type=options.input_file, required=True, help="One sentence a line.")
@click.option("--target", type=options.input_file, required=True, help="Their translations.")
@click.option("--out", type=options.output_path, required=True, help="The model folder to write.")
@click.option("--model", type=click.Choice(list(MODELS)), default="hiero")
@click.option(
    "--tokenizer",
    type=click.Choice(KINDS),
    default="words",
    help="`words` is for raw text; `none` splits at spaces only; `characters` is for spelling "
    "normalisation and transliteration.",
)
@click.option("--preorder", type=click.Choice(METHODS), help="Reorder sources before all else.")
@click.option(
    "--syntax",
    metavar="PCFG",
    type=options.input_file,
    help="Parses the side whose trees are needed. Without it, that side's files hold trees.",
)
@models.rule_features
@click.option(
    "--monolingual",
    type=options.input_file,
    multiple=True,
    help="More text in the target language, for one more language model. Repeat for several.",
)
@click.option(
    "--lm-order",
    type=click.IntRange(min=1),
    show_default=f"{LM_ORDER}, or {CHARACTER_LM_ORDER} for characters",
    help="N-gram length.",
)
@click.option(
    "--tune-source",
    type=options.input_file,
    show_default="held out of the training text",
    help="Sentences to tune on.",
)
@click.option(
    "--tune-reference",
    type=options.input_file,
    multiple=True,
    help="Their translations. Repeat for several.",
)
@click.option("--no-tune", is_flag=True, help="Keep the initial weights.")
@click.option("--optimizer", type=click.Choice(list(OPTIMIZERS)), default=OPTIMIZER)
@options.seed
@options.threads
def command(
    source: Path,
    target: Path,
    out: Path,
    tune_source: Path | None,
    tune_reference: tuple[Path, ...],
    no_tune: bool,
    **settings: Any,
) -> None:
    """Train and tune a translation model on raw parallel text.

    Example: groundmt train --source train.de --target train.en --out model
    """
    if bool(tune_source) != bool(tune_reference):
        raise click.UsageError("give both --tune-source and --tune-reference, or neither")
    if tune_source and no_tune:
        raise click.UsageError("--no-tune leaves no use for --tune-source")
    side = None if settings["syntax"] else tree_side(settings["model"], settings["preorder"])
    trees = {"source": source, "target": target}.get(side or "")
    with models.making(out):
        tune: bool | list[Example] = not no_tune
        if tune_source:
            tune = models.read_examples(tune_source, tune_reference, trees=side == "source")
        text = ParallelText(*models.read_sides([source, target], trees))
        train(text, tune=tune, **settings).save(out)
