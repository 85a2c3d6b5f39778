"""Lists of the best translations, which are found and spelled out only as far as they are read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, overload

from groundmt import _native
from groundmt.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from scipy.sparse import csr_array

MAX_K = 1_000_000

_SEPARATOR_WORD = re.compile(r"(?<!\S)\\*\|\|\|(?!\S)")


@dataclass(frozen=True)
class Translation:
    """`score` is `features` times the weights. Features whose value is 0 are left out."""

    text: str
    score: float
    features: dict[str, float]


class KBest(Sequence[Translation]):
    """Up to `k` translations, best first."""

    def __init__(self, native: _native.hypergraph.KBest, k: int) -> None:
        self.native = native
        self.k = checked_k(k)

    def available(self, count: int) -> int:
        """How many of the first `count` entries exist. Unlike `len`, it searches no further."""
        return self.native.find(min(count, self.k))

    def __len__(self) -> int:
        return self.available(self.k)

    def __bool__(self) -> bool:
        return self.available(1) == 1

    @overload
    def __getitem__(self, index: int) -> Translation: ...
    @overload
    def __getitem__(self, index: slice) -> list[Translation]: ...
    def __getitem__(self, index: int | slice) -> Translation | list[Translation]:
        if isinstance(index, slice):
            from_start = all(n is None or n >= 0 for n in (index.start, index.stop, index.step))
            count = self.available(index.stop) if from_start and index.stop else len(self)
            return [self[entry] for entry in range(count)[index]]
        if index < 0:
            index += len(self)
        (text,) = self.texts_at([index])
        return self._translation(text, index)

    def __iter__(self) -> Iterator[Translation]:
        entry = 0
        while self.available(entry + 1) > entry:
            yield self[entry]
            entry += 1

    def texts_at(self, entries: Sequence[int]) -> list[str]:
        self._check_entries(entries)
        return self.native.texts(entries)

    @cached_property
    def texts(self) -> list[str]:
        return self.texts_at(range(len(self)))

    @cached_property
    def scores(self) -> NDArray[np.float64]:
        return self.native.scores(0, len(self))

    @property
    def features(self) -> csr_array[np.float32]:
        """A row for each entry, and a column for each of `feature_names`."""
        return self._feature_table[0]

    @property
    def feature_names(self) -> list[str]:
        """The features that occur in this list; another list has others, in another order."""
        return self._feature_table[1]

    def bleu_plus_one(
        self, references: str | Iterable[str], *, length_fix: bool = False
    ) -> NDArray[np.float64]:
        """Each entry's sentence BLEU+1, from 0 to 100, against tokenised references."""
        return 100 * self.native.bleu_plus_one(_listed(references), length_fix, 0, len(self))

    def bleu_statistics(self, references: str | Iterable[str]) -> NDArray[np.float64]:
        """Each entry's row of BLEU's sufficient statistics, against tokenised references."""
        return self.native.bleu_statistics(_listed(references), len(self))

    def cdec_lines(self, sentence_id: int | str) -> str:
        """A line `id ||| text ||| name=value … ||| score` for each entry."""
        return self.encoded_lines(sentence_id).decode()

    def encoded_lines(self, sentence_id: int | str) -> bytes:
        """`cdec_lines` in UTF-8."""
        return self.native.cdec_lines(str(sentence_id), len(self))

    def __repr__(self) -> str:
        return f"<KBest of up to {self.k} translations>"

    def _translation(self, text: str, entry: int) -> Translation:
        return Translation(text, self.native.score(entry), dict(self.native.features_of(entry)))

    def _check_entries(self, entries: Sequence[int]) -> None:
        if entries and (min(entries) < 0 or self.available(last := max(entries) + 1) < last):
            raise IndexError("the list has no such entry")

    @cached_property
    def _feature_table(self) -> tuple[csr_array[np.float32], list[str]]:
        from scipy.sparse import csr_array

        values, columns, row_bounds, names = self.native.features(len(self))
        # scipy would widen the columns to match 64-bit bounds.
        bounds = row_bounds.astype(columns.dtype) if len(values) < 2**31 else row_bounds
        return csr_array((values, columns, bounds), shape=(len(self), len(names))), names


class ReadableKBest(KBest):
    """A decoder's list, with its texts written out. Of those that then look alike, one stays.

    BLEU still compares tokens. `native` numbers the entries as the decoder does.
    """

    def __init__(self, tokenised: KBest, write: Callable[[str], str]) -> None:
        super().__init__(tokenised.native, tokenised.k)
        self._write = write
        self._seen: set[str] = set()
        self._texts: list[str] = []
        self._entries: list[int] = []
        self._read = 0

    def available(self, count: int) -> int:
        count = min(count, self.k)
        while (missing := count - len(self._texts)) > 0:
            unread = range(self._read, self.native.find(min(self._read + missing, MAX_K)))
            if not unread:
                break
            for entry, text in zip(
                unread, map(self._write, self.native.texts(unread)), strict=True
            ):
                if text not in self._seen:
                    self._seen.add(text)
                    self._texts.append(text)
                    self._entries.append(entry)
            self._read = unread.stop
        return min(count, len(self._texts))

    def texts_at(self, entries: Sequence[int]) -> list[str]:
        self._check_entries(entries)
        return [self._texts[entry] for entry in entries]

    @cached_property
    def scores(self) -> NDArray[np.float64]:
        return self._with_repeats.scores[self._entries]

    def bleu_plus_one(
        self, references: str | Iterable[str], *, length_fix: bool = False
    ) -> NDArray[np.float64]:
        return self._with_repeats.bleu_plus_one(references, length_fix=length_fix)[self._entries]

    def bleu_statistics(self, references: str | Iterable[str]) -> NDArray[np.float64]:
        return self._with_repeats.bleu_statistics(references)[self._entries]

    def encoded_lines(self, sentence_id: int | str) -> bytes:
        tokenised = self._with_repeats.cdec_lines(sentence_id).split("\n")
        lines = []
        for text, entry in zip(self._texts, self._entries, strict=True):
            _, features, score = tokenised[entry].rsplit(" ||| ", 2)
            escaped = _SEPARATOR_WORD.sub(r"\\\g<0>", text) if "|||" in text else text
            lines.append(f"{sentence_id} ||| {escaped} ||| {features} ||| {score}\n")
        return "".join(lines).encode()

    def _translation(self, text: str, entry: int) -> Translation:
        return super()._translation(text, self._entries[entry])

    @cached_property
    def _feature_table(self) -> tuple[csr_array[np.float32], list[str]]:
        table, names = self._with_repeats._feature_table
        return table[self._entries], names

    @cached_property
    def _with_repeats(self) -> KBest:
        """The decoder's list, as far as this one's last entry."""
        return KBest(self.native, self._entries[-1] + 1 if len(self) else 1)


def checked_k(k: int) -> int:
    if not 1 <= k <= MAX_K:
        raise InputError(f"k must be from 1 to {MAX_K:,}, not {k}")
    return k


def _listed(references: str | Iterable[str]) -> list[str]:
    listed = [references] if isinstance(references, str) else list(references)
    if not listed:
        raise InputError("BLEU needs at least one reference")
    return listed
