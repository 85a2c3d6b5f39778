"""Cuts queries into templates: nodes with slots for their subtrees and their names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from statistics import fmean
from typing import NamedTuple, TypeAlias

from groundmt.semparse.syntaxes import Syntax
from groundmt.semparse.syntaxes.nodes import Constant, Node, Piece
from groundmt.semparse.templates.copying import Span, Style, find_spelling, spans_of
from groundmt.semparse.templates.words import Question

CONSTANT = "constant"
"""The kind of a template that is one constant, which its question does not spell."""

# A place in a node is a slot if questions spell this share of the different constants there.
_LEAST_SPELLED = 0.4


class Example(NamedTuple):
    question: Question
    query: Node


class Listed(NamedTuple):
    """A name from the list of entities."""

    name: Question
    constant: Constant
    kind: str
    """The text around the constant in its term, such as the column that it is in."""


class Template(NamedTuple):
    kind: str
    scope: str
    texts: tuple[str, ...]
    """Before, between and after its slots."""
    slot_scopes: tuple[str, ...] = ()


class Copy(NamedTuple):
    constant: Constant
    style: Style | None
    """None if only the list of entities links it to its words."""
    spans: list[Span]


Slot: TypeAlias = tuple[Template, int]

ROOT: Slot = Template("", "", ("", ""), ("",)), 0

Step: TypeAlias = tuple[Slot, Template | Copy]

_Place: TypeAlias = tuple[str, int, int]


def cut_queries(
    examples: Sequence[Example], listed: Sequence[Listed], syntax: Syntax, language: str
) -> list[list[Step]]:
    """For each query, its slots in the order of its text, and what fills them."""
    names = defaultdict(set)
    for name, constant, _ in listed:
        names[constant].add(name.stems)

    @cache
    def copy_of(number: int, constant: Constant) -> Copy | None:
        question = examples[number].question
        if spelling := find_spelling(constant, question, language):
            return Copy(constant, *spelling)
        spans = spans_of(question) if constant in names else ()
        found = [span for span in spans if question.part(*span).stems in names[constant]]
        return Copy(constant, None, found) if found else None

    spelled: dict[_Place, dict[Constant, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for number, example in enumerate(examples):
        for place, constant in _constants(example.query):
            spelled[place][constant].append(copy_of(number, constant) is not None)
    open_places = _open_places(spelled)

    def steps(number: int, slot: Slot, piece: Node | Constant) -> Iterator[Step]:
        if isinstance(piece, Constant):
            whole = Template(CONSTANT, "", (syntax.write_constant(piece),))
            yield slot, copy_of(number, piece) or whole
            return
        texts, children = [""], []
        for place, part in _placed(piece):
            if isinstance(part, Node) or (isinstance(part, Constant) and place in open_places):
                texts.append("")
                children.append(part)
            else:
                texts[-1] += part if isinstance(part, str) else syntax.write_constant(part)
        scopes = tuple(child.scope if isinstance(child, Node) else "" for child in children)
        template = Template(piece.kind, piece.scope, tuple(texts), scopes)
        yield slot, template
        for position, child in enumerate(children):
            yield from steps(number, (template, position), child)

    return [list(steps(number, ROOT, example.query)) for number, example in enumerate(examples)]


def _open_places(spelled: Mapping[_Place, Mapping[Constant, Sequence[bool]]]) -> set[_Place]:
    shares = {
        place: fmean(chain.from_iterable(constants.values()))
        for place, constants in spelled.items()
        if fmean(map(fmean, constants.values())) >= _LEAST_SPELLED
    }
    # The key of keyval('shop','bakery') stays in the template, so that each key has its own values.
    return {
        place
        for place, share in shares.items()
        if all(2 * share >= shares[other] for other in shares if other[:2] == place[:2])
    }


def _placed(node: Node) -> list[tuple[_Place, Piece]]:
    pieces: list[Piece] = []
    for piece in node.pieces:
        if isinstance(piece, str) and pieces and isinstance(pieces[-1], str):
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return [((node.kind, len(pieces), place), piece) for place, piece in enumerate(pieces)]


def _constants(node: Node) -> Iterator[tuple[_Place, Constant]]:
    for place, piece in _placed(node):
        if isinstance(piece, Node):
            yield from _constants(piece)
        elif isinstance(piece, Constant):
            yield place, piece
