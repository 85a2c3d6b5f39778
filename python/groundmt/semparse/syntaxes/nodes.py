"""A query of any syntax, as a tree whose nodes are text with constants and subtrees in it."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from groundmt.errors import InputError

MAX_DEPTH = 50
NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")

Form: TypeAlias = Literal["string", "number", "atom"]


class Constant(NamedTuple):
    text: str
    """Without quotes and escapes."""
    form: Form


class Node(NamedTuple):
    kind: str
    """Where one node of a kind has stood, any other may."""
    pieces: tuple["Piece", ...]
    scope: str = ""
    """What it needs of its surroundings, such as variables. A replacement must need the same."""


Piece: TypeAlias = str | Constant | Node
Bracketed: TypeAlias = list["str | Bracketed"]


def joined(piece: Piece, write_constant: Callable[[Constant], str]) -> str:
    if isinstance(piece, Node):
        return "".join([joined(part, write_constant) for part in piece.pieces])
    return piece if isinstance(piece, str) else write_constant(piece)


def flattened(pieces: Iterable[Piece]) -> Iterator[str | Constant]:
    """Without subtrees, for parts of a query that only make sense together."""
    for piece in pieces:
        if isinstance(piece, Node):
            yield from flattened(piece.pieces)
        else:
            yield piece


def blanked(pieces: Iterable[Piece]) -> str:
    """The text, with a question mark for each constant."""
    return "".join(piece if isinstance(piece, str) else "?" for piece in flattened(pieces))


def separated(items: Iterable[Piece], separator: str) -> list[Piece]:
    return [piece for item in items for piece in (separator, item)][1:]


def bare(text: str) -> Constant:
    return Constant(text, "number" if NUMBER.fullmatch(text) else "atom")


def bracketed(text: str, token: re.Pattern[str]) -> Bracketed:
    """The tokens, with a list for each pair of round brackets.

    The pattern's group `token` is a token; a match without it is white space or a comment.
    """
    levels: list[Bracketed] = [[]]
    position = 0
    while position < len(text):
        if not (found := token.match(text, position)):
            raise InputError(f"column {position + 1}: this quote is never closed")
        if found["token"] == "(":
            if len(levels) > MAX_DEPTH:
                raise InputError(f"column {position + 1}: over {MAX_DEPTH} levels of brackets")
            levels.append([])
            levels[-2].append(levels[-1])
        elif found["token"] == ")":
            if len(levels) == 1:
                raise InputError(f"column {position + 1}: this bracket was never opened")
            levels.pop()
        elif found["token"]:
            levels[-1].append(found["token"])
        position = found.end()
    if len(levels) > 1:
        raise InputError("expected a closing bracket, found the end of the text")
    return levels[0]
