"""Dependency trees, in the shape of phrase structure."""

import logging
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from groundmt.errors import InputError, naming
from groundmt.syntax.trees import MAX_DEPTH, ROOT, Tree

MAX_WORDS = MAX_DEPTH - 2
"""A chain of so many words, with its root and last tag, nests as deep as a tree may."""

_log = logging.getLogger(__name__)


class Token(NamedTuple):
    word: str
    tag: str
    head: int | None
    """The position, from 0, of the word that it depends on."""
    relation: str


def from_dependencies(tokens: Sequence[Token]) -> Tree:
    """Each word makes a phrase, named after its relation, of its tag and its dependents' phrases.

    A dependent whose arc would cross another phrase is attached higher up. Over `MAX_WORDS`, the
    tree is flat.
    """
    if len(tokens) > MAX_WORDS:
        start = " ".join(token.word for token in tokens[:20])
        _log.warning("a sentence of over %d words got a flat tree: %.40s…", MAX_WORDS, start)
        return Tree(ROOT, [Tree(token.tag, token.word.split()) for token in tokens])
    root = len(tokens)
    for token in tokens:
        if token.head is not None and not 0 <= token.head < root:
            raise InputError(f"the head of {token.word!r} is outside the sentence")
    dependents: list[list[int]] = [[] for _ in range(root + 1)]
    for position, token in enumerate(tokens):
        dependents[root if token.head is None else token.head].append(position)
    top_down = list(dependents[root])
    for position in top_down:
        top_down += dependents[position]
    if len(top_down) < root:
        raise InputError("the heads form a cycle")

    # What each word passes up: its own phrase, and those that are not next to it.
    passed: dict[int, list[tuple[int, int, Tree]]] = {}
    for position in reversed(top_down):
        word, tag, _, relation = tokens[position]
        own = (position, position + 1, Tree(tag, word.split()))
        parts = sorted([own, *(part for d in dependents[position] for part in passed.pop(d))])
        first = last = parts.index(own)
        while first > 0 and parts[first - 1][1] == parts[first][0]:
            first -= 1
        while last + 1 < len(parts) and parts[last][1] == parts[last + 1][0]:
            last += 1
        phrase = Tree(relation.lower(), [tree for _, _, tree in parts[first : last + 1]])
        parts[first : last + 1] = [(parts[first][0], parts[last][1], phrase)]
        passed[position] = parts
    return Tree(ROOT, [tree for _, _, tree in sorted(p for ps in passed.values() for p in ps)])


def read_conllu(text: str) -> list[Tree]:
    """The basic dependencies of the syntactic words: no multiword tokens, no empty nodes."""
    trees = []
    for filled, lines in groupby(enumerate(text.split("\n"), 1), lambda row: bool(row[1].strip())):
        rows = [(number, line) for number, line in lines if filled and not line.startswith("#")]
        tokens: list[Token] = []
        for number, line in rows:
            with naming(f"line {number}"):
                tokens += _token(line, len(tokens) + 1)
        if rows:
            with naming(f"the sentence from line {rows[0][0]}"):
                trees.append(from_dependencies(tokens))
    return trees


def _token(line: str, expected: int) -> list[Token]:
    line = line.strip()
    columns = [column.strip() for column in line.split("\t" if "\t" in line else None)]
    if len(columns) < 8:
        raise InputError(f"expected the 10 tab-separated columns of CoNLL-U, not {len(columns)}")
    number, word, _, universal_tag, own_tag, _, head, relation = columns[:8]
    if number.replace("-", "", 1).replace(".", "", 1).isdecimal() and not number.isdecimal():
        return []
    if number != str(expected):
        hint = "; a blank line must end each sentence" if number == "1" else ""
        raise InputError(f"expected word {expected}, not {number!r}{hint}")
    if not (head.isdecimal() and len(head) < 10):
        raise InputError(f"expected the number of a head in column 7, not {head!r}")
    if not word:
        raise InputError("expected a word in column 2")
    tag = next((tag for tag in (universal_tag, own_tag) if tag not in ("", "_")), "X")
    governor = int(head) - 1 if int(head) else None
    return [Token(word, tag, governor, "dep" if relation in ("", "_") else relation)]
