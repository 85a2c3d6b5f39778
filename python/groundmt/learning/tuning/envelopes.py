"""Forest MERT (Macherey et al. 2008; Kumar et al. 2009), as a source of entries for the pool.

Once a list holds its forest's envelope along a direction, a line search there on the list is one
on the whole forest.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from groundmt import _native
from groundmt.translation.kbest import MAX_K, KBest
from groundmt.translation.weights import Weights

BATCH = 128
"""How many sentences' forests are in memory at once."""


def with_envelopes(
    lists: Iterable[KBest], directions: Iterable[Mapping[str, float]], threads: int | None
) -> Iterator[KBest]:
    """Each list, followed by every derivation that is best somewhere along some direction."""
    natives, lists = [Weights(direction).native for direction in directions], iter(lists)
    while forests := [(each.native.forest(), each.k) for each in islice(lists, BATCH)]:
        for longer in _native.hypergraph.kbest_and_envelopes(forests, natives, threads):
            yield KBest(longer, MAX_K)
