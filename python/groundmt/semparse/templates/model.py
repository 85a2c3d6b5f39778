"""What a template parser learns from one set of examples, and its files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeAlias

from groundmt import _native
from groundmt.semparse.analysis import Gates
from groundmt.semparse.stems import MAX_WORDS
from groundmt.semparse.stored import read_json, write_json
from groundmt.semparse.templates.writing import Writer
from groundmt.translation.language_model import LanguageModel

TemplateRow: TypeAlias = tuple[
    list[int], list[int], int, list[tuple[str, float, bool]], list[tuple[str, float, float]]
]
SlotRow: TypeAlias = tuple[int, int, str, list[tuple[int, int]]]


@dataclass(frozen=True)
class Inventory:
    """The native `Inventory` says what the rows hold."""

    templates: list[TemplateRow]
    slots: list[SlotRow]
    groups: list[list[int]]
    names: list[tuple[str, int, int]]
    words: list[tuple[str, int, int, float]]
    most_steps: int


@dataclass(frozen=True)
class TemplateModel:
    inventory: Inventory
    writer: Writer
    weights: bytes
    questions: LanguageModel
    """Of the stems, with one class for copied names."""
    contexts: Sequence[tuple[str, str, float]]

    def native(self, gates: Gates) -> _native.semparse.TemplateParser:
        return _native.semparse.TemplateParser(
            self.inventory, self.weights, self.contexts, self.questions.native, gates, MAX_WORDS
        )

    def save(self, folder: Path) -> None:
        tables = {"inventory": vars(self.inventory), "writer": vars(self.writer)}
        write_json(folder / "tables.json", tables | {"contexts": self.contexts})
        (folder / "weights.bin").write_bytes(self.weights)
        self.questions.save(folder / "questions.lm")

    @classmethod
    def load(cls, folder: Path) -> Self:
        tables = read_json(folder / "tables.json")
        return cls(
            Inventory(**tables["inventory"]),
            Writer.from_json(tables["writer"]),
            (folder / "weights.bin").read_bytes(),
            LanguageModel.load(folder / "questions.lm"),
            tables["contexts"],
        )
