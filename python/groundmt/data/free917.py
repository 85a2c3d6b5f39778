"""Free917 (Cai and Yates 2013), with the German of Haas and Riezler (2015)."""

from html import unescape

from groundmt.data import sets
from groundmt.data.files import read_lines
from groundmt.data.questions import QuestionSet, join_splits


def load_free917() -> QuestionSet:
    """620 training and 264 test questions, in lower case. Freebase is not included."""
    folder = sets.get("free917")
    train, test = (
        [
            list(map(undo_escapes, read_lines(folder / f"free917v2.{split}.{side}")))
            for side in ("tok.de", "tok.en", "mrl")
        ]
        for split in ("dev", "test")
    )
    return join_splits(train, test, "lisp")


def undo_escapes(line: str) -> str:
    """Undo the XML escapes of Moses's tokenizer, which sometimes also splits `'s`."""
    return unescape(line.replace("&apos; s ", "'s "))
