from pathlib import Path
from typing import Any

import click

from groundmt.cli import options
from groundmt.cli.learning import given, learning_options
from groundmt.experiment.run import run_experiment
from groundmt.experiment.seeds import run_seeds
from groundmt.experiment.worlds import KINDS


@click.command()
@click.argument("name")
@click.option("--out", type=options.output_path, required=True, help="The folder for all it makes.")
@click.option(
    "--model",
    type=click.Choice(KINDS),
    help="Make the baseline a tuned model of this kind, as `groundmt train` does.",
)
@click.option("--systems", help="The rows after the baseline's, such as exec+grow,rebol+grow.")
@click.option("--grow/--no-grow", default=True, help="Without it, only the paper's rows run.")
@learning_options
@options.seed
@click.option(
    "--seeds",
    type=click.IntRange(1, 1000),
    default=1,
    help="Run with this many seeds from --seed on, and print means and standard deviations.",
)
@options.threads
@options.scheduler
def command(
    name: str, out: Path, systems: str | None, seed: int, seeds: int, **settings: Any
) -> None:
    """Run the experiment of Riezler, Simianer and Haas (2014), and print its tables.

    NAME is your own FILE.toml, or geoquery, geoquery-sql, nlmaps or free917, which download about
    25 MB once. Run it again to resume: finished stages are reused.

    Example: groundmt experiment geoquery --out geoquery
    """
    rows = None if systems is None else systems.replace(",", " ").split()
    chosen = given({**settings, "systems": rows})
    if seeds == 1:
        click.echo(run_experiment(name, out, seed=seed, **chosen))
    else:
        click.echo(run_seeds(name, out, range(seed, seed + seeds), **chosen))
