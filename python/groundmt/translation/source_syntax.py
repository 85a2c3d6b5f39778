"""What a model does to a tokenised source sentence: reorder it, or hand over its tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from groundmt.data.tokenizer import Tokenizer
from groundmt.errors import InputError
from groundmt.syntax.pcfg import Pcfg
from groundmt.syntax.preordering import Preordering, parsed, words_of
from groundmt.syntax.trees import Tree
from groundmt.translation.glossary import Glossary
from groundmt.translation.tree_input import tree_input

_PCFG = "source.pcfg"


@dataclass(frozen=True)
class SourceSyntax:
    preordering: Preordering | None
    """Without one, the decoder gets the tree."""
    pcfg: Pcfg | None

    @property
    def takes_trees(self) -> bool:
        """Whether input must come as trees, for want of a parser."""
        return self._uses_trees and not self.pcfg

    def prepare(
        self, sources: Sequence[str | Tree], glossary: Glossary, threads: int | None
    ) -> list[str]:
        """Terms become single tokens first, so that they stay whole."""
        if self.preordering and not self._uses_trees:
            return self.preordering.reorder([glossary.mark(words_of(each)) for each in sources])
        trees = [_with_terms(tree, glossary) for tree in parsed(sources, self.pcfg, threads)]
        return self.preordering.reorder(trees) if self.preordering else list(map(tree_input, trees))

    def save(self, folder: Path) -> dict[str, Any]:
        if self.preordering:
            self.preordering.save(folder)
        if self.pcfg:
            self.pcfg.save(folder / _PCFG)
        return {"preorders": bool(self.preordering), "parses": bool(self.pcfg)}

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        preordering = Preordering.load(folder) if settings["preorders"] else None
        return cls(preordering, Pcfg.load(folder / _PCFG) if settings["parses"] else None)

    @property
    def _uses_trees(self) -> bool:
        return not self.preordering or self.preordering.uses_trees


def as_tree(line: str | Tree) -> Tree:
    try:
        return (line if isinstance(line, Tree) else Tree.parse(line)).cleaned()
    except InputError as error:
        raise InputError(
            f"expected a tree, as training had no PCFG (--syntax): {line!s:.40}: {error}"
        ) from None


def tokenised_tree(tree: Tree, tokenizer: Tokenizer) -> Tree:
    return tree.with_words(tokenizer.word_by_word(tree.words))


def _with_terms(tree: Tree, glossary: Glossary) -> Tree:
    """A term takes the place of its last word, which in most names is the head."""
    if not glossary:
        return tree
    texts = [text for token, n in glossary.split(tree.words) for text in [*[""] * (n - 1), token]]
    return tree.with_words(texts)
