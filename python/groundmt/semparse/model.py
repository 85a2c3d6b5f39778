"""The parts of a parser that are learned from one set of examples, and their files."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

from groundmt import _native
from groundmt.data.files import read_text, write_text
from groundmt.errors import InputError
from groundmt.translation.grammar import Grammar
from groundmt.translation.language_model import LanguageModel

GOAL = "Query"
MAX_WORDS = 50
MAX_CHARACTERS = 5_000
"""Of a question, so that a whole document is refused before it is cut into words."""

Analysis: TypeAlias = tuple[list[float], float, list[tuple[str, list[float]]]]
"""The evidence of the wording, the best query's margin, and the queries with their features."""

_LANGUAGE_MODELS = ("questions.lm", "queries.lm")


@dataclass(frozen=True)
class Tables:
    plain_words: list[str]
    name_words: list[str]
    contexts: list[tuple[str, str, float]]
    """Two words, and how much meaning the word between them carries on average."""
    symbol_kinds: list[tuple[str, str]]
    links: list[tuple[str, str, float, float]]
    """A word, a kind of symbol, P(word | kind) and P(kind | word)."""
    cues: list[tuple[str, str, float]]
    """One word or two, a kind, and what they add to the log odds that the query has that kind."""
    shapes: list[str]
    """The training queries, with each symbol's kind in its place."""


class Gates(NamedTuple):
    """What a question must pass: two linear classifiers, and a limit on the meaning it has lost."""

    sense: Sequence[float] = ()
    confidence: Sequence[float] = ()
    greatest_loss: float = 1.0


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
        for name in "contexts", "symbol_kinds", "links", "cues":
            tables[name] = list(map(tuple, tables[name]))
        language_models = [LanguageModel.load(folder / name) for name in _LANGUAGE_MODELS]
        return cls(Grammar.load(folder / "rules.txt"), Tables(**tables), language_models)


def commonest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each question's commonest query."""
    queries: dict[str, Counter[str]] = defaultdict(Counter)
    for question, query in pairs:
        queries[question][query] += 1
    return {question: counts.most_common(1)[0][0] for question, counts in queries.items()}


def write_json(path: Path, value: object) -> None:
    write_text(path, [json.dumps(value, ensure_ascii=False)])


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path.name}: {error}") from None
