"""How likely each symbol is to yield a word, for words of the treebank and unknown ones."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import nsmallest
from typing import NamedTuple, TypeVar

Counts = Mapping[str, Mapping[str, float]]
_Key = TypeVar("_Key")

_SUFFIX_LETTERS = 4
_FEWEST_RARE_WORDS = 100
"""Unknown words are like those seen once, or in a small treebank like so many of the rarest."""
# How many observations each more general estimate is worth.
_SUFFIX_PRIOR = 15
_WORD_PRIOR = 1
_TAG_PRIOR = 2
_CASE_PRIOR = 1
# Given a word, anything less likely than this is ruled out, unless it was seen.
_LEAST_TAG = 1e-3
_LEAST_SYMBOL = 1e-4

_PLAIN = str.maketrans("’‘“”–—", "''\"\"--")
_TREEBANK_FORMS = {"cannot": "can", "``": '"', "''": '"'}


class Spelling(NamedTuple):
    form: str
    case: str
    """Empty where it says nothing: in the first word, or a sentence that has only one case."""


def spellings(words: Sequence[str]) -> Iterator[Spelling]:
    forms = [unicodedata.normalize("NFC", word.lower()).translate(_PLAIN) for word in words]
    # Treebanks have `do n't`, where tokenizers for translation give `don 't`.
    for position, form in enumerate(forms):
        if form == "'t" and position and forms[position - 1].endswith("n"):
            forms[position - 1 : position + 1] = forms[position - 1][:-1], "n't"
    text = "".join(words)
    is_cased, is_first = not text.islower() and not text.isupper(), True
    for word, form in zip(words, forms, strict=True):
        case = _case(word) if is_cased and not is_first else ""
        yield Spelling(_TREEBANK_FORMS.get(form, form), case)
        is_first = is_first and not word[0].isalpha()


def _case(word: str) -> str:
    if word == word.lower():
        return "lower"
    return "upper" if word.isupper() and len(word) > 1 else "title"


def _signatures(form: str) -> Iterator[str]:
    """Ever narrower classes of words."""
    has = any(map(str.isalpha, form)), any(map(str.isdigit, form)), "-" in form, "." in form
    shape = "".join(str(int(each)) for each in has)
    yield ""
    yield shape
    for length in range(1, min(_SUFFIX_LETTERS + 1, len(form) - 1)):
        yield shape + form[-length:]


def smoothed(
    counts: Mapping[_Key, float], general: Mapping[_Key, float], weight: float
) -> dict[_Key, float]:
    """Relative frequencies, after adding `weight` observations shared out as `general` says."""
    total = sum(counts.values()) + weight
    shares = {key: weight * share / total for key, share in general.items()}
    for key, count in counts.items():
        shares[key] = shares.get(key, 0) + count / total
    return shares


class WordList:
    """The words of a grammar that lists them all, as `words[word][symbol]`."""

    def __init__(self, words: Counts) -> None:
        self.words = words

    def stored(self) -> dict[str, Counts]:
        return {"words": self.words}

    def spellings(self, words: Sequence[str]) -> Iterator[Spelling]:
        return (Spelling(word, "") for word in words)

    def probabilities(self, spelling: Spelling) -> Mapping[str, float]:
        return self.words.get(spelling.form, {})


class Lexicon:
    """P(word | symbol), by Bayes' rule from a smoothed P(symbol | word).

    A symbol is an annotated tag. The estimate backs off to the word's plain tags, and from there
    to the tags of the rarest words with the same shape and ending (Brants 2000).
    """

    def __init__(self, words: Counts, cases: Counts, labels: Mapping[str, str | None]) -> None:
        """Takes the counts `words[form][symbol]` and `cases["tag form"][case]`."""
        self.words, self._cases = words, cases
        self._tags = {symbol: label or "" for symbol, label in labels.items()}
        self._totals: dict[str, float] = defaultdict(int)
        self._rare: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(int))
        self._tag_cases: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(int))
        types: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(int))
        frequencies = {form: sum(symbols.values()) for form, symbols in words.items()}
        rare = nsmallest(_FEWEST_RARE_WORDS, frequencies.values())[-1]
        for form, symbols in words.items():
            signatures = list(_signatures(form)) if frequencies[form] <= rare else []
            for symbol, count in symbols.items():
                self._totals[symbol] += count
                types[self._tags[symbol]][symbol] += 1
                for signature in signatures:
                    self._rare[signature][self._tags[symbol]] += count / frequencies[form]
        self._symbols = {tag: smoothed(symbols, {}, 0) for tag, symbols in types.items()}
        for key, seen in cases.items():
            for case in seen:
                self._tag_cases[key.partition(" ")[0]][case] += 1

    def stored(self) -> dict[str, Counts]:
        return {"words": self.words, "cases": self._cases}

    spellings = staticmethod(spellings)

    def probabilities(self, spelling: Spelling) -> Mapping[str, float]:
        counts = self.words.get(spelling.form, {})
        tags = self._tag_shares(spelling.form)
        general = {
            symbol: tags[tag] * share
            for tag in tags
            if tags[tag] >= _LEAST_TAG
            for symbol, share in self._symbols[tag].items()
        }
        cases = {tag: self._case_probability(spelling, tag) for tag in tags}
        seen = max(sum(counts.values()), 1)
        return {
            symbol: min(1, share * seen / self._totals[symbol]) * cases[self._tags[symbol]]
            for symbol, share in smoothed(counts, general, _TAG_PRIOR).items()
            if share >= _LEAST_SYMBOL or symbol in counts
        }

    def _tag_shares(self, form: str) -> dict[str, float]:
        shares = smoothed(self._rare[""], {}, 0)
        for signature in _signatures(form):
            if signature in self._rare:
                shares = smoothed(self._rare[signature], shares, _SUFFIX_PRIOR)
        counts: dict[str, float] = defaultdict(int)
        for symbol, count in self.words.get(form, {}).items():
            counts[self._tags[symbol]] += count
        return smoothed(counts, shares, _WORD_PRIOR)

    def _case_probability(self, spelling: Spelling, tag: str) -> float:
        form, case = spelling
        if not case:
            return 1
        general = smoothed(self._tag_cases[tag], {case: 1 / 3}, 1)
        return smoothed(self._cases.get(f"{tag} {form}", {}), general, _CASE_PRIOR)[case]
