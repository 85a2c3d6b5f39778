from collections.abc import Sequence
from typing import Self, final

from .grammar import Grammar
from .lm import LanguageModel

ANY: str
CANDIDATES: int
LONGEST_NAME: int
EDGE: str
NAME: str

def fit(
    grammar: Grammar,
    goal: str,
    pairs: Sequence[tuple[str, str]],
    rule_features: Sequence[Sequence[tuple[int, float]]],
    initial: Sequence[float],
    schedule: tuple[int, float, float, float, int],
    threads: int | None,
) -> tuple[list[float], list[float]]: ...

@final
class Parser:
    def __new__(
        cls,
        grammar: Grammar,
        goal: str,
        tables: object,
        language_models: Sequence[LanguageModel],
        weights: Sequence[tuple[str, float]],
        gates: tuple[Sequence[float], Sequence[float], float],
        max_words: int,
    ) -> Self: ...
    def parse(self, questions: Sequence[str], threads: int | None) -> list[str | None]: ...
    def analyse(
        self, questions: Sequence[str], wanted: int, threads: int | None
    ) -> list[tuple[list[float], float, list[tuple[str, list[float]]]]]: ...

def fit_templates(
    inventory: object,
    examples: Sequence[tuple[str, Sequence[Sequence[int | tuple[int, int]]]]],
    schedule: tuple[int, float, float, float, int],
) -> bytes: ...

@final
class TemplateParser:
    def __new__(
        cls,
        inventory: object,
        weights: bytes,
        contexts: Sequence[Sequence[object]],
        questions: LanguageModel,
        gates: tuple[Sequence[float], Sequence[float], float],
        max_words: int,
    ) -> Self: ...
    def parse(
        self, questions: Sequence[str], threads: int | None
    ) -> list[list[int | tuple[int, int]] | None]: ...
    def analyse(
        self, questions: Sequence[str], wanted: int, threads: int | None
    ) -> list[tuple[list[float], float, list[tuple[list[int | tuple[int, int]], list[float]]]]]: ...
