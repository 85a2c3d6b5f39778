from collections.abc import Sequence

from groundmt._native.grammar import Grammar
from groundmt._native.syntax import Tree
from groundmt._native.text import Alignments, Corpus

GOAL: str
SKELETON: str

def extract(
    sides: tuple[Corpus, Corpus],
    trees: Sequence[Tree],
    alignments: Alignments,
    trees_are_sources: bool,
    settings: object,
    threads: int | None,
) -> Grammar: ...
def tree_input(tree: Tree) -> str: ...
def input_words(text: str) -> str: ...
