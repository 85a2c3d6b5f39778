"""Prepares the text, aligns it, tunes on a part, and builds the model from all of it."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from groundmt import progress
from groundmt.data.arguments import several
from groundmt.data.files import PathLike, iter_lines
from groundmt.data.parallel import ParallelText
from groundmt.data.tokenizer import Tokenizer, checked_sentence, lacks_spaces
from groundmt.errors import InputError
from groundmt.learning.feedback import Example
from groundmt.learning.tuning import models as tuning
from groundmt.learning.tuning.weights import find_optimizer
from groundmt.syntax.pcfg import Pcfg
from groundmt.syntax.preordering import METHODS, words_of
from groundmt.training import tuning_set
from groundmt.training.models import MODELS, AlignedCorpus
from groundmt.training.sides import Sides, tree_side
from groundmt.training.style import learn_restorer
from groundmt.translation.decoder import Decoder
from groundmt.translation.language_model import LanguageModel, check_order
from groundmt.translation.long_lines import cut_long_pairs
from groundmt.translation.model import Model
from groundmt.translation.rule_features import RuleFunction
from groundmt.translation.source_syntax import SourceSyntax
from groundmt.translation.training import LM_ORDER, training_text

OPTIMIZER = "pro"
CHARACTER_LM_ORDER = 7

_ROUNDS = 4
_LINES_FOR_SCRIPT = 2000


def train(
    text: ParallelText | Iterable[tuple[str, str]],
    *,
    model: str = "hiero",
    tokenizer: str = "words",
    preorder: str | None = None,
    syntax: Pcfg | PathLike | None = None,
    rule_features: Mapping[str, RuleFunction] | None = None,
    monolingual: Sequence[PathLike | Iterable[str]] = (),
    lm_order: int | None = None,
    tune: bool | Iterable[Example | tuple[str, str]] = True,
    optimizer: str = OPTIMIZER,
    seed: int = 0,
    threads: int | None = None,
) -> Model:
    """A tuned model that takes raw text and gives readable text.

    `tune` is the tuning set, or True to hold one out of `text`, or False to keep the initial
    weights. Each of `monolingual`, a file or a list of raw lines, gives one more language model.
    `syntax` parses the side whose trees the model or the pre-ordering needs. Without it, that
    side's lines are trees in Penn brackets, and so is the input of a model of source trees.
    """
    _check_choice("model", model, MODELS)
    find_optimizer(optimizer)
    characters = tokenizer == "characters"
    order = (CHARACTER_LM_ORDER if characters else LM_ORDER) if lm_order is None else lm_order
    check_order(order)
    side = _checked_tree_side(model, preorder, syntax is not None, characters)
    pcfg = syntax if syntax is None or isinstance(syntax, Pcfg) else Pcfg.load(syntax)
    given = training_text(text, Tokenizer(tokenizer))
    given = cut_long_pairs(given) if characters else given
    sides = Sides.read(given, side, pcfg)
    # It has no rules yet, but it tokenises as the finished model will.
    blank = Model(
        Decoder([], rule_features=rule_features),
        _tokenizer_for(sides.text, tokenizer),
        syntax=SourceSyntax(None, pcfg) if side == "source" else None,
    )
    with progress.step("Tokenising"):
        examples = [] if isinstance(tune, bool) else tuning_set.checked_examples(tune, blank)
        extra_texts = _tokenised_texts(monolingual, blank.tokenizer)
        sources, targets = map(blank.tokenizer.batch, (sides.text.sources, sides.text.targets))
    tokenised = ParallelText(sources, targets)
    if tune is not False:
        raw = ParallelText(given.sources, sides.text.targets)
        examples = tuning_set.completed(examples, raw, tokenised, characters, seed)
    # Folded, as a model reads `GROSS` as `groß` once it knows that word.
    held_sources = {words_of(blank.tokenise(example.source)).casefold() for example in examples}
    kept = [pair for pair, source in enumerate(sources) if source.casefold() not in held_sources]
    if not any(sources[pair] and targets[pair] for pair in kept):
        raise InputError("the tuning set has every training sentence; tune on other sentences")
    corpus, source_syntax = sides.aligned(tokenised, blank.tokenizer, preorder, pcfg, threads)

    def estimate(lines: Iterable[str]) -> LanguageModel:
        with progress.step("Estimating a language model"):
            return LanguageModel.train(lines, order, threads=threads)

    def build(part: AlignedCorpus, extra_models: list[LanguageModel]) -> Model:
        rules, weights, settings = MODELS[model](part, threads)
        language_models = [estimate(part.targets), *extra_models]
        decoder = blank.decoder.with_settings(**vars(settings)).with_parts(rules, language_models)
        share = weights["LanguageModel"] / len(decoder.language_models)
        weights = weights | dict.fromkeys(decoder.language_models, share)
        return replace(blank, decoder=decoder.with_weights(weights), syntax=source_syntax)

    def tuned_weights(trained: Model) -> dict[str, float]:
        """Weights would trust rules and language models that have seen the answers far too much."""
        answers = {line for example in examples for line in example.tokenised_references(blank)}
        unseeing = [
            lm
            if answers.isdisjoint(lines) or answers.issuperset(lines)
            else estimate(line for line in lines if line not in answers)
            for lines, lm in zip(extra_texts, extra_models, strict=True)
        ]
        if len(kept) < len(sources) or unseeing != extra_models:
            trained = build(corpus.subset(kept), unseeing)
        return tuning.tune(
            trained, examples, optimizer=optimizer, iterations=_ROUNDS, seed=seed, threads=threads
        ).weights

    extra_models = list(map(estimate, extra_texts))
    trained = build(corpus, extra_models)
    if examples:
        trained = trained.with_weights(tuned_weights(trained))
    restorer = learn_restorer(sides.text, blank.tokenizer) if tokenizer == "words" else None
    return replace(trained, restorer=restorer)


def _check_choice(option: str, choice: str, choices: Collection[str]) -> None:
    if choice not in choices:
        raise InputError(f"the {option} must be one of {', '.join(choices)}, not {choice!r}")


def _checked_tree_side(
    model: str, preorder: str | None, parses: bool, characters: bool
) -> str | None:
    if preorder is not None:
        _check_choice("pre-ordering", preorder, METHODS)
    side = tree_side(model, preorder)
    if parses and not side:
        raise InputError("a PCFG is of use only to a syntax model, or to a pre-ordering of trees")
    if characters and (side or preorder):
        raise InputError("a model of characters takes no syntax and no pre-ordering")
    return side


def _tokenizer_for(text: ParallelText, kind: str) -> Tokenizer:
    samples = (side[:: 1 + len(side) // _LINES_FOR_SCRIPT] for side in (text.sources, text.targets))
    return Tokenizer(kind, unspaced=kind == "words" and any(map(lacks_spaces, samples)))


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
            name, lines = f"monolingual text {number}", map(checked_sentence, several(text))
        tokenised.append(list(filter(None, map(tokenizer, lines))))
        if not tokenised[-1]:
            raise InputError(f"{name} has no words to estimate a language model from")
    return tokenised
