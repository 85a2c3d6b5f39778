"""Sentences and their translations."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import Self, TypeVar

from groundmt.data.files import PathLike, name_of, read_lines
from groundmt.errors import InputError

Text = TypeVar("Text", bound=Sized)
Line = TypeVar("Line")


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
    return in_step(paths, list(map(read, paths)), without_blank_end)


def in_step(
    paths: Sequence[PathLike], texts: Sequence[Text], trimmed: Callable[[Text, int], Text]
) -> list[Text]:
    """The files' texts at one length. Blank lines past the end of the shortest are no sentences.

    `trimmed(text, length)` drops the blank lines that end a text, but keeps `length` lines.
    """
    shortest = min(range(len(texts)), key=lambda at: len(texts[at]))
    length = len(texts[shortest])
    even = [text if len(text) == length else trimmed(text, length) for text in texts]
    for longer, text in enumerate(even):
        if len(text) != length:
            first, second = sorted([shortest, longer])
            raise InputError(
                f"{name_of(paths[first])} has {len(texts[first])} lines but "
                f"{name_of(paths[second])} has {len(texts[second])}; "
                "expected one line for each sentence in both"
            )
    return even


def without_blank_end(lines: list[Line], length: int) -> list[Line]:
    """Lines may also be trees."""
    return lines if any(str(line).strip() for line in lines[length:]) else lines[:length]


def read_parallel(source_path: PathLike, target_path: PathLike) -> ParallelText:
    """Read two files of one sentence a line."""
    return ParallelText(*read_in_step(source_path, target_path))
