"""Learns from raw parallel text how its target side is written."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from groundmt import progress
from groundmt.data.garbage import without_garbage_collection
from groundmt.data.parallel import ParallelText
from groundmt.data.tokenizer import Tokenizer
from groundmt.translation.restoration import contexts
from groundmt.translation.restoration.contexts import WORD, Line
from groundmt.translation.restoration.decisions import Context, DecisionList
from groundmt.translation.restoration.restorer import Restorer, Style
from groundmt.translation.restoration.written import Written, capitalised, take_apart

# More text teaches more words. What depends on context needs less.
_LINES_FOR_CONTEXT = 40_000
# A token is looked at in context if this share of its uses differ from its usual form.
_VARIED_SHARE = 0.02
# A few stray capitals do not make a corpus cased.
_CASED_SHARE = 0.02

# A run without spaces whose first word follows a word, and so starts no sentence.
_INNER_CHUNK = re.compile(r"(?<=\w )\w\S*")


class _Pair(NamedTuple):
    source: Written
    target: Written
    line: Line
    """Of the target."""


def learn_restorer(text: ParallelText, tokenizer: Tokenizer) -> Restorer:
    with progress.step("Learning case and punctuation"), without_garbage_collection():
        return Restorer(_learn_style(text, tokenizer).to_json())


def _learn_style(text: ParallelText, tokenizer: Tokenizer) -> Style:
    step = math.ceil(len(text) / _LINES_FOR_CONTEXT)
    pairs = [
        _Pair(take_apart(source, tokenizer), written, Line(written.tokens))
        for source, target in zip(text.sources[::step], text.targets[::step], strict=True)
        if (written := take_apart(target, tokenizer)).tokens
    ]
    capitals = DecisionList.learn(_capital_cases(pairs), contexts.CAPITAL_TEMPLATES, "")
    counts = _inner_forms((line for n, line in enumerate(text.targets) if n % step), tokenizer)
    for _, written, line in pairs:
        counts.update(zip(written.tokens, _telling_forms(line, written, capitals), strict=True))
    usual, varied = _usual_forms(counts)
    form_cases = _form_cases(pairs, usual, varied, capitals)
    closed = DecisionList.learn(_closed_cases(pairs), contexts.CLOSED_TEMPLATES, "")
    endings = list(_ending_cases(pairs, closed))
    marked = [(context, ending) for context, ending in endings if context.marks]
    return Style(
        gaps=DecisionList.learn(_gap_cases(pairs), contexts.GAP_TEMPLATES, " "),
        capitals=capitals,
        forms=DecisionList.learn(form_cases, contexts.FORM_TEMPLATES, ""),
        unseen=DecisionList.learn(_unseen_cases(counts), contexts.UNSEEN_TEMPLATES, ""),
        closed=closed,
        marked_endings=DecisionList.learn(marked, contexts.MARKED_TEMPLATES),
        unmarked_endings=DecisionList.learn(endings, contexts.UNMARKED_TEMPLATES, ""),
        usual=usual,
        varied=varied,
        lower_case=_is_lower_case(pairs),
        capital_names=_has_capital_names(pairs),
    )


def _inner_forms(lines: Iterable[str], tokenizer: Tokenizer) -> Counter[tuple[str, str]]:
    """Counts of tokens' forms that need no analysis of each line, and so are quick."""
    counts: Counter[tuple[str, str]] = Counter()
    for chunk, count in Counter(chain.from_iterable(map(_INNER_CHUNK.findall, lines))).items():
        for spelling in tokenizer.spellings(chunk):
            counts[spelling] += count
    return counts


def _gap_cases(pairs: Sequence[_Pair]) -> Iterator[tuple[Context, str]]:
    for source, target, line in pairs:
        dashes = contexts.source_dashes(source)
        for position in line.doubtful_gaps():
            yield line.gap(position, target.gaps, dashes), target.gaps[position]


def _form_cases(
    pairs: Sequence[_Pair], usual: dict[str, str], varied: frozenset[str], capitals: DecisionList
) -> Iterator[tuple[Context, str]]:
    """An empty answer stands for the usual form."""
    for _, target, line in pairs:
        forms = _telling_forms(line, target, capitals)
        for position, token in enumerate(target.tokens):
            if token in varied and (form := forms[position]):
                context = line.form(position, target.gaps, target.forms)
                yield context, "" if form == usual[token] else form


def _unseen_cases(counts: Counter[tuple[str, str]]) -> Iterator[tuple[Context, str]]:
    """Forms that were seen once stand in for those never seen."""
    for (token, form), count in counts.items():
        if count == 1 and form and token.isalpha():
            yield contexts.unseen(token), "" if form == token else "capital"


def _closed_cases(pairs: Sequence[_Pair]) -> Iterator[tuple[Context, str]]:
    for _, target, line in pairs:
        if end := line.closed():
            yield end, "" if target.ending else "closed"


def _ending_cases(
    pairs: Sequence[_Pair], closed: DecisionList
) -> Iterator[tuple[contexts.EndingContext, str]]:
    for source, target, line in pairs:
        if not ((end := line.closed()) and closed.decide(end)):
            yield line.ending(contexts.source_fields(source)), target.ending


def _capital_cases(pairs: Sequence[_Pair]) -> Iterator[tuple[Context, str]]:
    """Names, which have a capital after other words too, show nothing about their place."""
    inside = Counter(
        form
        for _, target, line in pairs
        for position, form in enumerate(target.forms)
        if line.kinds[position - 1] == WORD
    )
    for _, target, line in pairs:
        for position in line.possible_starts():
            token, form = target.tokens[position], target.forms[position]
            capital = capitalised(token)
            if capital != token and form in (token, capital) and inside[capital] <= inside[token]:
                yield line.capital(position, target.gaps), "capital" if form == capital else ""


def _telling_forms(line: Line, target: Written, capitals: DecisionList) -> list[str]:
    """The forms, but an empty string for each whose place accounts for its capital."""
    forms = target.forms.copy()
    for position in line.possible_starts():
        token, form = target.tokens[position], forms[position]
        if token != form == capitalised(token) and capitals.decide(
            line.capital(position, target.gaps)
        ):
            forms[position] = ""
    return forms


def _usual_forms(counts: Counter[tuple[str, str]]) -> tuple[dict[str, str], frozenset[str]]:
    usual: dict[str, str] = {}
    others: Counter[str] = Counter()
    for (token, form), count in counts.most_common():
        if form and usual.setdefault(token, form) != form:
            others[token] += count
    varied = (
        token
        for token, count in others.items()
        if count >= max(2, _VARIED_SHARE * counts[token, usual[token]])
    )
    return usual, frozenset(varied)


def _is_lower_case(pairs: Sequence[_Pair]) -> bool:
    texts = ["".join(pair.target.forms) for pair in pairs]
    with_capitals = sum(text != text.lower() for text in texts)
    return with_capitals < _CASED_SHARE * sum(map(str.islower, texts))


def _has_capital_names(pairs: Sequence[_Pair]) -> bool:
    """Words that one pair alone has, and on both sides, stand in for unknown names."""
    counts = Counter(chain.from_iterable(pair.target.tokens for pair in pairs))
    balance = 0
    for source, target, _ in pairs:
        source_tokens = set(source.tokens)
        for token, form in zip(target.tokens[1:], target.forms[1:], strict=True):
            if token in source_tokens and counts[token] == 1 and token.islower():
                balance += -1 if form == token else 1
    if balance:
        return balance > 0
    return any(
        form[0].isupper() for source, target, _ in pairs for form in source.forms + target.forms
    )
