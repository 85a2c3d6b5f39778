"""Chooses the pairs to tune on."""

import random
from collections.abc import Sequence

from groundmt.data.parallel import ParallelText
from groundmt.learning.feedback import Example

FEWEST_SENTENCES = 20
_MOST_SENTENCES = 500
_ONE_IN = 10
# Decoding time goes with the tokens, so fewer long sentences are taken than short ones.
_MOST_TOKENS = 10_000
_LONGEST = 60
_LONGEST_IN_CHARACTERS = 150


def hold_out(
    text: ParallelText,
    sources: Sequence[str],
    targets: Sequence[str],
    *,
    characters: bool,
    seed: int,
) -> list[Example]:
    """Raw examples with all their translations as references; none if the text is too small.

    `sources` and `targets` are the text as the decoder sees it, which says what is a repetition.
    """
    longest = _LONGEST_IN_CHARACTERS if characters else _LONGEST
    pairs_of: dict[str, list[int]] = {}
    for pair, sides in enumerate(zip(sources, targets, strict=True)):
        if all(side and side.count(" ") < longest for side in sides):
            pairs_of.setdefault(sides[0], []).append(pair)
    size = min(len(pairs_of) // _ONE_IN, _MOST_SENTENCES)
    if size < FEWEST_SENTENCES:
        return []
    examples, tokens = [], 0
    for source in random.Random(seed).sample(list(pairs_of), size):
        pairs = pairs_of[source]
        references = {targets[pair]: text.targets[pair] for pair in pairs}
        examples.append(Example(text.sources[pairs[0]], reference=list(references.values())))
        if (tokens := tokens + len(source.split())) >= _MOST_TOKENS:
            break
    return examples
