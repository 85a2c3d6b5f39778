"""The parser's synchronous grammar, in which labels are types.

A word stands for one symbol, or is skipped. A function takes its argument from its left or its
right, and silent symbols may come between the two. Short chains of functions compose as in a
combinatory grammar, which lifts `most` out of "the state that borders the most states".
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log
from typing import NamedTuple, TypeAlias

from groundmt.semparse.grammar.association import Lexicon
from groundmt.semparse.grammar.model import GOAL
from groundmt.semparse.grammar.names import Names
from groundmt.semparse.grammar.signature import ROOT, Signature, Slot
from groundmt.semparse.grammar.symbols import Symbol

_SKIPPED = "Skipped"

Features: TypeAlias = list[tuple[str, float]]
"""A name starts with the dense feature to which it adds."""


@dataclass(frozen=True)
class Inventory:
    """What the grammar is made of, besides types and names."""

    lexicon: Lexicon
    silent: Sequence[str]
    """The kinds of symbol that may lack a word."""
    lifted: Sequence[str]
    """The kinds of function that may apply to more than the phrase beside them."""
    is_pruned: bool
    """Only then is there room for paths of three symbols that no training query has."""


class Draft(NamedTuple):
    """A rule whose features have no weights yet. A number in the target is a gap, from 1."""

    label: str
    source: Sequence[str | tuple[int, str]]
    target: Sequence[str | int]
    features: Features
    needs: tuple[object, ...] = ()
    """The part of the inventory that it uses."""


class _Open(NamedTuple):
    """A phrase whose query lacks an argument."""

    form: str
    top: str
    slot: Slot

    @property
    def label(self) -> str:
        return f"{self.form}:{self.top}:{_name(self.slot)}"


class _Argument(NamedTuple):
    """A way to fill a slot: with a phrase of this kind, under these silent symbols."""

    kind: str
    silent: list[str]
    features: Features
    needs: tuple[object, ...]


def draft_rules(inventory: Inventory, signature: Signature, names: Names) -> list[Draft]:
    return list(_Drafter(inventory, signature, names).rules())


class _Drafter:
    def __init__(self, inventory: Inventory, signature: Signature, names: Names) -> None:
        self.inventory, self.signature, self.names = inventory, signature, names
        spoken = [symbol for _, symbol in inventory.lexicon]
        spoken += [symbol for symbols in names.values() for symbol in symbols]
        self.spoken = {s.kind: s for s in spoken if s.kind in signature.symbols}
        self.silent = {kind: signature.symbols[kind] for kind in inventory.silent}
        self.complete = set(self.spoken) | {k for k, s in self.silent.items() if s.arity > 1}
        self.arguments = {slot: list(self._arguments(slot)) for slot in signature.fillers}

    def rules(self) -> Iterator[Draft]:
        yield from self._words()
        yield from self._skips()
        for kind, symbol in (self.spoken | self.silent).items():
            if kind in self.spoken and symbol.arity:
                yield from self._application(_word_phrase(kind), "forward", "backward")
                yield from self._silent_constants(symbol)
            for position in range(1, symbol.arity):
                phrase = _Open("partial", kind, (kind, position))
                yield from self._application(phrase, "forward", "backward")
            if kind in self.silent and symbol.arity > 1:
                yield from self._silent_function(symbol)
        yield from self._chains()
        for kind, between, features, needs in self.arguments[ROOT]:
            yield Draft(GOAL, _gaps(kind), [*between, 1], features, needs)

    def _words(self) -> Iterator[Draft]:
        for (word, symbol), strength in self.inventory.lexicon.items():
            features = _indicators(f"Word {word} {symbol.word}", f"Word {symbol.kind}")
            features.append(("Word association", log(strength)))
            yield Draft(_word_label(symbol), [word], [symbol.word], features, ((word, symbol),))
        for name, symbols in self.names.items():
            rivals = " ".join(sorted({symbol.kind for symbol in symbols}))
            for symbol in symbols:
                features = _indicators(
                    "Name", f"Name {symbol.kind} among {rivals}", f"Name {symbol.word}"
                )
                features.append(("Name length", len(name) - 1))
                yield Draft(symbol.kind, name, [symbol.word], features)

    def _skips(self) -> Iterator[Draft]:
        """A skipped word joins the next word that is not, so that it has only one place."""
        strengths: dict[str, float] = defaultdict(float)
        for (word, _), strength in self.inventory.lexicon.items():
            strengths[word] += strength
        skips = {
            word: [*_indicators("Skip", f"Skip word {word}"), ("Skip association", min(total, 1.0))]
            for word, total in strengths.items()
        }
        for name in sorted(self.names, key=len):
            for word in name:
                skips.setdefault(word, _indicators("Skip name" if len(name) == 1 else "Skip part"))
        for word, features in skips.items():
            yield Draft(_SKIPPED, [word], [], features)
        for label in map(_word_label, self.spoken.values()):
            yield Draft(label, _gaps(_SKIPPED, label), [1, 2], [])
        yield Draft(GOAL, _gaps(GOAL, _SKIPPED), [1, 2], [])

    def _arguments(self, slot: Slot) -> Iterator[_Argument]:
        for kind in self.signature.fillers[slot]:
            if kind in self.complete:
                yield _Argument(kind, [], self._nesting(slot, kind), ())
            if kind in self.silent and self.silent[kind].arity == 1:
                for below in self.signature.fillers[kind, 0]:
                    if below in self.complete and self._is_likely_path(slot, kind, below):
                        features = self._silence(slot, kind) + self._nesting((kind, 0), below)
                        features += _indicators(f"Silent {_name(slot)} {kind} {below}")
                        word = self.silent[kind].word
                        yield _Argument(below, [word], features, (("silent", kind),))

    def _is_likely_path(self, slot: Slot, kind: str, below: str) -> bool:
        if slot == ROOT:
            # A bare name is no question.
            return self._is_seen((kind, 0), below) or self.signature.symbols[below].arity > 0
        if self.inventory.is_pruned:
            return self._is_seen(slot, kind) and self._is_seen((kind, 0), below)
        return (slot, kind, below) in self.signature.paths

    def _application(self, phrase: _Open, *directions: str) -> Iterator[Draft]:
        kind, position = phrase.slot
        is_last = position + 1 == self.signature.symbols[kind].arity
        label = phrase.top if is_last else _Open("partial", kind, (kind, position + 1)).label
        for direction in directions:
            for argument, between, features, needs in self.arguments[phrase.slot]:
                order = f"Order {direction} {phrase.form}"
                features = features + _indicators(
                    order,
                    f"{order} {_name(phrase.slot)}",
                    f"{order} {_name(phrase.slot)} {argument}",
                )
                if direction == "forward":
                    source, (first, second) = _gaps(phrase.label, argument), (1, 2)
                else:
                    source, (first, second) = _gaps(argument, phrase.label), (2, 1)
                yield Draft(label, source, [first, *between, second], features, needs)

    def _silent_constants(self, function: Symbol) -> Iterator[Draft]:
        phrase = _word_phrase(function.kind)
        for kind, symbol in self.silent.items():
            if (function.arity, symbol.arity) == (1, 0) and self._is_seen(phrase.slot, kind):
                features = self._silence(phrase.slot, kind)
                target: list[str | int] = [1, symbol.word]
                yield Draft(phrase.top, _gaps(phrase.label), target, features, (("silent", kind),))

    def _silent_function(self, function: Symbol) -> Iterator[Draft]:
        kind = function.kind
        label = _Open("partial", kind, (kind, 1)).label
        for argument, between, features, needs in self.arguments[kind, 0]:
            features = features + _indicators("Silent", f"Silent {kind}")
            target: list[str | int] = [function.word, *between, 1]
            yield Draft(label, _gaps(argument), target, features, (*needs, ("silent", kind)))

    def _chains(self) -> Iterator[Draft]:
        """In Eisner's (1996) normal form: no chain does what two applications would."""
        unary = [kind for kind, symbol in self.spoken.items() if symbol.arity == 1]
        below = {
            kind: [other for other in unary if self._is_seen((kind, 0), other)] for kind in unary
        }
        straight: dict[_Open, None] = {}
        inverted: dict[_Open, None] = {}

        def compose(upper: _Open, lower: _Open, form: str) -> Draft:
            chain = _Open(form, upper.top, lower.slot)
            (straight if form == "straight" else inverted)[chain] = None
            features = self._nesting(upper.slot, lower.top)
            features += _indicators(f"Order {form}", f"Order {form} {upper.top}")
            if form == "straight":
                return Draft(chain.label, _gaps(upper.label, lower.label), [1, 2], features)
            source, needs = _gaps(lower.label, upper.label), (("lifted", upper.top),)
            return Draft(chain.label, source, [2, 1], features, needs)

        for top in filter(below.__contains__, self.inventory.lifted):
            for middle in below[top]:
                upper, lower = _word_phrase(top), _word_phrase(middle)
                yield compose(upper, lower, "inverted")
                yield compose(upper, lower, "straight")._replace(needs=(("lifted", top),))
                for bottom in below[middle]:
                    if self._is_likely_path((top, 0), middle, bottom):
                        pair = _Open("straight", top, (middle, 0))
                        yield compose(pair, _word_phrase(bottom), "inverted")
                        source = _gaps(lower.label, _word_phrase(bottom).label, upper.label)
                        draft = compose(upper, _Open("", middle, (bottom, 0)), "inverted")
                        features = draft.features + self._nesting((middle, 0), bottom)
                        features += _indicators("Order far", f"Order far {top}")
                        yield draft._replace(source=source, target=[3, 1, 2], features=features)
        for chain in straight:
            yield from self._application(chain, "backward")
        for chain in inverted:
            yield from self._application(chain, "forward")

    def _is_seen(self, slot: Slot, kind: str) -> bool:
        return (slot, kind) in self.signature.counts

    def _nesting(self, slot: Slot, kind: str) -> Features:
        # A pair that was seen once would be unseen had its own question been left out.
        frequency = "rare" if self.signature.counts[slot, kind] <= 1 else "common"
        features = _indicators(f"Type {_name(slot)} {kind}", f"Type {frequency}")
        return [*features, ("Type analogy", log(self.signature.fillers[slot][kind]) / 4)]

    def _silence(self, slot: Slot, kind: str) -> Features:
        own = _indicators("Silent", f"Silent {kind}", f"Silent {_name(slot)} {kind}")
        return self._nesting(slot, kind) + own


def _word_phrase(kind: str) -> _Open:
    return _Open("word", kind, (kind, 0))


def _word_label(symbol: Symbol) -> str:
    return _word_phrase(symbol.kind).label if symbol.arity else symbol.kind


def _name(slot: Slot) -> str:
    return f"{slot[0]}#{slot[1]}"


def _gaps(*labels: str) -> list[tuple[int, str]]:
    return list(enumerate(labels, start=1))


def _indicators(*names: str) -> Features:
    return [(name, 1.0) for name in names]
