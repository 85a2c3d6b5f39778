"""A source tree as the tokens that `SearchSettings(search="tree")` decodes."""

from groundmt import _native
from groundmt.syntax.trees import Tree
from groundmt.translation.grammar import Rule


def tree_input(tree: Tree) -> str:
    """The tree, binarised as in training: `(NP (DT the ) (NN house ) )`."""
    return _native.ghkm.tree_input(tree)


def input_words(text: str) -> str:
    """The sentence that such tokens hold."""
    return _native.ghkm.input_words(text)


def without_brackets(rule: Rule) -> Rule:
    """A tree-to-string rule over the words below its fragment; any other rule as it is."""
    if rule.source[0] != f"({rule.label}" or rule.source[-1] != ")":
        return rule
    symbols = (input_words(s) if isinstance(s, str) else s for s in rule.source)
    kept = {position: symbol for position, symbol in enumerate(symbols) if symbol}
    moved = {old: new for new, old in enumerate(kept)}
    links = [(moved[source], target) for source, target in rule.links if source in moved]
    return Rule(kept.values(), rule.target, rule.features, rule.label, links)
