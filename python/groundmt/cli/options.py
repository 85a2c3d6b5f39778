"""Options that several commands share."""

from pathlib import Path

import click

input_file = click.Path(exists=True, dir_okay=False, path_type=Path)
# Loading says why a folder is missing, and where a killed save has left it.
input_folder = click.Path(file_okay=False, path_type=Path)
output_path = click.Path(path_type=Path)

threads = click.option(
    "--threads", type=click.IntRange(1, 1024), show_default="all cores", help="Threads to use."
)
seed = click.option("--seed", type=click.IntRange(0, 2**63), default=0, help="Random seed.")
declaration = click.option(
    "--declaration",
    type=input_file,
    help="Rules that derive relations from the facts. Facts in geobase's schema need none.",
)
kbest = click.option(
    "--kbest",
    type=click.IntRange(min=1),
    help="Print up to this many distinct translations, as `id ||| text ||| features ||| score`.",
)
list_format = click.option(
    "--format",
    "list_format",
    type=click.Choice(["cdec", "moses"]),
    default="cdec",
    help="With --kbest: `name=value`, or Moses's `name= value`.",
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on this dask cluster, such as tcp://HOST:8786."
)
