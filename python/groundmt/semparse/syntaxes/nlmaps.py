"""The language of NLmaps (Haas and Riezler 2016): nested calls, with bare words and strings.

Its strings hold apostrophes as they are, so only a quote before a comma or a closing bracket ends
one. We write a backslash before an apostrophe that would be taken for that.
"""

import re

from groundmt.errors import InputError
from groundmt.semparse.syntaxes.nodes import (
    Bracketed,
    Constant,
    Node,
    Piece,
    bare,
    bracketed,
    separated,
)

_END = r"'\s*+(?:[,)]|\Z)"
_TOKEN = re.compile(rf"\s+|(?P<token>[(),]|'(?:\\.|(?!{_END}).)*+'|[^\s(),']+)")
_NEEDS_ESCAPE = re.compile(r"\\|'(?=\s*+[,)])")
_ESCAPE = re.compile(r"\\([\\'])")


def read(text: str) -> Node:
    match _arguments(bracketed(text, _TOKEN)):
        case [Node() as call]:
            return call
        case [constant]:
            return Node("", (constant,))
    raise InputError("expected one call, such as query(...)")


def write_constant(constant: Constant) -> str:
    if constant.form != "string":
        return constant.text
    return "'" + _NEEDS_ESCAPE.sub(r"\\\g<0>", constant.text) + "'"


def _arguments(items: Bracketed) -> list[Piece]:
    commas = [place for place, item in enumerate(items) if item == ","]
    bounds = zip([-1, *commas], [*commas, len(items)], strict=True)
    return [_argument(items[start + 1 : end]) for start, end in bounds if items]


def _argument(items: Bracketed) -> Piece:
    match items:
        case [str(word)] if word.startswith("'"):
            return Constant(_ESCAPE.sub(r"\1", word[1:-1]), "string")
        case [str(word)]:
            return bare(word)
        case [str(name), list(inner)] if not name.startswith("'"):
            return Node(name, (f"{name}(", *separated(_arguments(inner), ","), ")"))
    found = " ".join(item if isinstance(item, str) else "(...)" for item in items)
    raise InputError(f"expected a call, a word or a string between commas, found {found[:60]!r}")
