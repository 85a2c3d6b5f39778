"""GHKM rules, from sentence pairs that have a tree on one side."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Literal

from groundmt import _native, progress
from groundmt.errors import InputError
from groundmt.syntax.trees import Tree
from groundmt.translation.aligned_text import Alignments, Sentences, aligned_text
from groundmt.translation.grammar import Grammar

# The number of rules grows exponentially with the first two.
_RANGES = {"max_size": (1, 8), "max_unaligned": (0, 3), "max_gaps": (0, 2**31 - 1)}


@dataclass(frozen=True, kw_only=True)
class TreeRuleSettings:
    max_size: int = 4
    """The most minimal rules in a composed rule that has gaps."""
    max_leaves: int = 7
    """The most words and gaps on the tree side of a composed rule."""
    max_gaps: int = 2
    """The most gaps in a composed rule."""
    max_unaligned: int = 2
    """The most unaligned words that a rule takes in at its edges, or leaves to its gaps."""
    max_scope: int = 3
    """For string-to-tree, the most gap edges on a source side that no word pins down."""
    min_count: int = 2
    """How often a rule must occur, unless it is minimal and within `max_leaves`."""
    max_translations: int = 30
    """The most rules that are kept for a label and a source side, commonest first."""

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            value, (least, most) = getattr(self, name), _RANGES.get(name, (1, 2**31 - 1))
            if not isinstance(value, int) or not least <= value <= most:
                raise InputError(f"{name} must be from {least} to {most}, not {value!r}")


def extract_tree_rules(
    sources: Sentences,
    targets: Sentences,
    trees: Iterable[Tree],
    alignments: Alignments,
    *,
    side: Literal["source", "target"],
    settings: TreeRuleSettings | None = None,
    threads: int | None = None,
) -> Grammar:
    """The rules of tokenised pairs, their (source, target) links, and the trees of one side.

    A pair with an empty tree or without links gives none.
    """
    if side not in ("source", "target"):
        raise InputError(f"side must be source or target, not {side!r}")
    sources, targets, links = aligned_text(sources, targets, alignments)
    settings = settings or TreeRuleSettings()
    with progress.step("Extracting rules"):
        native = _native.ghkm.extract(
            (sources, targets), list(trees), links, side == "source", settings, threads
        )
    return Grammar.from_native(native)
