import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.measure import Measurement, Runner, shell
from benchmarks.report import hardware
from benchmarks.survey.files import Files
from benchmarks.survey.jobs import CALLS, COMMANDS
from benchmarks.survey.timing import script

BASE_SIZE = 10


@click.command(context_settings={"show_default": True})
@click.option("--only", default="", metavar="REGEX", help="Run just the jobs that match.")
@click.option("--size", "sizes", multiple=True, type=float, default=[1, 40], help="Input sizes.")
@click.option(
    "--work",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=Path.home() / ".cache/groundmt-benchmarks/survey",
    help="Holds the inputs, and each job's script and output.",
)
def main(only: str, sizes: tuple[float, ...], work: Path) -> None:
    """Time each command and public call once at each size, and print a Markdown table.

    Example: python -m benchmarks.survey --only 'parser|Pcfg'
    """
    click.echo(f"| Job | {' | '.join(f'Size {size:g}: s (CPU s), MB' for size in sizes)} |")
    click.echo("|---" * (1 + len(sizes)) + "|")
    for job in filter(re.compile(only).search, COMMANDS + CALLS):
        costs = (_measure(job, work, size) for size in sizes)
        cells = (f"{c.seconds:.3f} ({c.cpu_seconds:.2f}), {c.peak_bytes / 1e6:.0f}" for c in costs)
        click.echo(f"| `{job}` | {' | '.join(cells)} |")
    click.echo(f"\nHardware: {hardware()}.")


def _measure(job: str, work: Path, size: float) -> Measurement:
    runner, name = Runner(work, work / "runs", repeats=1, ours_only=True), f"{job[:100]} {size:g}"
    with TemporaryDirectory(dir=work) as scratch:
        out = Path(scratch, "out")
        if job in COMMANDS:
            return runner.measure(name, script(job, Files(work, size, BASE_SIZE), out))
        timing = sys.executable, "-m", "benchmarks.survey.timing"
        return runner.measure_inside(name, shell(*timing, work, size, BASE_SIZE, job, out))


main(prog_name="python -m benchmarks.survey")
