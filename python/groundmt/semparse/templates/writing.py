"""From the steps of a parse to the text of its query."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from groundmt.semparse.syntaxes import Syntax
from groundmt.semparse.syntaxes.nodes import NUMBER, Constant
from groundmt.semparse.templates.copying import Span, Style, styled
from groundmt.semparse.templates.words import Question

LISTED = -1


class Known(NamedTuple):
    """A constant that some words have stood for."""

    letters: str
    """Those of the words, which may differ though their stems agree."""
    slot: int
    """Or `LISTED`."""
    style: Style
    constant: Constant


@dataclass(frozen=True)
class Writer:
    templates: list[tuple[Sequence[str], Sequence[int]]]
    """The texts of each, and the slots between them."""
    styles: list[list[Style]]
    """For each slot, that of its numbers if it takes any, and that of other names."""
    known: dict[str, list[Known]]
    """By stems, the commonest first."""
    spellings: dict[str, str]

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        known = {
            stems: [Known(a, slot, Style(*style), Constant(*b)) for a, slot, style, b in entries]
            for stems, entries in fields["known"].items()
        }
        styles = [[Style(*style) for style in own] for own in fields["styles"]]
        return cls(fields["templates"], styles, known, fields["spellings"])

    def write(self, steps: Iterable[int | Span], question: Question, syntax: Syntax) -> str:
        def fill(slot: int, rest: Iterator[int | Span]) -> str:
            step = next(rest)
            if not isinstance(step, int):
                return syntax.write_constant(self._constant(question.part(*step), slot))
            texts, slots = self.templates[step]
            return texts[0] + "".join(
                [fill(slots[at], rest) + end for at, end in enumerate(texts[1:])]
            )

        return fill(0, iter(steps))

    def _constant(self, name: Question, slot: int) -> Constant:
        style = self.styles[slot][0 if NUMBER.fullmatch(name.plain) else -1]
        letters = name.letters

        def fits(one: Known) -> bool:
            # "schools" may stand for `school`, but "Williams" is not `William`.
            is_same = one.letters == letters or one.style.case == "lower" or one.slot == LISTED
            is_alike = one.style._replace(joiner=style.joiner) == style
            is_listed = one.slot == LISTED and style.form != "number"
            return is_same and (one.slot == slot or is_listed or is_alike)

        def rank(one: Known) -> tuple[bool, ...]:
            return one.letters == letters, one.slot == slot, one.slot == LISTED

        found = max(filter(fits, self.known.get(name.stems, ())), key=rank, default=None)
        return found.constant if found else styled(name, style, self.spellings)


def by_stems(uses: Iterable[tuple[str, Known]]) -> dict[str, list[Known]]:
    known = defaultdict(list)
    for (stems, one), _ in Counter(uses).most_common():
        known[stems].append(one)
    return dict(known)
