"""An n-best list as a forest, with features of its words."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from sys import intern
from typing import TYPE_CHECKING

from groundmt import _native
from groundmt.data.arguments import several
from groundmt.data.nbest import Hypothesis
from groundmt.data.tokenizer import checked_sentence
from groundmt.errors import InputError
from groundmt.translation.forest import Forest
from groundmt.translation.kbest import MAX_K, KBest
from groundmt.translation.weights import Weights

if TYPE_CHECKING:
    import regex

SCORE, LENGTH = "Score", "Length"
MAX_TOKENS = 10_000
# A longer source says little about any one word, and would give it as many features.
_MOST_PAIRED_WORDS = 100
# The length of the vector of a word's pairs with the source's words.
_PAIR_SIZE = 2.0

_Edge = tuple[list[int], list[str | int], list[tuple[str, float]]]


def tokenise(text: str) -> str:
    """Unlike a model's tokenizer it drops nothing, since any mark may matter to the task."""
    return " ".join(map(_split_chunk, text.split()))


class NBestList:
    """Hypotheses that differ only in spacing count as the first of them."""

    def __init__(self, source: str, hypotheses: Sequence[Hypothesis | str]) -> None:
        self.source = tokenise(checked_sentence(source))
        self.originals: dict[str, Hypothesis] = {}
        """By tokenised text, in the system's order."""
        self.rows: list[tuple[str, dict[str, float]]] = []
        """Each entry's tokenised text, and its features but for those of its words."""
        given = [
            Hypothesis(entry) if isinstance(entry, str) else entry
            for entry in several(hypotheses, "hypotheses")
        ]
        if len({entry.score is None for entry in given}) > 1:
            raise InputError("some of its hypotheses have a score, and some have none")
        for rank, entry in enumerate(given, start=1):
            text = tokenise(entry.text)
            if (length := len(text.split())) > MAX_TOKENS:
                raise InputError(f"a hypothesis has {length:,} tokens; the limit is {MAX_TOKENS:,}")
            if self.originals.setdefault(text, entry).text == entry.text:
                features = {intern(f"Given:{n}"): value for n, value in entry.features.items()}
                score = -math.log(rank) if entry.score is None else entry.score
                self.rows.append((text, features | {SCORE: score, LENGTH: length}))

    def original_text(self, tokenised: str) -> str:
        return self.originals[tokenised].text

    def forest(self, scales: Mapping[str, float], *, sparse: bool, words: bool) -> Forest:
        """The features in `scales` are dense, and are divided by them. Others need `sparse`.

        Dense and word features are differences from the first entry's. That changes no order, but
        keeps tables small, and keeps a large common part from drowning 32-bit sums.
        """
        if not self.rows:
            return Forest([], 0)
        (first_text, first), edges = self.rows[0], list[_Edge]()
        nodes = _WordNodes(self.source, first_text) if words else None
        for text, features in self.rows:
            values = [(n, (features.get(n, 0) - first.get(n, 0)) / s) for n, s in scales.items()]
            if sparse:
                values += [item for item in features.items() if item[0] not in scales]
            tails = nodes.of(text) if nodes else []
            edges.append((tails, [*range(len(tails))] if nodes else [*text.split()], values))
        below = [[edge] for edge in nodes.edges] if nodes else []
        return Forest.from_native(_native.hypergraph.Forest([*below, edges]))


class _WordNodes:
    """A node for each word and each bigram, so that its features are stored once for the list."""

    def __init__(self, source: str, first_text: str) -> None:
        words = sorted(set(source.lower().split()))
        self._sources = words if len(words) <= _MOST_PAIRED_WORDS else []
        self._numbers: dict[tuple[str, ...], int] = {}
        self.edges: list[_Edge] = []
        """Each node's one edge."""
        opposite: defaultdict[str, float] = defaultdict(float)
        for node in self._bigrams(first_text):
            (word,), _, features = self.edges[node]
            for name, value in *features, *self.edges[word][2]:
                opposite[name] -= value
        self._less_first = self._add((), ([], [], list(opposite.items())))

    def of(self, text: str) -> list[int]:
        return [*self._bigrams(text), self._less_first]

    def _bigrams(self, text: str) -> list[int]:
        known, pairs = self._numbers, pairwise(["<s>", *text.split()])
        return [known[pair] if pair in known else self._add_bigram(*pair) for pair in pairs]

    def _add_bigram(self, before: str, word: str) -> int:
        if (word,) not in self._numbers:
            # Rounded to a binary fraction, so that sums of it cancel exactly.
            share = round(256 * _PAIR_SIZE / math.sqrt(len(self._sources) or 1)) / 256
            pairs = [(f"Pair:{source} {word.lower()}", share) for source in self._sources]
            self._add((word,), ([], [word], [(f"Word:{word}", 1.0), *pairs]))
        features = [(f"Bigram:{before.lower()} {word.lower()}", 1.0)]
        return self._add((before, word), ([self._numbers[word,]], [0], features))

    def _add(self, key: tuple[str, ...], edge: _Edge) -> int:
        self._numbers[key] = len(self.edges)
        self.edges.append(edge)
        return self._numbers[key]


def ranked(forest: Forest, weights: Weights, k: int = MAX_K, *, distinct: bool = True) -> KBest:
    return Forest.from_native(forest.native.reweighted(weights.native)).kbest(k, distinct=distinct)


@lru_cache(maxsize=1 << 16)
def _split_chunk(chunk: str) -> str:
    return " ".join(_token_pattern().findall(unicodedata.normalize("NFC", chunk)))


@cache
def _token_pattern() -> "regex.Pattern[str]":
    import regex

    # Scripts without spaces are split into characters.
    return regex.compile(r"(?V1)[\w--\p{Han}--\p{Hiragana}--\p{Katakana}--\p{Thai}]+|\X")
