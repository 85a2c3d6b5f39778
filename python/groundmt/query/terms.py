"""Prolog terms, in which facts, rules and both query languages are written."""

import math
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple, NoReturn, TypeAlias

from groundmt.errors import InputError


class Variable(NamedTuple):
    name: str


class Compound(NamedTuple):
    """`name(arguments)`. Lists and conjunctions are flat, named LIST and AND."""

    name: str
    arguments: tuple["Term", ...]


Term: TypeAlias = str | int | float | Variable | Compound
"""An atom is a plain string."""

ANONYMOUS = Variable("_")
LIST = "[]"
AND = ","
MAX_DEPTH = 100

_QUOTED = r"'(?:[^'\\\n]|''|\\x[0-9a-fA-F]+\\|\\.)*+"
_STRING = r'"(?:[^"\\\n]|""|\\x[0-9a-fA-F]+\\|\\.)*+'
_TOKEN = re.compile(
    r"(?:\s+|%[^\n]*|/\*.*?\*/)*+"
    r"([(),]|[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|\w+"
    rf"|{_QUOTED}'?|{_STRING}\x22?|:-|\\==|\\[+=]|=<|>=|/\*.*|.|\Z)",
    re.DOTALL,
)
_CLOSED_QUOTE = re.compile(f"{_QUOTED}'|{_STRING}\"", re.DOTALL)
_ESCAPES = {
    mark: re.compile(2 * mark + r"|\\x([0-9a-fA-F]{1,5}|10[0-9a-fA-F]{4})\\|\\(.)", re.DOTALL)
    for mark in "'\""
}
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_PLAIN_ATOM = re.compile(r"[a-z][a-zA-Z0-9_]*")
_COMPARISON = 700
_INFIX = {"*": 400, "/": 400, "+": 500, "-": 500} | dict.fromkeys(
    ("<", ">", "=<", ">=", "\\=", "\\==", "is"), _COMPARISON
)
_DECLARING = ("dynamic", "discontiguous")
_ADVICE = {
    ";": "there is no disjunction, so write a rule for each alternative",
    "=": "there is no =, so write the same variable or value in both places",
    "!": "there is no cut",
}


def read_term(text: str) -> Term:
    """The one term in `text`, with or without a final full stop."""
    reader = _Reader(text)
    term = reader.clause()
    reader.accept(".")
    reader.expect("", "the end of the text")
    return term


def read_clauses(text: str) -> Iterator[tuple[int, Term]]:
    """Each clause of a program, with the number of the line on which it starts."""
    reader = _Reader(text)
    matches, line, counted = _TOKEN.finditer(text), 1, 0
    while (first := next(matches))[1]:
        line += text.count("\n", counted, first.start(1))
        counted, position = first.start(1), reader.position
        clause = reader.clause()
        reader.expect(".", "a full stop")
        yield line, clause
        deque(islice(matches, reader.position - position - 1), maxlen=0)


def write_term(term: Term) -> str:
    """The canonical text of a term: one line, which `read_term` reads back equal."""
    if isinstance(term, str):
        return term if _PLAIN_ATOM.fullmatch(term) else f"'{''.join(map(_escape, term))}'"
    if isinstance(term, Variable):
        return term.name
    if not isinstance(term, Compound):
        return repr(term)
    arguments = ", ".join([write_term(argument) for argument in term.arguments])
    if term.name == LIST:
        return f"[{arguments}]"
    if term.name == AND and len(term.arguments) > 1:
        return f"({arguments})"
    return f"{write_term(term.name)}({arguments})"


def variables_of(term: Term) -> list[Variable]:
    """The named variables of a term, each once, in order of appearance."""
    if isinstance(term, Compound):
        inner = [
            variables_of(part) for part in term.arguments if isinstance(part, (Variable, Compound))
        ]
        return list(dict.fromkeys(chain.from_iterable(inner))) if inner else []
    return [term] if isinstance(term, Variable) and term != ANONYMOUS else []


def size(term: Term) -> int:
    """The number of its subterms, itself included."""
    return 1 + sum(map(size, term.arguments)) if isinstance(term, Compound) else 1


def _escape(character: str) -> str:
    if character in "'\\":
        return "\\" + character
    return character if character.isprintable() else f"\\x{ord(character):x}\\"


class _Reader:
    """Recursive descent, with precedence climbing for the operators."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[str] = _TOKEN.findall(text)  # The last is the empty string.
        self.position = 0

    def clause(self) -> Term:
        if self.accept(":-"):
            if (name := self.tokens[self.position]) in _DECLARING:
                self.position += 1
                return Compound(":-", (Compound(name, (self.conjunction(2),)),))
            return Compound(":-", (self.conjunction(1),))
        head = self.conjunction(0)
        return Compound(":-", (head, self.conjunction(1))) if self.accept(":-") else head

    def conjunction(self, depth: int) -> Term:
        goals = self.sequence(depth)
        return goals[0] if len(goals) == 1 else Compound(AND, goals)

    def sequence(self, depth: int) -> tuple[Term, ...]:
        terms = [self.term(depth)]
        while self.tokens[self.position] == ",":
            self.position += 1
            terms.append(self.term(depth))
        return tuple(terms)

    def term(self, depth: int, loosest: int = _COMPARISON) -> Term:
        left = self.operand(depth)
        while (operator := self.tokens[self.position]) in _INFIX and _INFIX[operator] <= loosest:
            self.position += 1
            self.limit(depth + 1 + _height(left))
            left = Compound(operator, (left, self.term(depth + 1, _INFIX[operator] - 1)))
        return left

    def operand(self, depth: int) -> Term:
        self.limit(depth)
        token = self.tokens[self.position]
        first = token[:1]
        if first == "_" or first.isupper():
            self.position += 1
            return Variable(token)
        if first in _ESCAPES or first.isalpha():
            name = self.unquote(token) if first in _ESCAPES else token
            self.position += 1
            if self.tokens[self.position] != "(":
                return name
            self.position += 1
            arguments = self.sequence(depth + 1)
            self.expect(")", "a comma or a closing bracket")
            return Compound(name, arguments)
        if self.accept("("):
            inner = self.conjunction(depth + 1)
            self.expect(")", "a comma or a closing bracket")
            return inner
        if self.accept("["):
            items = () if self.tokens[self.position] == "]" else self.sequence(depth + 1)
            self.expect("]", "a comma or the end of the list")
            return Compound(LIST, items)
        if self.accept("\\+"):
            return Compound("not", (self.term(depth + 1),))
        return -self.number() if self.accept("-") else self.number()

    def number(self) -> int | float:
        token = self.tokens[self.position]
        if not "0" <= token[:1] <= "9":
            self.fail("a term")
        if len(token) > 300 or math.isinf(float(token)):
            self.fail("a smaller number")
        self.position += 1
        return int(token) if token.isdigit() else float(token)

    def unquote(self, token: str) -> str:
        if not _CLOSED_QUOTE.fullmatch(token):
            self.fail("a closing quote on the same line")
        return _ESCAPES[token[0]].sub(self.unescape, token[1:-1])

    def unescape(self, escape: re.Match[str]) -> str:
        if escape[1] and not 0xD800 <= int(escape[1], 16) <= 0xDFFF:
            return chr(int(escape[1], 16))
        if escape[0][1] not in _ESCAPED:
            self.fail("a known escape after the backslash")
        return _ESCAPED[escape[0][1]]

    def limit(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            self.fail(f"at most {MAX_DEPTH} levels of nesting")

    def accept(self, token: str) -> bool:
        found = self.tokens[self.position] == token
        self.position += found
        return found

    def expect(self, token: str, description: str) -> None:
        if self.tokens[self.position] != token:
            self.fail(description)
        self.position += 1

    def fail(self, expected: str) -> NoReturn:
        token = next(islice(_TOKEN.finditer(self.text), self.position, None))
        start = token.start(1)
        line = self.text.count("\n", 0, start) + 1
        column = start - self.text.rfind("\n", 0, start)
        place = f"line {line}, column {column}" if "\n" in self.text else f"column {column}"
        found = repr(token[1][:30]) if token[1] else "the end of the text"
        advice = f"; {_ADVICE[token[1]]}" if token[1] in _ADVICE else ""
        raise InputError(f"{place}: expected {expected}, found {found}{advice}")


def _height(term: Term) -> int:
    """An operator pushes its left side one level down, after that side has been read."""
    return 1 + max(map(_height, term.arguments), default=0) if isinstance(term, Compound) else 0
