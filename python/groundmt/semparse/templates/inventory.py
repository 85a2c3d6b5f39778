"""Numbers the templates and slots of the training queries, and counts what goes with them."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import log
from typing import TypeAlias, TypeVar

from groundmt.semparse.links import agreed_links
from groundmt.semparse.templates.cutting import CONSTANT, ROOT, Copy, Listed, Slot, Step, Template
from groundmt.semparse.templates.model import Inventory, SlotRow
from groundmt.semparse.templates.words import Question, read_question

Site: TypeAlias = tuple[str, int, int]
"""The kind of a template, the number of its slots, and the position of one."""

_Item = TypeVar("_Item", bound=Hashable)

_ATOM = re.compile(r"""[^\s(),'"]+""")
_WORD = re.compile(r"[^\W_]+(?:\.[0-9]+)?")
_WEAKEST_CUE = 0.05
_FAINTEST_SPELLING = 0.1


@dataclass(frozen=True)
class Numbering:
    templates: dict[Template, int]
    slots: dict[Slot, int]

    @classmethod
    def of(cls, queries: Sequence[Sequence[Step]]) -> "Numbering":
        steps = [step for query in queries for step in query]
        templates = _numbered(filler for _, filler in steps if isinstance(filler, Template))
        return cls(templates, _numbered(slot for slot, _ in steps))


def site_of(slot: Slot) -> Site:
    template, position = slot
    return template.kind, len(template.slot_scopes), position


def copied_places(query: Sequence[Step]) -> set[int]:
    return {place for _, one in query if isinstance(one, Copy) for place in range(*one.spans[0])}


def build_inventory(
    questions: Sequence[Question],
    queries: Sequence[Sequence[Step]],
    listed: Sequence[Listed],
    numbering: Numbering,
    language: str,
) -> Inventory:
    steps = [step for query in queries for step in query]
    plain, named = [], []
    for question, query in zip(questions, queries, strict=True):
        copied = copied_places(query)
        plain.append([word.stem for at, word in enumerate(question.words) if at not in copied])
        named += [question.words[place].stem for place in sorted(copied)]
    used = [[one for _, one in query if isinstance(one, Template)] for query in queries]
    cues, meanings = _cues(plain, used)
    counts = Counter(template for templates in used for template in templates)
    spellings = _spellings(list(counts), questions, language)
    parts = {template: _parts(template, spellings[template]) for template in counts}
    part_numbers = _numbered(part for own in parts.values() for part in own)
    slots, groups = _slots(steps, numbering)
    plain_counts, name_counts = Counter(word for words in plain for word in words), Counter(named)
    return Inventory(
        templates=[
            (
                [part_numbers[part] for part in parts[template]],
                [numbering.slots[template, at] for at in range(len(template.slot_scopes))],
                counts[template],
                [spelled for spelled in spellings[template] if spelled[1] >= _FAINTEST_SPELLING],
                cues[template],
            )
            for template in numbering.templates
        ],
        slots=slots,
        groups=groups,
        names=_names(questions, queries, listed, numbering),
        words=[
            (word, plain_counts[word], name_counts[word], meanings.get(word, 0.0))
            for word in plain_counts | name_counts
        ],
        most_steps=2 * max(map(len, queries)),
    )


def _numbered(items: Iterable[_Item]) -> dict[_Item, int]:
    return {item: number for number, item in enumerate(dict.fromkeys(items))}


def _cues(
    questions: Sequence[Sequence[str]], queries: Sequence[Sequence[Template]]
) -> tuple[dict[Template, list[tuple[str, float, float]]], dict[str, float]]:
    """Each template's words, and how surely each word stands for some template."""
    together = Counter(
        (word, template)
        for question, query in zip(questions, queries, strict=True)
        for word in set(question)
        for template in set(query)
    )
    in_questions = Counter(word for question in questions for word in set(question))
    in_queries = Counter(template for query in queries for template in set(query))
    cues = defaultdict(list)
    meanings: dict[str, float] = defaultdict(float)
    for word, template, links, frequency in agreed_links(questions, queries):
        # Model 1 spreads a common template over words that make it no likelier.
        usual = in_queries[template] / (len(queries) + 1)
        lift = (together[word, template] / in_questions[word] - usual) / (1 - usual)
        count = min(links, lift * frequency)
        if count <= _WEAKEST_CUE * (frequency + 1):
            continue
        strength = count / (frequency + 1)
        # Without its only question a template would not be there at all.
        is_single = in_queries[template] == 1
        left_out = strength if is_single else count * (1 - 1 / together[word, template]) / frequency
        cues[template].append((word, round(strength, 3), round(left_out, 3)))
        meanings[word] = round(min(meanings[word] + count / frequency, 1.0), 3)
    return cues, meanings


def _spellings(
    templates: Sequence[Template], questions: Sequence[Question], language: str
) -> dict[Template, list[tuple[str, float, bool]]]:
    """A stem is telling if few templates and few questions have it."""
    stems = {template: dict(sorted(_stems(template, language))) for template in templates}
    in_templates = Counter(stem for own in stems.values() for stem in own)
    in_questions = Counter(stem for one in questions for stem in {word.stem for word in one.words})

    def weight(stem: str) -> float:
        counts = (in_templates[stem], len(templates)), (in_questions[stem] + 1, len(questions))
        return round(min(1 - log(count) / log(total + 1) for count, total in counts), 3)

    return {
        template: [(stem, weight(stem), is_main) for stem, is_main in own.items()]
        for template, own in stems.items()
    }


def _stems(template: Template, language: str) -> Iterator[tuple[str, bool]]:
    """What comes before the last full stop of `film.film.directed_by` only qualifies the rest."""
    for atom in _ATOM.findall(" ".join(template.texts)):
        for word in _WORD.finditer(atom):
            for stem in read_question(word[0], language).stems.split():
                yield stem, "." not in atom[word.end() :]


def _parts(template: Template, spelling: Sequence[tuple[str, float, bool]]) -> list[Hashable]:
    atoms = _ATOM.findall(" ".join(template.texts))
    qualifiers = [atom.rpartition(".")[0] for atom in atoms if atom.count(".") > 1]
    parts: list[Hashable] = [template, template.kind, (template.kind, len(template.texts))]
    if template.scope:
        parts.append((template.kind, template.texts))
    parts += [("qualifier", qualifier) for qualifier in qualifiers]
    parts += [
        ("stem", template.kind, stem)
        for stem, weight, _ in spelling
        if weight >= _FAINTEST_SPELLING
    ]
    return list(dict.fromkeys(parts))


def _slots(steps: Sequence[Step], numbering: Numbering) -> tuple[list[SlotRow], list[list[int]]]:
    """The slots, and the groups of templates that fit them."""
    seen: dict[Slot, Counter[int]] = defaultdict(Counter)
    forms: dict[Slot | Site, set[str]] = defaultdict(set)
    kinds, constants = defaultdict(set), defaultdict(set)
    for slot, filler in steps:
        if isinstance(filler, Copy):
            forms[slot].add(filler.constant.form)
            forms[site_of(slot)].add(filler.constant.form)
            continue
        seen[slot][numbering.templates[filler]] += 1
        if filler.kind == CONSTANT:
            constants[site_of(slot)].add(filler)
        else:
            kinds[site_of(slot)].add(filler.kind)
    root_scopes = {one.scope for slot, one in steps if slot == ROOT and isinstance(one, Template)}

    def group_of(slot: Slot) -> tuple[Site, str]:
        return site_of(slot), slot[0].slot_scopes[slot[1]]

    in_scope = defaultdict(list)
    for template in numbering.templates:
        in_scope[template.scope].append(template)

    def fitting(site: Site, scope: str) -> list[int]:
        scopes = root_scopes if site == site_of(ROOT) else [scope]
        return sorted(
            numbering.templates[template]
            for own in scopes
            for template in in_scope[own]
            if template.kind in kinds[site] or template in constants[site]
        )

    def copies(slot: Slot) -> str:
        found = forms[slot] or (set() if group_of(slot)[1] else forms[site_of(slot)])
        return "numbers" if found == {"number"} else "anything" if found else "nothing"

    groups = _numbered(map(group_of, numbering.slots))
    roles = _numbered((template.kind, position) for template, position in numbering.slots)
    rows = [
        (roles[slot[0].kind, slot[1]], groups[group_of(slot)], copies(slot), [*seen[slot].items()])
        for slot in numbering.slots
    ]
    return rows, [fitting(*group) for group in groups]


def _names(
    questions: Sequence[Question],
    queries: Sequence[Sequence[Step]],
    listed: Sequence[Listed],
    numbering: Numbering,
) -> list[tuple[str, int, int]]:
    counts = Counter(
        (question.part(*filler.spans[0]).stems, numbering.slots[slot])
        for question, query in zip(questions, queries, strict=True)
        for slot, filler in query
        if isinstance(filler, Copy)
    )
    kinds = _numbered(entity.kind for entity in listed)
    counts.update((one.name.stems, len(numbering.slots) + kinds[one.kind]) for one in listed)
    return [(stems, kind, count) for (stems, kind), count in counts.items()]
