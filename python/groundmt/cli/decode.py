import logging
import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import click

from groundmt.cli import models, options
from groundmt.cli.streams import input_batches, print_lines, print_lists
from groundmt.errors import naming
from groundmt.translation.decoder import Decoder, SearchSettings, is_too_long
from groundmt.translation.grammar import Grammar
from groundmt.translation.language_model import LanguageModel
from groundmt.translation.rule_features import RuleFunction
from groundmt.translation.search_settings import SEARCHES
from groundmt.translation.segments import Segment, is_segment, read_segment
from groundmt.translation.weights import Weights

_DEFAULTS = SearchSettings()

logger = logging.getLogger(__name__)


@click.command()
@click.option(
    "--grammar", type=options.input_file, multiple=True, help="In cdec's format, or *.bin."
)
@click.option(
    "--lm",
    type=options.input_file,
    multiple=True,
    help="ARPA or binary. The features are LanguageModel, LanguageModel2 and so on.",
)
@click.option("--weights", type=options.input_file, required=True, help="`name value` lines.")
@click.option(
    "--search",
    type=click.Choice(SEARCHES),
    default=_DEFAULTS.search,
    help="`stacks` is phrase-based; `tree` takes source trees.",
)
@click.option(
    "--reordering-limit", type=int, default=_DEFAULTS.reordering_limit, help="0: monotone."
)
@click.option(
    "--table-limit",
    type=click.IntRange(min=0),
    default=_DEFAULTS.table_limit,
    help="Translations of a phrase, for `stacks`. 0: all.",
)
@click.option(
    "--pop-limit", type=click.IntRange(min=0), default=_DEFAULTS.pop_limit, help="0: none."
)
@click.option("--label-limit", type=int, help="Labels kept over a span, for `chart`.")
@click.option("--max-span", type=int, default=_DEFAULTS.max_span, help="Words a rule may cover.")
@click.option("--goal", default=_DEFAULTS.goal, help="The label of a whole sentence.")
@click.option("--glue/--no-glue", default=True, help="Add S → X and S → S X.")
@click.option("--pass-through/--no-pass-through", default=True, help="Let any word be copied.")
@click.option("--word-penalty/--no-word-penalty", default=True, help="Add the WordPenalty feature.")
@click.option("--phrase-penalty", is_flag=True, help="Add the PhrasePenalty feature.")
@click.option("--sparse-features", is_flag=True, help="List them even if none has a weight.")
@click.option("--seg", is_flag=True, help='Read `<seg grammar="FILE" id="N"> words </seg>` lines.')
@models.rule_features
@options.kbest
@options.list_format
@options.threads
def command(
    grammar: tuple[Path, ...],
    lm: tuple[Path, ...],
    weights: Path,
    pop_limit: int,
    table_limit: int,
    seg: bool,
    rule_features: dict[str, RuleFunction],
    kbest: int | None,
    list_format: str,
    threads: int | None,
    **search: Any,
) -> None:
    """Decode tokenised standard input with cdec's files, feature names and scales.

    Example: groundmt decode --grammar rules.gz --lm lm.arpa --weights weights < input.de
    """
    if not grammar and not seg:
        raise click.UsageError("give --grammar, or --seg for input that names its own grammars")
    settings = SearchSettings(
        pop_limit=pop_limit or None, table_limit=table_limit or None, **search
    )
    if not (feature_weights := Weights.load(weights)):
        logger.warning("%s holds no weights, so every translation scores 0", weights)
    language_models = [LanguageModel.load(path, threads=threads) for path in lm]
    decoder = Decoder(
        map(_load_grammar, grammar),
        language_models,
        feature_weights,
        settings,
        rule_features=rule_features,
    )
    for segments in _segment_batches(seg, kbest or 1, threads):
        sentences = [segment.sentence for segment in segments]
        rules = [Grammar.load(s.grammar) if s.grammar else None for s in segments]
        lists = decoder.kbest_all(sentences, kbest or 1, rules=rules, threads=threads)
        for segment, entries in zip(segments, lists, strict=True):
            words = decoder.words(segment.sentence)
            if not entries and words.strip() and not is_too_long(words):
                logger.warning("sentence %s has no derivation of [%s]", segment.id, settings.goal)
        if kbest is None:
            print_lines(decoder.best_texts(sentences, lists))
        else:
            ids = (segment.id or "" for segment in segments)
            print_lists(lists, ids, list_format, feature_weights, threads)


def _load_grammar(path: Path) -> Grammar:
    if not (grammar := Grammar.load(path)):
        logger.warning("%s holds no rules", path)
    return grammar


def _segment_batches(seg: bool, k: int, threads: int | None) -> Iterator[list[Segment]]:
    """Every segment gets an id: its own, or else its line's number from 0."""
    number = 0
    for batch in input_batches(k):
        # A sentence's own grammar is large, so hold only a few for each thread.
        lines, size = iter(batch), 4 * (threads or os.cpu_count() or 1) if seg else len(batch)
        while part := list(islice(lines, size)):
            segments = []
            for line in part:
                if number == 0 and not seg and is_segment(line):
                    logger.warning("without --seg, <seg> tags are translated as words")
                with naming(f"standard input: line {number + 1}"):
                    segment = read_segment(line) if seg else Segment(line)
                segments.append(replace(segment, id=segment.id or str(number)))
                number += 1
            yield segments
