"""How a decoder searches, and which rules and features it adds."""

from dataclasses import dataclass, fields

from groundmt import _native
from groundmt.data.arguments import plain
from groundmt.data.tokenizer import checked_sentence
from groundmt.errors import InputError, naming

SEARCHES = ("chart", "stacks", "tree")
MAX_REORDERING = _native.decoder.MAX_REORDERING

_LARGEST = 2**31 - 1


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    search: str = "chart"
    """`chart` parses the words, `stacks` is phrase-based, and `tree` takes a source tree."""
    pop_limit: int | None = 200
    """The most hypotheses kept for a label over a span, or in a stack; None for all."""
    max_span: int = 15
    """The most words that a rule may cover. Glue rules are exempt."""
    reordering_limit: int = 6
    """For `stacks`, the widest jump between phrases; 0 is monotone."""
    table_limit: int | None = 20
    """For `stacks`, the most translations of a phrase that one grammar gives; None for all."""
    label_limit: int | None = None
    """For `chart`, the most labels over a span that longer rules build on; None for all."""
    goal: str = "S"
    """The label of a whole sentence."""
    glue: bool = True
    """Add S → X and S → S X."""
    pass_through: bool = True
    """Add a rule that copies each word."""
    drop_words: bool = False
    """Add a rule that translates each word as nothing."""
    fallbacks: bool = False
    """Give rare words the translations of known words that they resemble or consist of."""
    word_penalty: bool = True
    phrase_penalty: bool = False
    sparse_features: bool = False
    """List sparse features even if none has a weight. Those with a weight always count."""

    def __post_init__(self) -> None:
        vars(self).update({name: plain(value) for name, value in vars(self).items()})
        if self.search not in SEARCHES:
            raise InputError(f"search must be one of {', '.join(SEARCHES)}, not {self.search!r}")
        for field in fields(self):
            if field.type is bool and not isinstance(value := getattr(self, field.name), bool):
                raise InputError(f"{field.name} must be True or False, not {value!r}")
        with naming("goal"):
            checked_sentence(self.goal)
        for name in "pop_limit", "table_limit", "label_limit":
            if getattr(self, name) is not None:
                self._check(name, 1, _LARGEST)
        self._check("max_span", 1, _LARGEST)
        self._check("reordering_limit", 0, MAX_REORDERING)

    def _check(self, name: str, least: int, most: int) -> None:
        value = getattr(self, name)
        if not hasattr(value, "__index__") or not least <= value <= most:
            raise InputError(f"{name} must be from {least} to {most}, not {value!r}")
