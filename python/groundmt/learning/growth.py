"""Grows a model by an in-domain grammar and language model, made of the pairs that it learns."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from zlib import crc32

from groundmt.learning.lessons import Lesson
from groundmt.translation.alignment import align
from groundmt.translation.decoder import Decoder
from groundmt.translation.extraction import Extractor
from groundmt.translation.grammar import Rule
from groundmt.translation.kbest import KBest
from groundmt.translation.language_model import LanguageModel
from groundmt.translation.model import Model, Pair
from groundmt.translation.weights import Weights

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
    def __init__(self, general: Decoder, pairs: Sequence[Pair], threads: int | None) -> None:
        """`general` is best without weights, which every decoder made from it would copy."""
        self._general, self._threads = general, threads
        self._aligned = list(zip(pairs, self._align(pairs), strict=True))

    def whole(self, weights: Mapping[str, float]) -> Decoder:
        return self._decoder(self._aligned).with_weights(weights)

    def held_out(
        self, lessons: Sequence[Lesson], weights: Weights, shuffler: random.Random, *, k: int
    ) -> Iterator[tuple[Lesson, KBest]]:
        """The lessons in a random order, each decoded without the pairs that have its source, and
        with `weights` as they then are.

        Weights that saw a sentence decoded with its own rules would trust those far too much.
        """
        folds, words = _FOLDS if self._aligned else 1, self._general.words
        for fold in shuffler.sample(range(folds), folds):
            if inside := [
                lesson for lesson in lessons if _hash(words(lesson.source)) % folds == fold
            ]:
                others = [item for item in self._aligned if _hash(item[0][0]) % folds != fold]
                decoder = self._decoder(others)
                decoder.weights = weights
                for lesson in shuffler.sample(inside, len(inside)):
                    yield lesson, decoder.kbest(lesson.source, k)

    def _decoder(self, aligned: Sequence[tuple[Pair, Links]]) -> Decoder:
        general = self._general
        if not aligned:
            return general.with_weights({})
        pairs, links = zip(*aligned, strict=True)
        sources, targets = zip(*pairs, strict=True)
        rules = Extractor(sources, targets, links, loose=True, name=_NAME, threads=self._threads)
        lm = LanguageModel.train(targets, _LM_ORDER, threads=self._threads)
        return general.with_parts(
            [*general.rules, rules], {**general.language_models, _LM_NAME: lm}
        )

    def _align(self, pairs: Sequence[Pair]) -> list[Links]:
        if not pairs:
            return []
        sources, targets = zip(*pairs, *self._hints(pairs), strict=True)
        links = align(sources, targets, threads=self._threads)
        return [_cover(links[n], *map(str.split, pair)) for n, pair in enumerate(pairs)]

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


def _cover(links: Links, sources: list[str], targets: list[str]) -> Links:
    """Links each unaligned target word as its neighbour is, so that rules do not lose it.

    A copied name takes in no neighbour, which would then follow it into every sentence.
    """
    linked = {target for _, target in links}
    partners = {target: source for source, target in links if sources[source] != targets[target]}
    return links + [
        (source, target)
        for target in range(len(targets))
        if target not in linked
        and (source := partners.get(target - 1, partners.get(target + 1))) is not None
    ]


def _hash(source: str) -> int:
    return crc32(source.encode())
