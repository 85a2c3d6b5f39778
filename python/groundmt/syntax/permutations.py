"""Word orders. In a permutation, item n is the old position of the word that is now n-th."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import TypeAlias

from groundmt.errors import InputError

Links: TypeAlias = Iterable[tuple[int, int]]
"""(source position, target position), from 0."""
Nodes: TypeAlias = Sequence[tuple[str, list[int], int | None, int, int]]
"""What `Tree.nodes` gives."""


def permuted(sentence: str, permutation: Sequence[int]) -> str:
    words = sentence.split()
    if len(words) != len(permutation):
        raise InputError(f"the sentence has {len(words)} words, the order {len(permutation)}")
    return " ".join([words[position] for position in permutation])


def permuted_links(links: Links, permutation: Sequence[int]) -> list[tuple[int, int]]:
    """The links of the reordered source sentence."""
    new = {old: position for position, old in enumerate(permutation)}
    return sorted((new[source], target) for source, target in _within(links, len(new)))


def by_phrases(nodes: Nodes, order: Callable[[int], Sequence[int]]) -> list[int]:
    """The permutation in which each phrase has its children as `order` lists them."""
    permutation: list[int] = []
    pending = [0] if nodes else []
    while pending:
        node = pending.pop()
        _, children, _, start, end = nodes[node]
        if not any(nodes[child][1] for child in children):
            permutation += range(start, end)
        else:
            pending += reversed(order(node)) if len(children) > 1 else children
    return permutation


def target_positions(links: Links, length: int) -> list[float | None]:
    """For each source word, the mean position of the words that it is linked to."""
    targets = defaultdict(list)
    for source, target in _within(links, length):
        targets[source].append(target)
    means = {source: sum(linked) / len(linked) for source, linked in targets.items()}
    return list(map(means.get, range(length)))


def kendall_tau(alignments: Iterable[Links]) -> float:
    """How alike the two sides' orders are: 1 if the same, -1 if one is the other's reverse.

    A linked source word stands at the mean of its target positions. A sentence scores its pairs of
    words in order, less those out of order, over both. This is the mean of sentences with any.
    """
    taus = []
    for links in map(list, alignments):
        length = max((source + 1 for source, _ in links), default=0)
        positions = [each for each in target_positions(links, length) if each is not None]
        if signs := [1 if a < b else -1 for a, b in combinations(positions, 2) if a != b]:
            taus.append(sum(signs) / len(signs))
    if not taus:
        raise InputError("no sentence has two words that are linked to different places")
    return sum(taus) / len(taus)


def _within(links: Links, length: int) -> Links:
    for source, target in links:
        if not 0 <= source < length:
            raise InputError(f"the link {source}-{target} is outside a sentence of {length} words")
        yield source, target
