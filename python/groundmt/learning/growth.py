"""Grows a model by an in-domain grammar and language model, made of the pairs that it learns."""

import math
import random
from collections.abc import Iterator, Sequence
from zlib import crc32

from groundmt.learning.lessons import Lesson
from groundmt.translation.alignment import align
from groundmt.translation.decoder import Decoder
from groundmt.translation.extraction import Extractor
from groundmt.translation.grammar import Rule
from groundmt.translation.language_model import LanguageModel
from groundmt.translation.model import Model, Pair

_NAME = "InDomain"
_LM_NAME = f"{_NAME}LanguageModel"
_LM_ORDER = 4
_FOLDS = 10
# A word's translation in the general corpus is a hint if its probability is above 5%.
_LEAST_LIKELY_HINT = 1.3

# The weights that the new features start from, on the scale of `training.INITIAL_WEIGHTS`.
GROWTH_WEIGHTS = {
    f"{_NAME}_CountEF": 0.1,
    f"{_NAME}_EgivenFCoherent": -0.1,
    f"{_NAME}_IsSingletonF": -0.01,
    f"{_NAME}_IsSingletonFE": -0.01,
    f"{_NAME}_MaxLexEgivenF": -0.1,
    f"{_NAME}_MaxLexFgivenE": -0.1,
    f"{_NAME}_SampleCountF": -0.05,
    _LM_NAME: 0.1,
}

Links = list[tuple[int, int]]


class Growth:
    """The decoders that it makes share the weights of `general`, and so follow their changes."""

    def __init__(self, general: Decoder, pairs: Sequence[Pair], threads: int | None) -> None:
        self._general, self._threads = general, threads
        self._unweighted = general.with_weights({})
        self._aligned = list(zip(pairs, self._align(pairs), strict=True))

    def whole(self) -> Decoder:
        return self._decoder(self._aligned)

    def held_out(
        self, lessons: Sequence[Lesson], shuffler: random.Random
    ) -> Iterator[tuple[Lesson, Decoder]]:
        """The lessons in a random order, each with a decoder that has no pair with its source.

        Weights that saw a sentence decoded with its own rules would trust those far too much.
        """
        folds, words = _FOLDS if self._aligned else 1, self._general.words
        for fold in shuffler.sample(range(folds), folds):
            if inside := [
                lesson for lesson in lessons if _hash(words(lesson.source)) % folds == fold
            ]:
                others = [item for item in self._aligned if _hash(item[0][0]) % folds != fold]
                decoder = self._decoder(others)
                yield from ((lesson, decoder) for lesson in shuffler.sample(inside, len(inside)))

    def _decoder(self, aligned: Sequence[tuple[Pair, Links]]) -> Decoder:
        general = self._general
        if not aligned:
            return general
        pairs, links = zip(*aligned, strict=True)
        sources, targets = zip(*pairs, strict=True)
        rules = Extractor(sources, targets, links, loose=True, name=_NAME, threads=self._threads)
        lm = LanguageModel.train(targets, _LM_ORDER, threads=self._threads)
        language_models = {**general.language_models, _LM_NAME: lm}
        decoder = self._unweighted.with_parts([*general.rules, rules], language_models)
        decoder.weights = general.weights
        return decoder

    def _align(self, pairs: Sequence[Pair]) -> list[Links]:
        if not pairs:
            return []
        sources, targets = zip(*pairs, *self._hints(pairs), strict=True)
        links = align(sources, targets, threads=self._threads)
        return [_cover(links[n], len(target.split())) for n, (_, target) in enumerate(pairs)]

    def _hints(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Word pairs from the general corpus, which tell the aligner what few pairs cannot."""
        target_words = {word for _, target in pairs for word in target.split()}
        return [
            (word, " ".join(map(str, rule.target)))
            for word in sorted({word for source, _ in pairs for word in source.split()})
            for corpus in self._general.corpora
            for rule in corpus.word_rules(word)
            if _rarity(rule) < _LEAST_LIKELY_HINT and target_words.issuperset(rule.target)
        ]


def without_growth(model: Model) -> Decoder:
    """The decoder less what an earlier `Growth` added to it."""
    decoder = model.decoder
    if not model.learned:
        return decoder
    general = {name: lm for name, lm in decoder.language_models.items() if name != _LM_NAME}
    return decoder.with_parts(decoder.rules[:-1], general)


def _rarity(rule: Rule) -> float:
    """-log10 of the target side's probability, in cdec's features or in the standard ones."""
    standard = -rule.features.get("TargetGivenSource", 0) / math.log(10)
    return rule.features.get("EgivenFCoherent", standard)


def _cover(links: Links, target_length: int) -> Links:
    """Links each unaligned target word as its neighbour is, so that rules do not lose it."""
    partners = {target: source for source, target in links}
    return links + [
        (source, target)
        for target in range(target_length)
        if target not in partners
        and (source := partners.get(target - 1, partners.get(target + 1))) is not None
    ]


def _hash(source: str) -> int:
    return crc32(source.encode())
