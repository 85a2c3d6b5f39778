from collections.abc import Callable, Sequence
from typing import Self, final

from .grammar import Extractor, Grammar, PlainRule
from .hypergraph import KBest, Weights
from .lm import LanguageModel

MAX_WORDS: int
MAX_REORDERING: int

def is_sparse_feature(name: str) -> bool: ...
def phrase_starts(list: KBest, entry: int) -> list[int]: ...

@final
class Decoder:
    def __new__(
        cls,
        rules: Sequence[Grammar | Extractor],
        language_models: Sequence[tuple[str, LanguageModel]],
        rule_features: Sequence[tuple[str, Callable[[list[PlainRule]], list[float]]]],
        settings: object,
    ) -> Self: ...
    def search(
        self,
        inputs: Sequence[tuple[str, Sequence[Grammar], Sequence[str], str | None]],
        weights: Weights,
        sparse: bool,
        alternatives: bool,
        find: int,
        threads: int | None,
    ) -> list[KBest]: ...
