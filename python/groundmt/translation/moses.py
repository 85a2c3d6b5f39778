"""Moses's phrase tables, and its reordering tables of the kind msd-bidirectional-fe."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from groundmt._native import grammar as _native
from groundmt.data.files import PathLike, create_text, open_blocks, replacing
from groundmt.errors import InputError, naming
from groundmt.translation.extraction import Extractor
from groundmt.translation.grammar import GROUPS_PER_WRITE, Grammar

Table = Literal["phrases", "reordering", "both"]


def read_phrase_table(
    path: PathLike,
    *,
    reordering: PathLike | None = None,
    names: Sequence[str] | None = None,
    escapes: bool = True,
) -> Grammar:
    """Rules whose features are the natural logs of the table's scores.

    `names` are those of the columns, by default `PhraseModel_0` and so on. `reordering` is the path
    of a reordering table. With `escapes`, `&apos;` and the like become the characters themselves.
    """
    if isinstance(names, str):
        raise InputError("names takes a list, with a name for each column")
    orientations = None
    if reordering is not None:
        with open_blocks(reordering) as blocks, naming(reordering):
            orientations = _native.ReorderingTable(blocks)
    with open_blocks(path) as blocks, naming(path):
        native = _native.Grammar.parse_moses(blocks, names, escapes, orientations)
    return Grammar.from_native(native)


def write_phrase_table(
    rules: Grammar | Extractor,
    path: PathLike,
    *,
    reordering: PathLike | None = None,
    escapes: bool = True,
    threads: int | None = None,
) -> list[str]:
    """Write rules without gaps, or all that an extractor has, and return the columns' features.

    The reordering features go to a table at the path `reordering`, or else into the `LexRO`
    property, where Moses2 finds them.
    """
    names = rules.feature_names
    columns = [name for name in names if name not in _native.REORDERING_FEATURES]
    if reordering is not None and columns == names:
        raise InputError("the rules have no reordering features to write a table of")
    if reordering is not None and Path(reordering).resolve() == Path(path).resolve():
        raise InputError(f"{path}: the two tables need different files")
    tables: dict[Table, PathLike] = (
        {"both": path} if reordering is None else {"phrases": path, "reordering": reordering}
    )
    parts = [rules] if isinstance(rules, Grammar) else rules.stream_all_rules(threads=threads)
    with ExitStack() as stack:
        # Neither old table is replaced until both new ones are written and closed.
        scratches = {table: stack.enter_context(replacing(to)) for table, to in tables.items()}
        files = {table: stack.enter_context(create_text(to)) for table, to in scratches.items()}
        for part in parts:
            for table, file in files.items():
                file.writelines(table_lines(part, table, escapes=escapes, threads=threads))
    return columns


def table_lines(
    rules: Grammar, table: Table, *, escapes: bool = True, threads: int | None = None
) -> Iterator[str]:
    """Some whole lines at a time."""
    for first in range(0, rules.native.group_count(), GROUPS_PER_WRITE):
        yield from rules.native.moses_lines(first, GROUPS_PER_WRITE, table, escapes, threads)
