"""The baseline of Riezler et al. (2014): a Hiero model that is untuned and gives tokens."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sized

from groundmt import _native, progress
from groundmt.data.parallel import ParallelText
from groundmt.data.tokenizer import Tokenizer, checked_sentence
from groundmt.errors import InputError
from groundmt.translation.alignment import align
from groundmt.translation.decoder import Decoder
from groundmt.translation.extraction import Extractor
from groundmt.translation.language_model import LanguageModel
from groundmt.translation.model import Model

LM_ORDER = 5

# The weights that Riezler, Simianer and Haas (2014) start from.
INITIAL_WEIGHTS = {
    "CountEF": 0.1,
    "EgivenFCoherent": -0.1,
    "Glue": 0.01,
    "IsSingletonF": -0.01,
    "IsSingletonFE": -0.01,
    "LanguageModel": 0.1,
    "LanguageModel_OOV": -1.0,
    "MaxLexEgivenF": -0.1,
    "MaxLexFgivenE": -0.1,
    "PassThrough": -0.1,
    "SampleCountF": -0.1,
    "WordPenalty": -0.1,
}


def train(
    text: ParallelText | Iterable[tuple[str, str]],
    *,
    tokenizer: str = "words",
    lm_order: int = LM_ORDER,
    threads: int | None = None,
) -> Model:
    """Align the pairs, index them for rule extraction, and estimate a target language model."""
    tokenize = Tokenizer(tokenizer)
    text = training_text(text, tokenize)
    with progress.step("Tokenising"):
        sources = _native.text.Corpus(map(tokenize, text.sources))
        targets = _native.text.Corpus(map(tokenize, text.targets))
    language_model = LanguageModel.train(targets, lm_order, threads=threads)
    rules = Extractor(sources, targets, align(sources, targets, threads=threads), threads=threads)
    return Model(Decoder(rules, language_model, INITIAL_WEIGHTS), tokenize)


def training_text(
    text: ParallelText | Iterable[tuple[str, str]], tokenize: Tokenizer
) -> ParallelText:
    if isinstance(text, str | os.PathLike):
        raise InputError("expected sentence pairs, which read_parallel reads from two files")
    text = ParallelText.from_pairs(_checked_pairs(text))
    if not any(tokenize(source) and tokenize(target) for source, target in text):
        raise InputError("there is no sentence pair with words on both sides to train on")
    return text


def _checked_pairs(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for number, pair in enumerate(pairs, start=1):
        try:
            if isinstance(pair, str | Mapping) or not isinstance(pair, Sized) or len(pair) != 2:
                raise InputError(f"expected a source and a target, not {pair!r:.40}")
            source, target = map(checked_sentence, pair)
        except InputError as error:
            raise InputError(f"pair {number}: {error}") from None
        yield source, target
