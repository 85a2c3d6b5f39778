"""The tree that a string-to-tree derivation builds over its translation."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from groundmt import _native
from groundmt.syntax.trees import Tree
from groundmt.translation.grammar import Gap, Rule
from groundmt.translation.kbest import KBest

GLUED = "GLUE"
"""The label over a translation that is not one whole tree."""

_SKELETON = _native.ghkm.SKELETON
_BONE = re.compile(r"\([^()*]*|[)*]")

Subtrees = list[Tree | str]


def target_tree(entries: KBest, index: int = 0) -> Tree:
    """The tree of an entry, in the treebank's labels. An empty list has the empty tree."""
    rules = map(Rule.from_plain, entries.native.rules(index) if entries else [])
    # The rules come in prefix order, so going backwards finds each one's gaps on the stack.
    stack: list[Subtrees] = [[]]
    for rule in reversed(list(rules)):
        gaps = [stack.pop() for symbol in rule.source if isinstance(symbol, Gap)]
        stack.append(_filled(rule, gaps))
    match stack[-1]:
        case []:
            return Tree.parse("")
        case [Tree() as whole]:
            return whole
    return Tree(GLUED, stack[-1])


def _filled(rule: Rule, gaps: Sequence[Subtrees]) -> Subtrees:
    skeletons = (name for name in rule.features if name.startswith(_SKELETON))
    skeleton = next(skeletons, "*" * len(rule.target)).removeprefix(_SKELETON)
    leaves = (gaps[s.index - 1] if isinstance(s, Gap) else [s] for s in rule.target)
    open_nodes: list[tuple[str, Subtrees]] = [("", [])]
    for bone in _BONE.findall(skeleton):
        if bone == "*":
            open_nodes[-1][1].extend(next(leaves))
        elif bone != ")":
            open_nodes.append((unquote(bone[1:]), []))
        elif (node := open_nodes.pop())[1]:
            open_nodes[-1][1].append(Tree(*node))
    return open_nodes[0][1]
