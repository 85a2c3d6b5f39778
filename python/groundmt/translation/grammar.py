"""Synchronous rules and grammars, and cdec's text format for them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Self

from groundmt._native import grammar as _native
from groundmt.data.files import (
    BINARY_MAGIC,
    PathLike,
    open_blocks,
    replacing,
    starts_with,
    write_text,
)
from groundmt.data.pickling import reduced_through_file
from groundmt.errors import InputError, naming

# Small enough that a block and its copies stay in the processor's cache.
GROUPS_PER_WRITE = 256
_BINARY_START = BINARY_MAGIC + b"GRAMMAR "


@dataclass(frozen=True, slots=True)
class Gap:
    """A nonterminal. Gaps are numbered from 1, in their order on the source side."""

    index: int
    label: str = "X"


@dataclass(frozen=True, slots=True, init=False)
class Rule:
    """Rewrites `label` as `source` and `target` at once. A grammar checks its rules.

    A side is words and gaps, or a string of words alone. A link joins a position in the source
    to one in the target, from 0 and with gaps counted.
    """

    source: tuple[str | Gap, ...]
    target: tuple[str | Gap, ...]
    features: dict[str, float] = field(hash=False)
    label: str
    links: tuple[tuple[int, int], ...]

    def __init__(
        self,
        source: Iterable[str | Gap],
        target: Iterable[str | Gap],
        features: Mapping[str, float] | Iterable[tuple[str, float]] = (),
        label: str = "X",
        links: Iterable[tuple[int, int]] = (),
    ) -> None:
        assign = object.__setattr__
        assign(self, "source", tuple(source.split() if isinstance(source, str) else source))
        assign(self, "target", tuple(target.split() if isinstance(target, str) else target))
        assign(self, "features", dict(features))
        assign(self, "label", label)
        assign(self, "links", tuple(map(tuple, links)))

    @staticmethod
    def parse(line: str) -> Rule:
        """Read a line such as `[X] ||| wie [X,1] ist ||| how [X,1] is ||| Count=1`."""
        rules = list(Grammar.parse(line))
        if len(rules) != 1:
            raise InputError(f"expected one rule, found {len(rules)}")
        return rules[0]

    @classmethod
    def from_plain(cls, plain: _native.PlainRule) -> Self:
        """A rule from the tuple in which the native module passes it."""
        source, target = (
            [s if isinstance(s, str) else Gap(*s) for s in side] for side in plain[:2]
        )
        return cls(source, target, *plain[2:])

    def _plain(self) -> _native.PlainRule:
        source, target = (
            [(symbol.index, symbol.label) if isinstance(symbol, Gap) else symbol for symbol in side]
            for side in (self.source, self.target)
        )
        return source, target, list(self.features.items()), self.label, self.links

    def __str__(self) -> str:
        return str(Grammar([self])).removesuffix("\n")


class Grammar:
    """Rules indexed by their source side, which is how iteration groups them."""

    def __init__(self, rules: Iterable[Rule | str] = ()) -> None:
        """Takes rules, or their lines in cdec's format."""
        if isinstance(rules, str):
            raise InputError("Grammar takes a list of rules; for text or a file, use parse or load")
        self.native = _native.Grammar(
            rule if isinstance(rule, str) else rule._plain() for rule in rules
        )

    @classmethod
    def from_native(cls, native: _native.Grammar) -> Self:
        grammar = cls.__new__(cls)
        grammar.native = native
        return grammar

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read cdec's format: one rule a line."""
        return cls.from_native(_native.Grammar.parse([text.encode()]))

    @classmethod
    def load(cls, path: PathLike, *, escapes: bool = True) -> Self:
        """Read a binary file, or text, compressed or not.

        The first line tells cdec's format from a Moses phrase table, for which `escapes` is as in
        `read_phrase_table`.
        """
        if _is_binary(path):
            return cls.from_native(_native.Grammar.open(path))
        with open_blocks(path) as blocks, naming(path):
            start = next(blocks, b"")
            whole = chain([start], blocks)
            if _native.is_phrase_table(_first_line(start)):
                return cls.from_native(_native.Grammar.parse_moses(whole, None, escapes, None))
            return cls.from_native(_native.Grammar.parse(whole))

    def save(self, path: PathLike) -> None:
        """Write a binary file or cdec's format, compressed or not, as the name says."""
        if has_binary_name(path):
            with replacing(path) as scratch:
                self.native.save(scratch)
        else:
            write_text(path, map(bytes.decode, self.encoded()))

    @property
    def feature_names(self) -> list[str]:
        return self.native.feature_names()

    def encoded(self, *, threads: int | None = None) -> Iterator[bytes]:
        """The grammar in cdec's format and UTF-8, some whole lines at a time."""
        for first in range(0, self.native.group_count(), GROUPS_PER_WRITE):
            yield from self.native.lines(first, GROUPS_PER_WRITE, threads)

    def __iter__(self) -> Iterator[Rule]:
        for group in range(self.native.group_count()):
            yield from map(Rule.from_plain, self.native.group_rules(group))

    def __len__(self) -> int:
        return len(self.native)

    def __str__(self) -> str:
        return b"".join(self.encoded()).decode()

    def __repr__(self) -> str:
        return f"<Grammar of {len(self)} rules>"

    def __reduce__(self) -> tuple[object, ...]:
        return reduced_through_file(self)


def starts_grammar(start: bytes) -> bool:
    """Whether a file that starts so is a grammar or one of Moses's tables."""
    if start.startswith(_BINARY_START):
        return True
    line = _first_line(start)
    return _native.is_rule(line) or _native.is_phrase_table(line)


def has_binary_name(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".bin"


def _is_binary(path: PathLike) -> bool:
    # By its name too, so that a file that is cut to nothing is no empty grammar.
    return has_binary_name(path) or starts_with(path, BINARY_MAGIC)


def _first_line(start: bytes) -> str:
    return start.lstrip().partition(b"\n")[0].decode(errors="replace")
