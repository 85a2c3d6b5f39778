"""Other systems' n-best lists: Moses's and cdec's `|||` lines, and JSON Lines."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Real
from typing import Any, Protocol

from groundmt.data.files import PathLike, iter_lines, name_of
from groundmt.errors import InputError

MAX_SENTENCES = 10_000_000
LARGEST_NUMBER = 1e14

# A word of three bars. A pattern that starts with them is found several times as fast.
_SEPARATOR = re.compile(r"\|\|\|(?<!\S\|\|\|)(?!\S)")
_JOINED_LINES = re.compile(r"\r(\{|\d+ ?\|\|\|)")
_OUR_ESCAPE = re.compile(r"(?<!\S)\\(?=\\*\|\|\|(?!\S))")
_MOSES_BAR = "&#124;"
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Hypothesis:
    """An entry of a list, with the score and the features that its system gave it, if any."""

    text: str
    score: float | None = None
    features: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or _SURROGATE.search(self.text):
            raise InputError(f"expected text as the hypothesis, found {self.text!r:.40}")
        if not isinstance(self.features, Mapping) or _SURROGATE.search("".join(self.features)):
            raise InputError(f"expected features by name, found {self.features!r:.40}")
        score = [] if self.score is None else [("the score", self.score)]
        for name, value in *score, *self.features.items():
            if not (isinstance(value, float | Real) and abs(value) <= LARGEST_NUMBER):
                raise InputError(
                    f"{name} is {value!r:.40}; expected a number within ±{LARGEST_NUMBER:g}"
                )


def read_nbest(path: PathLike) -> list[Sequence[Hypothesis]]:
    """A list for each sentence id from 0 to the highest. An id without lines gets an empty one."""
    lists: defaultdict[int, list[Hypothesis]] = defaultdict(list)
    read: _BarLines | _JsonLines | None = None
    for number, line in enumerate(iter_lines(path), start=1):
        if line := line.strip():
            read = read or (_JsonLines() if line.startswith("{") else _BarLines())
            try:
                if _JOINED_LINES.search(line):
                    raise InputError("lines end in a lone CR; save them with LF or CRLF")
                sentence, hypotheses = read(line)
            except InputError as error:
                raise InputError(f"{name_of(path)}: line {number}: {error}") from None
            lists[sentence] += hypotheses
    return [lists.get(sentence, ()) for sentence in range(max(lists, default=-1) + 1)]


class _BarLines:
    """`id ||| text ||| features ||| score`. Later fields, such as alignments, are ignored."""

    def __init__(self) -> None:
        self._width = 0

    def __call__(self, line: str) -> tuple[int, list[Hypothesis]]:
        fields = _SEPARATOR.split(line) if _SEPARATOR.search(line) else line.split("|||")
        fields = [text.strip() for text in fields[:4]]
        if len(fields) < 2:
            raise InputError(
                "expected `id ||| text ||| features ||| score`, or a JSON object on each line; "
                f"found {line!r:.60}"
            )
        self._width = self._width or len(fields)
        if len(fields) != self._width:
            raise InputError(f"it has {len(fields)} fields, but the first line has {self._width}")
        sentence, text, features, score = (*fields, "", "")[:4]
        given = _number(score, "the score") if len(fields) == 4 else None
        return _sentence_id(sentence), [Hypothesis(_unescaped(text), given, _features(features))]


def _features(text: str) -> dict[str, float]:
    """Moses's `name= 1 2`, its older `name: 1 2` and bare numbers, and cdec's `name=1`."""
    groups: dict[str, list[float]] = {}
    label = "Feature"
    for token in text.split():
        if token[-1] in "=:":
            groups.setdefault(label := token[:-1], [])
        else:
            name, _, value = token.rpartition("=")
            groups.setdefault(name or label, []).append(_number(value, name or label))
    features: dict[str, float] = {}
    for name, values in groups.items():
        if not values:
            raise InputError(f"the feature {name} has no value")
        features.update(zip(_names(name, len(values)), values, strict=True))
    return features


@lru_cache(maxsize=1024)
def _names(label: str, count: int) -> list[str]:
    """Lines share these strings, which would take more memory than their values."""
    return [label] if count == 1 else [f"{label}_{position}" for position in range(count)]


class _JsonLines:
    """An object is a hypothesis with an `id`, or a sentence with a list of `hypotheses`."""

    def __init__(self) -> None:
        self._next_id = 0

    def __call__(self, line: str) -> tuple[int, list[Hypothesis]]:
        try:
            record = _lowered(json.loads(line))
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too large")
            raise InputError(f"expected a whole JSON object on each line ({reason})") from None
        match record:
            case {"hypotheses": list(entries)}:
                sentence = _sentence_id(record.get("id", self._next_id))
            case {"id": given, "text": _}:
                sentence, entries = _sentence_id(given), [record]
            case _:
                raise InputError(
                    f"expected `id` and `text`, or a list of `hypotheses`; found {line!r:.60}"
                )
        self._next_id = sentence + 1
        return sentence, list(map(_hypothesis, entries))


def _hypothesis(entry: object) -> Hypothesis:
    if isinstance(entry, str):
        return Hypothesis(entry)
    if isinstance(entry, dict) and "text" in (record := _lowered(entry)):
        score = record.get("score")
        score = _number(score, "the score") if isinstance(score, str) else score
        return Hypothesis(record["text"], score, record.get("features") or {})
    raise InputError(f"expected a hypothesis with `text`, found {entry!r:.60}")


def _lowered(record: object) -> Any:
    if not isinstance(record, dict):
        return record
    return {key.strip().lower(): value for key, value in record.items()}


def _sentence_id(given: object) -> int:
    if not re.fullmatch(r"[0-9]{1,8}(\.0)?", text := str(given)) or float(text) >= MAX_SENTENCES:
        raise InputError(
            f"expected a sentence's number, from 0 to {MAX_SENTENCES - 1:,}; found {given!r:.40}"
        )
    return int(float(text))


def _number(text: str, name: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"expected a number such as -1.5 as {name}, found {text!r:.40}") from None


def _unescaped(text: str) -> str:
    if "|||" in text:
        text = _OUR_ESCAPE.sub("", text)
    if _MOSES_BAR * 3 in text:
        words = text.split(" ")
        text = " ".join(w.replace(_MOSES_BAR, "|") if _MOSES_BAR * 3 in w else w for w in words)
    return text


class Scored(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def score(self) -> float | None: ...
    @property
    def features(self) -> Mapping[str, float]: ...


def moses_lines(entries: Iterable[Scored], sentence_id: int | str, dense: Sequence[str]) -> str:
    """A line `id ||| text ||| name= value … ||| score` for each entry of a `KBest`.

    Moses's tuners know dense features by their position, and sparse ones by a `_` in the name. So
    each line has all of `dense`, with `-` for any `_`, and other names without a `_` get one.
    """
    labels = {name: name.replace("_", "-") for name in dense}

    def cells(features: Mapping[str, float]) -> Iterator[str]:
        for name, label in labels.items():
            yield f"{label}= {features.get(name, 0):.8g}"
        for name, value in features.items():
            if name not in labels:
                yield f"{name if '_' in name else f'Sparse_{name}'}= {value:.8g}"

    return "".join(
        f"{sentence_id} ||| {_escaped(entry.text)} ||| "
        f"{_escaped(' '.join(cells(entry.features)))} ||| {entry.score or 0:.8g}\n"
        for entry in entries
    )


def _escaped(text: str) -> str:
    """Moses splits a line at `|||` even inside a word."""
    if "|||" not in text:
        return text
    return " ".join(w.replace("|", _MOSES_BAR) if "|||" in w else w for w in text.split())
