"""Corpus BLEU (Papineni et al. 2002) and sentence BLEU+1 (Lin and Och 2004), from 0 to 100.

Each set of references is an argument of its own, so sets and sentences cannot be transposed.
`tokenize` is `13a` (sacrebleu's default), `none` (white space) or `words` (a model's default).
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from groundmt._native import scoring
from groundmt.data.tokenizer import Tokenizer
from groundmt.errors import InputError
from groundmt.evaluation.significance import TRIALS, approximate_randomization
from groundmt.evaluation.texts import as_lines, sentence_texts

TOKENIZATIONS = ("13a", "none", "words")

STATISTICS_WIDTH = 9
"""A row of statistics has the 1- to 4-gram matches, their totals, and the reference length."""


@dataclass(frozen=True)
class BleuScore:
    score: float
    precisions: tuple[float, ...]
    """Of 1- to 4-grams, in percent and unsmoothed."""
    hypothesis_length: int
    reference_length: int
    signature: str
    """The settings. Only scores with the same signature are comparable."""
    statistics: NDArray[np.float64] = field(repr=False, compare=False)
    """A row for each sentence."""

    def __float__(self) -> float:
        return self.score

    def __str__(self) -> str:
        precisions = "/".join(f"{precision:.1f}" for precision in self.precisions)
        lengths = f"{self.hypothesis_length} words for {self.reference_length}"
        return f"BLEU = {self.score:.2f} ({precisions}; {lengths})"


def corpus_bleu(
    hypotheses: Iterable[str],
    *references: Iterable[str],
    tokenize: str = "13a",
    lowercase: bool = False,
    threads: int | None = None,
) -> BleuScore:
    """BLEU of a test set. Each of `references` has one sentence for each hypothesis.

    >>> round(corpus_bleu(["the cat sat on a mat"], ["the cat sat on the mat"]).score, 1)
    53.7
    """
    if not references:
        raise InputError("a score needs a reference")
    hypotheses, *sets = _prepared(
        [
            as_lines(hypotheses, "the hypotheses"),
            *(as_lines(lines, "each set of references") for lines in references),
        ],
        tokenize,
        lowercase,
    )
    for lines in sets:
        if len(lines) != len(hypotheses):
            raise InputError(f"there are {len(hypotheses)} hypotheses but {len(lines)} references")
    if not hypotheses:
        raise InputError("there are no sentences to score")

    statistics = scoring.corpus_statistics(hypotheses, sets, tokenize == "13a", threads)
    total = statistics.sum(axis=0)
    case = "lc" if lowercase or tokenize == "words" else "mixed"
    return BleuScore(
        score=float(bleu_from_statistics(total)),
        precisions=tuple((100 * total[:4] / np.maximum(total[4:8], 1)).tolist()),
        hypothesis_length=int(total[4]),
        reference_length=int(total[8]),
        signature=f"nrefs:{len(sets)}|case:{case}|eff:no|tok:{tokenize}|smooth:exp",
        statistics=statistics,
    )


@overload
def sentence_bleu(  # type: ignore[overload-overlap]
    candidates: str,
    *references: str,
    length_fix: bool = ...,
    tokenize: str = ...,
    lowercase: bool = ...,
    threads: int | None = ...,
) -> float: ...
@overload
def sentence_bleu(
    candidates: Iterable[str],
    *references: str,
    length_fix: bool = ...,
    tokenize: str = ...,
    lowercase: bool = ...,
    threads: int | None = ...,
) -> NDArray[np.float64]: ...
def sentence_bleu(
    candidates: Iterable[str],
    *references: str,
    length_fix: bool = False,
    tokenize: str = "13a",
    lowercase: bool = False,
    threads: int | None = None,
) -> float | NDArray[np.float64]:
    """BLEU+1 of one translation, or of each in a list of translations of the same sentence.

    `length_fix` adds one to the reference length in the brevity penalty (Nakov et al. 2012).
    """
    texts, against = _prepared(sentence_texts(candidates, references), tokenize, lowercase)
    scores = 100 * scoring.bleu_plus_one(texts, against, tokenize == "13a", threads, length_fix)
    return float(scores[0]) if isinstance(candidates, str) else scores


def bleu_statistics(
    candidates: Iterable[str],
    *references: str,
    tokenize: str = "13a",
    lowercase: bool = False,
    threads: int | None = None,
) -> NDArray[np.float64]:
    """A row of statistics for each translation of one sentence, as the line search takes them."""
    texts, against = _prepared(sentence_texts(candidates, references), tokenize, lowercase)
    return scoring.candidate_statistics(texts, against, tokenize == "13a", threads)


def bleu_from_statistics(totals: ArrayLike) -> NDArray[np.float64]:
    """Corpus BLEU of summed statistics, which lie along the last axis."""
    totals = np.ascontiguousarray(totals, dtype=np.float64)
    if totals.shape[-1] != STATISTICS_WIDTH:
        raise InputError(f"BLEU has {STATISTICS_WIDTH} statistics, not {totals.shape[-1]}")
    scores = scoring.bleu_of_rows(totals.reshape(-1, STATISTICS_WIDTH))
    return 100 * scores.reshape(totals.shape[:-1])


def bleu_p_value(
    first: BleuScore, second: BleuScore, *, trials: int = TRIALS, seed: int = 0
) -> float:
    """How likely so large a difference in BLEU is between two equally good systems."""
    if first.signature != second.signature:
        raise InputError(f"cannot compare {first.signature} with {second.signature}")
    return approximate_randomization(
        first.statistics, second.statistics, bleu_from_statistics, trials=trials, seed=seed
    )


def _prepared(texts: Iterable[list[str]], tokenize: str, lowercase: bool) -> list[list[str]]:
    if tokenize not in TOKENIZATIONS:
        raise InputError(f"tokenize must be one of {', '.join(TOKENIZATIONS)}, not {tokenize!r}")
    if tokenize == "words":
        return list(map(Tokenizer().batch, texts))
    return [list(map(str.lower, lines)) if lowercase else lines for lines in texts]
