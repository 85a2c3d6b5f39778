"""Learns a model: the grammar, and the counts that rerank queries and recognise questions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from statistics import fmean

from groundmt import _native
from groundmt.semparse.association import Lexicon, associate, cue_weights, link_probabilities
from groundmt.semparse.induction import induce_grammar
from groundmt.semparse.model import Model, Tables
from groundmt.semparse.names import Example, Names, without_names
from groundmt.translation.language_model import LanguageModel

ANY, EDGE, NAME = _native.semparse.ANY, _native.semparse.EDGE, _native.semparse.NAME

QUESTION_ORDER = 3
_QUERY_ORDER = 4


def estimate_model(
    examples: Sequence[Example],
    names: Names,
    explored: Sequence[str],
    seed: int,
    threads: int | None,
) -> Model:
    lexicon = associate(examples, names)
    grammar, significant = induce_grammar(examples, names, lexicon, explored, seed, threads)
    name_words = _name_words(examples, names)
    questions = [_with_name_class(example.words, name_words) for example in examples]
    cued = [
        [EDGE, *_with_name_class(filter(significant.__contains__, example.words), name_words), EDGE]
        for example in examples
    ]
    queries = [[node.symbol for node in example.query.walk()] for example in examples]
    kinds = [[symbol.kind for symbol in query] for query in queries]
    symbols = {symbol for group in (*queries, *names.values()) for symbol in group}
    texts, shapes = list(map(" ".join, questions)), list(map(" ".join, kinds))
    tables = Tables(
        plain_words=sorted(
            set(explored).union(*(example.words for example in examples)) - name_words
        ),
        name_words=sorted(name_words),
        contexts=word_contexts(questions, _meanings(lexicon)),
        symbol_kinds=sorted((symbol.word, symbol.kind) for symbol in symbols),
        links=link_probabilities(questions, kinds),
        cues=cue_weights(cued, kinds),
        shapes=sorted(set(shapes)),
    )
    language_models = [
        LanguageModel.train(lines, order, threads=threads)
        for lines, order in [(texts, QUESTION_ORDER), (shapes, _QUERY_ORDER)]
    ]
    return Model(grammar, tables, language_models)


def _meanings(lexicon: Lexicon) -> dict[str, float]:
    """How surely each word stands for some symbol, from 0 to 1."""
    meanings: dict[str, float] = defaultdict(float)
    for (word, _), strength in lexicon.items():
        meanings[word] = min(meanings[word] + strength, 1.0)
    return meanings | {NAME: 1.0}


def word_contexts(
    questions: Sequence[Sequence[str]], meanings: dict[str, float]
) -> list[tuple[str, str, float]]:
    between = defaultdict(list)
    for words in questions:
        padded = [EDGE, *words, EDGE]
        for left, word, right in zip(padded, words, padded[2:], strict=False):
            for context in (left, right), (left, ANY), (ANY, right):
                between[context].append(meanings.get(word, 0.0))
    return [(left, right, round(fmean(found), 3)) for (left, right), found in between.items()]


def _name_words(examples: Sequence[Example], names: Names) -> set[str]:
    """The words of names, less those that questions mostly use for something else."""
    anywhere = Counter(word for example in examples for word in example.words)
    outside = Counter(word for example in examples for word in without_names(example, names)[0])
    return {word for name in names for word in name if 2 * outside[word] <= anywhere[word]}


def _with_name_class(words: Iterable[str], name_words: set[str]) -> list[str]:
    runs = groupby(words, name_words.__contains__)
    return [word for is_name, run in runs for word in ([NAME] if is_name else run)]
