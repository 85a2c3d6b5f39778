"""Types, learned from the training queries: which kinds of symbol can fill which argument."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import sqrt
from typing import TypeAlias

from groundmt.semparse.grammar.symbols import Symbol, Tree

Slot: TypeAlias = tuple[str, int]
"""A kind of symbol, and the position of one of its arguments."""

ROOT: Slot = ("", 0)

_SHARPNESS = 4
_LEAST_ANALOGY = 0.003
_LEAST_DARING_ANALOGY = 1e-7


class Signature:
    def __init__(self, queries: Iterable[Tree], *, is_daring: bool = False) -> None:
        """If it `is_daring`, even a faint analogy lets a kind fill an argument."""
        self.symbols: dict[str, Symbol] = {}
        """One symbol of each kind."""
        self.counts = Counter[tuple[Slot, str]]()
        self.paths: set[tuple[Slot, str, str]] = set()
        """A slot, a unary symbol in it, and the kind below that."""
        for query in queries:
            self._count(ROOT, query)
        seen: dict[Slot, dict[str, float]] = defaultdict(dict)
        for (slot, kind), count in self.counts.items():
            seen[slot][kind] = sqrt(count)
        profiles = list(map(_shares, seen.values()))
        least = _LEAST_DARING_ANALOGY if is_daring else _LEAST_ANALOGY
        self.fillers = {
            slot: _by_analogy(_shares(own), profiles, least) for slot, own in seen.items()
        }
        """For each slot, the kinds that fit, each with its probability."""

    def _count(self, slot: Slot, tree: Tree) -> None:
        kind = tree.symbol.kind
        self.symbols.setdefault(kind, tree.symbol)
        self.counts[slot, kind] += 1
        if len(tree.children) == 1:
            self.paths.add((slot, kind, tree.children[0].symbol.kind))
        for position, child in enumerate(tree.children):
            self._count((kind, position), child)


def _by_analogy(
    own: dict[str, float], profiles: Iterable[dict[str, float]], least: float
) -> dict[str, float]:
    """Adds the fillers of similar slots, weighted by a power of Bhattacharyya's coefficient."""
    mixture: dict[str, float] = defaultdict(float)
    for other in profiles:
        if similarity := sum(sqrt(share * other.get(kind, 0)) for kind, share in own.items()):
            for kind, share in other.items():
                mixture[kind] += similarity**_SHARPNESS * share
    shares = _shares(mixture).items()
    return {kind: share for kind, share in shares if kind in own or share >= least}


def _shares(weights: dict[str, float]) -> dict[str, float]:
    total = sum(weights.values())
    return {kind: weight / total for kind, weight in weights.items()}
