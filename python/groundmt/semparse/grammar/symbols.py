"""Queries as strings of symbols in prefix order, each with its arity (Andreas et al. 2013)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from groundmt.query.terms import Compound, Term, read_term, write_term
from groundmt.semparse.stored import trusting_tables


class Symbol(NamedTuple):
    word: str
    """As it stands in a linearised query: `state/1`, `stateid('new%20york')/0`."""
    kind: str
    """What types and features see: the functor of a constant such as `stateid(texas)`."""
    arity: int


class Tree(NamedTuple):
    symbol: Symbol
    children: tuple["Tree", ...] = ()

    def walk(self) -> Iterator["Tree"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def linearised(self) -> str:
        return " ".join(node.symbol.word for node in self.walk())


class Linearizer:
    """Decides which compounds are constants, and so single symbols.

    They are the entities, and those whose functor neither has a compound argument in any query nor
    often heads one, as `capital` does in `answer(capital(texas))`.
    """

    def __init__(self, queries: Sequence[Term], entities: Iterable[Term]) -> None:
        self._entities = set(entities)
        compounds = [part for query in queries for part in parts(query) if _functor(part)]
        uses, heads = Counter(map(_functor, compounds)), Counter(_heads(queries))
        self._functions = {functor for functor in uses if 3 * heads[functor] > uses[functor]}
        self._functions |= {
            _functor(part) for part in compounds if any(map(_functor, _below(part)))
        }

    def tree(self, term: Term) -> Tree:
        if not isinstance(term, Compound):
            word = _word(write_term(term), 0)
            return Tree(Symbol(word, "name" if term in self._entities else word, 0))
        arity = len(term.arguments)
        functor = _word(term.name, arity)
        if _functor(term) not in self._functions or term in self._entities:
            return Tree(Symbol(_word(write_term(term), 0), f"{functor}/0", 0))
        return Tree(Symbol(functor, functor, arity), tuple(map(self.tree, term.arguments)))


def constant_of(symbol: Symbol) -> Term:
    return _read(iter([symbol.word]))


def query_text(linearised: str) -> str:
    with trusting_tables():
        return write_term(_read(iter(linearised.split())))


def _read(words: Iterator[str]) -> Term:
    text, _, arity = next(words).rpartition("/")
    if arity == "0":
        return read_term(unquote(text))
    return Compound(unquote(text), tuple(_read(words) for _ in range(int(arity))))


def _word(text: str, arity: int) -> str:
    return f"""{quote(text, safe="()'")}/{arity}"""


def parts(term: Term) -> Iterator[Term]:
    yield term
    for argument in _below(term):
        yield from parts(argument)


def _below(term: Term) -> tuple[Term, ...]:
    return term.arguments if isinstance(term, Compound) else ()


def _functor(term: Term) -> tuple[str, int] | None:
    return (
        (term.name, len(term.arguments)) if isinstance(term, Compound) and term.arguments else None
    )


def _heads(queries: Sequence[Term]) -> Iterator[tuple[str, int] | None]:
    """The outermost functors, down to the first in which the queries differ."""
    yield from map(_functor, queries)
    if len(set(map(_functor, queries))) == 1 and len(_below(queries[0])) == 1:
        yield from _heads([_below(query)[0] for query in queries])
