"""Trains a semantic parser, by either method."""

from collections.abc import Iterable, Sequence
from numbers import Integral

from groundmt.errors import InputError
from groundmt.semparse.entities import Entities
from groundmt.semparse.grammar.training import EXPLORING_WEIGHTS, explore_grammar, train_grammar
from groundmt.semparse.parser import Engine, Parser
from groundmt.semparse.teaching import Teaching, checked_teaching
from groundmt.semparse.templates.training import train_templates


def train_parser(
    questions: Iterable[str],
    queries: Iterable[str],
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
    if not isinstance(seed, Integral):
        raise InputError(f"the seed must be a whole number, not {seed!r:.40}")
    teaching = checked_teaching(questions, queries, entities, language, syntax, method)
    return train_on(teaching, int(seed), threads)


def train_on(teaching: Teaching, seed: int, threads: int | None) -> Parser:
    train = train_grammar if teaching.method == "grammar" else train_templates
    return Parser(train(teaching, seed, threads), teaching)


def train_explorer(
    teaching: Teaching, questions: Sequence[str], seed: int, threads: int | None
) -> Engine:
    """One that is quick to train, and good only to `analyse` the questions in many ways."""
    if teaching.method == "grammar":
        return explore_grammar(teaching, questions, seed, threads)
    return train_templates(teaching, seed, threads, is_calibrated=False)


def exploring_weights(parser: Parser) -> dict[str, float]:
    """Not a grammar's own, which a few dozen held-out questions tune only roughly."""
    return EXPLORING_WEIGHTS if parser.method == "grammar" else parser.engine.weights
