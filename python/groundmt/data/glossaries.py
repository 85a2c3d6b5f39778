"""Files of terms and their translations."""

import csv
import io
import logging
import re

from groundmt.data.files import PathLike
from groundmt.data.tables import column_name, parse_table, table_text
from groundmt.errors import InputError, naming

_TERM = ("term", "source")
_TRANSLATION = ("translation", "target")
_LANGUAGE_CODE = re.compile(r"[a-z]{2}([-_][a-z]{2,4})?", re.IGNORECASE)

_log = logging.getLogger(__name__)

Pairs = list[tuple[str, str]]


def read_glossary(path: PathLike) -> Pairs:
    """CSV, TSV or JSON Lines with the columns term and translation, or source and target.

    A file with just two columns, in that order, needs no header row.
    """
    if pairs := _without_header(text := table_text(path)):
        _log.warning("%s has no header row, so its first term is %r → %r", path, *pairs[0])
        return pairs
    with naming(path):
        rows = parse_table(text, _TERM, _TERM + _TRANSLATION).rows
    for line, row in rows:
        # A column named `source` beside `term` says where the term comes from.
        cells = [next((row[n] for n in names if n in row), None) for names in (_TERM, _TRANSLATION)]
        match cells:
            case [str(term), str(translation)]:
                pairs.append((term.strip(), translation.strip()))
            case _:
                missing = "translation" if isinstance(cells[0], str) else "term"
                raise InputError(f"{path}: line {line}: expected text in the column {missing}")
    return pairs


def _without_header(text: str) -> Pairs:
    """Empty unless one separator alone cuts every row in two, and no row looks like a header."""
    if text.lstrip().startswith(("{", "[")):
        return []
    separators = "\t" if "\t" in text else ";,|"
    readings = list(filter(None, (_in_two_columns(text, separator) for separator in separators)))
    if len(readings) != 1:
        return []
    known = [[column_name(cell) in _TERM + _TRANSLATION for cell in pair] for pair in readings[0]]
    names_languages = all(map(_LANGUAGE_CODE.fullmatch, readings[0][0]))
    return [] if names_languages or any(known[0]) or any(map(all, known)) else readings[0]


def _in_two_columns(text: str, separator: str) -> Pairs:
    lines = io.StringIO(text)
    pairs = []
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            cells = [cell.strip() for cell in row]
            if len(cells) >= 2 and cells[0] and cells[1] and not any(cells[2:]):
                pairs.append((cells[0], cells[1]))
            elif any(cells):
                return []
    except csv.Error:
        return []
    return pairs
