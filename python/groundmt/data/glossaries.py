"""Files of terms and their translations."""

from groundmt.data.files import PathLike
from groundmt.data.tables import read_table
from groundmt.errors import InputError

_TERM = ("term", "source")
_TRANSLATION = ("translation", "target")


def read_glossary(path: PathLike) -> list[tuple[str, str]]:
    """CSV, TSV or JSON Lines with the columns term and translation, or source and target."""
    pairs = []
    for line, row in read_table(path, _TERM, _TERM + _TRANSLATION).rows:
        # A column named `source` beside `term` says where the term comes from.
        cells = [next((row[n] for n in names if n in row), None) for names in (_TERM, _TRANSLATION)]
        match cells:
            case [str(term), str(translation)]:
                pairs.append((term, translation))
            case _:
                missing = "translation" if isinstance(cells[0], str) else "term"
                raise InputError(f"{path}: line {line}: expected text in the column {missing}")
    return pairs
