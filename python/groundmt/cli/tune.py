from pathlib import Path
from typing import Any

import click

from groundmt.cli import models, options
from groundmt.learning.tuning.judges import METRICS
from groundmt.learning.tuning.models import LIST_LENGTH, tune
from groundmt.learning.tuning.weights import ITERATIONS, OPTIMIZERS
from groundmt.translation.model import load


@click.command()
@models.folder
@click.option("--source", type=options.input_file, required=True, help="Text not trained on.")
@click.option(
    "--reference",
    type=options.input_file,
    required=True,
    multiple=True,
    help="Its translation. Repeat for several.",
)
@click.option("--out", type=options.output_path, required=True, help="The model folder to write.")
@click.option("--optimizer", type=click.Choice(list(OPTIMIZERS)), default="mert")
@click.option("--metric", type=click.Choice(METRICS), default="bleu")
@click.option("--sparse-features", is_flag=True, help="Tune those too; not with MERT.")
@click.option("--envelopes", is_flag=True, help="Forest MERT: add each forest's envelopes.")
@click.option("--iterations", type=click.IntRange(min=1), default=ITERATIONS, help="At most.")
@click.option("--kbest", "k", type=int, default=LIST_LENGTH, help="The length of each list.")
@models.rule_features
@options.seed
@options.threads
@options.scheduler
def command(
    folder: Path, source: Path, reference: tuple[Path, ...], out: Path, **settings: Any
) -> None:
    """Tune a model's weights on sentences with references.

    Example: groundmt tune model --source dev.de --reference dev.en --out tuned
    """
    with models.making(out):
        model = load(folder, rule_features=settings.pop("rule_features"))
        examples = models.read_examples(source, reference, trees=model.takes_trees)
        tune(model, examples, **settings).save(out)
