"""Trains a semantic parser."""

import logging
from collections.abc import Sequence

from groundmt import progress
from groundmt.errors import naming
from groundmt.query.terms import Term, read_term
from groundmt.semparse.calibration import Trial, calibrate, make_trials, split_folds
from groundmt.semparse.engine import GrammarEngine
from groundmt.semparse.estimation import estimate_model
from groundmt.semparse.model import Analysis, Gates, Model, commonest
from groundmt.semparse.names import Example, Words, collect_names, spelled_atoms
from groundmt.semparse.parser import Engine, Parser
from groundmt.semparse.stems import stems_of
from groundmt.semparse.symbols import Linearizer, Symbol, query_text
from groundmt.semparse.teaching import Entities, Teaching, checked_teaching
from groundmt.semparse.templates.training import train_templates
from groundmt.semparse.tuning import CANDIDATES, INITIAL_WEIGHTS, tune

# Even a right guess at a lost word would approve a translation that lacks it.
_GREATEST_LOSS = 0.8
# Repeating a function seldom changes the answer, so feedback cannot refuse it: these weights must.
_EXPLORING_WEIGHTS = INITIAL_WEIGHTS | {"Symbols": -4.0, "Kinds": 3.0}

_log = logging.getLogger(__name__)


def train_parser(
    questions: Sequence[str],
    queries: Sequence[str],
    *,
    entities: Entities = (),
    language: str = "english",
    syntax: str | None = None,
    method: str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Parser:
    """Learn from raw questions and their queries.

    `entities` are names with their terms, as pairs such as `("texas", "stateid(texas)")` or as a
    dictionary. `language` is that of a Snowball stemmer, or `none`. `syntax` is `prolog` (or
    `funql`), `nlmaps`, `lisp` or `sql`; by default, what most queries look like. `method` is
    `grammar`, the default for Prolog terms without variables, or `templates`.
    """
    teaching = checked_teaching(questions, queries, entities, language, syntax, method)
    return train_on(teaching, seed, threads)


def train_on(teaching: Teaching, seed: int, threads: int | None) -> Parser:
    train = _train_grammar if teaching.method == "grammar" else train_templates
    return Parser(train(teaching, seed, threads), teaching)


def train_explorer(
    teaching: Teaching, questions: Sequence[str], seed: int, threads: int | None
) -> Engine:
    """One that is quick to train, and good only to `analyse` the questions in many ways."""
    if teaching.method != "grammar":
        return train_templates(teaching, seed, threads, is_calibrated=False)
    language = teaching.language
    examples, listed = _linearised(teaching)
    words = sorted({word for question in questions for word in stems_of(question, language)})
    names = collect_names(examples, listed, language)
    model = estimate_model(examples, names, words, seed, threads)
    return GrammarEngine(model, _EXPLORING_WEIGHTS, Gates(), language, {})


def exploring_weights(parser: Parser) -> dict[str, float]:
    """Not a grammar's own, which a few dozen held-out questions tune only roughly."""
    return _EXPLORING_WEIGHTS if parser.method == "grammar" else parser.engine.weights


def _linearised(teaching: Teaching) -> tuple[list[Example], list[tuple[Words, Symbol]]]:
    """The examples, and the listed names."""
    language = teaching.language
    pairs = [(stems_of(question, language), read_term(query)) for question, query in teaching.pairs]
    named = [(stems_of(name, language), _entity(name, term)) for name, term in teaching.entities]
    constants = [term for _, term in named] + spelled_atoms(pairs, language)
    linearizer = Linearizer([term for _, term in pairs], constants)
    listed = [(name, linearizer.tree(term).symbol) for name, term in named]
    return [Example(words, linearizer.tree(term)) for words, term in pairs], listed


def _train_grammar(teaching: Teaching, seed: int, threads: int | None) -> GrammarEngine:
    language = teaching.language
    examples, listed = _linearised(teaching)

    def estimate(seen: Sequence[Example]) -> Model:
        return estimate_model(seen, collect_names(seen, listed, language), (), seed, threads)

    # Weights and refusal are learned on questions that the model at hand has not seen.
    splits, folds = split_folds(examples, seed), []
    with progress.step("Training the parser", len(splits) + 1) as advance:
        for seen, held_out in splits:
            trials = make_trials([(words, tree.linearised()) for words, tree in held_out], seed)
            folds.append((estimate(seen), trials))
            advance(1)
        model = estimate(examples)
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
