"""The two sides of the training text, as each kind of model needs them."""

from dataclasses import dataclass, replace
from typing import Self

from groundmt import progress
from groundmt.data.parallel import ParallelText
from groundmt.data.tokenizer import Tokenizer
from groundmt.errors import InputError, naming
from groundmt.syntax.pcfg import Pcfg
from groundmt.syntax.preordering import TREE_METHODS, Preordering, words_of
from groundmt.syntax.trees import Tree
from groundmt.training import stages
from groundmt.training.models import AlignedCorpus
from groundmt.translation.source_syntax import SourceSyntax, as_tree, tokenised_tree


def tree_side(model: str, preorder: str | None) -> str | None:
    """`source` or `target`, if training needs that side's trees."""
    if preorder and model == "tree-to-string":
        raise InputError("a tree-to-string model reorders by itself, and takes no pre-ordering")
    reorders_trees = preorder in TREE_METHODS
    if reorders_trees and model == "string-to-tree":
        raise InputError(f"{preorder} needs source trees, and {model} target trees; choose one")
    if model == "tree-to-string" or reorders_trees:
        return "source"
    return "target" if model == "string-to-tree" else None


@dataclass(frozen=True)
class Sides:
    text: ParallelText
    """Raw words."""
    side: str | None
    given_trees: list[Tree] | None

    @classmethod
    def read(cls, text: ParallelText, side: str | None, pcfg: Pcfg | None) -> Self:
        """Without a PCFG, the side that needs trees holds them in place of sentences."""
        if pcfg or not side:
            return cls(text, side, None)
        trees = []
        for number, line in enumerate(text.sources if side == "source" else text.targets, start=1):
            with naming(f"{side} {number}"):
                trees.append(as_tree(line))
        return cls(replace(text, **{f"{side}s": list(map(words_of, trees))}), side, trees)

    def aligned(
        self,
        tokenised: ParallelText,
        tokenizer: Tokenizer,
        preorder: str | None,
        pcfg: Pcfg | None,
        threads: int | None,
    ) -> tuple[AlignedCorpus, SourceSyntax | None]:
        """The corpus, and what must be done to input so that it is like the corpus's sources."""
        sources, targets = tokenised.sources, tokenised.targets
        trees = [tokenised_tree(tree, tokenizer) for tree in self.given_trees or ()]
        if pcfg:
            trees = stages.trees(pcfg, sources if self.side == "source" else targets, threads)
        preordering = None
        if preorder:
            with progress.step("Pre-ordering"):
                if preorder == "learned":
                    preordering = stages.learned_preordering(trees, sources, targets, threads)
                else:
                    preordering = Preordering(preorder)
                sources = preordering.reorder(trees if preordering.uses_trees else sources)
        characters = tokenizer.kind == "characters"
        corpus = AlignedCorpus.of(sources, targets, trees, characters=characters, threads=threads)
        if self.side == "source":
            return corpus, SourceSyntax(preordering, pcfg)
        return corpus, SourceSyntax(preordering, None) if preordering else None
