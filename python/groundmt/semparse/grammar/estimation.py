"""Learns a model: the grammar, and the counts that rerank queries and recognise questions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from groundmt.data.garbage import without_garbage_collection
from groundmt.semparse.grammar.association import Lexicon, associate, cue_weights, kind_links
from groundmt.semparse.grammar.induction import induce_grammar
from groundmt.semparse.grammar.model import Model, Tables
from groundmt.semparse.grammar.names import Example, Names, without_names
from groundmt.semparse.wording import EDGE, QUESTION_ORDER, outline, word_contexts
from groundmt.translation.language_model import LanguageModel

_QUERY_ORDER = 4


@without_garbage_collection()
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
        links=kind_links(questions, kinds),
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
    return meanings


def _name_words(examples: Sequence[Example], names: Names) -> set[str]:
    """The words of names, less those that questions mostly use for something else."""
    anywhere = Counter(word for example in examples for word in example.words)
    outside = Counter(word for example in examples for word in without_names(example, names)[0])
    return {word for name in names for word in name if 2 * outside[word] <= anywhere[word]}


def _with_name_class(words: Iterable[str], name_words: set[str]) -> list[str]:
    return outline((word, word in name_words) for word in words)
