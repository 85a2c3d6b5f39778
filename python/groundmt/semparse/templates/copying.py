"""Between a question's words and the constant that they spell: `fb:en.new_york`, `'%York%'`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Literal, NamedTuple, TypeAlias

from groundmt import _native
from groundmt.semparse.stems import without_accents
from groundmt.semparse.syntaxes.nodes import NUMBER, Constant, Form
from groundmt.semparse.templates.words import Question, read_question

Span: TypeAlias = tuple[int, int]

LONGEST_NAME = _native.semparse.LONGEST_NAME

_AFFIX_MARK = re.compile(r"[:./#%*]")
_MOST_AFFIXES = 5
_LETTERS = re.compile(r"[^\W\d_]+")
# What a tokenizer does to St. Mary's, Saint-Denis and d'Amboise.
_LOOSE_MARK = re.compile(r" (?=[.,)]|['’]s\b)|(?<=\() ")
_LOOSE_JOINT = re.compile(r" ([-/'’]) ")


class Style(NamedTuple):
    form: Form
    prefix: str = ""
    suffix: str = ""
    case: Literal["lower", "upper", "name"] = "name"
    joiner: str = ""
    """What stands between words; empty if no constant has shown it."""


def spans_of(question: Question) -> Iterator[Span]:
    count = len(question.words)
    for start in range(count):
        yield from ((start, end) for end in range(start + 1, min(start + LONGEST_NAME, count) + 1))


def find_spelling(
    constant: Constant, question: Question, language: str
) -> tuple[Style, list[Span]] | None:
    """Where the question spells the constant, or the most of it that is left without affixes."""
    if constant.form == "number":
        places = [
            (place, place + 1)
            for place, word in enumerate(question.words)
            if NUMBER.fullmatch(word.plain) and float(word.plain) == float(constant.text)
        ]
        return (Style("number"), places) if places else None
    for prefix, body, suffix in _without_affixes(constant.text):
        name = read_question(body.replace("_", " "), language)
        if name.letters and (spans := _find(name, question)):
            joiner = next((mark for mark in "_ " if mark in body), "")
            case: Literal["lower", "upper", "name"] = (
                "lower" if body.islower() else "upper" if body.isupper() else "name"
            )
            return Style(constant.form, prefix, suffix, case, joiner), spans
    return None


def usual_joiners(styles: Iterable[Style]) -> dict[Style, str]:
    """The commonest joiner that the styles show, for each style less its joiner."""
    shown = Counter(style for style in styles if style.joiner).most_common()
    return {style._replace(joiner=""): style.joiner for style, _ in reversed(shown)}


def common_style(styles: Sequence[Style], joiners: Mapping[Style, str]) -> Style:
    """That of most `styles`. If none shows a joiner, it takes one of the usual `joiners`."""
    style = Counter(style._replace(joiner="") for style in styles).most_common(1)[0][0]
    shown = Counter(one.joiner for one in styles if one.joiner).most_common(1)
    default = joiners.get(style, " " if style.form == "string" else "_")
    return style._replace(joiner=shown[0][0] if shown else default)


def word_spellings(names: Sequence[str]) -> dict[str, str]:
    """How names write the words that capitalising would get wrong: "de", "Musée", "McLean"."""
    counts = Counter(
        word
        for name in names
        if not name.islower() and not name.isupper()
        for word in _LETTERS.findall(name)
    )
    spellings = {_folded(word): word for word, _ in reversed(counts.most_common())}
    return {folded: word for folded, word in spellings.items() if word != folded.capitalize()}


def styled(name: Question, style: Style, spellings: Mapping[str, str]) -> Constant:
    if style.form == "number":
        return Constant(name.plain, "number")
    text = name.typed
    if name.text == name.text.lower():
        text = _LOOSE_MARK.sub("", _LOOSE_JOINT.sub(r"\1", text))
    if style.case == "name":
        has_case = text != text.lower() and not name.text.isupper()
        text = _LETTERS.sub(lambda word: _respelled(word, spellings, has_case), text)
    else:
        text = text.lower() if style.case == "lower" else text.upper()
    if style.form == "atom":
        text = re.sub(r"[^\w -]", "", without_accents(text))
    return Constant(style.prefix + style.joiner.join(text.split()) + style.suffix, style.form)


def _respelled(word: re.Match[str], spellings: Mapping[str, str], has_case: bool) -> str:
    """A word gains the accents that it has in known names, and their case if it was given none."""
    known = spellings.get(_folded(word[0]))
    if has_case:
        return known if known and without_accents(known) == word[0] else word[0]
    before = word.string[: word.start()]
    if before[-1:].isdigit() or (word[0] in "sS" and before[-1:] in ("'", "’")):
        return word[0].lower()
    if not known or not word[0].isascii():
        return word[0].capitalize()
    return known if before else known[0].upper() + known[1:]


def _folded(word: str) -> str:
    return without_accents(word).lower()


def _without_affixes(text: str) -> list[tuple[str, str, str]]:
    """The longest body first. Wildcards are never part of it."""
    marks = [mark.start() for mark in _AFFIX_MARK.finditer(text)]
    starts = [0, *(place + 1 for place in marks[:_MOST_AFFIXES])]
    ends = [len(text), *(place for place in marks[-_MOST_AFFIXES:] if text[place] != ".")]
    splits = [
        (text[:start], text[start:end], text[end:])
        for start, end in product(starts, ends)
        if start < end and text[start] not in "%*" and text[end - 1] not in "%*"
    ]
    return sorted(splits, key=lambda split: -len(split[1]))


def _find(name: Question, question: Question) -> list[Span]:
    """By stems, or else by letters: "A5" spells `A 5`."""
    stems, wanted = [word.stem for word in question.words], [word.stem for word in name.words]
    spans = [(start, start + len(wanted)) for start in range(len(stems))]
    if len(wanted) <= LONGEST_NAME and (
        found := [span for span in spans if stems[slice(*span)] == wanted]
    ):
        return found
    letters = name.letters
    if letters not in question.letters:
        return []
    return [
        (start, end)
        for start, end in spans_of(question)
        if question.part(start, end).letters == letters
        and all(question.part(place, place + 1).letters for place in (start, end - 1))
    ]
