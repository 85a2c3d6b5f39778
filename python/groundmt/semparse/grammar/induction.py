"""Learns a weighted grammar from questions and queries, with the derivations left latent."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from groundmt import _native
from groundmt.semparse.grammar.association import Lexicon
from groundmt.semparse.grammar.model import GOAL
from groundmt.semparse.grammar.names import Example, Names
from groundmt.semparse.grammar.rules import Draft, Features, Inventory, draft_rules
from groundmt.semparse.grammar.signature import Signature
from groundmt.translation.grammar import Grammar

_INITIAL_WEIGHTS = {
    "Word association": 1.0,
    "Silent": -1.0,
    "Skip name": -3.0,
    "Name length": 1.0,
    "Skip association": -3.0,
}
# One entry for each round.
_EPOCHS = (4, 10)
_RATE = 0.5
_PENALTY = 0.1
_DROPOUT = 0.2
# What stays in the inventory after a round.
_LEAST_SILENT_USES = 1.0
_LEAST_LIFTED_USES = 0.7
_SURE_ASSOCIATION = 0.2
_LEAST_WORD_USES = 0.15
_LEAST_WORD_SHARE = 0.02
# A word that is explored, and was seen no more often than this, may stand for any function.
_RARE = 3
_GUESSED_ASSOCIATION = 0.02


class _Fit(NamedTuple):
    drafts: list[Draft]
    weights: dict[str, float]
    uses: list[float]


def induce_grammar(
    examples: Sequence[Example],
    names: Names,
    lexicon: Lexicon,
    explored: Sequence[str],
    seed: int,
    threads: int | None,
) -> tuple[Grammar, set[str]]:
    """The grammar and its words. A first round finds what is needed of a generous inventory.

    With words to be `explored`, it also has far-fetched parses, for feedback to choose from.
    """
    signature = Signature((example.query for example in examples), is_daring=bool(explored))
    named = {symbol.kind for symbols in names.values() for symbol in symbols}
    kinds = [kind for kind in signature.symbols if kind not in named]
    frequencies = Counter(word for example in examples for word in example.words)
    guesses = _guesses([w for w in explored if frequencies[w] <= _RARE], signature, names)
    inventory = Inventory(guesses | lexicon, silent=kinds, lifted=kinds, is_pruned=False)
    for epochs in _EPOCHS:
        fit = _fit(draft_rules(inventory, signature, names), examples, epochs, seed, threads)
        inventory = _used_part(inventory, fit, frequencies)
        inventory = replace(inventory, lexicon=guesses | inventory.lexicon)
    dense = (_dense(draft.features, fit.weights) for draft in fit.drafts)
    return _grammar(fit.drafts, dense), _words(fit.drafts)


def _guesses(words: Iterable[str], signature: Signature, names: Names) -> Lexicon:
    functions = [symbol for symbol in signature.symbols.values() if symbol.arity == 1]
    in_names = {word for name in names for word in name}
    plain = (word for word in words if word not in in_names)
    return {(word, symbol): _GUESSED_ASSOCIATION for word in plain for symbol in functions}


def _fit(
    drafts: list[Draft], examples: Sequence[Example], epochs: int, seed: int, threads: int | None
) -> _Fit:
    numbers: dict[str, int] = {}
    rows = [
        [(numbers.setdefault(name, len(numbers)), value) for name, value in draft.features]
        for draft in drafts
    ]
    known = _words(drafts)
    pairs = [
        (" ".join(filter(known.__contains__, words)), query.linearised())
        for words, query in examples
    ]
    grammar = _grammar(drafts, ([("Row", float(row))] for row in range(len(drafts))))
    initial = [_INITIAL_WEIGHTS.get(name, 0.0) for name in numbers]
    schedule = epochs, _RATE, _PENALTY, _DROPOUT, seed % 2**64
    weights, uses = _native.semparse.fit(
        grammar.native, GOAL, pairs, rows, initial, schedule, threads
    )
    return _Fit(drafts, dict(zip(numbers, weights, strict=True)), uses)


def _used_part(inventory: Inventory, fit: _Fit, frequencies: Counter[str]) -> Inventory:
    uses: dict[object, float] = defaultdict(float)
    for draft, count in zip(fit.drafts, fit.uses, strict=True):
        for part in draft.needs:
            uses[part] += count
    return Inventory(
        {
            (word, symbol): (uses[word, symbol] + strength) / (frequencies[word] + 1)
            for (word, symbol), strength in inventory.lexicon.items()
            if strength >= _SURE_ASSOCIATION
            or uses[word, symbol] >= max(_LEAST_WORD_USES, _LEAST_WORD_SHARE * frequencies[word])
        },
        [kind for kind in inventory.silent if uses["silent", kind] >= _LEAST_SILENT_USES],
        [kind for kind in inventory.lifted if uses["lifted", kind] >= _LEAST_LIFTED_USES],
        is_pruned=True,
    )


def _words(drafts: Iterable[Draft]) -> set[str]:
    return {word for draft in drafts for word in draft.source if isinstance(word, str)}


def _dense(features: Features, weights: dict[str, float]) -> Features:
    sums: dict[str, float] = defaultdict(float)
    for name, value in features:
        sums[name.partition(" ")[0]] += weights[name] * value
    return list(sums.items())


def _grammar(drafts: Sequence[Draft], features: Iterable[Features]) -> Grammar:
    def plain(draft: Draft, features: Features) -> _native.grammar.PlainRule:
        target = [s if isinstance(s, str) else draft.source[s - 1] for s in draft.target]
        return draft.source, target, features, draft.label, ()

    return Grammar.from_native(_native.grammar.Grammar(map(plain, drafts, features)))
