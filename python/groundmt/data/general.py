"""The general German-English corpus, which stands in for the paper's Common Crawl."""

import json
import re
import zipfile
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path

from groundmt.data import sets
from groundmt.data.files import read_text
from groundmt.data.free917 import load_free917, undo_escapes
from groundmt.data.geoquery import geoquery_questions
from groundmt.data.parallel import ParallelText, read_parallel
from groundmt.data.tokenizer import Tokenizer
from groundmt.errors import InputError

MAX_WORDS = 80

# What is left of text that was once read in the wrong encoding, or escaped twice.
_WRONG_ENCODING = re.compile(r"[Ã\ufffd\x80-\x9f]|&amp; #")

Pairs = Iterable[tuple[str, str]]


def load_general_de_en(*, without: Collection[str] = ()) -> ParallelText:
    """Raw pairs that are distinct once tokenised, with no GeoQuery question on either side.

    `without` names parts to hold out, such as `["free917", "newstest2020"]`. Their sentences are
    dropped from the other parts too.
    """
    without = [without] if isinstance(without, str) else without
    held_out = [load_general_part(name) for name in without]
    tokenize = Tokenizer().batch
    banned = {"", *tokenize(geoquery_questions("de")), *tokenize(geoquery_questions("en"))}
    for part in held_out:
        banned.update(tokenize(part.sources), tokenize(part.targets))

    folder = sets.get("general-de-en")
    kept: dict[tuple[str, str], tuple[str, str]] = {}
    for name, read in _READERS.items():
        if name in without:
            continue
        part = ParallelText.from_pairs(read(folder))
        for pair, german, english in zip(
            part, tokenize(part.sources), tokenize(part.targets), strict=True
        ):
            if german not in banned and english not in banned and _is_usable(german, english):
                kept.setdefault((german, english), pair)
    return ParallelText.from_pairs(kept.values())


def load_general_part(name: str) -> ParallelText:
    """One of `PARTS`, without the filters of the whole corpus, for use as a test set."""
    if name not in _READERS:
        raise InputError(f"general-de-en has no part {name!r}; its parts are {', '.join(PARTS)}")
    return ParallelText.from_pairs(_READERS[name](sets.get("general-de-en")))


def _is_usable(german: str, english: str) -> bool:
    """Not too long, not left untranslated, and not so lopsided that it must be misaligned."""
    lengths = german.count(" ") + 1, english.count(" ") + 1
    longer = max(lengths)
    return longer <= MAX_WORDS and longer <= 2.5 * min(lengths) + 3 and german != english


def _read_tatoeba(folder: Path) -> Pairs:
    with zipfile.ZipFile(folder / "deu-eng.zip") as archive:
        lines = archive.read("deu.txt").decode().rstrip("\n").split("\n")
    for line in lines:
        english, german = line.split("\t")
        yield german, english


def _read_test_set(stem: str, folder: Path) -> Pairs:
    return read_parallel(folder / f"{stem}.deu", folder / f"{stem}.eng")


def _read_opennmt(folder: Path) -> Pairs:
    pairs = read_parallel(folder / "tgt-train.txt", folder / "src-train.txt")
    for german, english in pairs:
        if not _WRONG_ENCODING.search(german + english):
            yield undo_escapes(german), undo_escapes(english)


def _read_mintaka(folder: Path) -> Pairs:
    for entry in json.loads(read_text(folder / "mintaka_dev.json")):
        yield entry["translations"]["de"], entry["question"]


def _read_xquad(folder: Path) -> Pairs:
    german, english = (
        {
            entry["id"]: entry["question"]
            for article in json.loads(read_text(folder / f"xquad.{language}.json"))["data"]
            for paragraph in article["paragraphs"]
            for entry in paragraph["qas"]
        }
        for language in ("de", "en")
    )
    return [(german[key], english[key]) for key in german]


def _read_free917(_: Path) -> Pairs:
    questions = load_free917()
    return zip(questions.sources, questions.references, strict=True)


_READERS: dict[str, Callable[[Path], Pairs]] = {
    "tatoeba": _read_tatoeba,
    "tatoeba-test": partial(_read_test_set, "tatoeba-test-v2021-08-07"),
    "newstest2008": partial(_read_test_set, "deu-eng/news-test2008"),
    "newssyscomb2009": partial(_read_test_set, "deu-eng/newssyscomb2009"),
    **{
        f"newstest{year}": partial(_read_test_set, f"deu-eng/newstest{year}")
        for year in range(2009, 2021)
    },
    **{
        f"newstest{year}-en-de": partial(_read_test_set, f"eng-deu/newstest{year}")
        for year in (2019, 2020)
    },
    "opennmt": _read_opennmt,
    "mintaka": _read_mintaka,
    "xquad": _read_xquad,
    "free917": _read_free917,
}
PARTS = tuple(_READERS)
