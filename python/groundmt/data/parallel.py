"""Sentences and their translations."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from groundmt.data.files import PathLike, read_lines
from groundmt.errors import InputError


@dataclass(frozen=True, repr=False)
class ParallelText:
    """Raw lines, where `targets[n]` translates `sources[n]`. It iterates as pairs."""

    sources: list[str]
    targets: list[str]

    def __post_init__(self) -> None:
        if isinstance(self.sources, str) or isinstance(self.targets, str):
            raise InputError("expected two lists of sentences; read_parallel takes two paths")
        if len(self.sources) != len(self.targets):
            raise InputError(
                f"there are {len(self.sources)} source sentences "
                f"but {len(self.targets)} target sentences"
            )

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        pairs = list(pairs)
        return cls([source for source, _ in pairs], [target for _, target in pairs])

    def __len__(self) -> int:
        return len(self.sources)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return zip(self.sources, self.targets, strict=True)

    def __repr__(self) -> str:
        return f"<ParallelText of {len(self)} pairs>"


def read_in_step(
    *paths: PathLike, read: Callable[[PathLike], list[str]] = read_lines
) -> list[list[str]]:
    """The lines of files that must have a line each for the same sentences."""
    texts = list(map(read, paths))
    for path, lines in zip(paths, texts, strict=True):
        if len(lines) != len(texts[0]):
            raise InputError(
                f"{paths[0]} has {len(texts[0])} lines but {path} has {len(lines)}; "
                "expected one line for each sentence in both"
            )
    return texts


def read_parallel(source_path: PathLike, target_path: PathLike) -> ParallelText:
    """Read two files of one sentence a line."""
    return ParallelText(*read_in_step(source_path, target_path))
