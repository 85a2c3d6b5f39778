"""SQL's SELECT statements, as SQLite reads them.

A statement is cut into its columns, its conditions and what follows those. Each part keeps the
FROM clause as its scope, so parts from different statements still refer to tables that are there.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from groundmt.errors import InputError
from groundmt.semparse.syntaxes.nodes import (
    Bracketed,
    Constant,
    Node,
    Piece,
    blanked,
    flattened,
)
from groundmt.semparse.syntaxes.sql_tokens import (
    COMPOUNDS,
    KEYWORDS,
    clauses,
    is_correlated,
    is_statement,
    tokens_of,
    with_canonical_aliases,
)

_NUMBER = re.compile(r"-?\.?[0-9]")
_BEFORE_STAR = ("SELECT", "DISTINCT", "ALL", ",", ".")
# More conditions in more subqueries would nest deeper than Python's stack.
_MOST_CONDITIONS = 12
_MOST_LEVELS = 15


def read(text: str) -> Node:
    items = tokens_of(text)
    if not items:
        raise InputError("expected a query, found the end of the text")
    if _levels(items) > _MOST_LEVELS:
        raise InputError(f"over {_MOST_LEVELS} levels of SELECT")
    if is_statement(items):
        return _statement(with_canonical_aliases(items))
    return Node("condition", tuple(_expression(items)))


def write_constant(constant: Constant) -> str:
    if constant.form == "number":
        return constant.text
    return "'" + constant.text.replace("'", "''") + "'"


def _levels(items: Bracketed) -> int:
    below = (_levels(item) for item in items if isinstance(item, list))
    return is_statement(items) + max(below, default=0)


def _statement(items: Bracketed) -> Node:
    columns, tables, conditions, rest = clauses(items)
    if items[0] != "SELECT" or any(word in items for word in COMPOUNDS) or not tables:
        whole = tuple(flattened(_expression(items)))
        return Node("statement", whole, blanked(whole))
    source = list(flattened(_expression(tables)))
    scope = blanked(source)
    # Later clauses may name a column by its alias or its number.
    has_star = any(item == "*" and before in _BEFORE_STAR for before, item in pairwise(columns))
    width = f"* {scope}" if has_star else str(columns.count(",") + 1)
    aliases = [str(columns[at + 1]) for at, item in enumerate(columns[:-1]) if item == "AS"]
    scope = " ".join([scope, *aliases])
    pieces: list[Piece] = ["SELECT ", _part("columns", columns[1:], f"{scope} {width}")]
    pieces += [" ", *source]
    if conditions:
        pieces += [" WHERE ", _conditions(_conjuncts(conditions[1:]), scope)]
    if rest:
        pieces += [" ", _part("order", rest, f"{scope} {width}")]
    return Node("statement", tuple(pieces), width)


def _part(kind: str, items: Bracketed, scope: str) -> Node:
    return Node(kind, tuple(_expression(items)), scope)


def _conjuncts(items: Bracketed) -> list[Bracketed]:
    if "OR" in items or "CASE" in items or items.count("AND") >= _MOST_CONDITIONS:
        return [items]
    conjuncts: list[Bracketed] = [[]]
    for item in items:
        if item == "AND" and conjuncts[-1].count("BETWEEN") == conjuncts[-1].count("AND"):
            conjuncts.append([])
        else:
            conjuncts[-1].append(item)
    return conjuncts


def _conditions(conjuncts: list[Bracketed], scope: str) -> Node:
    # Beside an AND, a bare OR would change its meaning.
    first = _part("either" if "OR" in conjuncts[0] else "condition", conjuncts[0], scope)
    if len(conjuncts) == 1:
        return first
    return Node("and", (first, " AND ", _conditions(conjuncts[1:], scope)), scope)


def _expression(items: Bracketed) -> Iterator[Piece]:
    previous: str | Bracketed | None = None
    for item in items:
        is_call = isinstance(item, list) and _is_name(previous)
        if previous not in (None, ".") and item not in (",", ".") and not is_call:
            yield " "
        if isinstance(item, list):
            yield from ("(", *_inside_brackets(item), ")")
        elif item.startswith("'"):
            yield Constant(item[1:-1].replace("''", "'"), "string")
        else:
            yield Constant(item, "number") if _NUMBER.match(item) else item
        previous = item


def _inside_brackets(items: Bracketed) -> Iterator[Piece]:
    if is_statement(items) and not is_correlated(items):
        return iter([_statement(items)])
    return flattened(_expression(items)) if is_statement(items) else _expression(items)


def _is_name(item: str | Bracketed | None) -> bool:
    return isinstance(item, str) and item.isidentifier() and item not in KEYWORDS
