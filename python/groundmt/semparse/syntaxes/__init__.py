"""The query syntaxes that parsers read and write."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from groundmt.errors import InputError
from groundmt.query.limits import check_text
from groundmt.semparse.syntaxes import lisp, nlmaps, prolog, sql
from groundmt.semparse.syntaxes.nodes import Constant, Node, joined


class Syntax(NamedTuple):
    name: str
    reader: Callable[[str], Node]
    write_constant: Callable[[Constant], str]

    def read(self, query: str) -> Node:
        check_text(query)
        return self.reader(query)

    def write(self, query: Node) -> str:
        return joined(query, self.write_constant)

    def canonical(self, query: str) -> str:
        return self.write(self.read(query))


SYNTAXES = {
    syntax.name: syntax
    for syntax in (
        Syntax("prolog", prolog.read, prolog.write_constant),
        Syntax("funql", prolog.read, prolog.write_constant),
        Syntax("nlmaps", nlmaps.read, nlmaps.write_constant),
        Syntax("lisp", lisp.read, lisp.write_constant),
        Syntax("sql", sql.read, sql.write_constant),
    )
}

_SIGNS = {
    "sql": re.compile(r"""\s*(select|with)(\s|\*|\(.*\)\s*from\s)""", re.IGNORECASE),
    "nlmaps": re.compile(r".*\bkeyval\s*\(\s*'"),
    "lisp": re.compile(r"\s*\(\s*(\(|[^\s(),]+\s+[^\s,])"),
}


def find_syntax(name: str) -> Syntax:
    if name not in SYNTAXES:
        raise InputError(f"the syntax must be one of {', '.join(SYNTAXES)}, not {name!r}")
    return SYNTAXES[name]


def recognise_syntax(queries: Iterable[str]) -> str:
    """The name of the syntax that most of the queries look like."""
    votes = Counter(
        next((name for name, sign in _SIGNS.items() if sign.match(query)), "prolog")
        for query in queries
        if query.strip()
    )
    return votes.most_common(1)[0][0] if votes else "prolog"


def canonical_query(query: str, syntax: str | None = None) -> str:
    """The query as a parser would write it: with fixed spacing, quotes and names of variables."""
    return find_syntax(syntax or recognise_syntax([query])).canonical(query)


def same_query(first: str, second: str, syntax: str | None = None) -> bool:
    """Whether the two have one canonical form. The case of names and strings counts."""
    syntax = syntax or recognise_syntax([first, second])
    return canonical_query(first, syntax) == canonical_query(second, syntax)
