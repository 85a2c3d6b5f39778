"""PCFG rules as people write them, and their binary form."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from groundmt.errors import InputError, naming


class Production(NamedTuple):
    parent: str
    children: Sequence[str]
    """Symbols and words, or one string of them."""
    probability: float


@dataclass(frozen=True)
class BinaryRules:
    """The rules above the words. Each has one or two children."""

    start: str
    rules: Sequence[Production]
    labels: Mapping[str, str | None]
    """What trees call each symbol. The children of one with None take its place."""

    def bottom_up(self) -> list[str]:
        """The symbols, each after those that it yields by unary rules."""
        sorter = TopologicalSorter[str](dict.fromkeys(self.labels, ()))
        for parent, children, _ in self.rules:
            if len(children) == 1:
                sorter.add(parent, *children)
        try:
            return list(sorter.static_order())
        except CycleError as error:
            cycle = " → ".join(reversed(error.args[1]))
            raise InputError(f"the unary rules form a cycle: {cycle}") from None


def binarized(
    productions: Iterable[tuple[str, Sequence[str], float]], start: str | None
) -> tuple[BinaryRules, dict[str, dict[str, float]]]:
    """The same language and probabilities as binary rules, and `words[word][symbol]`."""
    distinct: dict[tuple[str, tuple[str, ...]], float] = {}
    for production in productions:
        parent, children, probability = _checked(*production)
        if (parent, tuple(children)) in distinct:
            raise InputError(f"the rule {parent} → {' '.join(children)} is given twice")
        distinct[parent, tuple(children)] = probability
    labels: dict[str, str | None] = {
        parent: parent.replace("(", "-LRB-").replace(")", "-RRB-") for parent, _ in distinct
    }
    if not labels:
        raise InputError("there are no rules")
    start = start or next((name for name in ("ROOT", "S") if name in labels), next(iter(labels)))
    if start not in labels:
        raise InputError(f"no rule rewrites the start symbol {start!r}")

    rules: list[Production] = []
    words: dict[str, dict[str, float]] = defaultdict(dict)
    prefixes: dict[tuple[str, str], str] = {}
    # Spaces keep the names of the new symbols apart from the user's.
    for (parent, children), probability in distinct.items():
        if not probability:
            continue
        if children == (parent,) or (len(children) == 1 and children[0] not in labels):
            words[children[0]][parent] = probability
            continue
        symbols = [child if child in labels else f"word {child}" for child in children]
        for child, symbol in zip(children, symbols, strict=True):
            if child != symbol:
                labels[symbol], words[child][symbol] = None, 1
        left = symbols[0]
        for right in symbols[1:-1]:
            if (left, right) not in prefixes:
                prefix = prefixes[left, right] = f"prefix {len(prefixes)}"
                labels[prefix] = None
                rules.append(Production(prefix, (left, right), 1))
            left = prefixes[left, right]
        rules.append(Production(parent, (left, *symbols[1:][-1:]), probability))
    return BinaryRules(start, rules, labels), dict(words)


def _checked(parent: str, children: Sequence[str], probability: float) -> Production:
    children = (children if isinstance(children, str) else " ".join(children)).split()
    if len(parent.split()) != 1 or not children:
        raise InputError(f"expected one symbol and what it rewrites to, not {parent!r}, {children}")
    if not 0 <= probability <= 1:
        raise InputError(f"expected a probability from 0 to 1 for {parent}, not {probability}")
    return Production(parent.strip(), children, probability)


def read_productions(text: str) -> list[Production]:
    """Lines of `parent TAB children TAB probability`. Spaces may stand for the tabs."""
    productions = []
    for number, line in enumerate(text.splitlines(), 1):
        fields = line.split()
        if not fields or (fields[0].startswith("#") and "\t" not in line.strip()):
            continue
        with naming(f"line {number}"):
            try:
                parent, first, *others, last = fields
                probability = float(last)
            except ValueError:
                raise InputError(
                    f"expected a symbol, its children and a probability, not {line[:60]!r}"
                ) from None
            if first in ("->", "→") and others:
                raise InputError(f"expected a tab in place of {first!r}")
            productions.append(_checked(parent, [first, *others], probability))
    return productions
