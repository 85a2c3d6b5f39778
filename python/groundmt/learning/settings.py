"""How a learner learns. docs/results.md has the cross-validation behind the defaults."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

from groundmt.data.arguments import plain
from groundmt.errors import InputError
from groundmt.translation.kbest import checked_k

_MOST_SHARDS = 10_000


@dataclass(frozen=True, kw_only=True)
class LearningSettings:
    grow: bool = True
    """Add rules and a language model from the references and the approved translations."""
    reach: bool = True
    """Let the search drop words, and borrow translations for rare ones."""
    epochs: int = 5
    k: int = 1000
    """The length of the lists of distinct translations."""
    learning_rate: float = 0.06
    """For rule identities and rule bigrams."""
    dense_rate: float = 0.06
    """For all other features, which are larger and change with nearly every update."""
    adagrad: bool = True
    """Take smaller steps in features that have moved much."""
    average: bool = True
    """Return the mean of the weights over all steps, not the last ones."""
    hold_dense: bool = True
    """With no reference to learn from, let no dense weight get weaker than it started."""
    margin: float | None = 0.5
    """How far approved translations should score above rejected ones. None: the paper's rule."""
    trust: float = 1.5
    """With a margin: how far below the best an approved translation may be and still be kept."""
    cost_weight: float = 3.0
    """What 1 - BLEU+1 is multiplied by."""
    anchor_weight: float | None = 0.5
    """The same for an example without a reference, whose cost is then measured against the
    starting model's translation: so that changes only as far as feedback demands. None: no cost."""
    length_fix: bool = True
    """Nakov's correction of BLEU+1's brevity penalty."""
    scale_scores: bool = False
    """Map each list's model scores onto 0 to 1 before the cost is added."""
    approved: Literal["join", "replace"] = "join"
    """Without a margin, whether REBOL's approved best translation joins the references."""
    shards: int = 1
    """Learn on this many parts of the examples at once, and mix their weights after each epoch."""
    max_features: int | None = None
    """After each epoch, keep this many sparse features: by their weights' l2 norm over shards."""

    @property
    def mixes(self) -> bool:
        return self.shards > 1 or self.max_features is not None

    def __post_init__(self) -> None:
        vars(self).update({name: plain(value) for name, value in vars(self).items()})
        counts = {"epochs": self.epochs, "k": self.k, "shards": self.shards}
        if self.max_features is not None:
            counts["max_features"] = self.max_features
        for name, count in counts.items():
            if not isinstance(count, Integral):
                raise InputError(f"{name} must be a whole number, not {count!r}")
        checked_k(self.k)
        for name, count in counts.items():
            if count < 1:
                raise InputError(f"{name} must be at least 1, not {count}")
        if self.shards > _MOST_SHARDS:
            raise InputError(f"shards must be at most {_MOST_SHARDS:,}, not {self.shards}")
        for name in (
            "learning_rate",
            "dense_rate",
            "margin",
            "trust",
            "cost_weight",
            "anchor_weight",
        ):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(f"{name} must be a number above 0, not {value}")
        if self.approved not in ("join", "replace"):
            raise InputError(f"approved must be join or replace, not {self.approved!r}")


PAPER = LearningSettings(
    grow=False,
    reach=False,
    epochs=10,
    k=10_000,
    learning_rate=0.01,
    dense_rate=0.0001,
    adagrad=False,
    average=False,
    hold_dense=False,
    margin=None,
    cost_weight=1.0,
    anchor_weight=None,
)
"""The protocol of Riezler, Simianer and Haas (2014)."""
