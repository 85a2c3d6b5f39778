"""A PCFG from a treebank: annotated, binarised with a history of one sibling, and smoothed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from groundmt.errors import InputError
from groundmt.syntax.annotation import Phrase, Tag, annotated
from groundmt.syntax.lexicon import Lexicon, smoothed
from groundmt.syntax.rules import BinaryRules, Production
from groundmt.syntax.trees import ROOT, Tree

_WITHOUT_STOP = 0.5
"""How much a tree counts again without its final `.?!`, which tokenizers may drop."""
_LEAST_UNSEEN = 1e-3
"""A rule that was seen only under other parents is kept if it is at least this likely."""


def estimate(trees: Iterable[Tree]) -> tuple[BinaryRules, Lexicon]:
    counts = _Counts()
    for tree in trees:
        if not isinstance(tree, Tree):
            raise InputError("expected trees, which read_trees reads from a file")
        if tree := tree.cleaned(function_tags=True):
            counts.add(tree if tree.label == ROOT else Tree(ROOT, [tree]))
    if not counts.words:
        raise InputError("there are no trees to train on")
    rules = BinaryRules(ROOT, list(counts.productions()), counts.labels)
    return rules, Lexicon(counts.words, counts.cases, counts.labels)


class _Counts:
    def __init__(self) -> None:
        self.labels: dict[str, str | None] = {}
        self.words: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(int))
        self.cases: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(int))
        self._rules: dict[tuple[str, str], dict[tuple[str, ...], float]] = defaultdict(
            lambda: defaultdict(int)
        )
        """By the parent's kind and symbol."""

    def add(self, tree: Tree) -> None:
        for node in annotated(tree):
            if isinstance(node, Tag):
                form, case = node.spelling
                self.words[form][node.symbol] += 1
                if case:
                    self.cases[f"{node.label or ''} {form}"][case] += 1
            self._add_rules(node, 1)
        *words, last = tree.words
        if words and last in (".", "?", "!"):
            for node in annotated(tree.with_words([*words, ""])):
                self._add_rules(node, _WITHOUT_STOP)

    def _add_rules(self, node: Phrase | Tag, weight: float) -> None:
        self.labels[node.symbol] = node.label
        if isinstance(node, Tag):
            return
        # Children split off on the right. What is left remembers its last child's label, and
        # whether it holds the head.
        parent, children = (node.kind, node.symbol), node.children
        for last in range(len(children) - 1, 1, -1):
            rest = (
                f"{node.kind} {'to' if node.head < last else 'before'} {children[last - 1].label} …"
            )
            self.labels[rest] = None
            self._rules[parent][rest, children[last].symbol] += weight
            parent = rest, rest
        self._rules[parent][tuple(child.symbol for child in children[:2])] += weight

    def productions(self) -> Iterator[Production]:
        """Witten-Bell smoothing of each symbol's rules towards those of its kind."""
        by_kind: dict[str, dict[tuple[str, ...], float]] = defaultdict(lambda: defaultdict(int))
        for (kind, _), seen in self._rules.items():
            for children, count in seen.items():
                by_kind[kind][children] += count
        for (kind, symbol), seen in self._rules.items():
            shares = smoothed(seen, smoothed(by_kind[kind], {}, 0), len(seen))
            kept = {rule: p for rule, p in shares.items() if rule in seen or p >= _LEAST_UNSEEN}
            for children, probability in smoothed(kept, {}, 0).items():
                yield Production(symbol, children, probability)
