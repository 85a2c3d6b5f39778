from pathlib import Path
from typing import Any

import click

from groundmt.cli import models, options
from groundmt.cli.feedback import FeedbackOptions, feedback_options
from groundmt.cli.learning import given, learning_options
from groundmt.learning.adaptation import adapt
from groundmt.learning.learners import LEARNERS
from groundmt.translation.model import MODEL_FOLDER, load


@click.command()
@models.folder
@feedback_options
@click.option("--out", type=options.output_path, required=True, help="The model folder to write.")
@click.option("--learner", type=click.Choice(list(LEARNERS)), default="rebol")
@click.option("--grow/--no-grow", default=True, help="Learn new rules too; else as in the paper.")
@learning_options
@models.rule_features
@options.seed
@options.threads
@options.scheduler
def command(
    folder: Path, out: Path, threads: int | None, scheduler: str | None, **settings: Any
) -> None:
    """Learn from a task's feedback on the model's own translations.

    `query` and `sql` approve a translation if its parse finds the right answer, and `match` if it
    is the right query. `human` asks you. A module:function gets an example and a translation, and
    gives True, False or a reward. The learner rampion needs no task. After a kill or Ctrl-C, the
    same command goes on from the last finished epoch.

    \b
    Example: groundmt adapt model --source questions.de --task query --parser parser \\
               --database facts.pl --answers answers.jsonl --out adapted
    """
    inputs = FeedbackOptions.taken_from(settings)
    MODEL_FOLDER.check_free(out)
    functions = settings.pop("rule_features")
    model = load(folder, rule_features=functions)
    with inputs.opened(out, threads, ["adapt", folder, functions, settings]) as (examples, judge):
        chosen = given(settings)
        adapt(model, examples, judge, threads=threads, scheduler=scheduler, **chosen).save(out)
