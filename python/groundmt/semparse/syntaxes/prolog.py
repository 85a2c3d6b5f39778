"""Prolog terms, such as FunQL. Variables are renamed A, B, ... in the order of their first use."""

from string import ascii_uppercase

from groundmt.query.terms import (
    AND,
    LIST,
    Compound,
    Term,
    Variable,
    read_term,
    variables_of,
    write_term,
)
from groundmt.semparse.syntaxes.nodes import Constant, Node, Piece, separated


def read(text: str) -> Node:
    term = read_term(text)
    names = {
        variable: f"{ascii_uppercase[number % 26]}{number // 26 or ''}"
        for number, variable in enumerate(variables_of(term))
    }
    piece = _piece(term, names)
    return piece if isinstance(piece, Node) else Node("", (piece,))


def write_constant(constant: Constant) -> str:
    return constant.text if constant.form == "number" else write_term(constant.text)


def _piece(term: Term, names: dict[Variable, str]) -> Piece:
    if isinstance(term, Variable):
        return names.get(term, term.name)
    if isinstance(term, str):
        return Constant(term, "string")
    if not isinstance(term, Compound):
        return Constant(write_term(term), "number")
    if term.name == LIST:
        opening, closing = "[", "]"
    else:
        is_conjunction = term.name == AND and len(term.arguments) > 1
        opening, closing = "(" if is_conjunction else f"{write_term(term.name)}(", ")"
    arguments = separated([_piece(argument, names) for argument in term.arguments], ", ")
    scope = " ".join(sorted(names[variable] for variable in variables_of(term)))
    return Node(term.name, (opening, *arguments, closing), scope)
