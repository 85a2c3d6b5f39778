"""Raw questions to stems."""

import re
import unicodedata

import Stemmer

from groundmt.data.tokenizer import Tokenizer
from groundmt.errors import InputError

NO_STEMMING = "none"
MAX_WORDS = 50
MAX_CHARACTERS = 5_000
"""Of a question, so that a whole document is refused before it is cut into words."""

_ACCENTS = re.compile("[\u0300-\u036f]")
_SENTENCE_MARKS = set(".?!。？！")


def stems_of(text: str, language: str) -> tuple[str, ...]:
    """Sentence marks are left out wherever they stand, so each run of letters can go alone."""
    words = [word for word in Tokenizer()(text).split() if word not in _SENTENCE_MARKS]
    if language == NO_STEMMING:
        return tuple(words)
    # A stemmer is not thread-safe, and one without a cache costs little to make.
    return tuple(filter(None, Stemmer.Stemmer(language, 0).stemWords(words)))


def without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


def is_parsable(question: str, language: str) -> bool:
    return len(question) <= MAX_CHARACTERS and 0 < len(stems_of(question, language)) <= MAX_WORDS


def check_language(language: str) -> None:
    if language != NO_STEMMING and language not in Stemmer.algorithms():
        known = ", ".join(Stemmer.algorithms())
        raise InputError(f"there is no stemmer for {language!r}; choose {NO_STEMMING}, {known}")
