"""A question's words, each with its place in the text, so that a name can be copied as typed."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from groundmt.data.tokenizer import Tokenizer
from groundmt.semparse.stems import stems_of, without_accents

_CHUNK = re.compile(r"\S+")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_THOUSANDS = re.compile(r"-?[0-9]{1,3}(,[0-9]{3})+(\.[0-9]+)?")
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")


class Word(NamedTuple):
    stem: str
    plain: str
    """Without case and accents; a number as a query writes it."""
    start: int
    end: int


class Question(NamedTuple):
    text: str
    words: list[Word]

    @property
    def stems(self) -> str:
        return " ".join([word.stem for word in self.words])

    @property
    def plain(self) -> str:
        return " ".join([word.plain for word in self.words])

    def part(self, start: int, end: int) -> "Question":
        """Some of the words, still with the whole text."""
        return Question(self.text, self.words[start:end])

    @property
    def typed(self) -> str:
        return " ".join(self.text[self.words[0].start : self.words[-1].end].split())

    @property
    def letters(self) -> str:
        return "".join(filter(str.isalnum, self.plain))


def read_question(text: str, language: str) -> Question:
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    words = [
        Word(stem, plain, chunk.start() + start, chunk.start() + end)
        for chunk in _CHUNK.finditer(text)
        for stem, plain, start, end in _chunk_words(chunk[0], language)
    ]
    return Question(text, words)


@lru_cache(maxsize=1 << 16)
def _chunk_words(chunk: str, language: str) -> list[Word]:
    # The only letter whose lower case is longer would shift the places.
    tokens = Tokenizer()(chunk.replace("İ", "I")).split()
    if tokens[:1] == ["-"] and chunk[1:2].isdigit():
        tokens[:2] = ["".join(tokens[:2])]
    words, start = [], 0
    for token in tokens:
        plain = _as_number(without_accents(token).casefold())
        if stem := "".join(stems_of(plain, language)):
            words.append(Word(stem, plain, start, start + len(token)))
        start += len(token)
    return words


def _as_number(token: str) -> str:
    if _THOUSANDS.fullmatch(token):
        return token.replace(",", "")
    return token.replace(",", ".") if _DECIMAL_COMMA.fullmatch(token) else token
