"""Labelled bracket scores, by the conventions of evalb with Collins's parameters."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from groundmt.errors import InputError
from groundmt.syntax.trees import Tree

_PUNCTUATION = {",", ":", "``", "''", "."}
_ROOTS = {"ROOT", "TOP"}
_SAME = {"PRT": "ADVP"}


class BracketScore(NamedTuple):
    """From 0 to 100."""

    precision: float
    recall: float
    f1: float


def score_brackets(trees: Sequence[Tree], *, gold: Sequence[Tree]) -> BracketScore:
    """Tags, the root, function tags and the words that `gold` tags as punctuation do not count."""
    if len(trees) != len(gold):
        raise InputError(f"there are {len(trees)} trees, but {len(gold)} gold trees")
    matched = found = wanted = 0
    for number, (tree, truth) in enumerate(zip(trees, gold, strict=True), 1):
        tree, truth = tree.cleaned(), truth.cleaned()
        length = len(truth.words)
        if len(tree.words) != length:
            raise InputError(f"tree {number} has {len(tree.words)} words, but the gold {length}")
        ignored = {
            start for label, _, head, start, _ in truth.nodes() if head and label in _PUNCTUATION
        }
        positions = [0, *accumulate(word not in ignored for word in range(length))]
        ours, theirs = _brackets(tree, positions), _brackets(truth, positions)
        matched += (ours & theirs).total()
        found, wanted = found + ours.total(), wanted + theirs.total()
    totals = found, wanted, (found + wanted) / 2
    return BracketScore(*(100 * matched / total if total else 0.0 for total in totals))


def _brackets(tree: Tree, positions: Sequence[int]) -> Counter[tuple[str, int, int]]:
    nodes = tree.nodes()
    return Counter(
        (_SAME.get(label, label), positions[start], positions[end])
        for label, children, _, start, end in nodes
        if any(nodes[child][1] for child in children)
        and label not in _ROOTS
        and positions[start] < positions[end]
    )
