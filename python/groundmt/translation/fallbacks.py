"""Rules for a word that the corpora lack or hardly know, borrowed from its relatives."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product

from groundmt.translation.extraction import Extractor
from groundmt.translation.grammar import Grammar, Rule
from groundmt.translation.relatives import Relative

# The weights that these rules' features start from, on the scale of `training.INITIAL_WEIGHTS`.
FALLBACK_WEIGHTS = {
    "Drop": -1.5,
    "FallbackSpelling": -0.1,
    "FallbackEnding": -0.3,
    "FallbackCompound": -0.3,
    "FallbackHalf": -1.2,
    "FallbackLetters": -0.1,
}

_RARE_COUNT = 2
_LONGEST_WORD = 60
_FORMS = 3
_SPLITS = 2
_PART_TRANSLATIONS = 4
_CACHED_WORDS = 10_000


class Fallbacks:
    def __init__(self, corpora: Sequence[Extractor]) -> None:
        # Not a method, whose cache would keep this object alive in a cycle.
        self._for_word = lru_cache(_CACHED_WORDS)(lambda word: _borrowed(word, corpora))

    def rules_for(self, words: Iterable[str]) -> list[Grammar]:
        return list(filter(None, map(self._for_word, dict.fromkeys(words))))


def _borrowed(word: str, corpora: Sequence[Extractor]) -> Grammar | None:
    count = sum(corpus.known_words.counts.get(word, 0) for corpus in corpora)
    if count > _RARE_COUNT or len(word) > _LONGEST_WORD or any(map(str.isdigit, word)):
        return None
    rules = [rule for corpus in corpora for rule in _from_forms(word, corpus)]
    return Grammar(rules + [rule for corpus in corpora[:1] for rule in _from_parts(word, corpus)])


def _from_forms(word: str, corpus: Extractor) -> Iterator[Rule]:
    for form in corpus.known_words.forms(word)[:_FORMS]:
        kind = "FallbackEnding" if form.letters else "FallbackSpelling"
        for rule in corpus.word_rules(form.words[0]):
            yield _joined(word, [rule], kind, form)


def _from_parts(word: str, corpus: Extractor) -> Iterator[Rule]:
    for split in corpus.known_words.splits(word)[:_SPLITS]:
        first, second = (corpus.word_rules(part)[:_PART_TRANSLATIONS] for part in split.words)
        for rules in product(first, second):
            yield _joined(word, rules, "FallbackCompound", split)
        for rule in first + second:
            yield _joined(word, [rule], "FallbackHalf", split)


def _joined(word: str, rules: Sequence[Rule], kind: str, relative: Relative) -> Rule:
    features = Counter({kind: 1, "FallbackLetters": relative.letters})
    for rule in rules:
        features.update(rule.features)
    return Rule([word], [symbol for rule in rules for symbol in rule.target], features)
