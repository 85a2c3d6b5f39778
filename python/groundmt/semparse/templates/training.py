"""Trains a template parser."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from groundmt import _native, progress
from groundmt.data.garbage import without_garbage_collection
from groundmt.errors import InputError, naming
from groundmt.semparse.analysis import Analysis, Gates
from groundmt.semparse.calibration import Trial, calibrate, make_trials, split_folds
from groundmt.semparse.syntaxes import Syntax, find_syntax
from groundmt.semparse.syntaxes.nodes import Constant, blanked, flattened
from groundmt.semparse.teaching import Teaching, commonest
from groundmt.semparse.templates.copying import (
    Span,
    Style,
    common_style,
    find_spelling,
    usual_joiners,
    word_spellings,
)
from groundmt.semparse.templates.cutting import Copy, Example, Listed, Slot, Step, cut_queries
from groundmt.semparse.templates.engine import TemplateEngine
from groundmt.semparse.templates.inventory import (
    Numbering,
    Site,
    build_inventory,
    copied_places,
    site_of,
)
from groundmt.semparse.templates.model import TemplateModel
from groundmt.semparse.templates.words import Question, read_question
from groundmt.semparse.templates.writing import LISTED, Known, Writer, by_stems
from groundmt.semparse.wording import EDGE, QUESTION_ORDER, outline, word_contexts
from groundmt.translation.language_model import LanguageModel

_EPOCHS = 10
_RATE = 0.1
_PENALTY = 2.0
_DROPOUT = 0.2
# Refusal is learned on as many folds as it takes to hold out this many questions.
_ENOUGH_HELD_OUT = 300


def train_templates(
    teaching: Teaching, seed: int, threads: int | None, *, is_calibrated: bool = True
) -> TemplateEngine:
    """Unless it `is_calibrated`, it is quicker to train, and good only for `analyse`."""
    syntax, language = find_syntax(teaching.syntax), teaching.language
    examples = [
        Example(read_question(question, language), syntax.read(query))
        for question, query in teaching.pairs
    ]
    listed = [_listed(name, term, syntax, language) for name, term in teaching.entities]
    listed = [entity for entity in listed if entity.name.letters]

    def train(seen: Sequence[Example]) -> TemplateModel:
        return _estimate(seen, listed, syntax, language, seed, threads)

    if not is_calibrated:
        return TemplateEngine(train(examples), Gates(), language, syntax.name, {})
    folds = split_folds(examples, seed)
    folds = folds[: -(-_ENOUGH_HELD_OUT // len(folds[0][1]))]
    judged: list[tuple[Trial, Analysis]] = []
    with progress.step("Training the parser", len(folds) + 1) as advance:
        for seen, held_out in folds:
            engine = TemplateEngine(train(seen), Gates(), language, syntax.name, {})
            trials = _trials(held_out, syntax, language, seed)
            analyses = engine.analyse([trial.text for trial in trials], 1, threads)
            judged += zip(trials, analyses, strict=True)
            advance(1)
        model = train(examples)
        advance(1)
    memory = commonest((question.plain, syntax.write(query)) for question, query in examples)
    return TemplateEngine(model, calibrate(judged), language, syntax.name, memory)


def _trials(examples: Sequence[Example], syntax: Syntax, language: str, seed: int) -> list[Trial]:
    """Less those with a slip in or beside a name, which only makes another name."""

    def padded(question: Question) -> list[str]:
        return [EDGE, *question.plain.split(), EDGE]

    names: dict[str, list[list[str]]] = defaultdict(list)
    for question, query in examples:
        constants = [piece for piece in flattened([query]) if isinstance(piece, Constant)]
        spellings = filter(None, (find_spelling(one, question, language) for one in constants))
        spans = [spans[0] for _, spans in spellings]
        names[syntax.write(query)].append([" ".join(padded(question)[a : b + 2]) for a, b in spans])

    def is_fair(trial: Trial) -> bool:
        text = " ".join(padded(read_question(trial.text, language)))
        return not trial.query or any(all(n in text for n in own) for own in names[trial.query])

    pairs = [(question.text.split(), syntax.write(query)) for question, query in examples]
    return list(filter(is_fair, make_trials(pairs, seed)))


def _listed(name: str, term: str, syntax: Syntax, language: str) -> Listed:
    with naming(f"entity {name!r}"):
        pieces = list(flattened([syntax.read(term)]))
        constants = [piece for piece in pieces if isinstance(piece, Constant)]
        if not constants:
            raise InputError(f"expected a constant, such as a name in single quotes, not {term!r}")
    # Of several, the name's own: the second in keyval('name','Paris'), the first in city(pau, fr).
    words = read_question(name, language)
    own = (one for one in constants if read_question(one.text, language).letters == words.letters)
    constant = next(own, constants[-1])
    return Listed(words, constant, blanked(pieces))


@without_garbage_collection()
def _estimate(
    examples: Sequence[Example],
    listed: Sequence[Listed],
    syntax: Syntax,
    language: str,
    seed: int,
    threads: int | None,
) -> TemplateModel:
    questions = [example.question for example in examples]
    queries = cut_queries(examples, listed, syntax, language)
    numbering = Numbering.of(queries)
    inventory = build_inventory(questions, queries, listed, numbering, language)

    def ways(step: Step) -> Sequence[int | Span]:
        return step[1].spans if isinstance(step[1], Copy) else [numbering.templates[step[1]]]

    pairs = list(zip(questions, queries, strict=True))
    lessons = [(question.stems, list(map(ways, query))) for question, query in pairs]
    schedule = _EPOCHS, _RATE, _PENALTY, _DROPOUT, seed % 2**64
    weights = _native.semparse.fit_templates(inventory, lessons, schedule)
    outlines = [_outline(question, query) for question, query in pairs]
    meanings = {word: meaning for word, _, _, meaning in inventory.words}
    return TemplateModel(
        inventory,
        _writer(pairs, listed, numbering),
        weights,
        LanguageModel.train(list(map(" ".join, outlines)), QUESTION_ORDER, threads=threads),
        word_contexts(outlines, meanings),
    )


def _outline(question: Question, query: Sequence[Step]) -> list[str]:
    copied = copied_places(query)
    return outline((word.stem, at in copied) for at, word in enumerate(question.words))


def _writer(
    pairs: Iterable[tuple[Question, Sequence[Step]]], listed: Sequence[Listed], numbering: Numbering
) -> Writer:
    uses = [
        (one.name.stems, Known(one.name.letters, LISTED, Style(one.constant.form), one.constant))
        for one in listed
    ]
    styles: dict[Slot | Site, dict[Constant, Style]] = defaultdict(dict)
    for question, query in pairs:
        for slot, filler in query:
            if isinstance(filler, Copy):
                name, style = (
                    question.part(*filler.spans[0]),
                    filler.style or Style(filler.constant.form),
                )
                known = Known(name.letters, numbering.slots[slot], style, filler.constant)
                uses.append((name.stems, known))
                styles[slot][filler.constant] = styles[site_of(slot)][filler.constant] = style

    @cache
    def joiners_at(site: Site) -> dict[Style, str]:
        return usual_joiners(styles[site].values())

    @cache
    def styles_of(place: Slot | Site, site: Site) -> list[Style]:
        numbers = [style for style in styles[place].values() if style.form == "number"]
        names = [style for style in styles[place].values() if style.form != "number"]
        return numbers[:1] + ([common_style(names, joiners_at(site))] if names else [])

    return Writer(
        [
            (
                template.texts,
                [numbering.slots[template, at] for at in range(len(template.texts) - 1)],
            )
            for template in numbering.templates
        ],
        [
            styles_of(slot if styles[slot] else site_of(slot), site_of(slot))
            for slot in numbering.slots
        ],
        by_stems(uses),
        word_spellings(list(dict.fromkeys(known.constant.text for _, known in uses))),
    )
