"""Hiero rules and phrase pairs, extracted on demand from an indexed, word-aligned corpus."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, count, islice, takewhile
from typing import Self

from groundmt import _native, progress
from groundmt.data.arguments import several
from groundmt.data.files import PathLike, replacing
from groundmt.data.pickling import reduced_through_file
from groundmt.errors import InputError
from groundmt.translation.aligned_text import Alignments, Sentences, aligned_text
from groundmt.translation.grammar import Grammar, Rule
from groundmt.translation.relatives import KnownWords

SAMPLE_SIZE = 300
MAX_SPAN = 15
MAX_SYMBOLS = 5
MAX_GAPS = 2
MAX_PHRASE_LENGTH = 7
FEATURE_SETS = ("cdec", "standard")

_SENTENCES_PER_THREAD = 8
_SENTENCES_PER_READ = 1024
_WORD_RULES = 8


class Extractor:
    """Indexes tokenised sentence pairs and their (source, target) links, counted from 0.

    Each source pattern's rules come from an even sample of `sample_size` of its matches, or from
    all for None. A rule covers at most `max_span` words on either side, and its source side has
    at most `max_symbols` words and gaps. With `loose`, phrases and gaps may begin or end with an
    unaligned word. The `features` are "cdec"'s or the "standard" ones, and `reordering` adds those
    of lexicalised reordering to rules without gaps. With a `name`, the features are `NAME_CountEF`
    and so on, and `NAME` counts the rules, so that one decoder can weigh several corpora apart.
    `max_translations` keeps only that many of each source side's commonest rules.
    """

    def __init__(
        self,
        sources: Sentences,
        targets: Sentences,
        alignments: Alignments,
        *,
        sample_size: int | None = SAMPLE_SIZE,
        max_span: int = MAX_SPAN,
        max_symbols: int = MAX_SYMBOLS,
        max_gaps: int = MAX_GAPS,
        loose: bool = False,
        features: str = "cdec",
        reordering: bool = False,
        max_translations: int | None = None,
        name: str | None = None,
        threads: int | None = None,
    ) -> None:
        if name is not None and name.split() != [name]:
            raise InputError(f"expected a name without white space, not {name!r}")
        parts = aligned_text(sources, targets, alignments)
        sizes = sample_size, max_span, max_symbols, max_gaps
        settings = *sizes, loose, features, reordering, max_translations
        with progress.step("Indexing the corpus"):
            self.native = _native.grammar.Extractor(*parts, settings, name, threads)

    @classmethod
    def of_phrases(
        cls,
        sources: Sentences,
        targets: Sentences,
        alignments: Alignments,
        *,
        max_length: int = MAX_PHRASE_LENGTH,
        sample_size: int | None = SAMPLE_SIZE,
        loose: bool = True,
        features: str = "standard",
        reordering: bool = True,
        max_translations: int | None = None,
        name: str | None = None,
        threads: int | None = None,
    ) -> Self:
        """An extractor of phrase pairs with at most `max_length` words on either side."""
        if not 1 <= max_length <= (longest := _native.grammar.MOST_SYMBOLS):
            raise InputError(f"max_length must be from 1 to {longest}, not {max_length}")
        return cls(
            sources,
            targets,
            alignments,
            sample_size=sample_size,
            max_span=max_length,
            max_symbols=max_length,
            max_gaps=0,
            loose=loose,
            features=features,
            reordering=reordering,
            max_translations=max_translations,
            name=name,
            threads=threads,
        )

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Map a saved index into memory, with the settings it was built with."""
        extractor = cls.__new__(cls)
        extractor.native = _native.grammar.Extractor.load(path)
        return extractor

    def save(self, path: PathLike) -> None:
        with replacing(path) as scratch:
            self.native.save(scratch)

    def __reduce__(self) -> tuple[object, ...]:
        return reduced_through_file(self)

    @property
    def feature_names(self) -> list[str]:
        return self.native.feature_names()

    @cached_property
    def known_words(self) -> KnownWords:
        """The words of the source side."""
        return KnownWords(self.native.source_counts())

    def word_rules(self, word: str) -> list[Rule]:
        """The commonest few rules that translate this word alone."""
        if word not in self._word_rules:
            rules = (rule for rule in self.rules_for(word) if len(rule.source) == 1)
            self._word_rules[word] = list(islice(rules, _WORD_RULES))
        return self._word_rules[word]

    @cached_property
    def _word_rules(self) -> dict[str, list[Rule]]:
        return {}

    def rules_for(self, sentences: str | Iterable[str], *, threads: int | None = None) -> Grammar:
        """The distinct rules for a tokenised sentence, or for several."""
        rules = _native.grammar.DistinctRules(self.native)
        return Grammar.from_native(rules.new_for(list(_each(sentences)), threads))

    def stream_rules_for(
        self, sentences: str | Iterable[str], *, threads: int | None = None
    ) -> Iterator[Grammar]:
        """The rules of `rules_for` in parts, for input whose rules would not fit in memory."""
        rules, remaining = _native.grammar.DistinctRules(self.native), _each(sentences)
        at_once = _SENTENCES_PER_THREAD * max(threads or os.cpu_count() or 1, 1)
        with progress.step("Extracting rules") as advance:
            while batch := list(islice(remaining, at_once)):
                yield Grammar.from_native(rules.new_for(batch, threads))
                advance(len(batch))

    def stream_all_rules(self, *, threads: int | None = None) -> Iterator[Grammar]:
        """Every rule that any sentence could get, in parts."""
        firsts = count(step=_SENTENCES_PER_READ)
        parts = (self.native.source_sentences(first, _SENTENCES_PER_READ) for first in firsts)
        return self.stream_rules_for(chain.from_iterable(takewhile(bool, parts)), threads=threads)


def _each(sentences: str | Iterable[str]) -> Iterator[str]:
    return iter([sentences] if isinstance(sentences, str) else several(sentences))
