"""Trains a grammar parser."""

import logging
from collections.abc import Sequence
from itertools import compress

from groundmt import progress
from groundmt.data.garbage import without_garbage_collection
from groundmt.errors import naming
from groundmt.query.terms import Term, read_term
from groundmt.semparse.analysis import Analysis, Gates
from groundmt.semparse.calibration import Trial, calibrate, make_trials, split_folds
from groundmt.semparse.grammar.engine import GrammarEngine
from groundmt.semparse.grammar.estimation import estimate_model
from groundmt.semparse.grammar.model import Model
from groundmt.semparse.grammar.names import Example, Listed, collect_names, spelled_atoms
from groundmt.semparse.grammar.symbols import Linearizer, query_text
from groundmt.semparse.grammar.tuning import CANDIDATES, INITIAL_WEIGHTS, tune
from groundmt.semparse.stems import stems_of
from groundmt.semparse.teaching import Teaching, commonest

# Even a right guess at a lost word would approve a translation that lacks it.
_GREATEST_LOSS = 0.8
# Repeating a function seldom changes the answer, so feedback cannot refuse it: these weights must.
EXPLORING_WEIGHTS = INITIAL_WEIGHTS | {"Symbols": -4.0, "Kinds": 3.0}

_log = logging.getLogger(__name__)


def train_grammar(teaching: Teaching, seed: int, threads: int | None) -> GrammarEngine:
    language = teaching.language
    examples, listed = _linearised(teaching)

    def estimate(seen: Sequence[Example], names: Listed) -> Model:
        return estimate_model(seen, collect_names(seen, names, language), (), seed, threads)

    # Weights and refusal are learned on questions that the model at hand has not seen.
    splits, folds = split_folds(examples, seed), []
    needed = list(compress(listed, teaching.needed_entities()))
    with progress.step("Training the parser", len(splits) + 1) as advance:
        for seen, held_out in splits:
            trials = make_trials([(words, tree.linearised()) for words, tree in held_out], seed)
            folds.append((estimate(seen, needed), trials))
            advance(1)
        model = estimate(examples, listed)
        advance(1)
        weights = tune(folds, seed, threads)
        judged: list[tuple[Trial, Analysis]] = []
        for other, trials in folds:
            texts = [trial.text for trial in trials]
            analyses = other.native(weights, Gates()).analyse(texts, CANDIDATES, threads)
            judged += zip(trials, analyses, strict=True)
    _warn_of_poor_fit(model, weights, examples, threads)
    gates = calibrate(judged)._replace(greatest_loss=_GREATEST_LOSS)
    memory = commonest((" ".join(words), query_text(tree.linearised())) for words, tree in examples)
    return GrammarEngine(model, weights, gates, language, memory)


def explore_grammar(
    teaching: Teaching, questions: Sequence[str], seed: int, threads: int | None
) -> GrammarEngine:
    """With far-fetched parses for the questions' rare words, and neither tuning nor refusal."""
    language = teaching.language
    examples, listed = _linearised(teaching)
    words = {word for question in questions for word in stems_of(question, language)}
    names = collect_names(examples, listed, language)
    model = estimate_model(examples, names, sorted(words), seed, threads)
    return GrammarEngine(model, EXPLORING_WEIGHTS, Gates(), language, {})


@without_garbage_collection()
def _linearised(teaching: Teaching) -> tuple[list[Example], Listed]:
    """The examples, and the listed names."""
    language = teaching.language
    pairs = [(stems_of(question, language), read_term(query)) for question, query in teaching.pairs]
    named = [(stems_of(name, language), _entity(name, term)) for name, term in teaching.entities]
    constants = [term for _, term in named] + spelled_atoms(pairs, language)
    linearizer = Linearizer([term for _, term in pairs], constants)
    listed = [(name, linearizer.tree(term).symbol) for name, term in named]
    return [Example(words, linearizer.tree(term)) for words, term in pairs], listed


def _entity(name: str, term: str) -> Term:
    with naming(f"entity {name!r}"):
        return read_term(term)


def _warn_of_poor_fit(
    model: Model, weights: dict[str, float], examples: Sequence[Example], threads: int | None
) -> None:
    questions = [" ".join(example.words) for example in examples]
    analyses = model.native(weights, Gates()).analyse(questions, CANDIDATES, threads)
    right = sum(
        bool(found) and found[0][0] == example.query.linearised()
        for example, (_, _, found) in zip(examples, analyses, strict=True)
    )
    if 2 * right < len(examples):
        message = "the rules explain only %d of the %d training queries; try the method templates"
        _log.warning(message, right, len(examples))
