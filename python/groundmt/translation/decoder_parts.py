"""What a kind of model gives its decoder, apart from language models."""

from typing import NamedTuple

from groundmt.translation.extraction import Extractor
from groundmt.translation.grammar import Grammar
from groundmt.translation.search_settings import SearchSettings


class DecoderParts(NamedTuple):
    rules: list[Grammar | Extractor]
    weights: dict[str, float]
    """Where tuning starts. All language models share the weight of `LanguageModel`."""
    settings: SearchSettings
