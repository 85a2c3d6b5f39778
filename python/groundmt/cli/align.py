from pathlib import Path

import click

from groundmt import _native
from groundmt.cli import options
from groundmt.cli.streams import print_text
from groundmt.data.parallel import in_step
from groundmt.translation import alignment


@click.command()
@click.argument("bitext", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.argument("target", type=options.input_file, required=False)
@click.option(
    "--symmetrization",
    type=click.Choice(_native.align.SYMMETRIZATIONS),
    default=alignment.DEFAULT_SYMMETRIZATION,
    help="How the links of the two directions are merged.",
)
@options.threads
def command(bitext: str, target: Path | None, symmetrization: str, threads: int | None) -> None:
    """Link the words of tokenised sentence pairs.

    BITEXT has a `source ||| target` line for each pair; or give the source and the TARGET side
    as two files. Prints a line of `i-j` links for each pair, counting words from 0.

    Example: groundmt align corpus.de-en > corpus.links
    """
    if target:
        sides = [alignment.read_corpus(path) for path in (bitext, target)]
        sources, targets = in_step([bitext, target], sides, _native.text.Corpus.trimmed)
    else:
        sources, targets = alignment.read_bitext(bitext, threads=threads)
    links = alignment.align(sources, targets, symmetrization=symmetrization, threads=threads)
    print_text(alignment.format_alignments(links))
