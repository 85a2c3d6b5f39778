"""SQL as tokens in one spelling: keywords in capitals, names without, tables' aliases numbered."""

import re
from collections.abc import Iterator
from itertools import count, islice
from string import ascii_lowercase, ascii_uppercase

from groundmt.errors import InputError
from groundmt.semparse.syntaxes.nodes import Bracketed, bracketed

COMPOUNDS = ("UNION", "INTERSECT", "EXCEPT")
KEYWORDS = frozenset(
    """ALL AND AS ASC BETWEEN BY CASE COLLATE CROSS DESC DISTINCT ELSE END ESCAPE EXCEPT EXISTS FROM
    FULL GLOB GROUP HAVING IN INDEXED INNER INTERSECT IS JOIN LEFT LIKE LIMIT NATURAL NOT NULL
    OFFSET ON OR ORDER OUTER OVER PARTITION RECURSIVE RIGHT SELECT THEN UNION USING VALUES WHEN
    WHERE WINDOW WITH""".split()  # noqa: SIM905
)

_TOKEN = re.compile(
    r"""\s+ | --[^\n]* | /\*.*?(?:\*/|\Z) | (?P<token>
      [xX]?'(?:[^']|'')*+' | "(?:[^"]|"")*+" | `[^`]*+` | \[[^\]]*+\]
    | (?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?!\w) | [:@$?]?\w[\w$]*
    | <[>=<] | >[>=] | [=!]= | \|\| | ->>? | [^'"`\[] )""",
    re.VERBOSE | re.DOTALL,
)
_COMPARISONS = ("=", "<>", "<", ">", "<=", ">=", "LIKE", "GLOB")
_BEFORE_SIGN = (*_COMPARISONS, ",", "BETWEEN", "AND")
_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)
_SYNONYMS = {"==": "=", "!=": "<>"}
_CLAUSES = {"FROM": 1, "WHERE": 2, "GROUP": 3, "HAVING": 3, "WINDOW": 3, "ORDER": 3, "LIMIT": 3}


def tokens_of(text: str) -> Bracketed:
    items = bracketed(text, _TOKEN)
    while items[-1:] == [";"]:
        items.pop()
    if ";" in items:
        raise InputError("expected one statement, found more after a semicolon")
    return _respelled(items, lists_values=False)


def is_statement(items: Bracketed) -> bool:
    return items[:1] in (["SELECT"], ["WITH"])


def clauses(items: Bracketed) -> list[Bracketed]:
    """SELECT, FROM, WHERE and the rest, each with its keyword, or empty."""
    parts: list[Bracketed] = [[], [], [], []]
    current = 0
    for place, item in enumerate(items):
        if isinstance(item, str) and (item, items[place - 1]) != ("FROM", "DISTINCT"):
            current = max(current, _CLAUSES.get(item, 0))
        parts[current].append(item)
    return parts


def is_correlated(statement: Bracketed) -> bool:
    return bool(_outer_tables(statement))


def with_canonical_aliases(statement: Bracketed) -> Bracketed:
    """t1, t2 and so on, from 1 again in each subquery that refers to nothing outside it."""
    return _renamed(statement, {}, _outer_tables(statement) | set(_table_names(statement)))


def _respelled(items: Bracketed, *, lists_values: bool) -> Bracketed:
    result: Bracketed = []
    for place, item in enumerate(items):
        before = result[-1] if result else ","
        if isinstance(item, list):
            result.append(_respelled(item, lists_values=before == "IN"))
        elif item[0] == '"' and _is_string(items, place, before, lists_values):
            result.append("'" + item[1:-1].replace('""', '"').replace("'", "''") + "'")
        elif item[0].isdigit() and before == "-" and [",", *result[-2:]][-2] in _BEFORE_SIGN:
            result[-1] = f"-{item}"
        elif item.upper() in KEYWORDS and before != "." and item.isascii():
            result.append(item.upper())
        elif item[0] in "'\"`[" or item[-1] == "'":
            result.append(item)
        else:
            # SQLite ignores the case of ASCII letters only.
            result.append(_SYNONYMS.get(item) or item.translate(_LOWER))
    return result


def _is_string(items: Bracketed, place: int, before: str | Bracketed, lists_values: bool) -> bool:
    """SQLite takes "texas" for a string if no column has that name, which we can only guess."""
    if items[place + 1 : place + 2] == ["."]:
        return False
    if lists_values and str(items[0]).upper() != "SELECT":
        return True
    return before in _COMPARISONS and not str(items[place - 2]).startswith('"')


def _tables(statement: Bracketed) -> Iterator[tuple[int, int | None]]:
    """The place of each table of a FROM clause, and of its alias."""
    in_from = False
    for place, item in enumerate(statement[:-1]):
        if isinstance(item, str) and (item in _CLAUSES or item == "SELECT"):
            in_from = item == "FROM" and statement[place - 1] != "DISTINCT"
        if in_from and item in ("FROM", "JOIN", ","):
            table = place + 3 if statement[place + 2 : place + 3] == ["."] else place + 1
            alias = table + 1 + (statement[table + 1 : table + 2] == ["AS"])
            word = statement[alias] if alias < len(statement) else ","
            is_alias = isinstance(word, str) and word.isidentifier() and word not in KEYWORDS
            if table < len(statement):
                yield table, alias if is_alias else None


def _table_names(items: Bracketed) -> Iterator[str]:
    if is_statement(items):
        yield from (str(items[table]) for table, alias in _tables(items) if alias is None)
    for item in items:
        if isinstance(item, list):
            yield from _table_names(item)


def _outer_tables(items: Bracketed) -> set[str]:
    """The names before a full stop that are not declared here."""
    used: set[str] = set()
    for place, item in enumerate(items):
        if isinstance(item, list):
            used |= _outer_tables(item)
        elif _is_qualifier(items, place):
            used.add(item)
    declared = _tables(items) if is_statement(items) else ()
    return used - {str(items[alias or table]) for table, alias in declared}


def _is_qualifier(items: Bracketed, place: int) -> bool:
    is_first = place == 0 or items[place - 1] not in (".", "FROM", "JOIN")
    return is_first and items[place + 1 : place + 2] == ["."]


def _renamed(items: Bracketed, names: dict[str, str], taken: set[str]) -> Bracketed:
    places = []
    if is_statement(items):
        names = names if is_correlated(items) else {}
        places = [alias for _, alias in _tables(items) if alias]
        used = taken | set(names.values())
        fresh = (name for number in count(1) if (name := f"t{number}") not in used)
        aliases = dict.fromkeys(str(items[place]) for place in places)
        names = names | dict(zip(aliases, islice(fresh, len(aliases)), strict=True))
    result: Bracketed = []
    for place, item in enumerate(items):
        if isinstance(item, list):
            result.append(_renamed(item, names, taken))
        elif place in places:
            result += [names[item]] if items[place - 1] == "AS" else ["AS", names[item]]
        else:
            result.append(names.get(item, item) if _is_qualifier(items, place) else item)
    return result
