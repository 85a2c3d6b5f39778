import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from groundmt import _native
from groundmt.cli import options
from groundmt.data.files import STANDARD_INPUT, iter_lines
from groundmt.errors import naming
from groundmt.translation import extraction, moses
from groundmt.translation.alignment import read_alignments, read_bitext


@click.command()
@click.option(
    "--bitext", type=options.input_file, required=True, help="Tokenised `source ||| target` lines."
)
@click.option(
    "--alignment", type=options.input_file, required=True, help="A line of `i-j` links per pair."
)
@click.option(
    "--sample-size",
    type=click.IntRange(0, 2**32 - 1),
    default=extraction.SAMPLE_SIZE,
    help="Matches of each source pattern to extract from; 0 for all.",
)
@click.option(
    "--max-span",
    type=click.IntRange(1, _native.grammar.LONGEST_SPAN),
    default=extraction.MAX_SPAN,
    help="Words that a rule may cover, on either side.",
)
@click.option(
    "--max-symbols",
    type=click.IntRange(1, _native.grammar.MOST_SYMBOLS),
    default=extraction.MAX_SYMBOLS,
    help="Words and gaps on a rule's source side.",
)
@click.option(
    "--max-gaps",
    type=click.IntRange(0, _native.grammar.MOST_GAPS),
    default=extraction.MAX_GAPS,
    help="Gaps in a rule.",
)
@click.option("--phrases", is_flag=True, help="Phrase pairs with their reordering features.")
@click.option(
    "--max-length",
    type=click.IntRange(1, _native.grammar.MOST_SYMBOLS),
    default=extraction.MAX_PHRASE_LENGTH,
    help="With --phrases, the words on either side.",
)
@click.option(
    "--loose/--tight",
    default=None,
    show_default="loose with --phrases",
    help="Whether phrases may begin or end with an unaligned word.",
)
@click.option(
    "--features", type=click.Choice(extraction.FEATURE_SETS), show_default="standard with --phrases"
)
@click.option("--all", "whole", is_flag=True, help="Print all the corpus's rules; read no input.")
@click.option("--moses", "as_table", is_flag=True, help="With --phrases, print a phrase table.")
@options.threads
def command(
    bitext: Path,
    alignment: Path,
    sample_size: int,
    phrases: bool,
    whole: bool,
    as_table: bool,
    threads: int | None,
    **settings: Any,
) -> None:
    """Print the distinct Hiero rules or phrase pairs for the tokenised sentences on standard input.

    By default the rules are in cdec's format, with its seven features.

    Example: groundmt extract --bitext corpus.de-en --alignment corpus.links < test.de > rules
    """
    source_of = click.get_current_context().get_parameter_source
    given = {name: v for name, v in settings.items() if source_of(name) != ParameterSource.DEFAULT}
    if phrases and given.keys() & {"max_span", "max_symbols", "max_gaps"}:
        raise click.UsageError("--max-length is the only limit that goes with --phrases")
    if not phrases and (as_table or "max_length" in given):
        raise click.UsageError("--moses and --max-length need --phrases")
    corpus = *read_bitext(bitext, threads=threads), read_alignments(alignment, threads=threads)
    index = extraction.Extractor.of_phrases if phrases else extraction.Extractor
    with naming(alignment):
        extractor = index(*corpus, sample_size=sample_size or None, threads=threads, **given)
    del corpus  # The index has its own copy.
    if whole:
        parts = extractor.stream_all_rules(threads=threads)
    else:
        parts = extractor.stream_rules_for(iter_lines(STANDARD_INPUT), threads=threads)
    for rules in parts:
        if as_table:
            lines = moses.table_lines(rules, "both", threads=threads)
            sys.stdout.buffer.writelines(map(str.encode, lines))
        else:
            sys.stdout.buffer.writelines(rules.encoded(threads=threads))
        sys.stdout.buffer.flush()
        del rules  # Or it would stay in memory beside the next part.
