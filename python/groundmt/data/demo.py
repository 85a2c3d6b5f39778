"""The small model-written world that `groundmt demo` runs on. See demo_world/README.md."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path

from groundmt.data.files import read_lines, read_text
from groundmt.data.parallel import ParallelText
from groundmt.data.questions import QuestionSet, deal_folds

_FOLDER = Path(__file__).with_name("demo_world")
_TEST_EVERY = 3


def load_demo() -> QuestionSet:
    """German and English questions about an invented country, with their FunQL queries."""
    sources, references, queries = map(list, zip(*_questions(), strict=True))
    test_ids = list(range(_TEST_EVERY - 1, len(queries), _TEST_EVERY))
    train_ids = sorted(set(range(len(queries))) - set(test_ids))
    names = tomllib.loads(read_text(_FOLDER / "entities.toml"))
    return QuestionSet(
        sources=sources,
        references=references,
        queries=queries,
        train_ids=train_ids,
        test_ids=test_ids,
        folds=deal_folds(train_ids),
        entities=[
            (name, term.replace("*", name)) for term in names for name in names[term].split()
        ],
        database=_FOLDER / "facts.pl",
        declaration=_FOLDER.parents[1] / "query/geobase.pl",
    )


def load_demo_corpus() -> ParallelText:
    """Everyday German-English pairs, whose commoner word senses are wrong for the database."""
    sections = tomllib.loads(read_text(_FOLDER / "corpus.toml"))
    words = sections.pop("words")
    patterns = [pattern for section in sections.values() for pattern in section]
    pairs = [pair for pattern in patterns for pair in _expand(pattern, words)]
    return ParallelText.from_pairs(dict.fromkeys(pairs))


def _questions() -> Iterator[list[str]]:
    for line in read_lines(_FOLDER / "questions.tsv"):
        fields = line.split("\t")
        for name in fields[3].split() if len(fields) > 3 else [""]:
            yield [field.replace("*", name) for field in fields[:3]]


def _expand(pattern: str, words: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    slots = list(dict.fromkeys(re.findall(r"{(\w+)}", pattern)))
    for choice in product(*[words[slot] for slot in slots]):
        sides = zip(*[entry.split(" | ") for entry in (pattern, *choice)], strict=True)
        german, english = [
            template.format_map(dict(zip(slots, fillers, strict=True)))
            for template, *fillers in sides
        ]
        yield german[0].upper() + german[1:], english[0].upper() + english[1:]
