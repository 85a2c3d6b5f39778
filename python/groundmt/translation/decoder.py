"""The decoder, for tokenised text."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any, Self, overload

from groundmt import _native
from groundmt.data.arguments import checked_kind, several
from groundmt.data.tokenizer import checked_sentence
from groundmt.errors import InputError
from groundmt.translation.extraction import Extractor
from groundmt.translation.fallbacks import Fallbacks
from groundmt.translation.forest import Forest
from groundmt.translation.glossary import Glossary
from groundmt.translation.grammar import Grammar
from groundmt.translation.kbest import KBest, checked_k
from groundmt.translation.language_model import LanguageModel
from groundmt.translation.rule_features import RuleFeature, RuleFunction
from groundmt.translation.search_settings import SearchSettings as SearchSettings
from groundmt.translation.weights import Weights

MAX_WORDS = _native.decoder.MAX_WORDS
is_sparse_feature = _native.decoder.is_sparse_feature

_OWN_FEATURES = (
    *("Glue", "PassThrough", "Drop", "BackOff", "BackOffSwap"),
    *("WordPenalty", "PhrasePenalty", "Distortion"),
)
# Enough to keep the threads busy. Each sentence's forest is held until its batch is done.
_SENTENCES_AT_ONCE = 1000

_Input = tuple[str, list[_native.grammar.Grammar], list[str], str | None]
"""A sentence, its own rules, its glossary terms, and the translation to force."""

logger = logging.getLogger(__name__)


class Decoder:
    """Searches for the translations that score best under rules, language models and weights.

    In a list, language models have the features `LanguageModel`, `LanguageModel2` and so on; a
    mapping names them. Each has a second feature, with `_OOV` added, that counts unknown words.
    `rule_features` maps the names of further features to functions of a `Rule`.
    """

    def __init__(
        self,
        rules: Grammar | Extractor | Iterable[Grammar | Extractor],
        language_models: LanguageModel | Iterable[LanguageModel] | Mapping[str, LanguageModel] = (),
        weights: Mapping[str, float] | None = None,
        settings: SearchSettings | None = None,
        *,
        rule_features: Mapping[str, RuleFunction | RuleFeature] | None = None,
        glossary: Glossary | None = None,
    ) -> None:
        parts = [rules] if isinstance(rules, Grammar | Extractor) else several(rules, "grammars")
        self.rules = [checked_kind(part, (Grammar, Extractor), "a Grammar") for part in parts]
        self.language_models = _by_feature_name(language_models)
        self.weights = Weights(weights)
        self.settings = settings or SearchSettings()
        self.rule_features = {
            name: function if isinstance(function, RuleFeature) else RuleFeature(name, function)
            for name, function in (rule_features or {}).items()
        }
        self._check_feature_names()
        self.glossary = glossary or Glossary()
        self._fallbacks = Fallbacks(self.corpora) if self.settings.fallbacks else None
        self._native = _native.decoder.Decoder(
            [source.native for source in self.rules],
            [(name, lm.native) for name, lm in self.language_models.items()],
            list(self.rule_features.items()),
            self.settings,
        )

    def _check_feature_names(self) -> None:
        """Two features of one name would be added up, and share a weight."""
        if self.rule_features:
            taken = {*_OWN_FEATURES, *(name for part in self.rules for name in part.feature_names)}
            taken.update(lm + ending for lm in self.language_models for ending in ("", "_OOV"))
            if names := sorted(taken.intersection(self.rule_features)):
                raise InputError(f"the model has a feature {names[0]}; give yours another name")

    @property
    def corpora(self) -> list[Extractor]:
        """Those of `rules` that are indexed corpora."""
        return [source for source in self.rules if isinstance(source, Extractor)]

    def with_weights(self, weights: Mapping[str, float]) -> Self:
        """A decoder with a copy of `weights`, which shares all else, caches included."""
        decoder = object.__new__(type(self))
        vars(decoder).update(vars(self))
        decoder.weights = Weights(weights)
        return decoder

    def with_settings(self, **changes: Any) -> Self:
        """A decoder whose `SearchSettings` differ in these fields."""
        return self._with(settings=replace(self.settings, **changes))

    def with_parts(
        self,
        rules: Iterable[Grammar | Extractor],
        language_models: Iterable[LanguageModel] | Mapping[str, LanguageModel],
    ) -> Self:
        """A decoder like this one, with other rules and language models."""
        return self._with(rules=rules, language_models=language_models)

    def with_rule_features(self, functions: Mapping[str, RuleFunction]) -> Self:
        """A decoder with these features too."""
        return self._with(rule_features={**self.rule_features, **functions})

    def with_glossary(self, glossary: Glossary) -> Self:
        decoder = self.with_weights(self.weights)
        decoder.glossary = glossary
        return decoder

    @contextmanager
    def keeping_rules(self) -> Iterator[None]:
        """Corpora cache more rules meanwhile, for sentences that are decoded again and again."""
        for corpus in self.corpora:
            corpus.native.keep_rules(True)
        try:
            yield
        finally:
            for corpus in self.corpora:
                corpus.native.keep_rules(False)

    def _with(self, **changes: Any) -> Self:
        return type(self)(**self._arguments() | changes)

    def _arguments(self) -> dict[str, Any]:
        parts = "rules", "language_models", "weights", "settings", "rule_features", "glossary"
        return {part: getattr(self, part) for part in parts}

    def __reduce__(self) -> tuple[Callable[[], Self], tuple[()]]:
        return partial(type(self), **self._arguments()), ()

    @overload
    def translate(self, text: str, *, threads: int | None = None) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, text: Iterable[str], *, threads: int | None = None) -> list[str]: ...
    def translate(
        self, text: str | Iterable[str], *, threads: int | None = None
    ) -> str | list[str]:
        """The best translation of a sentence, or of each of several.

        It is empty if the rules do not cover the sentence. A sentence of more than `MAX_WORDS`
        words comes back unchanged, with a warning.
        """
        if isinstance(text, str):
            return self.translate([text], threads=threads)[0]
        sentences, texts = iter(several(text)), []
        while batch := list(islice(sentences, _SENTENCES_AT_ONCE)):
            texts += self.best_texts(batch, self.kbest_all(batch, 1, threads=threads))
        return texts

    def kbest(self, sentence: str, k: int, *, rules: Grammar | None = None) -> KBest:
        """The `k` best distinct translations. `rules` apply to this sentence alone."""
        (native,) = self._search([self._input(sentence, rules)], alternatives=checked_k(k) > 1)
        return KBest(native, k)

    def kbest_all(
        self,
        sentences: Sequence[str],
        k: int,
        *,
        rules: Sequence[Grammar | None] | None = None,
        threads: int | None = None,
    ) -> list[KBest]:
        """`kbest` for each sentence, on all cores. One over `MAX_WORDS` gets an empty list."""
        sentences = list(map(checked_sentence, several(sentences)))
        own_rules = [None] * len(sentences) if rules is None else rules
        inputs = [
            self._input(sentence if is_translatable(self.words(sentence)) else "", grammar)
            for sentence, grammar in zip(sentences, own_rules, strict=True)
        ]
        lists = self._search(inputs, alternatives=checked_k(k) > 1, find=k, threads=threads)
        return [KBest(native, k) for native in lists]

    def forest(self, sentence: str, *, rules: Grammar | None = None) -> Forest:
        """All the derivations that survive pruning."""
        (native,) = self._search([self._input(sentence, rules)], alternatives=True)
        return Forest.from_native(native.forest())

    def best_texts(self, sentences: Sequence[str], lists: Sequence[KBest]) -> list[str]:
        """Each list's first text, or what `translate` gives in its place."""
        return [
            kbest.texts_at([0])[0] if kbest else self._untranslated(sentence)
            for sentence, kbest in zip(sentences, lists, strict=True)
        ]

    def words(self, sentence: str) -> str:
        """The input, less its brackets if it is a tree."""
        return _native.ghkm.input_words(sentence) if self.settings.search == "tree" else sentence

    def force(self, sentence: str, translation: str) -> KBest:
        """The best derivation of this very translation, as a list of one, or of none.

        Nothing is pruned. The language models, which score all its derivations alike, are left out.
        """
        for text in self.words(sentence), translation:
            if is_too_long(text):
                raise InputError(f"a sentence may have {MAX_WORDS} words at most: {text:.40}…")
        inputs = [self._input(sentence, None, translation)]
        weights, sparse = self.weights.native, self.settings.sparse_features
        return KBest(self._without_lms.search(inputs, weights, sparse, False, 1, None)[0], 1)

    def _untranslated(self, sentence: str) -> str:
        return words if is_too_long(words := self.words(sentence)) else ""

    @cached_property
    def _without_lms(self) -> _native.decoder.Decoder:
        return self.with_parts(self.rules, ())._native

    def _input(self, sentence: str, rules: Grammar | None, forced: str | None = None) -> _Input:
        own = [] if rules is None else [rules]
        sentence = self.glossary.mark(checked_sentence(sentence))
        if terms := self.glossary.terms_in(sentence):
            own.append(self.glossary.rules_for(terms))
        if self._fallbacks:
            words = self.words(sentence).split()
            own += self._fallbacks.rules_for(word for word in words if word not in terms)
        return sentence, [grammar.native for grammar in own], terms, forced

    def _search(
        self, inputs: list[_Input], *, alternatives: bool, find: int = 1, threads: int | None = None
    ) -> list[_native.hypergraph.KBest]:
        weights, sparse = self.weights.native, self.settings.sparse_features
        return self._native.search(inputs, weights, sparse, alternatives, find, threads)


def is_too_long(sentence: str) -> bool:
    return len(sentence) > MAX_WORDS and len(sentence.split(maxsplit=MAX_WORDS)) > MAX_WORDS


def is_translatable(sentence: str) -> bool:
    """Whether it is within the length limit. If not, a warning is logged."""
    if too_long := is_too_long(sentence):
        logger.warning("not translated, as it has over %d words: %.40s…", MAX_WORDS, sentence)
    return not too_long


def _by_feature_name(
    models: LanguageModel | Iterable[LanguageModel] | Mapping[str, LanguageModel],
) -> dict[str, LanguageModel]:
    if isinstance(models, Mapping):
        return dict(models)
    listed = [models] if isinstance(models, LanguageModel) else several(models, "language models")
    listed = [checked_kind(lm, LanguageModel, "a LanguageModel") for lm in listed]
    return {f"LanguageModel{n if n > 1 else ''}": lm for n, lm in enumerate(listed, start=1)}
