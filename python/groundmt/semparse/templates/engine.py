"""Parses with a template model."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from groundmt.errors import InputError
from groundmt.semparse.analysis import Analysis, Gates
from groundmt.semparse.stored import trusting_tables
from groundmt.semparse.syntaxes import find_syntax
from groundmt.semparse.templates.copying import Span
from groundmt.semparse.templates.model import TemplateModel
from groundmt.semparse.templates.words import Question, read_question

_CACHED_QUERIES = 1 << 16
_FEATURES = ("MeaningLeft", "UnknownLeft", "UnknownCopied", "KnownCopied", "Guesses")


class TemplateEngine:
    def __init__(
        self,
        model: TemplateModel,
        gates: Gates,
        language: str,
        syntax: str,
        memory: Mapping[str, str],
    ) -> None:
        """`memory` has the queries of the training questions, under their plain words."""
        self._model, self._gates, self._memory = model, gates, dict(memory)
        self._language, self._syntax = language, find_syntax(syntax)
        self._native = model.native(gates)
        self.weights = {"LogProbability": 1.0} | dict.fromkeys(_FEATURES, 0.0)
        """In the order of the features that `analyse` gives."""
        # Templates from different queries may need their variables renumbered.
        self._canonical = lru_cache(_CACHED_QUERIES)(self._syntax.canonical)

    def __reduce__(self) -> tuple[object, ...]:
        syntax = self._syntax.name
        return type(self), (self._model, self._gates, self._language, syntax, self._memory)

    def parse(self, texts: Sequence[str], threads: int | None) -> list[str | None]:
        questions = [read_question(text, self._language) for text in texts]
        found = self._native.parse([question.stems for question in questions], threads)
        return [
            self._memory.get(question.plain) or (steps and self._query(steps, question)) or None
            for question, steps in zip(questions, found, strict=True)
        ]

    def analyse(self, texts: Sequence[str], k: int, threads: int | None) -> list[Analysis]:
        questions = [read_question(text, self._language) for text in texts]
        found = self._native.analyse([question.stems for question in questions], k, threads)
        return [
            (
                wording,
                margin,
                [(q, row) for steps, row in ways if (q := self._query(steps, question))],
            )
            for question, (wording, margin, ways) in zip(questions, found, strict=True)
        ]

    def save(self, folder: Path) -> None:
        self._model.save(folder)

    def settings(self) -> dict[str, object]:
        return {"gates": self._gates._asdict(), "memory": self._memory}

    @classmethod
    def load(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        model, gates = TemplateModel.load(folder), Gates(**manifest["gates"])
        return cls(model, gates, manifest["language"], manifest["syntax"], manifest["memory"])

    def _query(self, steps: Sequence[int | Span], question: Question) -> str:
        """Empty if it nests deeper than its syntax allows."""
        with trusting_tables(), suppress(InputError, RecursionError):
            return self._canonical(self._model.writer.write(steps, question, self._syntax))
        return ""
