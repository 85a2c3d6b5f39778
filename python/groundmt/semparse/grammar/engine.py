"""Parses with a grammar."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from groundmt.semparse.analysis import Analysis, Gates
from groundmt.semparse.grammar.model import Model
from groundmt.semparse.grammar.symbols import query_text
from groundmt.semparse.stems import stems_of

_CACHED_TEXTS = 1 << 16


class GrammarEngine:
    def __init__(
        self,
        model: Model,
        weights: Mapping[str, float],
        gates: Gates,
        language: str,
        memory: Mapping[str, str],
    ) -> None:
        """`memory` has the queries of the training questions, under their stems."""
        self._model, self._gates, self._memory = model, gates, dict(memory)
        self.weights, self._language = dict(weights), language
        self._native = model.native(weights, gates)
        self._stems = lru_cache(_CACHED_TEXTS)(lambda chunk: " ".join(stems_of(chunk, language)))
        self._query_text = lru_cache(_CACHED_TEXTS)(query_text)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._model, self.weights, self._gates, self._language, self._memory)

    def parse(self, texts: Sequence[str], threads: int | None) -> list[str | None]:
        stemmed = self._stemmed(texts)
        return [
            self._memory.get(stems) or (query and self._query_text(query))
            for stems, query in zip(stemmed, self._native.parse(stemmed, threads), strict=True)
        ]

    def analyse(self, texts: Sequence[str], k: int, threads: int | None) -> list[Analysis]:
        return [
            (wording, margin, [(self._query_text(query), row) for query, row in found])
            for wording, margin, found in self._native.analyse(self._stemmed(texts), k, threads)
        ]

    def save(self, folder: Path) -> None:
        self._model.save(folder)

    def settings(self) -> dict[str, object]:
        return {"weights": self.weights, "gates": self._gates._asdict(), "memory": self._memory}

    @classmethod
    def load(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        model, gates = Model.load(folder), Gates(**manifest["gates"])
        return cls(model, manifest["weights"], gates, manifest["language"], manifest["memory"])

    def _stemmed(self, texts: Sequence[str]) -> list[str]:
        return [" ".join(filter(None, map(self._stems, text.split()))) for text in texts]
