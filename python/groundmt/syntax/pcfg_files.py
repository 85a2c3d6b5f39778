"""A saved PCFG: one JSON object, with its binary rules and its words."""

import json
import re
from collections.abc import Callable
from typing import Any

from groundmt.errors import ModelError
from groundmt.syntax.lexicon import Counts, Lexicon, WordList
from groundmt.syntax.rules import BinaryRules, Production

DAMAGED_JSON = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
"""What reading JSON of the wrong shape may raise."""

_FORMAT = "groundmt pcfg 1"
_START = b'{"format":"groundmt pcfg'
_MOST_OCCURRENCES = 2**53
_NO_LABEL = re.compile(r"^$|[\s()\ud800-\udfff]")


def starts_saved_pcfg(start: bytes) -> bool:
    return start.startswith(_START)


def to_json(rules: BinaryRules, lexicon: Lexicon | WordList) -> str:
    stored = {"format": _FORMAT, **vars(rules), **lexicon.stored()}
    return json.dumps(stored, ensure_ascii=False, separators=(",", ":"))


def from_json(text: str, name: object) -> tuple[BinaryRules, Lexicon | WordList]:
    """Checks all that the native parser relies on."""
    try:
        stored = json.loads(text)
        if stored["format"] != _FORMAT:
            raise ModelError(f"{name} is a {stored['format']!r}, not a {_FORMAT!r}")
        rules = _rules(stored)
        return rules, _lexicon(stored, rules)
    except DAMAGED_JSON as error:
        raise ModelError(f"{name} is damaged, or not a PCFG ({error!r:.200})") from None


def _rules(stored: dict[str, Any]) -> BinaryRules:
    labels, rules = stored["labels"], [Production(*rule) for rule in stored["rules"]]
    for label in {labels[stored["start"]] or "", *labels.values()} - {None}:
        if _NO_LABEL.search(label):
            raise ValueError(f"the label {label!r} is wrong")
    for rule in rules:
        parent, children, probability = rule
        is_known = parent in labels and all(map(labels.__contains__, children))
        if not (is_known and len(children) in (1, 2) and _is_probability(probability)):
            raise ValueError(f"the rule {rule} is wrong")
    return BinaryRules(stored["start"], rules, labels)


def _lexicon(stored: dict[str, Any], rules: BinaryRules) -> Lexicon | WordList:
    words = stored["words"]
    if unknown := {symbol for row in words.values() for symbol in row} - rules.labels.keys():
        raise ValueError(f"the symbol {min(unknown)!r} has no label")
    if "cases" not in stored:
        return WordList(_checked(words, _is_probability))
    return Lexicon(_checked(words, _is_count), _checked(stored["cases"], _is_count), rules.labels)


def _checked(table: Counts, is_right: Callable[[float], bool]) -> Counts:
    for key, row in table.items():
        if not (row and all(map(is_right, row.values()))):
            raise ValueError(f"the entry of {key!r} is wrong")
    return table


def _is_probability(number: float) -> bool:
    return 0 < number <= 1


def _is_count(number: float) -> bool:
    return 1 <= number <= _MOST_OCCURRENCES
