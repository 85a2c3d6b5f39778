"""What a grammar parser learns from one set of examples, and their files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from groundmt import _native
from groundmt.semparse.analysis import Gates
from groundmt.semparse.stems import MAX_WORDS
from groundmt.semparse.stored import read_json, write_json
from groundmt.translation.grammar import Grammar
from groundmt.translation.language_model import LanguageModel

GOAL = "Query"

_LANGUAGE_MODELS = ("questions.lm", "queries.lm")


@dataclass(frozen=True)
class Tables:
    plain_words: list[str]
    name_words: list[str]
    contexts: list[tuple[str, str, float]]
    symbol_kinds: list[tuple[str, str]]
    links: list[tuple[str, str, float, float]]
    """A word, a kind of symbol, P(word | kind) and P(kind | word)."""
    cues: list[tuple[str, str, float]]
    """One word or two, a kind, and what they add to the log odds that the query has that kind."""
    shapes: list[str]
    """The training queries, with each symbol's kind in its place."""


@dataclass(frozen=True)
class Model:
    grammar: Grammar
    tables: Tables
    language_models: Sequence[LanguageModel]
    """Of the questions, and of the queries' shapes."""

    def native(self, weights: Mapping[str, float], gates: Gates) -> _native.semparse.Parser:
        return _native.semparse.Parser(
            self.grammar.native,
            GOAL,
            self.tables,
            [model.native for model in self.language_models],
            list(weights.items()),
            gates,
            MAX_WORDS,
        )

    def save(self, folder: Path) -> None:
        self.grammar.save(folder / "rules.txt")
        write_json(folder / "tables.json", vars(self.tables))
        for name, model in zip(_LANGUAGE_MODELS, self.language_models, strict=True):
            model.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> Self:
        tables = read_json(folder / "tables.json")
        language_models = [LanguageModel.load(folder / name) for name in _LANGUAGE_MODELS]
        return cls(Grammar.load(folder / "rules.txt"), Tables(**tables), language_models)
