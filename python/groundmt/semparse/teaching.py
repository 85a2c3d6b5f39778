"""What a parser is trained on. The parser keeps it, so that it can be trained again on more."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from groundmt.errors import InputError, naming
from groundmt.query.terms import read_term, variables_of
from groundmt.semparse.model import MAX_CHARACTERS, MAX_WORDS
from groundmt.semparse.stems import check_language, stems_of
from groundmt.semparse.syntaxes import find_syntax, recognise_syntax

Entities: TypeAlias = Iterable[tuple[str, str]] | Mapping[str, str | Sequence[str]]

METHODS = ("grammar", "templates")

_PROLOG = ("prolog", "funql")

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


def checked_teaching(
    questions: Sequence[str],
    queries: Sequence[str],
    entities: Entities,
    language: str,
    syntax: str | None,
    method: str | None,
) -> Teaching:
    check_language(language)
    if isinstance(questions, str) or isinstance(queries, str):
        raise InputError("expected a list of questions and a list of queries, not a string")
    if len(questions) != len(queries):
        raise InputError(f"there are {len(questions)} questions but {len(queries)} queries")
    for side, texts in ("question", questions), ("query", queries):
        for number, text in enumerate(texts, start=1):
            if not isinstance(text, str):
                raise InputError(f"{side} {number} is {text!r:.40}, not a string")
    syntax = find_syntax(syntax or recognise_syntax(queries)).name
    pairs = _usable_pairs(questions, queries, language, syntax)
    return Teaching(
        pairs, _entity_pairs(entities), language, syntax, _method(method, pairs, syntax)
    )


def is_parsable(question: str, language: str) -> bool:
    return len(question) <= MAX_CHARACTERS and 0 < len(stems_of(question, language)) <= MAX_WORDS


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


def _entity_pairs(entities: Entities) -> list[tuple[str, str]]:
    pairs = []
    for entry in entities.items() if isinstance(entities, Mapping) else entities:
        match entry:
            case (str(name), str(term)):
                pairs.append((name, term))
            case (str(name), [*terms]) if all(isinstance(term, str) for term in terms):
                pairs += [(name, term) for term in terms]
            case _:
                raise InputError(
                    'an entity is a name and its term, such as ("texas", "stateid(texas)"), '
                    f"not {entry!r:.60}"
                )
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
