"""Probabilistic context-free grammars, and parsing with them."""

import logging
import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import inf, log
from typing import Any, NamedTuple, Self

from groundmt import _native, progress
from groundmt.data import files
from groundmt.data.arguments import several
from groundmt.data.tokenizer import checked_sentence
from groundmt.errors import InputError, naming
from groundmt.syntax.estimation import estimate
from groundmt.syntax.lexicon import Lexicon, Spelling, WordList
from groundmt.syntax.pcfg_files import from_json, to_json
from groundmt.syntax.rules import BinaryRules, Production, binarized, read_productions
from groundmt.syntax.trees import Tree

MAX_WORDS = 100
"""A longer sentence gets a flat tree, as time grows with the cube of the length."""

_SENTENCES_AT_ONCE = 2000
_log = logging.getLogger(__name__)


class Parse(NamedTuple):
    tree: Tree
    log_probability: float | None
    """Natural. None where the sentence has no parse, so that its tree is flat or empty."""


class ParseForest:
    """All the parses of a sentence. `Forest.from_native(forest.native)` shows the hypergraph."""

    def __init__(self, trees: _native.hypergraph.KBest) -> None:
        self._trees = trees
        self.native = trees.forest()

    def kbest(self, k: int) -> list[Parse]:
        """Up to `k` distinct trees, best first."""
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}")
        texts = self._trees.texts(range(self._trees.find(min(k, sys.maxsize))))
        return [Parse(Tree.parse(text), self._trees.score(n)) for n, text in enumerate(texts)]

    def log_probability(self) -> float:
        """Of the sentence: the sum over its derivations."""
        return self._inside("log", -inf)

    def count_derivations(self) -> float:
        return self._inside("count", 0.0)

    def _inside(self, semiring: str, zero: float) -> float:
        return self.native.inside_outside(semiring)[0][-1] if self.native.node_count else zero


class Pcfg:
    """Make one with `train`, `from_rules` or `load`. It parses tokenised sentences."""

    def __init__(self, rules: BinaryRules, lexicon: Lexicon | WordList) -> None:
        self._rules, self._lexicon = rules, lexicon
        symbols = rules.bottom_up()
        numbers = self._numbers = {symbol: number for number, symbol in enumerate(symbols)}
        self._native = _native.syntax.Pcfg(
            [rules.labels[symbol] for symbol in symbols],
            numbers[rules.start],
            [
                (numbers[parent], numbers[left], numbers[right[0]] if right else None, log(p))
                for parent, (left, *right), p in rules.rules
            ],
        )
        self._tags = lru_cache(1 << 16)(self._find_tags)

    @classmethod
    def train(cls, trees: Iterable[Tree]) -> Self:
        """Estimate an annotated, markovised grammar that knows what to do with unknown words."""
        return cls(*estimate(trees))

    @classmethod
    def from_rules(
        cls, rules: Iterable[tuple[str, Sequence[str], float]], start: str | None = None
    ) -> Self:
        """Rules such as `("S", "NP VP", 0.8)`. Whatever no rule rewrites is a word.

        The start symbol is by default `ROOT`, or else `S`, or else the first rule's.
        """
        binary, words = binarized(rules, start)
        return cls(binary, WordList(words))

    @classmethod
    def load(cls, path: files.PathLike) -> Self:
        """Read what `save` wrote, or lines of `parent TAB children TAB probability`."""
        text = files.read_text(path)
        if text.lstrip().startswith("{"):
            return cls._from_json(text, path)
        with naming(path):
            return cls.from_rules(read_productions(text))

    @classmethod
    def _from_json(cls, text: str, name: object) -> Self:
        with naming(name):
            return cls(*from_json(text, name))

    def save(self, path: files.PathLike) -> None:
        """Write one JSON file, compressed if the name says so."""
        files.write_lines(path, [to_json(self._rules, self._lexicon)])

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_json, (to_json(self._rules, self._lexicon), "the pickle")

    def parse(self, sentence: str) -> Tree:
        """The most probable tree, or a flat one. Its words are the sentence's tokens."""
        return self.parse_all([sentence], threads=1)[0].tree

    def parse_all(self, sentences: Iterable[str], *, threads: int | None = None) -> list[Parse]:
        """Each sentence's best parse. See `count_flat_trees`."""
        sentences = list(map(checked_sentence, several(sentences)))
        found = self._native.parse(list(map(self._tagged, sentences)), threads)
        return [
            Parse(*best) if best else Parse(Tree.flat(sentence), None)
            for sentence, best in zip(sentences, found, strict=True)
        ]

    def trees(self, sentences: Sequence[str], *, threads: int | None = None) -> list[Tree]:
        """The trees of a corpus, with progress and one warning that counts the flat ones."""
        parses: list[Parse] = []
        with progress.step("Parsing", len(sentences)) as advance:
            for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
                batch = sentences[start : start + _SENTENCES_AT_ONCE]
                parses += self.parse_all(batch, threads=threads)
                advance(len(batch))
        warn_of_flat_trees(count_flat_trees(parses), len(parses))
        return [parse.tree for parse in parses]

    def forest(self, sentence: str, *, beam: float = inf) -> ParseForest:
        """Keeps the edges of each derivation whose log probability is within `beam` of the best."""
        if not beam >= 0:
            raise InputError(f"the beam must be at least 0, not {beam}")
        if len(sentence.split()) > MAX_WORDS:
            raise InputError(f"a forest is for sentences of up to {MAX_WORDS} words")
        return ParseForest(self._native.trees(self._tagged(sentence), beam))

    def rules(self) -> list[Production]:
        """The binary and unary rules above the words, with annotated symbols."""
        return list(self._rules.rules)

    def tag_probabilities(self, sentence: str) -> list[dict[str, float]]:
        """For each word, P(word | symbol) for the symbols that yield it."""
        spellings = self._lexicon.spellings(sentence.split())
        return [dict(self._lexicon.probabilities(spelling)) for spelling in spellings]

    def _find_tags(self, spelling: Spelling) -> _native.syntax.Tags:
        found = self._lexicon.probabilities(spelling).items()
        return _native.syntax.Tags([(self._numbers[symbol], log(p)) for symbol, p in found])

    def _tagged(self, sentence: str) -> tuple[str, list[_native.syntax.Tags]]:
        words = sentence.split()
        spellings = self._lexicon.spellings(words if len(words) <= MAX_WORDS else [])
        return sentence, list(map(self._tags, spellings))


def count_flat_trees(parses: Iterable[Parse]) -> int:
    return sum(bool(tree) and log_probability is None for tree, log_probability in parses)


def warn_of_flat_trees(flat: int, sentences: int) -> None:
    if flat:
        message = "%d of %d sentences got a flat tree: they have no parse, or over %d words"
        _log.warning(message, flat, sentences, MAX_WORDS)
