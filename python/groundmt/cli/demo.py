from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from groundmt.cli import options
from groundmt.experiment.run import run_experiment
from groundmt.experiment.worlds import DEMO_NOTICE


@click.command()
@click.option("--out", type=options.output_path, help="Keep the models and results in this folder.")
@options.seed
@options.threads
def command(out: Path | None, seed: int, threads: int | None) -> None:
    """Run the whole experiment on a small bundled world, with no download.

    Example: groundmt demo --out demo
    """
    # Windows cannot delete the models while they are mapped.
    with nullcontext(out) if out else TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        click.echo(run_experiment("demo", folder, seed=seed, threads=threads))
    click.echo(DEMO_NOTICE)
