"""What a parser is trained on. The parser keeps it, so that it can be trained again on more."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from groundmt.data.tokenizer import checked_sentence
from groundmt.errors import InputError, naming
from groundmt.query.terms import read_term, variables_of
from groundmt.semparse.entities import Entities, entity_pairs
from groundmt.semparse.stems import (
    MAX_WORDS,
    check_language,
    is_parsable,
    stems_of,
    without_accents,
)
from groundmt.semparse.syntaxes import find_syntax, recognise_syntax

METHODS = ("grammar", "templates")

_PROLOG = ("prolog", "funql")
_LONG_LIST = 5_000

_log = logging.getLogger(__name__)


class Teaching(NamedTuple):
    pairs: Sequence[tuple[str, str]]
    """Raw questions, and their queries in canonical form."""
    entities: Sequence[tuple[str, str]]
    language: str
    syntax: str
    method: str

    @property
    def query_language(self) -> str:
        """FunQL and Prolog share a syntax, but only Prolog has `answer(Variable, Goal)`."""
        if self.syntax not in _PROLOG:
            return self.syntax
        return "prolog" if any(q.startswith("answer(A, ") for _, q in self.pairs) else "funql"

    def needed_entities(self, more_questions: Iterable[str] = ()) -> list[bool]:
        """Of a long list, a model for these questions alone needs the names that they touch."""
        if len(self.entities) <= _LONG_LIST:
            return [True] * len(self.entities)

        def stems(text: str) -> tuple[str, ...]:
            return stems_of(without_accents(text), self.language)

        questions = [*(question for question, _ in self.pairs), *more_questions]
        heard = {stem for question in questions for stem in stems(question)}
        return [not heard.isdisjoint(stems(name)) for name, _ in self.entities]


def checked_teaching(
    questions: Iterable[str],
    queries: Iterable[str],
    entities: Entities,
    language: str,
    syntax: str | None,
    method: str | None,
) -> Teaching:
    check_language(language)
    questions, queries = _texts(questions, "question"), _texts(queries, "query")
    if len(questions) != len(queries):
        raise InputError(f"there are {len(questions)} questions but {len(queries)} queries")
    syntax = find_syntax(syntax or recognise_syntax(queries)).name
    pairs = _usable_pairs(questions, queries, language, syntax)
    return Teaching(pairs, entity_pairs(entities), language, syntax, _method(method, pairs, syntax))


def commonest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each question's commonest query."""
    queries: dict[str, Counter[str]] = defaultdict(Counter)
    for question, query in pairs:
        queries[question][query] += 1
    return {question: counts.most_common(1)[0][0] for question, counts in queries.items()}


def _texts(texts: Iterable[str], kind: str) -> list[str]:
    if isinstance(texts, str | Mapping | Set) or not isinstance(texts, Iterable):
        raise InputError(f"expected a list with a {kind} for each pair, not {texts!r:.40}")
    listed = list(texts)
    for number, text in enumerate(listed, start=1):
        with naming(f"{kind} {number}"):
            checked_sentence(text)
    return listed


def _usable_pairs(
    questions: Sequence[str], queries: Sequence[str], language: str, syntax: str
) -> list[tuple[str, str]]:
    pairs, left_out = [], 0
    for number, (question, query) in enumerate(zip(questions, queries, strict=True), start=1):
        if query.strip() and is_parsable(question, language):
            with naming(f"query {number}" + f", read as {syntax}" * (syntax not in _PROLOG)):
                pairs.append((question, find_syntax(syntax).canonical(query)))
        else:
            left_out += bool(question.strip() or query.strip())
    if left_out:
        message = "left out %d of %d pairs for an empty side or a question of over %d words"
        _log.warning(message, left_out, len(questions), MAX_WORDS)
    if len(pairs) < 2:
        raise InputError(f"a parser needs at least 2 questions with queries, not {len(pairs)}")
    return pairs


def _method(method: str | None, pairs: Sequence[tuple[str, str]], syntax: str) -> str:
    if method is None:
        is_plain = syntax in _PROLOG and not any(variables_of(read_term(q)) for _, q in pairs)
        return "grammar" if is_plain else "templates"
    if method not in METHODS:
        raise InputError(f"the method must be {' or '.join(METHODS)}, not {method!r}")
    if method == "grammar" and syntax not in _PROLOG:
        raise InputError(f"the grammar method needs Prolog terms; for {syntax} use templates")
    return method
