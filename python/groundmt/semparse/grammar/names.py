"""Names: the words that stand for constants such as `stateid('new york')`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from groundmt.query.terms import Term
from groundmt.semparse.grammar.symbols import Symbol, Tree, constant_of, parts
from groundmt.semparse.stems import MAX_WORDS, stems_of

Words: TypeAlias = tuple[str, ...]
Names: TypeAlias = dict[Words, list[Symbol]]
Listed: TypeAlias = Sequence[tuple[Words, Symbol]]


class Example(NamedTuple):
    words: Words
    query: Tree


def spelled_atoms(pairs: Iterable[tuple[Words, Term]], language: str) -> list[Term]:
    """The atoms and numbers that their questions mostly spell out."""
    balance = Counter[Term]()
    for words, query in pairs:
        for atom in parts(query):
            if isinstance(atom, str | int | float):
                balance[atom] += 1 if _contains(words, _spelling(atom, language)) else -1
    return [atom for atom, surplus in balance.items() if surplus > 0]


def collect_names(examples: Sequence[Example], listed: Listed, language: str) -> Names:
    """The listed names, and the constants of each kind that questions mostly spell out."""
    names = dict.fromkeys(listed)
    spellings: dict[Symbol, Words] = {}
    balance = Counter[str]()
    for words, query in examples:
        for symbol in (node.symbol for node in query.walk() if not node.children):
            if symbol not in spellings:
                spellings[symbol] = _spelling(constant_of(symbol), language)
            balance[symbol.kind] += 2 if _contains(words, spellings[symbol]) else -1
    names |= {
        (name, symbol): None for symbol, name in spellings.items() if balance[symbol.kind] > 0
    }

    # "colorado river" adds nothing to "colorado", and would hide the word "river".
    meanings: Names = defaultdict(list)
    for name, symbol in names:
        shorter = (part for part in _runs(name) if part != name)
        if 0 < len(name) <= MAX_WORDS and not any((part, symbol) in names for part in shorter):
            meanings[name].append(symbol)
    return dict(meanings)


def without_names(example: Example, names: Names) -> tuple[list[str], list[Symbol]]:
    words, symbols = list(example.words), [node.symbol for node in example.query.walk()]
    for name in sorted(filter(names.__contains__, _runs(example.words)), key=len, reverse=True):
        for symbol in names[name]:
            if symbol in symbols and not Counter(name) - Counter(words):
                symbols.remove(symbol)
                for word in name:
                    words.remove(word)
    return words, symbols


def _spelling(constant: Term, language: str) -> Words:
    atoms = [str(part) for part in parts(constant) if isinstance(part, str | int | float)]
    return stems_of(" ".join(atoms).replace("_", " "), language)


def _runs(words: Words) -> Iterator[Words]:
    return (words[start:end] for end in range(len(words) + 1) for start in range(end))


def _contains(words: Words, part: Words) -> bool:
    return bool(part) and any(
        words[start : start + len(part)] == part for start in range(len(words))
    )
