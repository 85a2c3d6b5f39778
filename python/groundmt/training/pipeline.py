"""Prepares the text, aligns it, tunes on a part, and builds the model from all of it."""

import logging
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from statistics import median

from groundmt import progress
from groundmt.data.files import PathLike, iter_lines
from groundmt.data.parallel import ParallelText
from groundmt.data.tokenizer import Tokenizer, lacks_spaces
from groundmt.errors import InputError, naming
from groundmt.learning.feedback import Example
from groundmt.learning.tuning import models as tuning
from groundmt.learning.tuning.weights import OPTIMIZERS
from groundmt.training.held_out import FEWEST_SENTENCES, hold_out
from groundmt.training.models import MODELS, AlignedCorpus
from groundmt.training.style import learn_restorer
from groundmt.translation.decoder import Decoder
from groundmt.translation.language_model import MAX_ORDER, LanguageModel
from groundmt.translation.long_lines import cut_long_pairs
from groundmt.translation.model import Model
from groundmt.translation.training import LM_ORDER, training_text

OPTIMIZER = "xbleu"
CHARACTER_LM_ORDER = 7

_ROUNDS = 4
_LINES_FOR_SCRIPT = 2000

_log = logging.getLogger(__name__)


def train(
    text: ParallelText | Iterable[tuple[str, str]],
    *,
    model: str = "hiero",
    tokenizer: str = "words",
    monolingual: Sequence[PathLike | Iterable[str]] = (),
    lm_order: int | None = None,
    tune: bool | ParallelText | Iterable[Example] = True,
    optimizer: str = OPTIMIZER,
    seed: int = 0,
    threads: int | None = None,
) -> Model:
    """A tuned model that takes raw text and gives readable text.

    `tune` is the tuning set, or True to hold one out of `text`, or False to keep the initial
    weights. Each of `monolingual`, a file or a list of raw lines, gives one more language model.
    """
    _check_choice("model", model, MODELS)
    _check_choice("optimizer", optimizer, OPTIMIZERS)
    characters = tokenizer == "characters"
    order = (CHARACTER_LM_ORDER if characters else LM_ORDER) if lm_order is None else lm_order
    if not 1 <= order <= MAX_ORDER:
        raise InputError(f"the order must be from 1 to {MAX_ORDER}, not {order}")
    text = training_text(text, Tokenizer(tokenizer))
    text = cut_long_pairs(text) if characters else text
    # It has no rules yet, but it prepares text as the finished model will.
    blank = Model(Decoder([]), _tokenizer_for(text, tokenizer))
    with progress.step("Tokenising"):
        examples = [] if isinstance(tune, bool) else _given_examples(tune, blank)
        extra_texts = _tokenised_texts(monolingual, blank.tokenizer)
        sources = list(map(blank.prepare, text.sources))
        targets = blank.tokenizer.batch(text.targets)
    if tune is not False and len(examples) < FEWEST_SENTENCES:
        held_out = hold_out(text, sources, targets, characters=characters, seed=seed)
        if not held_out:
            _log.warning("not tuned: too little text to hold out %d sentences", FEWEST_SENTENCES)
        elif tune is not True:
            _log.warning("the tuning set is too small; %d sentences were added", len(held_out))
        examples = examples + held_out if held_out else []
    # Folded, as a model reads `GROSS` as `groß` once it knows that word.
    held_sources = {example.prepared_source(blank).casefold() for example in examples}
    kept = [pair for pair, source in enumerate(sources) if source.casefold() not in held_sources]
    if not any(sources[pair] and targets[pair] for pair in kept):
        raise InputError("the tuning set has every training sentence; tune on other sentences")
    corpus = AlignedCorpus.of(sources, targets, characters=characters, threads=threads)

    def estimate(lines: Iterable[str]) -> LanguageModel:
        with progress.step("Estimating a language model"):
            return LanguageModel.train(lines, order, threads=threads)

    def build(part: AlignedCorpus, extra_models: list[LanguageModel]) -> Model:
        rules, weights, settings = MODELS[model](part, threads)
        decoder = Decoder(rules, [estimate(part.targets), *extra_models], None, settings)
        share = weights["LanguageModel"] / len(decoder.language_models)
        weights = weights | dict.fromkeys(decoder.language_models, share)
        return replace(blank, decoder=decoder.with_weights(weights))

    extra_models = list(map(estimate, extra_texts))
    trained = build(corpus, extra_models)
    if examples:
        # Weights would trust rules and language models that have seen the answers far too much.
        answers = {line for example in examples for line in example.tokenised_references(blank)}
        unseeing = [
            lm
            if answers.isdisjoint(lines) or answers.issuperset(lines)
            else estimate(line for line in lines if line not in answers)
            for lines, lm in zip(extra_texts, extra_models, strict=True)
        ]
        overlap = len(kept) < len(sources) or unseeing != extra_models
        tuned = tuning.tune(
            build(corpus.subset(kept), unseeing) if overlap else trained,
            examples,
            optimizer=optimizer,
            iterations=_ROUNDS,
            seed=seed,
            threads=threads,
        )
        trained = trained.with_weights(_on_scale_of(trained.weights, tuned.weights))
    restorer = learn_restorer(text, blank.tokenizer) if tokenizer == "words" else None
    return replace(trained, restorer=restorer)


def _on_scale_of(initial: dict[str, float], tuned: dict[str, float]) -> dict[str, float]:
    """Scale changes no ranking, but learners' steps and new features' weights assume this one."""
    wanted, found = (median(map(abs, weights.values())) for weights in (initial, tuned))
    return {name: weight * (wanted / found) for name, weight in tuned.items()}


def _check_choice(option: str, choice: str, choices: Collection[str]) -> None:
    if choice not in choices:
        raise InputError(f"the {option} must be one of {', '.join(choices)}, not {choice!r}")


def _tokenizer_for(text: ParallelText, kind: str) -> Tokenizer:
    samples = (side[:: 1 + len(side) // _LINES_FOR_SCRIPT] for side in (text.sources, text.targets))
    return Tokenizer(kind, unspaced=kind == "words" and any(map(lacks_spaces, samples)))


def _given_examples(given: ParallelText | Iterable[Example], blank: Model) -> list[Example]:
    """Checked now, and not after the long work that comes before tuning."""
    if isinstance(given, ParallelText):
        given = [Example(source, reference=target) for source, target in given]
    examples = []
    for number, example in enumerate(given, start=1):
        with naming(f"sentence {number} of the tuning set"):
            if not isinstance(example, Example):
                raise InputError(f"expected an Example, not a {type(example).__name__}")
            if example.prepared_source(blank):
                if not example.tokenised_references(blank):
                    raise InputError("it has no reference")
                examples.append(example)
    if not examples:
        raise InputError("the tuning set has no sentences")
    return examples


def _tokenised_texts(
    texts: Sequence[PathLike | Iterable[str]], tokenizer: Tokenizer
) -> list[list[str]]:
    if isinstance(texts, str | os.PathLike):
        texts = [texts]
    tokenised = []
    for number, text in enumerate(texts, start=1):
        if isinstance(text, str | os.PathLike):
            name, lines = str(text), iter_lines(text)
        else:
            name, lines = f"monolingual text {number}", iter(text)
        tokenised.append(list(filter(None, map(tokenizer, lines))))
        if not tokenised[-1]:
            raise InputError(f"{name} has no words to estimate a language model from")
    return tokenised
