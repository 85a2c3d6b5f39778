"""chrF (Popović 2015), as sacrebleu scores one sentence by default, from 0 to 100."""

from collections.abc import Iterable
from typing import overload

import numpy as np
from numpy.typing import NDArray

from groundmt._native import scoring
from groundmt.evaluation.texts import sentence_texts


@overload
def sentence_chrf(candidates: str, *references: str) -> float: ...  # type: ignore[overload-overlap]
@overload
def sentence_chrf(candidates: Iterable[str], *references: str) -> NDArray[np.float64]: ...
def sentence_chrf(candidates: Iterable[str], *references: str) -> float | NDArray[np.float64]:
    """The F-score on character n-grams of one translation or of each, by its best reference."""
    scores = 100 * scoring.chrf(*sentence_texts(candidates, references))
    return float(scores[0]) if isinstance(candidates, str) else scores
