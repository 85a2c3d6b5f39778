"""Weighted hypergraphs: all the derivations of a sentence, packed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from math import inf
from typing import Literal, NamedTuple, Self

from groundmt import _native
from groundmt.data.garbage import without_garbage_collection
from groundmt.errors import InputError
from groundmt.translation.grammar import Gap
from groundmt.translation.kbest import MAX_K, KBest, Translation
from groundmt.translation.weights import Weights, checked_value

Semiring = Literal["viterbi", "log", "count"]
_PlainEdge = tuple[list[int], list[str | int], list[tuple[str, float]]]

MAX_DERIVATION_SIZE = 10_000_000


@dataclass(frozen=True)
class Edge:
    """Derives the node `head` from the nodes `tails`.

    `target` is words and gaps, or a string of words alone. `Gap(1)` stands for the words of the
    first tail, and each tail has one gap.
    """

    head: Hashable
    tails: Sequence[Hashable]
    target: Sequence[str | Gap]
    features: Mapping[str, float] = field(default_factory=dict)


class Segment(NamedTuple):
    """The steps over which one derivation is the best. It scores `intercept + step * slope`."""

    start: float
    end: float
    translation: Translation
    intercept: float
    slope: float


class Forest:
    """The derivations of one node, the goal."""

    def __init__(
        self, edges: Iterable[Edge], goal: Hashable, weights: Mapping[str, float] | None = None
    ) -> None:
        """Nodes are any hashable values. Edges in no derivation of the goal are dropped."""
        incoming = _useful_edges(edges, goal)
        numbers = {node: number for number, node in enumerate(incoming)}
        nodes = [[_plain(edge, numbers) for edge in edges] for edges in incoming.values()]
        _check_sizes(nodes)
        self.nodes: Sequence[Hashable] = list(incoming)
        """In topological order, so the goal is last. Empty if the goal has no derivation."""
        self.native = _native.hypergraph.Forest(nodes).reweighted(Weights(weights).native)

    @classmethod
    def from_native(
        cls, native: _native.hypergraph.Forest, nodes: Sequence[Hashable] | None = None
    ) -> Self:
        forest = cls.__new__(cls)
        forest.native, forest.nodes = native, nodes or range(native.node_count)
        return forest

    @property
    @without_garbage_collection()
    def edges(self) -> list[Edge]:
        return [
            Edge(
                head,
                [self.nodes[tail] for tail in tails],
                [word if isinstance(word, str) else Gap(word + 1) for word in target],
                dict(features),
            )
            for head, edges in zip(self.nodes, self.native.nodes(), strict=True)
            for tails, target, features in edges
        ]

    def reweighted(self, weights: Mapping[str, float]) -> Self:
        """The same derivations, scored by other weights."""
        return self.from_native(self.native.reweighted(Weights(weights).native), self.nodes)

    def best(self) -> Translation | None:
        """The Viterbi derivation, if there is any."""
        return next(iter(self.kbest(1)), None)

    def kbest(self, k: int, *, distinct: bool = True) -> KBest:
        """The `k` best texts, each by its best derivation; or else the `k` best derivations."""
        return KBest(self.native.kbest(distinct), k)

    def envelope(self, direction: Mapping[str, float]) -> list[Segment]:
        """The best derivations under `weights + step * direction`, as the step rises."""
        lines, derivations = self.native.envelope(Weights(direction).native)
        ends = [start for start, _, _ in lines[1:]] + [inf]
        return [
            Segment(start, end, translation, intercept, slope)
            for (start, intercept, slope), end, translation in zip(
                lines, ends, KBest(derivations, MAX_K), strict=False
            )
        ]

    def inside(self, semiring: Semiring = "log") -> dict[Hashable, float]:
        """For each node, over its derivations: the best score, log Σ exp(score), or how many."""
        return dict(zip(self.nodes, self.native.inside_outside(semiring)[0], strict=True))

    def outside(self, semiring: Semiring = "log") -> dict[Hashable, float]:
        """For each node, the same over the ways to complete it to a derivation of the goal."""
        return dict(zip(self.nodes, self.native.inside_outside(semiring)[1], strict=True))

    def count_derivations(self) -> float:
        return self.inside("count")[self.nodes[-1]] if self.nodes else 0.0

    def expected_features(self) -> dict[str, float]:
        """The mean features of a derivation, when its probability is proportional to exp(score)."""
        return dict(self.native.expected_features())

    def __repr__(self) -> str:
        return f"<Forest of {self.native.node_count} nodes and {self.native.edge_count} edges>"


def _useful_edges(edges: Iterable[Edge], goal: Hashable) -> dict[Hashable, list[Edge]]:
    """For each node that is in a derivation of the goal, in topological order, its edges."""
    incoming, sorter = defaultdict(list), TopologicalSorter[Hashable]()
    for edge in edges:
        incoming[edge.head].append(edge)
        sorter.add(edge.head, *edge.tails)
    try:
        order = list(sorter.static_order())
    except CycleError as error:
        raise InputError(f"the edges form a cycle: {error.args[1]}") from None

    derivable: dict[Hashable, list[Edge]] = {}
    for node in order:
        if complete := [e for e in incoming[node] if all(t in derivable for t in e.tails)]:
            derivable[node] = complete
    needed = {goal}
    for node in reversed(derivable):
        if node in needed:
            needed.update(tail for edge in derivable[node] for tail in edge.tails)
    return {node: edges for node, edges in derivable.items() if node in needed}


def _check_sizes(nodes: Iterable[Iterable[_PlainEdge]]) -> None:
    """Where edges share a tail, a derivation can be exponentially larger than its forest."""
    sizes: list[int] = []
    for edges in nodes:
        sizes.append(max(1 + len(side) + sum(sizes[t] for t in tails) for tails, side, _ in edges))
        if sizes[-1] > MAX_DERIVATION_SIZE:
            raise InputError(f"a derivation may have {MAX_DERIVATION_SIZE:,} symbols at most")


def _plain(edge: Edge, numbers: Mapping[Hashable, int]) -> _PlainEdge:
    target: list[str | int] = []
    for symbol in [edge.target] if isinstance(edge.target, str) else edge.target:
        target += [symbol.index - 1] if isinstance(symbol, Gap) else symbol.split()
    if sorted(gap for gap in target if isinstance(gap, int)) != list(range(len(edge.tails))):
        raise InputError(f"expected one gap for each tail, numbered from 1: {edge}")
    features = [(name, checked_value(name, value)) for name, value in edge.features.items()]
    return [numbers[tail] for tail in edge.tails], target, features
