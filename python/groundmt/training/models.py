"""The kinds of model, each a function from an aligned corpus to its rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from groundmt import _native
from groundmt.syntax.trees import Tree
from groundmt.training import stages
from groundmt.translation import syntax_models
from groundmt.translation.aligned_text import aligned_text
from groundmt.translation.decoder_parts import DecoderParts
from groundmt.translation.extraction import Extractor
from groundmt.translation.initial_weights import PHRASE_WEIGHTS, STANDARD_HIERO_WEIGHTS
from groundmt.translation.search_settings import SearchSettings
from groundmt.translation.tree_rules import extract_tree_rules

# In fewer pairs, common words often lack links, and loose rules would drop them.
_PAIRS_FOR_LOOSE = 100
# Loose rules are many. On small-enja's development set, keeping all is slower and no better.
_HIERO_TRANSLATIONS = 20
_PHRASE_TRANSLATIONS = 50
_BACK_OFF_SAMPLE = 100
# Characters hardly move, and a useful context is longer than a useful phrase of words.
_CHARACTER_SYMBOLS = 7
_CHARACTER_SPAN = 12
_CHARACTER_POP_LIMIT = 50
# With the weights for words, a language model of a small corpus would drop rare letters.
_CHARACTER_WEIGHTS = {
    "CountEF": 0.05,
    "EgivenFCoherent": -0.2,
    "Glue": -0.02,
    "LanguageModel": 0.1,
    "LanguageModel_OOV": -1.0,
    "MaxLexEgivenF": -0.1,
    "MaxLexFgivenE": -0.1,
    "PassThrough": -0.5,
    "SampleCountF": -0.05,
    "WordPenalty": -0.2,
}
_HINT_COPIES = 5

HIERO_SETTINGS = SearchSettings(pop_limit=100, phrase_penalty=True)
PHRASE_SETTINGS = SearchSettings(
    search="stacks", pop_limit=100, reordering_limit=12, phrase_penalty=True
)


@dataclass(frozen=True)
class AlignedCorpus:
    """Sentences as the decoder gets and gives them, and their word links."""

    sources: list[str]
    targets: list[str]
    alignments: _native.text.Alignments
    trees: list[Tree]
    """Of the side that needs them, if any."""
    characters: bool
    """The tokens are characters."""

    @classmethod
    def of(
        cls,
        sources: list[str],
        targets: list[str],
        trees: list[Tree],
        *,
        characters: bool,
        threads: int | None,
    ) -> Self:
        # Most lines have most letters, so a small corpus does not show which belong together.
        hints = sorted(_tokens(sources) & _tokens(targets)) * _HINT_COPIES if characters else []
        alignments = stages.links(sources + hints, targets + hints, threads)
        corpus = cls(sources, targets, alignments, trees, characters)
        return corpus.subset(range(len(sources))) if hints else corpus

    def subset(self, pairs: Sequence[int]) -> Self:
        sources, targets = ([side[n] for n in pairs] for side in (self.sources, self.targets))
        alignments = _native.text.Alignments(self.alignments[n] for n in pairs)
        trees = [self.trees[n] for n in pairs] if self.trees else []
        return type(self)(sources, targets, alignments, trees, self.characters)


def _tokens(lines: Sequence[str]) -> set[str]:
    return {token for line in lines for token in line.split()}


def hiero(corpus: AlignedCorpus, threads: int | None) -> DecoderParts:
    sides = corpus.sources, corpus.targets, corpus.alignments
    # Loose rules keep what has no link: particles at the end of a sentence, or an added letter.
    if not corpus.characters:
        loose = len(corpus.sources) >= _PAIRS_FOR_LOOSE
        rules = Extractor(
            *sides,
            loose=loose,
            features="standard",
            max_translations=_HIERO_TRANSLATIONS,
            threads=threads,
        )
        return DecoderParts([rules], STANDARD_HIERO_WEIGHTS, HIERO_SETTINGS)
    rules = Extractor(
        *sides,
        max_span=_CHARACTER_SPAN,
        max_symbols=_CHARACTER_SYMBOLS,
        max_gaps=0,
        loose=True,
        threads=threads,
    )
    settings = SearchSettings(max_span=_CHARACTER_SYMBOLS, pop_limit=_CHARACTER_POP_LIMIT)
    return DecoderParts([rules], _CHARACTER_WEIGHTS, settings)


def phrase(corpus: AlignedCorpus, threads: int | None) -> DecoderParts:
    loose = corpus.characters or len(corpus.sources) >= _PAIRS_FOR_LOOSE
    sides = corpus.sources, corpus.targets, corpus.alignments
    rules = Extractor.of_phrases(
        *sides, loose=loose, max_translations=_PHRASE_TRANSLATIONS, threads=threads
    )
    limit = 0 if corpus.characters else PHRASE_SETTINGS.reordering_limit
    return DecoderParts([rules], PHRASE_WEIGHTS, replace(PHRASE_SETTINGS, reordering_limit=limit))


def string_to_tree(corpus: AlignedCorpus, threads: int | None) -> DecoderParts:
    sides = corpus.sources, corpus.targets, corpus.trees, corpus.alignments
    return syntax_models.string_to_tree(*sides, threads=threads)


def tree_to_string(corpus: AlignedCorpus, threads: int | None) -> DecoderParts:
    sources, targets, links = aligned_text(corpus.sources, corpus.targets, corpus.alignments)
    if len(sources) < _PAIRS_FOR_LOOSE:
        return syntax_models.tree_to_string(sources, targets, corpus.trees, links, threads=threads)
    rules = extract_tree_rules(
        sources, targets, corpus.trees, links, side="source", threads=threads
    )
    # Hiero rules that fit the tree's brackets serve where its labels are rare or wrong. They
    # include the rules for single words.
    back_off = Extractor(
        sources,
        targets,
        links,
        sample_size=_BACK_OFF_SAMPLE,
        max_gaps=1,
        loose=True,
        features="standard",
        max_translations=_HIERO_TRANSLATIONS,
        threads=threads,
    )
    weights = syntax_models.TREE_TO_STRING_WEIGHTS
    own = {n: w for n, w in weights.items() if n not in syntax_models.WORD_RULE_WEIGHTS}
    standard = {name: STANDARD_HIERO_WEIGHTS[name] for name in back_off.feature_names}
    return DecoderParts([rules, back_off], standard | own, syntax_models.TREE_TO_STRING_SETTINGS)


MODELS: dict[str, Callable[[AlignedCorpus, int | None], DecoderParts]] = {
    "hiero": hiero,
    "phrase": phrase,
    "string-to-tree": string_to_tree,
    "tree-to-string": tree_to_string,
}
