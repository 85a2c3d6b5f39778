"""The sentences to tune on: those that are given, or a part of the training text."""

import logging
import random
from collections.abc import Iterable
from functools import partial
from itertools import compress

from groundmt.data.arguments import plain
from groundmt.data.parallel import ParallelText
from groundmt.errors import InputError, naming
from groundmt.learning.feedback import Example
from groundmt.learning.lessons import for_each_example
from groundmt.translation.model import Model

_FEWEST_GIVEN = 20
# On unseen text, weights tuned on 50 sentences mostly lose to the initial ones; on 100 they tie.
_FEWEST_HELD_OUT = 80
_MOST_HELD_OUT = 500
_ONE_IN = 10
# Decoding time goes with the tokens, so fewer long sentences are taken than short ones.
_MOST_TOKENS = 10_000
_LONGEST = 60
_LONGEST_IN_CHARACTERS = 150

_log = logging.getLogger(__name__)


def checked_examples(given: Iterable[Example | tuple[str, str]], model: Model) -> list[Example]:
    """Those with a source. Mistakes show now, and not after the long work before tuning."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"tune must be True, False or a tuning set, not {given!r:.40}")
    examples = [
        Example(each[0], reference=each[1]) if isinstance(each, tuple) and len(each) == 2 else each
        for each in given
    ]
    with naming("the tuning set"):
        usable = for_each_example(examples, partial(_is_usable, model))
    if not any(usable):
        raise InputError("the tuning set has no sentences")
    return list(compress(examples, usable))


def completed(
    given: list[Example], text: ParallelText, tokenised: ParallelText, characters: bool, seed: int
) -> list[Example]:
    """The given examples, and a part of the text if they are too few. Empty if that is too."""
    if len(given) >= _FEWEST_GIVEN:
        return given
    if not (held_out := _hold_out(text, tokenised, characters, seed)):
        _log.warning("not tuned: too little text to hold out %d sentences", _FEWEST_HELD_OUT)
        return []
    if given:
        _log.warning("the tuning set is too small; %d sentences were added", len(held_out))
    return given + held_out


def _is_usable(model: Model, example: Example) -> bool:
    if not model.tokenise(example.source_text()):
        return False
    if not example.tokenised_references(model):
        raise InputError("it has no reference")
    return True


def _hold_out(
    text: ParallelText, tokenised: ParallelText, characters: bool, seed: int
) -> list[Example]:
    """Raw examples with all their translations as references. Tokens say what is a repetition."""
    longest = _LONGEST_IN_CHARACTERS if characters else _LONGEST
    pairs_of: dict[str, list[int]] = {}
    for pair, sides in enumerate(tokenised):
        if all(side and side.count(" ") < longest for side in sides):
            pairs_of.setdefault(sides[0], []).append(pair)
    size = min(len(pairs_of) // _ONE_IN, _MOST_HELD_OUT)
    if size < _FEWEST_HELD_OUT:
        return []
    examples, tokens = [], 0
    for source in random.Random(plain(seed)).sample(list(pairs_of), size):
        pairs = pairs_of[source]
        references = {tokenised.targets[pair]: text.targets[pair] for pair in pairs}
        examples.append(Example(text.sources[pairs[0]], reference=list(references.values())))
        if (tokens := tokens + len(source.split())) >= _MOST_TOKENS:
            break
    return examples
