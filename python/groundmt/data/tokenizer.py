"""Raw text to tokens joined by single spaces."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from groundmt.errors import InputError

if TYPE_CHECKING:
    import regex

KINDS = ("words", "none", "characters")

FINAL_MARKS = ".?!。？！"
SPACE = "▁"
"""The `characters` token for a space, and for either end of a line."""

_INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufeff"
_WITHOUT_INVISIBLE = str.maketrans("", "", _INVISIBLE)
# Typographic quotes and dashes become plain ones; soft hyphens and other invisible marks go.
_SPELLING = str.maketrans("’‘‚ʼ“”„–—", "''''\"\"\"--", _INVISIBLE)
# Segmented Thai has a space after about every fourth letter; running Thai has one between clauses.
_LETTERS_PER_SPACE = 10


@dataclass(frozen=True)
class Tokenizer:
    """Splits lines into tokens. A model stores it as `dataclasses.asdict(tokenizer)`.

    `words` lower-cases, composes accents (NFC), splits punctuation off and drops a final `.?!`.
    `none` splits at white space only. With these two, tokenising a second time changes nothing.
    `characters` makes a token of each character, and `join_characters` undoes it.

    >>> Tokenizer()("What's the capital of St. Kitts?")
    "what 's the capital of st . kitts"
    """

    kind: str = "words"
    unspaced: bool = False
    """With `words`, each letter of Chinese, Japanese, Thai, Lao, Khmer or Burmese is a word."""

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"the tokenizer must be one of {', '.join(KINDS)}, not {self.kind!r}")
        if not isinstance(self.unspaced, bool):
            raise InputError(f"unspaced must be True or False, not {self.unspaced!r}")

    def __call__(self, line: str) -> str:
        if self.kind == "words":
            return self._words(line).rstrip(" " + FINAL_MARKS)
        return _split_characters(line) if self.kind == "characters" else " ".join(line.split())

    def batch(self, lines: Iterable[str]) -> list[str]:
        return list(map(self, lines))

    def word_by_word(self, words: Iterable[str]) -> list[str]:
        """The tokens of a sentence, apart for each of its words. Not for `characters`."""
        texts = list(map(self._words if self.kind == "words" else self, words))
        for position in reversed(range(len(texts))):
            texts[position] = self(texts[position])
            if texts[position]:
                break
        return texts

    def _words(self, line: str) -> str:
        split = _split_unspaced_chunk if self.unspaced else _split_chunk
        return " ".join(filter(None, map(split, line.split())))

    def spellings(self, chunk: str) -> list[tuple[str, str]]:
        """The `words` tokens of a run without white space, each with how the run writes it."""
        tokens = (_split_unspaced_chunk if self.unspaced else _split_chunk)(chunk).split()
        letters = iter(unicodedata.normalize("NFC", chunk.translate(_WITHOUT_INVISIBLE)))
        spellings = []
        for token in tokens:
            # Lower-casing can change a letter's length, as it does that of `İ`.
            spelling, length = "", 0
            while length < len(token) and (letter := next(letters, "")):
                spelling += letter
                length += len(_folded(letter))
            spellings.append((token, spelling if _folded(spelling) == token else token))
        return spellings


def checked_sentence(sentence: object) -> str:
    """Tables give None or NaN for an empty cell, and lenient decoders give lone surrogates."""
    if not isinstance(sentence, str):
        raise InputError(f"expected a sentence as a string, not {sentence!r:.40}")
    try:
        sentence.encode()
    except UnicodeEncodeError:
        raise InputError(f"{sentence!a:.40} has a lone surrogate, which is no text") from None
    return sentence


def join_characters(tokens: str) -> str:
    """The line that `characters` made these tokens of, in NFC and without spaces at its ends."""
    return "".join(map(_character, tokens.split())).strip()


def is_unspaced_letter(token: str) -> bool:
    return not token.isascii() and bool(_unspaced_letter().fullmatch(token))


def lacks_spaces(lines: Iterable[str]) -> bool:
    """Whether the text has a script that is written without spaces, and nobody has added any."""
    text = "\n".join(line for line in lines if not line.isascii())
    # What lies between each such letter and the next.
    between = _unspaced_letter().split(text)[2:-1:2] if text else []
    return between.count("") > max(_LETTERS_PER_SPACE * between.count(" "), len(text) // 10)


def _split_characters(line: str) -> str:
    line = unicodedata.normalize("NFC", line.strip())
    return " ".join(map(_character_token, f" {line} ")) if line else ""


def _character_token(character: str) -> str:
    if character == " ":
        return SPACE
    return f"U+{ord(character):04X}" if character.isspace() or character == SPACE else character


def _character(token: str) -> str:
    return _named_characters().get(token, token)


@cache
def _named_characters() -> dict[str, str]:
    last_space = 0x3000
    named = [SPACE, *filter(str.isspace, map(chr, range(last_space + 1)))]
    return {_character_token(character): character for character in named}


def _folded(text: str) -> str:
    text = text.lower()
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_SPELLING))


@lru_cache(maxsize=1 << 16)
def _split_chunk(chunk: str) -> str:
    """The tokens of a run without white space. No rule looks further, so runs can be cached."""
    chunk = _folded(chunk)
    return chunk if chunk.isalnum() else " ".join(_token_pattern().findall(chunk))


def _split_unspaced_chunk(chunk: str) -> str:
    tokens = _split_chunk(chunk)
    if tokens.isascii():
        return tokens
    return " ".join(filter(None, map(str.strip, _unspaced_letter().split(tokens))))


@cache
def _unspaced_letter() -> "regex.Pattern[str]":
    import regex

    scripts = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    return regex.compile(rf"((?=\p{{L}})[{scripts}]\p{{M}}*)")


@cache
def _token_pattern() -> "regex.Pattern[str]":
    # Unlike `re`, `regex` counts combining marks as letters, which Thai and Hindi need.
    import regex

    return regex.compile(
        r"""
          [\w\p{N}]+ (?: (?<=\d) [.,:] \d [\w\p{N}]* )*   # a word; 3.5, 1,000 or 8:30
        | ' (?: s|t|d|m|ll|re|ve ) (?! [\w\p{N}] )        # an English clitic, as GeoQuery has it
        | .
        """,
        regex.VERBOSE,
    )
