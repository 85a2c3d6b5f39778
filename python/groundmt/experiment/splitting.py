"""Chooses a user's test questions."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256

from groundmt.data.tokenizer import Tokenizer


def choose_test_ids(sources: Sequence[str], share: float) -> list[int]:
    """About that share. Twins stay together, and neither a seed nor the rows' order matters."""
    twins = defaultdict(list)
    for i, source in enumerate(Tokenizer().batch(sources)):
        twins[sha256(source.encode(errors="replace")).digest()].append(i)
    chosen: list[int] = []
    for key in sorted(twins)[:-1]:
        if len(chosen) < max(1, round(share * len(sources))):
            chosen += twins[key]
    return sorted(chosen)
