from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Literal, Self, TypeAlias, final

from groundmt._native.text import Alignments, Corpus

LONGEST_SPAN: int
MOST_GAPS: int
MOST_SYMBOLS: int
REORDERING_FEATURES: list[str]

_Side: TypeAlias = Sequence[str | tuple[int, str]]
PlainRule: TypeAlias = tuple[
    _Side, _Side, Sequence[tuple[str, float]], str, Sequence[tuple[int, int]]
]

@final
class Grammar:
    def __new__(cls, rules: Iterable[PlainRule | str]) -> Self: ...
    @staticmethod
    def parse(blocks: Iterable[bytes]) -> Grammar: ...
    @staticmethod
    def parse_moses(
        blocks: Iterable[bytes],
        names: Sequence[str] | None,
        escapes: bool,
        reordering: ReorderingTable | None,
    ) -> Grammar: ...
    @staticmethod
    def open(path: str | PathLike[str]) -> Grammar: ...
    def save(self, path: str | PathLike[str]) -> None: ...
    def __len__(self) -> int: ...
    def group_count(self) -> int: ...
    def group_rules(self, index: int) -> list[PlainRule]: ...
    def lines(self, first: int, count: int, threads: int | None) -> list[bytes]: ...
    def feature_names(self) -> list[str]: ...
    def moses_lines(
        self,
        first: int,
        count: int,
        table: Literal["phrases", "reordering", "both"],
        escapes: bool,
        threads: int | None,
    ) -> list[str]: ...

@final
class ReorderingTable:
    def __new__(cls, blocks: Iterable[bytes]) -> Self: ...

def is_phrase_table(line: str) -> bool: ...

@final
class Extractor:
    def __new__(
        cls,
        sources: Corpus,
        targets: Corpus,
        alignments: Alignments,
        settings: tuple[int | None, int, int, int, bool, str, bool, int | None],
        name: str | None,
        threads: int | None,
    ) -> Self: ...
    @staticmethod
    def load(path: str | PathLike[str]) -> Extractor: ...
    def feature_names(self) -> list[str]: ...
    def source_sentences(self, first: int, count: int) -> list[str]: ...
    def source_counts(self) -> dict[str, int]: ...
    def save(self, path: str | PathLike[str]) -> None: ...

@final
class DistinctRules:
    def __new__(cls, extractor: Extractor) -> Self: ...
    def new_for(self, sentences: Sequence[str], threads: int | None) -> Grammar: ...
