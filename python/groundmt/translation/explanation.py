"""How a translation came about: its rules, what each covers, and the word links that follow."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from groundmt.translation.decoder import best_texts
from groundmt.translation.grammar import Gap, Rule
from groundmt.translation.kbest import KBest


@dataclass(frozen=True)
class AppliedRule:
    rule: Rule
    start: int
    end: int
    """It covers the source words from `start` up to `end`, its gaps included."""


@dataclass(frozen=True)
class Explanation:
    source: str
    """As the decoder got it."""
    target: str
    """As the decoder gave it. `links` count the tokens of these two."""
    text: str
    """As `translate` gives it."""
    score: float | None = None
    """None if there is no derivation."""
    features: dict[str, float] = field(default_factory=dict)
    rules: list[AppliedRule] = field(default_factory=list)
    """From the top down, and from left to right in the source."""
    links: list[tuple[int, int]] = field(default_factory=list)
    """Source and target positions, from 0."""


def explain_best(source: str, entries: KBest) -> Explanation:
    if not entries:
        (target,) = best_texts([source], [entries])
        return Explanation(source, target, target)
    found = entries[0]
    rules = list(map(Rule.from_plain, entries.native.rules(0)))
    children = _children(rules)
    starts, ends = _positions([rule.source for rule in rules], children)
    target_starts, _ = _positions([rule.target for rule in rules], children)
    links = [
        (source_positions[i], target_positions[j])
        for rule, source_positions, target_positions in zip(
            rules, starts, target_starts, strict=True
        )
        for i, j in rule.links
    ]
    applied = [AppliedRule(r, own[0], end) for r, own, end in zip(rules, starts, ends, strict=True)]
    return Explanation(
        source, found.text, found.text, found.score, found.features, applied, sorted(links)
    )


def _children(rules: Sequence[Rule]) -> list[list[int]]:
    """For rules in prefix order, the rules that fill each one's gaps."""
    children: list[list[int]] = [[] for _ in rules]
    open_gaps: list[int] = []
    for number, rule in enumerate(rules):
        if open_gaps:
            children[open_gaps.pop()].append(number)
        open_gaps += [number for symbol in rule.source if isinstance(symbol, Gap)]
    return children


def _positions(
    sides: Sequence[Sequence[str | Gap]], children: Sequence[Sequence[int]]
) -> tuple[list[list[int]], list[int]]:
    """On one side of the derivation, where each symbol of each rule starts, and the rule ends."""
    lengths = [0] * len(sides)
    for number in reversed(range(len(sides))):
        words = len(sides[number]) - len(children[number])
        lengths[number] = words + sum(lengths[child] for child in children[number])
    firsts, starts = [0] * len(sides), []
    for number, side in enumerate(sides):
        position, own = firsts[number], []
        for symbol in side:
            own.append(position)
            if isinstance(symbol, Gap):
                child = children[number][symbol.index - 1]
                firsts[child] = position
                position += lengths[child]
            else:
                position += 1
        starts.append(own)
    return starts, [first + length for first, length in zip(firsts, lengths, strict=True)]
