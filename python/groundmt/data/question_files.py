"""Users' own questions, in a table with a row for each."""

import json
import logging
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from groundmt.data.files import PathLike
from groundmt.data.garbage import without_garbage_collection
from groundmt.data.numbers import readings
from groundmt.data.tables import Table, column_name, parse_table, table_text
from groundmt.errors import InputError, naming

COLUMNS = {
    "source": ("source", "question", "sources", "questions"),
    "answer": ("answer", "answers"),
    "reference": ("reference", "translation", "references", "translations"),
    "query": ("query", "queries", "sql"),
    "split": ("split",),
}
"""The headings by which each column is known."""

_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_BETWEEN_PARTS = re.compile("[;|\n]")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Question:
    """A row of a file. A text that it lacks is empty, and an answer None."""

    line: int
    source: str
    answer: Any = None
    reference: str = ""
    query: str = ""
    split: str = ""


@without_garbage_collection()
def read_questions(
    path: PathLike, *, columns: Mapping[str, str] | None = None, decimal: str | None = None
) -> list[Question]:
    """Read CSV, TSV or JSON Lines with the columns source, answer, reference, query and split.

    Only `source` is needed. `columns` gives other headings, as in `{"source": "Frage"}`. `decimal`
    is the answers' decimal mark, for a file that does not show whether `1,500` is 1.5 or 1500.
    """
    if unknown := [field for field in columns or () if field not in COLUMNS]:
        raise InputError(f"the columns are {', '.join(COLUMNS)}, not {unknown[0]!r}")
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be . or , and not {decimal!r}")
    renamed = {field: column_name(heading) for field, heading in (columns or {}).items()}
    headings = {
        field: [renamed[field]]
        if field in renamed
        else [n for n in names if n not in renamed.values()]
        for field, names in COLUMNS.items()
    }
    text, known = table_text(path), [name for names in headings.values() for name in names]
    with naming(path):
        # A lone "Questions" is more likely a title than a header.
        table = parse_table(text, headings["source"][:2], known)
        if not table.rows:
            raise InputError("expected questions, found none")
        chosen = _choose_columns(table, headings, renamed, path)
        decimal = decimal or _decimal_mark(table, chosen.get("answer", ""))
        questions = []
        for line, row in table.rows:
            if cells := {field: row[name] for field, name in chosen.items() if name in row}:
                with naming(f"line {line}"):
                    questions.append(_question(line, cells, table.separator is None, decimal))
        return questions


def answer_parts(answer: str) -> list[str]:
    """The things that a text lists as `a; b`, `a|b` or on several lines."""
    return list(filter(None, map(str.strip, _BETWEEN_PARTS.split(answer))))


def _choose_columns(
    table: Table, headings: Mapping[str, list[str]], renamed: Mapping[str, str], path: PathLike
) -> dict[str, str]:
    filled = list(dict.fromkeys(name for _, row in table.rows for name in row))
    chosen = {}
    for field, names in headings.items():
        found = [name for name in names if name in filled]
        if len(found) > 1:
            raise InputError(f"both {found[0]} and {found[1]} could be the {field}; rename one")
        if found:
            chosen[field] = found[0]
        elif field == "source" or field in renamed:
            raise InputError(f"no row has a {names[0]}; the columns are {', '.join(filled)}")
    if ignored := [name for name in filled if name not in chosen.values() and name != "id"]:
        _log.warning("%s: ignored the columns %s", path, ", ".join(ignored))
    return chosen


def _decimal_mark(table: Table, column: str) -> str | None:
    """The one that the other answers show, if they agree."""
    answers = [row.get(column) for _, row in table.rows]
    parts = [part for text in answers if isinstance(text, str) for part in answer_parts(text)]
    marked = {part for part in parts if "." in part or "," in part}
    shown = {mark for found in map(readings, marked) if len(found) == 1 for mark in found}
    return shown.pop() if len(shown) == 1 else None


def _question(line: int, cells: dict[str, Any], typed: bool, decimal: str | None) -> Question:
    answer = cells.pop("answer", None)
    for field, cell in cells.items():
        if not isinstance(cell, str):
            raise InputError(f"expected text as the {field}, found {json.dumps(cell):.40}")
    if "source" not in cells:
        raise InputError("the question is missing")
    split = cells.get("split", "").strip()
    if split and split.lower() not in _SPLITS:
        raise InputError(f"expected train or test as the split, found {split!r:.40}")
    for cell in (answer, *cells.values()):
        if isinstance(cell, str) and _SPREADSHEET_ERROR.fullmatch(cell.strip()):
            raise InputError(f"{cell.strip()} is a spreadsheet's error; mend or clear the cell")
    answer = answer if typed or answer is None else _read_answer(answer, decimal)
    shown = json.dumps(answer, ensure_ascii=False) if isinstance(answer, list | dict) else answer
    if half := _HALF_A_CHARACTER.search("".join([str(shown), *cells.values()])):
        raise InputError(f"{half[0]!a} is half a character, such as a cut emoji; remove it")
    return Question(
        line,
        _one_line(cells["source"]),
        answer,
        _one_line(cells.get("reference", "")),
        cells.get("query", "").strip(),
        _SPLITS.get(split.lower(), ""),
    )


def _one_line(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _read_answer(cell: str, decimal: str | None) -> Any:
    """A JSON list or object, a number, numbers separated by `;`, or else the text."""
    text = unicodedata.normalize("NFC", cell).strip()
    if text.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        if re.match(r"""[\[{]\s*['"“„‘]""", text):
            raise InputError(f'expected a JSON list such as ["a", "b"], found {text!r:.60}')
    parts = [(part, readings(part)) for part in answer_parts(text)]
    if not parts or not all(found for _, found in parts):
        return text
    numbers = [_choose_number(part, found, decimal) for part, found in parts]
    return numbers[0] if len(numbers) == 1 else numbers


def _choose_number(text: str, found: Mapping[str, float], decimal: str | None) -> float:
    if len(set(found.values())) == 1:
        return next(iter(found.values()))
    if decimal is None:
        small, large = sorted(found.values())
        raise InputError(
            f"the answer {text} may be {small} or {large}; write it as [{small}] or [{large}], "
            'or set decimal to "." or ","'
        )
    return found[decimal]
