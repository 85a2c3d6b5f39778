"""Standard input in batches, for commands that answer each line."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, starmap
from typing import TYPE_CHECKING, TypeVar

from groundmt.data.files import STANDARD_INPUT, iter_lines

if TYPE_CHECKING:
    from groundmt.translation.kbest import KBest

# Enough to keep the threads busy, and few enough that long k-best lists fit in memory.
_ENTRIES_AT_ONCE = 100_000
_LINES_AT_ONCE = 1000
# A shorter list is spelled out faster than it is handed to a thread.
_LONG_LIST = 100

Item = TypeVar("Item")


def input_batches(entries_per_line: int = 1) -> Iterator[list[str]]:
    """A person who types gets an answer after each line."""
    lines = iter_lines(STANDARD_INPUT)
    return ([line] for line in lines) if sys.stdin.isatty() else in_batches(lines, entries_per_line)


def in_batches(items: Iterable[Item], entries_per_item: int) -> Iterator[list[Item]]:
    size = max(2, min(_LINES_AT_ONCE, _ENTRIES_AT_ONCE // max(entries_per_item, 1)))
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def print_lines(lines: Iterable[str]) -> None:
    print_text(f"{line}\n" for line in lines)


def list_speller(
    list_format: str, weighted: Iterable[str]
) -> Callable[["KBest", int | str], bytes]:
    """A function from a k-best list and its id to its lines."""
    if list_format != "moses":
        return lambda entries, name: entries.encoded_lines(name)
    from groundmt.data.nbest import moses_lines
    from groundmt.translation.decoder import is_sparse_feature

    dense = [name for name in weighted if not is_sparse_feature(name)]
    return lambda entries, name: moses_lines(entries, name, dense).encode()


def print_lists(
    lists: Sequence["KBest"],
    ids: Iterable[int | str],
    list_format: str,
    weighted: Iterable[str],
    threads: int | None,
) -> None:
    """K-best lines. Long lists are spelled out on all threads, with one in memory for each."""
    workers, out = threads or os.cpu_count() or 1, sys.stdout.buffer
    numbered, spell = zip(lists, ids, strict=False), list_speller(list_format, weighted)
    if workers == 1 or all(entries.k < _LONG_LIST for entries in lists):
        out.writelines(starmap(spell, numbered))
    else:
        from concurrent.futures import Future, ThreadPoolExecutor

        with ThreadPoolExecutor(workers) as pool:
            pending: deque[Future[bytes]] = deque()
            for entries, name in numbered:
                pending.append(pool.submit(spell, entries, name))
                if len(pending) > workers:
                    out.write(pending.popleft().result())
            out.writelines(lines.result() for lines in pending)
    out.flush()


def print_text(pieces: Iterable[str]) -> None:
    # Flushing here lets the command, and not the interpreter's exit, meet a closed pipe.
    sys.stdout.writelines(pieces)
    sys.stdout.flush()
