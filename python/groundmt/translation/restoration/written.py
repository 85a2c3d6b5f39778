"""Takes a raw line apart into its `words` tokens and all that the tokenizer leaves out."""

from functools import lru_cache
from typing import NamedTuple

from groundmt.data.tokenizer import FINAL_MARKS, Tokenizer


class Written(NamedTuple):
    tokens: list[str]
    forms: list[str]
    """Each token with its capitals, or its typographic quote or dash."""
    gaps: list[str]
    """A space or nothing: what stands before each token. The first has a space."""
    ending: str
    """The final marks, with any spaces before them."""


def take_apart(line: str, tokenizer: Tokenizer) -> Written:
    tokens: list[str] = []
    forms: list[str] = []
    gaps: list[str] = []
    for chunk in line.split():
        own_tokens, own_forms, own_gaps = _parts(chunk, tokenizer.unspaced)
        tokens += own_tokens
        forms += own_forms
        gaps += own_gaps
    ending = []
    while tokens and tokens[-1] in FINAL_MARKS:
        tokens.pop()
        ending.append(gaps.pop() + forms.pop())
    return Written(tokens, forms, gaps, "".join(reversed(ending)))


def capitalised(word: str) -> str:
    return word[:1].title() + word[1:]


@lru_cache(maxsize=1 << 16)
def _parts(chunk: str, unspaced: bool) -> tuple[list[str], list[str], list[str]]:
    if chunk.isascii() and chunk.isalnum():
        return [chunk.lower()], [chunk], [" "]
    spellings = Tokenizer("words", unspaced).spellings(chunk)
    gaps = ["" if position else " " for position in range(len(spellings))]
    return [token for token, _ in spellings], [form for _, form in spellings], gaps
