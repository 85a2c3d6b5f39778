"""How a translation came about: its rules, what each covers, and the word links that follow."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from groundmt import _native
from groundmt.translation.decoder import Decoder
from groundmt.translation.grammar import Gap, Rule
from groundmt.translation.kbest import KBest
from groundmt.translation.tree_input import without_brackets

Positions = list[list[int]]
"""For each rule, where each symbol of one side starts, and then where the side ends."""


@dataclass(frozen=True)
class AppliedRule:
    rule: Rule
    start: int
    end: int
    """It covers the source words from `start` up to `end`, its gaps included."""


@dataclass(frozen=True)
class Explanation:
    source: str
    """The words as the decoder got them."""
    target: str
    """As the decoder gave it. `links` count the tokens of these two."""
    text: str
    """As `translate` gives it."""
    score: float | None = None
    """None if there is no derivation."""
    features: dict[str, float] = field(default_factory=dict)
    rules: list[AppliedRule] = field(default_factory=list)
    """From the top down, and from left to right in the source; phrases in the target's order."""
    links: list[tuple[int, int]] = field(default_factory=list)
    """Source and target positions, from 0."""


def explain_best(decoder: Decoder, sources: list[str], threads: int | None) -> list[Explanation]:
    lists = decoder.kbest_all(sources, 1, threads=threads)
    found = zip(sources, decoder.best_texts(sources, lists), lists, strict=True)
    return [_explain(decoder, source, target, entries, {}) for source, target, entries in found]


def explain_forced(decoder: Decoder, source: str, target: str) -> Explanation:
    entries, lm_features = decoder.force(source, target), {}
    for name, lm in decoder.language_models.items():
        lm_features[name] = lm.score(target)
        if unknown := sum(word not in lm for word in target.split()):
            lm_features[f"{name}_OOV"] = float(unknown)
    return _explain(decoder, source, target, entries, lm_features)


def _explain(
    decoder: Decoder, source: str, target: str, entries: KBest, more_features: dict[str, float]
) -> Explanation:
    words = decoder.glossary.mark(decoder.words(source))
    if not entries:
        return Explanation(words, target, target)
    rules = over_words = list(map(Rule.from_plain, entries.native.rules(0)))
    if decoder.settings.search == "stacks":
        rules.reverse()
        starts = reversed(_native.decoder.phrase_starts(entries.native, 0))
        sources = _runs([rule.source for rule in rules], list(starts))
        lengths = (len(rule.target) for rule in rules[:-1])
        targets = _runs([rule.target for rule in rules], list(accumulate(lengths, initial=0)))
    else:
        if decoder.settings.search == "tree":
            over_words = list(map(without_brackets, rules))
        children = _children(over_words)
        sources = _positions([rule.source for rule in over_words], children)
        targets = _positions([rule.target for rule in over_words], children)
    links = [
        (source_positions[i], target_positions[j])
        for rule, source_positions, target_positions in zip(
            over_words, sources, targets, strict=True
        )
        for i, j in rule.links
    ]
    applied = [AppliedRule(rule, own[0], own[-1]) for rule, own in zip(rules, sources, strict=True)]
    found = entries[0]
    score = found.score + sum(decoder.weights.get(n, 0) * x for n, x in more_features.items())
    features = found.features | more_features
    return Explanation(words, target, target, score, features, applied, sorted(links))


def _runs(sides: Sequence[Sequence[str | Gap]], starts: Sequence[int]) -> Positions:
    return [
        [*range(start, start + len(side) + 1)] for side, start in zip(sides, starts, strict=True)
    ]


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
) -> Positions:
    lengths = [0] * len(sides)
    for number in reversed(range(len(sides))):
        words = len(sides[number]) - len(children[number])
        lengths[number] = words + sum(lengths[child] for child in children[number])
    firsts, positions = [0] * len(sides), []
    for number, side in enumerate(sides):
        own = [firsts[number]]
        for symbol in side:
            if isinstance(symbol, Gap):
                child = children[number][symbol.index - 1]
                firsts[child] = own[-1]
                own.append(own[-1] + lengths[child])
            else:
                own.append(own[-1] + 1)
        positions.append(own)
    return positions
