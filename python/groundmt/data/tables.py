"""Tables with named columns: CSV, TSV and JSON Lines, as people and spreadsheets save them."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from groundmt.data.files import PathLike, read_text
from groundmt.errors import InputError

_SEPARATORS = "\t;,|"
_MAX_TITLE_ROWS = 50
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


class Table(NamedTuple):
    separator: str | None
    """None for JSON, whose cells have types of their own."""
    rows: list[tuple[int, dict[str, Any]]]
    """The line on which each row starts, and its cells that are not blank, by `column_name`."""


@lru_cache(maxsize=1 << 10)
def column_name(heading: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", heading).casefold().split())


def table_text(path: PathLike) -> str:
    if Path(path).suffix.lower() in _WORKBOOKS:
        raise InputError(f"{path}: expected CSV, TSV or JSON Lines; save the sheet as CSV UTF-8")
    text = re.sub(r"\r\n?", "\n", read_text(path))
    # Tables that were copied from a chat or a page often keep their code fence.
    return re.sub(r"\A\s*?```\w*$|^```\s*\Z", "", text, flags=re.MULTILINE)


def parse_table(text: str, required: Collection[str], known: Collection[str]) -> Table:
    """The header is the row that has most of the `known` names: two, or a `required` one."""
    if re.match(r"\s*(\[\s*)?{", text):
        return Table(None, [(line, cells) for line, cells in _json_rows(text) if cells])
    separator, line = _find_header(text, required, known)
    return Table(separator, list(_separated_rows(text, separator, line)))


def _json_rows(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Objects one after another, which may also stand in one list."""
    decoder, gap = json.JSONDecoder(), re.compile(r"[\s,\[\]]*")
    position, counted, line = 0, 0, 1
    while (found := gap.match(text, position)) and (start := found.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            record, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too large")
            raise InputError(f"line {line}: expected a JSON object ({reason})") from None
        if not isinstance(record, dict):
            raise InputError(f"line {line}: expected a JSON object, found {record!r:.40}")
        yield line, {column_name(key): cell for key, cell in record.items() if not _is_blank(cell)}


def _find_header(text: str, required: Collection[str], known: Collection[str]) -> tuple[str, int]:
    candidates = []
    for number, line in enumerate(islice(io.StringIO(text), _MAX_TITLE_ROWS), start=1):
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                names = set(map(column_name, cells))
                count = len(names.intersection(known))
                if count > 1 or not names.isdisjoint(required):
                    candidates.append((count, -number, separator))
    if not candidates:
        first = text.strip().partition("\n")[0]
        raise InputError(
            f"expected a header row with a column named {' or '.join(required)}, "
            + (f"but the file starts with {first!r:.80}" if first else "but the file is empty")
        )
    _, number, separator = max(candidates, key=lambda candidate: candidate[:2])
    return separator, -number


def _separated_rows(text: str, separator: str, start: int) -> Iterator[tuple[int, dict[str, str]]]:
    lines = list(io.StringIO(text))[start - 1 :]
    try:
        records = _split(lines, start, separator, quoted=True)
    except InputError:
        if separator != "\t":
            raise
        # Programs write TSV with no quoting, in which a cell may start with a quotation mark.
        records = _split(lines, start, separator, quoted=False)
    header = list(map(column_name, records[0][1]))
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(f"line {start}: there are two columns named {repeated[0]}")
    for line, cells in records[1:]:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"line {line}: expected {len(header)} cells, found {len(cells)}; "
                f"put quotation marks around a cell that contains {separator!r}"
            )
        row = {
            name: cell for name, cell in zip(header, cells, strict=False) if name and cell.strip()
        }
        if any(column_name(cell) != name for name, cell in row.items()):
            yield line, row


def _split(
    lines: list[str], start: int, separator: str, quoted: bool
) -> list[tuple[int, list[str]]]:
    reader = csv.reader(
        (line.rstrip(" \n") + "\n" for line in lines),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    records, line = [], start
    try:
        for cells in reader:
            records.append((line, cells))
            line = start + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"line {line}: a quoted cell does not end where it should ({error}); "
            'inside one, write " as ""'
        ) from None
    return records


def _is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())
