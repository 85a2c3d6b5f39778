"""Reordering patterns learned from source trees and word links, after Xia and McCord (2004).

Their patterns permute a whole rule. These say how much two siblings want to swap, so that a rule
that was never seen backs off to what is known of its pairs.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, combinations, product

from groundmt.errors import naming
from groundmt.syntax.permutations import Links, by_phrases, target_positions
from groundmt.syntax.trees import ROOT, Tree

MAX_CHILDREN = 16
"""A phrase with more keeps its order."""
_PRIOR = 10
"""How many observations say that a pattern adds nothing to the more general ones."""
_LEAST_COUNT = 3


class _Phrases:
    def __init__(self, tree: Tree) -> None:
        self.nodes = nodes = tree.nodes()
        self._head_words = [label.lower() for label, *_ in nodes]
        self._parents = [""] * len(nodes)
        for node in reversed(range(len(nodes))):
            label, children, head, _, _ = nodes[node]
            if head:
                self._head_words[node] = self._head_words[head]
                for child in children:
                    self._parents[child] = label

    def pairs(self, node: int) -> Iterator[tuple[int, int, list[str]]]:
        """Each two children, with the patterns that they match, the most general first."""
        label, children, head, _, _ = self.nodes[node]
        # Several children of the root are a flat tree, or separate sentences.
        if label == ROOT or not 2 <= len(children) <= MAX_CHILDREN:
            return
        names = [self.nodes[child][0] + "*" * (child == head) for child in children]
        rule, words = f"{self._parents[node]} {label} {' '.join(names)}", self._head_words
        for (i, left), (j, right) in combinations(enumerate(children), 2):
            pair = f"{label} {names[i]} {names[j]}"
            patterns = [
                f"heads {left == head} {right == head}",
                f"pair {pair}",
                f"rule {i} {j} {rule}",
                f"left {pair} {words[left]}",
                f"right {pair} {words[right]}",
                f"both {pair} {words[left]} {words[right]}",
            ]
            yield left, right, patterns


def learn_patterns(trees: Iterable[Tree], alignments: Iterable[Links]) -> dict[str, float]:
    """Each pattern's weight. For two siblings, the weights add up to an estimate of the share of
    their pairs of words that the target swaps, less the share that it keeps in order."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    matches, errors = [], []
    for line, (tree, links) in enumerate(zip(trees, alignments, strict=True), 1):
        phrases = _Phrases(tree)
        with naming(f"pair {line}"):
            targets = target_positions(links, len(tree.words))
        for node in range(len(phrases.nodes)):
            for left, right, patterns in phrases.pairs(node):
                sides = (targets[slice(*phrases.nodes[child][3:])] for child in (left, right))
                linked = ([each for each in side if each is not None] for side in sides)
                if votes := [1 if a > b else -1 for a, b in product(*linked) if a != b]:
                    matches.append([numbers[pattern] for pattern in patterns])
                    errors.append(sum(votes) / len(votes))

    # Each kind of pattern is fitted to what the more general ones leave unexplained.
    weights = [0.0] * len(numbers)
    for column in zip(*matches, strict=True):
        groups = defaultdict(list)
        for number, error in zip(column, errors, strict=True):
            groups[number].append(error)
        for number, group in groups.items():
            if len(group) >= _LEAST_COUNT:
                weights[number] = round(sum(group) / (len(group) + _PRIOR), 3)
        errors = [error - weights[number] for number, error in zip(column, errors, strict=True)]
    return {pattern: weights[number] for pattern, number in numbers.items() if weights[number]}


def apply_patterns(weights: Mapping[str, float], tree: Tree) -> list[int]:
    phrases = _Phrases(tree)
    return by_phrases(phrases.nodes, partial(_order, weights, phrases))


def _order(weights: Mapping[str, float], phrases: _Phrases, node: int) -> Sequence[int]:
    """Inserts each child where the expected number of swapped pairs of words gains most."""
    children = phrases.nodes[node][1]
    size = {child: phrases.nodes[child][4] - phrases.nodes[child][3] for child in children}
    gains = {
        (left, right): size[left] * size[right] * sum([weights.get(p, 0) for p in patterns])
        for left, right, patterns in phrases.pairs(node)
    }
    if not gains:
        return children
    order: list[int] = []
    for child in children:
        by_jump = [0, *accumulate(gains[earlier, child] for earlier in reversed(order))]
        order.insert(len(order) - by_jump.index(max(by_jump)), child)
    return order
