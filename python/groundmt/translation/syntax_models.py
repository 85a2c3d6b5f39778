"""What a tree-to-string or string-to-tree decoder needs, apart from its language model."""

from collections.abc import Iterable
from typing import Literal

from groundmt import _native
from groundmt.syntax.trees import Tree
from groundmt.translation.aligned_text import Alignments, Sentences, aligned_text
from groundmt.translation.decoder_parts import DecoderParts
from groundmt.translation.extraction import Extractor
from groundmt.translation.grammar import Grammar
from groundmt.translation.search_settings import SearchSettings
from groundmt.translation.tree_rules import TreeRuleSettings, extract_tree_rules

# Rounded from weights tuned on small-enja's development set; the two directions came out alike.
_SHARED_WEIGHTS = {
    "LanguageModel": 0.1,
    "LanguageModel_OOV": -1.0,
    "PassThrough": -0.1,
    "WordPenalty": -0.1,
    "TreeRule": 0.01,
    "EgivenF": -0.05,
    "FgivenE": -0.05,
    "RuleGivenLabel": 0.015,
    "LexFgivenE": -0.045,
    "RareRule": -0.03,
    "NoSourceWords": -0.015,
}
WORD_RULE_WEIGHTS = {
    "CountEF": 0.015,
    "SampleCountF": -0.02,
    "EgivenFCoherent": -0.035,
    "MaxLexEgivenF": -0.02,
    "MaxLexFgivenE": -0.045,
}
TREE_TO_STRING_WEIGHTS = (
    _SHARED_WEIGHTS | WORD_RULE_WEIGHTS | {"BackOff": -0.05, "BackOffSwap": -0.01}
)
STRING_TO_TREE_WEIGHTS = (
    _SHARED_WEIGHTS | WORD_RULE_WEIGHTS | {"Glue": -0.03, "Fragment": -0.03, "GuessedTag": -0.02}
)
TREE_TO_STRING_SETTINGS = SearchSettings(search="tree")


def tree_to_string(
    sources: Sentences,
    targets: Sentences,
    source_trees: Iterable[Tree],
    alignments: Alignments,
    *,
    settings: TreeRuleSettings | None = None,
    threads: int | None = None,
) -> DecoderParts:
    """From tokenised pairs and their links. Its decoder takes `tree_input(tree)`."""
    rules = _rules(sources, targets, source_trees, alignments, "source", settings, threads)
    return DecoderParts(rules, dict(TREE_TO_STRING_WEIGHTS), TREE_TO_STRING_SETTINGS)


def string_to_tree(
    sources: Sentences,
    targets: Sentences,
    target_trees: Iterable[Tree],
    alignments: Alignments,
    *,
    settings: TreeRuleSettings | None = None,
    threads: int | None = None,
) -> DecoderParts:
    """From tokenised pairs and their links. `target_tree` gives a translation's tree."""
    rules = _rules(sources, targets, target_trees, alignments, "target", settings, threads)
    search = SearchSettings(goal=_native.ghkm.GOAL, max_span=20, label_limit=8)
    return DecoderParts(rules, dict(STRING_TO_TREE_WEIGHTS), search)


def _rules(
    sources: Sentences,
    targets: Sentences,
    trees: Iterable[Tree],
    alignments: Alignments,
    side: Literal["source", "target"],
    settings: TreeRuleSettings | None,
    threads: int | None,
) -> list[Grammar | Extractor]:
    """The tree rules, and rules for single words whatever their labels."""
    sources, targets, links = aligned_text(sources, targets, alignments)
    return [
        extract_tree_rules(
            sources, targets, trees, links, side=side, settings=settings, threads=threads
        ),
        Extractor(sources, targets, links, max_symbols=1, max_gaps=0, threads=threads),
    ]
