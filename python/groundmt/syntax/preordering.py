"""Puts source sentences into the target language's word order, before training and translating."""

import json
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from math import isfinite
from pathlib import Path
from typing import Self

from groundmt import _native
from groundmt.data import files
from groundmt.data.arguments import several
from groundmt.data.tokenizer import checked_sentence
from groundmt.errors import InputError, ModelError
from groundmt.syntax.head_final import head_final
from groundmt.syntax.patterns import apply_patterns, learn_patterns
from groundmt.syntax.pcfg import Pcfg
from groundmt.syntax.pcfg_files import DAMAGED_JSON
from groundmt.syntax.permutations import Links, permuted
from groundmt.syntax.trees import Tree

TREE_METHODS = ("head-final", "learned")
METHODS = ("reverse", *TREE_METHODS)

_PCFG_FILE = "preordering.pcfg"
_PATTERN_FILE = "preordering.json"
_TOPIC_MARKER = "は"


@dataclass(frozen=True)
class Preordering:
    """Takes tokenised sentences or trees. All methods but `reverse` parse a sentence with `pcfg`.

    >>> Preordering("reverse").reorder(["彼 は ホワイト ハウス を 訪問 した 。"])
    ['彼 は した 訪問 を ハウス ホワイト 。']
    """

    method: str
    pcfg: Pcfg | None = None
    patterns: Mapping[str, float] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"the pre-orderings are {', '.join(METHODS)}, not {self.method!r}")
        if (self.method == "learned") != (self.patterns is not None):
            raise InputError("patterns are for `learned` alone: make it with Preordering.learn")

    @classmethod
    def learn(
        cls,
        sources: Sequence[str | Tree],
        alignments: Sequence[Links] | _native.text.Alignments,
        pcfg: Pcfg | None = None,
        *,
        threads: int | None = None,
    ) -> Self:
        if len(sources := _checked(sources)) != len(alignments):
            raise InputError(f"there are {len(sources)} sentences but {len(alignments)} alignments")
        return cls(
            "learned", pcfg, learn_patterns(parsed(sources, pcfg, threads), iter(alignments))
        )

    @property
    def uses_trees(self) -> bool:
        return self.method in TREE_METHODS

    def permutations(
        self, sources: Sequence[str | Tree], *, threads: int | None = None
    ) -> list[list[int]]:
        """For each sentence, the positions of its words in their new order."""
        sources = _checked(sources)
        if not self.uses_trees:
            return [_reverse(words_of(source).split()) for source in sources]
        trees = parsed(sources, self.pcfg, threads)
        if self.patterns is None:
            return list(map(head_final, trees))
        return [apply_patterns(self.patterns, tree) for tree in trees]

    def reorder(self, sources: Sequence[str | Tree], *, threads: int | None = None) -> list[str]:
        sources = _checked(sources)
        permutations = self.permutations(sources, threads=threads)
        return list(map(permuted, map(words_of, sources), permutations))

    def save(self, folder: files.PathLike) -> None:
        """Add its files to a folder, such as a model's."""
        if self.pcfg:
            self.pcfg.save(Path(folder, _PCFG_FILE))
        stored = {"method": self.method, "parses": bool(self.pcfg), "patterns": self.patterns}
        files.write_lines(Path(folder, _PATTERN_FILE), [json.dumps(stored, ensure_ascii=False)])

    @classmethod
    def load(cls, folder: files.PathLike) -> Self:
        path = Path(folder, _PATTERN_FILE)
        try:
            stored = json.loads(files.read_text(path))
            pcfg = Pcfg.load(Path(folder, _PCFG_FILE)) if stored["parses"] else None
            patterns = stored["patterns"]
            if patterns is not None and not all(map(isfinite, patterns.values())):
                raise ValueError("a pattern's weight is not finite")
            return cls(stored["method"], pcfg, patterns)
        except DAMAGED_JSON as error:
            raise ModelError(f"{path} is damaged ({error!r:.200})") from None


def words_of(source: str | Tree) -> str:
    return " ".join(source.words) if isinstance(source, Tree) else source


def parsed(sources: Sequence[str | Tree], pcfg: Pcfg | None, threads: int | None) -> list[Tree]:
    """Sentences are parsed, and trees pass."""
    sentences = [source for source in sources if isinstance(source, str)]
    if sentences and not pcfg:
        raise InputError("this pre-ordering needs trees, or a PCFG to parse the sentences with")
    trees = iter(pcfg.trees(sentences, threads=threads) if pcfg and sentences else ())
    return [next(trees) if isinstance(source, str) else source.cleaned() for source in sources]


def _checked(sources: Sequence[str | Tree]) -> list[str | Tree]:
    return [each if isinstance(each, Tree) else checked_sentence(each) for each in several(sources)]


def _reverse(words: Sequence[str]) -> list[int]:
    """Katz-Brown and Collins (2008)."""
    permutation: list[int] = []
    for stays, run in groupby(range(len(words)), lambda position: _stays(words[position])):
        permutation += sorted(run, reverse=not stays)
    return permutation


@lru_cache(maxsize=1 << 16)
def _stays(word: str) -> bool:
    return word == _TOPIC_MARKER or all(unicodedata.category(c).startswith("P") for c in word)
