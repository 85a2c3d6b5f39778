"""Lists of names, each with the term that it stands for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from groundmt.data.files import PathLike, iter_lines
from groundmt.data.tokenizer import checked_sentence
from groundmt.errors import InputError, naming
from groundmt.semparse.syntaxes import find_syntax

Entities: TypeAlias = Iterable[tuple[str, str]] | Mapping[str, str | Sequence[str]]

# Spreadsheets put quotation marks around a cell with a comma, as in `cityid(austin, tx)`.
_QUOTED_TERM = re.compile(r'"\w+\(.*\)"')


def read_entities(path: PathLike, syntax: str = "prolog") -> list[tuple[str, str]]:
    """Read lines of a name, a tab and a term."""
    entities = []
    for number, line in enumerate(iter_lines(path), start=1):
        name, tab, term = line.strip().partition("\t")
        if name:
            with naming(f"{path}: line {number}"):
                if not tab:
                    raise InputError("expected a name, a tab and a term")
                if _QUOTED_TERM.fullmatch(term):
                    term = term[1:-1].replace('""', '"')
                find_syntax(syntax).read(term)
            entities.append((name, term))
    return entities


def entity_pairs(entities: Entities) -> list[tuple[str, str]]:
    if isinstance(entities, str) or not isinstance(entities, Iterable):
        raise InputError(
            "entities are pairs of a name and its term, such as `database.entities()` gives, "
            f"or a dictionary, not {entities!r:.60}"
        )
    pairs = []
    for entry in entities.items() if isinstance(entities, Mapping) else entities:
        match entry:
            case (str(name), str(term)):
                pairs.append((name, term))
            case (str(name), [*terms]) if all(isinstance(term, str) for term in terms):
                pairs += [(name, term) for term in terms]
            case _:
                raise InputError(
                    'an entity is a name and its term, such as ("texas", "stateid(texas)"), '
                    f"not {entry!r:.60}"
                )
    return [(checked_sentence(name), checked_sentence(term)) for name, term in pairs]
