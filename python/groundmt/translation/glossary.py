"""Terms with fixed translations. Each becomes one token that only its own rules can translate."""

from collections.abc import Iterable, Iterator, Mapping

from groundmt.errors import InputError
from groundmt.translation.grammar import Grammar, Rule

# The word joiner: invisible where a term is shown, and in no vocabulary of the `words` tokenizer.
_MARK = "\u2060"

Terms = Mapping[str, str] | Iterable[tuple[str, str]]


class Glossary:
    """Tokenised terms and their translations. The decoder chooses among several for one term."""

    def __init__(self, terms: Terms = ()) -> None:
        self._targets: dict[str, dict[str, None]] = {}
        self._longest: dict[str, int] = {}
        self.pairs = term_pairs(terms)
        for source, target in self.pairs:
            if not (words := source.split()):
                raise InputError(f"the glossary has an empty term, for {target!r}")
            self._targets.setdefault(_token(words), {})[" ".join(target.split())] = None
            self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    def __len__(self) -> int:
        return len(self.pairs)

    def mark(self, sentence: str) -> str:
        """With one token for each term. Of two that overlap, the first wins, then the longer."""
        return " ".join(token for token, _ in self.split(sentence.split())) if self else sentence

    def split(self, words: list[str]) -> Iterator[tuple[str, int]]:
        """Each token of the marked sentence, and how many words it stands for."""
        start = 0
        while start < len(words):
            most = min(self._longest.get(words[start], 0), len(words) - start)
            tokens = ((_token(words[start : start + n]), n) for n in range(most, 0, -1))
            found = next((pair for pair in tokens if pair[0] in self._targets), (words[start], 1))
            yield found
            start += found[1]

    def terms_in(self, marked: str) -> list[str]:
        tokens = dict.fromkeys(marked.split() if self else ())
        return [token for token in tokens if token in self._targets]

    def rules_for(self, terms: Iterable[str]) -> Grammar:
        return Grammar(
            Rule([term], target, links=[(0, n) for n in range(len(target.split()))])
            for term in terms
            for target in self._targets[term]
        )


def term_pairs(terms: Terms) -> list[tuple[str, str]]:
    pairs = list(terms.items() if isinstance(terms, Mapping) else terms)
    for pair in pairs:
        match pair:
            case (str(), str()):
                pass
            case _:
                raise InputError(f"a glossary holds terms and their translations, not {pair!r:.60}")
    return pairs


def _token(words: Iterable[str]) -> str:
    return _MARK + f"{_MARK}_".join(words)
