"""Files of trees, in Penn brackets or CoNLL-U."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from groundmt import _native
from groundmt.data import files, sets
from groundmt.errors import naming
from groundmt.syntax.trees import Tree

MAX_DEPENDENCY_WORDS = _native.syntax.MAX_DEPENDENCY_WORDS

_FIRST_MARK = re.compile(r"^(?!#)[^\S\n]*(\S)", re.MULTILINE)
_log = logging.getLogger(__name__)


def read_trees(path: files.PathLike, *, function_tags: bool = False) -> list[Tree]:
    """The trees of a file in either format, without empty elements.

    Where trees come one a line without blank lines as separators, a blank line is an empty tree.
    """
    text = files.read_text(path)
    if "\n" not in text:
        # Else a first comment would swallow a file whose lines end in CR.
        text = text.replace("\r", "\n")
    first = _FIRST_MARK.search(text)
    with naming(files.name_of(path)):
        if first and first[1].isdigit():
            return parse_conllu(text)
        return [tree.cleaned(function_tags=function_tags) for tree in _read_brackets(text)]


def write_trees(path: files.PathLike, trees: Iterable[Tree]) -> None:
    """Penn brackets, one tree a line."""
    files.write_lines(path, (str(tree) or "()" for tree in trees))


def parse_conllu(text: str) -> list[Tree]:
    found = _native.syntax.read_conllu(text)
    for _, line, length in found:
        if length > MAX_DEPENDENCY_WORDS:
            message = "line %d: a sentence of over %d words got a flat tree"
            _log.warning(message, line, MAX_DEPENDENCY_WORDS)
    return [tree for tree, _, _ in found]


def _read_brackets(text: str) -> list[Tree]:
    found = _native.syntax.read_brackets(text)
    by_line = {first: tree for tree, first, last in found if first == last}
    if len(by_line) < len(found) or (found and all(b > a + 1 for a, b in pairwise(by_line))):
        return [tree for tree, _, _ in found]
    lines = enumerate(text.removesuffix("\n").split("\n") if text else (), 1)
    empty = Tree.parse("")
    return [by_line.get(number, empty) for number, line in lines if not line.startswith("#")]


@dataclass(frozen=True)
class Treebank:
    train: list[Tree]
    dev: list[Tree]
    test: list[Tree]


def gum() -> Treebank:
    """GUM's trees, with function tags. Of each ten documents in the order of their names, the
    fifth is for development and the tenth for the test."""
    treebank = Treebank([], [], [])
    for number, path in enumerate(sorted(sets.get("gum").glob("*.ptb"))):
        part = {4: treebank.dev, 9: treebank.test}.get(number % 10, treebank.train)
        part += read_trees(path, function_tags=True)
    return treebank
