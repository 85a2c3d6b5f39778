"""Lambda terms as s-expressions, such as Free917's. Variables are renamed by their depth."""

import re
from itertools import count

from groundmt.errors import InputError
from groundmt.semparse.syntaxes.nodes import (
    Bracketed,
    Constant,
    Node,
    Piece,
    bare,
    bracketed,
    flattened,
    separated,
)

_TOKEN = re.compile(r'\s+|(?P<token>[()]|"(?:\\.|[^"\\])*+"|[^\s()"]+)')
_BINDERS = ("lambda", "exists", "forall")
_SIGILS = ("$", "?")


def read(text: str) -> Node:
    items = bracketed(text, _TOKEN)
    if len(items) != 1:
        raise InputError(f"expected one s-expression, found {len(items)}")
    piece, _ = _Reader(_free_atoms(items[0], set())).piece(items[0], {}, 0)
    return piece if isinstance(piece, Node) else Node("list", (piece,))


def write_constant(constant: Constant) -> str:
    if constant.form != "string":
        return constant.text
    return '"' + re.sub(r'["\\]', r"\\\g<0>", constant.text) + '"'


def _declared(items: Bracketed, bound: set[str]) -> list[str]:
    """The x of `(lambda x ...)` or `(lambda (x) ...)`, or a new $0 in `(argmax $0 ...)`."""
    match items:
        case [head, variables, _, *_] if head in _BINDERS:
            names = variables if isinstance(variables, list) else [variables]
            return [name for name in names if isinstance(name, str)]
        case [_, str(name), *rest] if name.startswith(_SIGILS) and name not in bound:
            return [name] if any(isinstance(item, list) for item in rest) else []
    return []


def _free_atoms(item: str | Bracketed, bound: set[str]) -> set[str]:
    if isinstance(item, str):
        return {item} - bound
    bound = bound.union(_declared(item, bound))
    return set().union(*(_free_atoms(part, bound) for part in item))


class _Reader:
    def __init__(self, taken: set[str]) -> None:
        self._taken = taken

    def piece(
        self, item: str | Bracketed, names: dict[str, str], depth: int
    ) -> tuple[Piece, set[str]]:
        """With its free variables. `names` has the new name of each of the `depth` bound ones."""
        if isinstance(item, str):
            if item in names:
                return names[item], {names[item]}
            if item.startswith('"'):
                return Constant(re.sub(r'\\(["\\])', r"\1", item[1:-1]), "string"), set()
            return bare(item), set()
        declared = _declared(item, set(names))
        own = {name: self._name(name, depth + place) for place, name in enumerate(declared)}
        parts = [self.piece(part, names | own, depth + len(declared)) for part in item]
        free = set().union(*(variables for _, variables in parts)) - set(own.values())
        pieces = separated([piece for piece, _ in parts], " ")
        if item and (isinstance(item[0], list) or item[0] not in names):
            # The function is the node's own text, even if it is a lambda term.
            head = flattened(pieces[:1])
            pieces[0] = "".join(p if isinstance(p, str) else write_constant(p) for p in head)
        if declared and isinstance(item[1], list):
            pieces[2:3] = flattened(pieces[2:3])
        return Node("list", ("(", *pieces, ")"), " ".join(sorted(free))), free

    def _name(self, old: str, depth: int) -> str:
        has_sigil = old.startswith(_SIGILS)
        name = f"{old[0]}{depth}" if has_sigil else f"x{depth or ''}"
        return next(free for n in count() if (free := name + "_" * n) not in self._taken)
