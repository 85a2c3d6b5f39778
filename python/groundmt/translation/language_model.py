"""N-gram language models over tokenised text. All scores are log10 probabilities."""

import math
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self, overload

from groundmt import _native
from groundmt.data.arguments import several
from groundmt.data.files import (
    BINARY_MAGIC,
    PathLike,
    name_of,
    open_blocks,
    replacing,
    starts_with,
    write_text,
)
from groundmt.data.pickling import reduced_through_file
from groundmt.errors import InputError, naming

MAX_ORDER = _native.lm.MAX_ORDER

_KENLM_MAGIC = b"mmap lm "
_ARPA_HEADER = rb"\\data\\\s+ngram\s+1\s*="
_ARPA_ENDINGS = (".arpa", ".arpa.gz", ".arpa.bz2", ".arpa.xz")
_SENTENCES_PER_BLOCK = 1 << 14


class Fragment(NamedTuple):
    """Part of a sentence. Parts with equal states gain the same score from any neighbours."""

    state: tuple[int, int]
    score: float


class TextScores(NamedTuple):
    """The score of each sentence of a text, and how many words it has without the markers."""

    scores: list[float]
    words: int
    unknown_words: int

    @property
    def perplexity(self) -> float:
        """Per word, where each `</s>` counts as one, and unknown words score as `<unk>`."""
        if not self.scores:
            raise InputError("there are no sentences to measure perplexity on")
        exponent = -sum(self.scores) / (self.words + len(self.scores))
        return float(10**exponent) if exponent < sys.float_info.max_10_exp else math.inf


class LanguageModel:
    """A backoff n-gram model. In text, `<s>`, `</s>` and `<unk>` are ordinary words.

    >>> lm = LanguageModel.train(["the river is long", "the lake is deep"], order=3)
    >>> lm.score("the river is deep") > lm.score("deep is river the")
    True
    """

    def __init__(self, native: _native.lm.LanguageModel) -> None:
        self.native = native

    @classmethod
    def train(
        cls,
        sentences: Iterable[str] | _native.text.Corpus,
        order: int = 5,
        *,
        threads: int | None = None,
    ) -> Self:
        """Estimate an interpolated modified Kneser-Ney model from tokenised sentences."""
        check_order(order)
        if isinstance(sentences, _native.text.Corpus):
            return cls(_native.lm.LanguageModel.estimate(sentences, order, threads))
        blocks = _sentence_blocks(sentences)
        return cls(_native.lm.LanguageModel.estimate_from_text(blocks, order, threads))

    @classmethod
    def train_file(cls, path: PathLike, order: int = 5, *, threads: int | None = None) -> Self:
        """`train` on the lines of a file, which may be compressed."""
        check_order(order)
        with open_blocks(path) as blocks:
            return cls(_native.lm.LanguageModel.estimate_from_text(blocks, order, threads))

    @classmethod
    def from_ngrams(cls, ngrams: Mapping[str, float | tuple[float, float]]) -> Self:
        """Build a model from `{"a b": log probability or (log probability, backoff weight)}`.

        N-grams are spelled as in an ARPA file, so here `<s>`, `</s>` and `<unk>` are the markers.
        """
        lines: dict[int, list[str]] = {}
        for ngram, weights in ngrams.items():
            probability, backoff = weights if isinstance(weights, Sequence) else (weights, 0)
            if not (words := ngram.split()):
                raise InputError("an n-gram needs at least one word")
            lines.setdefault(len(words), []).append(f"{probability} {' '.join(words)} {backoff}")
        lengths = range(1, max(lines, default=1) + 1)
        arpa = ["\\data\\", *(f"ngram {n}={len(lines.get(n, []))}" for n in lengths)]
        for length in lengths:
            arpa += [f"\\{length}-grams:", *lines.get(length, [])]
        with naming("the n-grams, as ARPA"):
            return cls._from_arpa(["\n".join([*arpa, "\\end\\"]).encode()])

    @classmethod
    def load(cls, path: PathLike, *, threads: int | None = None) -> Self:
        """Map a binary model, or read an ARPA file, which may be compressed."""
        if starts_with(path, BINARY_MAGIC):
            return cls(_native.lm.LanguageModel.open(path))
        if starts_with(path, _KENLM_MAGIC):
            raise InputError(f"{path}: a KenLM binary file; use the ARPA file it was built from")
        with open_blocks(path) as blocks, naming(name_of(path)):
            return cls._from_arpa(blocks, threads)

    def save(self, path: PathLike, *, threads: int | None = None) -> None:
        """Write ARPA if the name says so (`lm.arpa`, `lm.arpa.gz`), and else a binary file."""
        if Path(path).name.lower().endswith(_ARPA_ENDINGS):
            write_text(path, self.native.arpa(threads))
        else:
            with replacing(path) as scratch:
                self.native.save(scratch)

    @property
    def order(self) -> int:
        return self.native.order

    def __contains__(self, word: str) -> bool:
        return word in self.native

    @overload
    def score(self, text: str, *, threads: int | None = None) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def score(self, text: Iterable[str], *, threads: int | None = None) -> list[float]: ...
    def score(
        self, text: str | Iterable[str], *, threads: int | None = None
    ) -> float | list[float]:
        """Score a sentence, or each of several, between the sentence markers."""
        if isinstance(text, str):
            return self.native.score(text)
        return self._score_blocks(_sentence_blocks(text), threads).scores

    def score_file(self, path: PathLike, *, threads: int | None = None) -> TextScores:
        """Score each line of a file, which may be compressed."""
        with open_blocks(path) as blocks:
            return self._score_blocks(blocks, threads)

    def perplexity(self, sentences: Iterable[str], *, threads: int | None = None) -> float:
        """Per word, where each `</s>` counts as one, and unknown words score as `<unk>`."""
        return self._score_blocks(_sentence_blocks(sentences), threads).perplexity

    def start(self) -> Fragment:
        """The marker before a sentence."""
        return Fragment(*self.native.start())

    def word(self, word: str) -> Fragment:
        """One word, with nothing known of its neighbours."""
        return Fragment(*self.native.word(word))

    def end(self) -> Fragment:
        """The marker after a sentence."""
        return Fragment(*self.native.end())

    def join(self, first: Fragment, second: Fragment) -> Fragment:
        """Concatenate two fragments, as the decoder does."""
        state, change = self.native.join(first.state, second.state)
        return Fragment(state, first.score + second.score + change)

    def __repr__(self) -> str:
        return f"<LanguageModel of order {self.order}>"

    def __reduce__(self) -> tuple[object, ...]:
        return reduced_through_file(self)

    @classmethod
    def _from_arpa(cls, blocks: Iterable[bytes], threads: int | None = None) -> Self:
        return cls(_native.lm.LanguageModel.from_arpa(blocks, threads))

    def _score_blocks(self, blocks: Iterable[bytes], threads: int | None) -> TextScores:
        scores: list[float] = []
        words = unknown_words = 0
        for block in blocks:
            block_scores, block_words, block_unknown = self.native.score_lines(block, threads)
            scores += block_scores
            words += block_words
            unknown_words += block_unknown
        return TextScores(scores, words, unknown_words)


def starts_language_model(start: bytes) -> bool:
    """Whether a file that starts with these bytes is a binary model or ARPA."""
    return start.startswith(BINARY_MAGIC + b"NGRAM-LM") or bool(re.search(_ARPA_HEADER, start))


def check_order(order: int) -> None:
    if not 1 <= order <= MAX_ORDER:
        raise InputError(f"the order must be from 1 to {MAX_ORDER}, not {order}")


def _sentence_blocks(sentences: Iterable[str]) -> Iterator[bytes]:
    remaining = iter(several(sentences))
    while batch := list(islice(remaining, _SENTENCES_PER_BLOCK)):
        yield "\n".join([str.replace(sentence, "\n", " ") for sentence in batch] + [""]).encode()
