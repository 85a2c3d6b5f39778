"""Head finalisation (Isozaki et al. 2010): English phrases in the order of Japanese."""

from collections.abc import Sequence
from functools import partial

from groundmt.syntax.permutations import Nodes, by_phrases
from groundmt.syntax.trees import ROOT, Tree

_PUNCTUATION = {".", ",", ":", "``", "''", "-LRB-", "-RRB-", "punct"}
_COORDINATORS = {"CC", "CONJP"}
_UNCHANGED = {ROOT, "PRN", "QP"}
_CONJUNCTIONS = {"when", "whenever", "while"}
_SUFFIX_WORDS = {"not", "n't", "'t", "never", "please"}
"""Japanese says these after the verb."""
# Universal Dependencies hangs function words below content words, and conjuncts below the first.
_SUFFIX_RELATIONS = {"aux", "case", "cop", "mark"}
_LATER_RELATIONS = {"appos", "conj", "fixed", "flat", "goeswith", "list", "parataxis"}


def head_final(tree: Tree) -> list[int]:
    nodes = tree.nodes()
    return by_phrases(nodes, partial(_order, nodes, [word.lower() for word in tree.words]))


def _order(nodes: Nodes, words: Sequence[str], node: int) -> list[int]:
    """What follows the head goes before it in mirror order, as swaps in a binary tree would do."""
    label, children, head, _, _ = nodes[node]
    labels = {child: nodes[child][0].partition(":")[0] or ":" for child in children}
    is_coordination = any(labels[child] in _COORDINATORS for child in children[1:-1])
    if head is None or label in _UNCHANGED or is_coordination:
        return children

    def spells(child: int, wanted: set[str]) -> bool:
        *_, start, end = nodes[child]
        return end - start == 1 and words[start] in wanted

    if label == "SBAR" and spells(children[0], _CONJUNCTIONS):
        head = children[0]
    middle, stop = children.index(head), len(children)
    while stop > middle + 1 and labels[children[stop - 1]] in _PUNCTUATION:
        stop -= 1
    end = next(
        (n for n in range(middle + 1, stop) if labels[children[n]] in _LATER_RELATIONS), stop
    )
    order: list[int] = []
    suffixes: list[int] = []
    for child in children[:middle] + children[end - 1 : middle : -1]:
        is_suffix = labels[child] in _SUFFIX_RELATIONS or spells(child, _SUFFIX_WORDS)
        (suffixes if is_suffix else order).append(child)
    return [*order, head, *children[end:stop], *reversed(suffixes), *children[stop:]]
