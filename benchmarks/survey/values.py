"""The survey's inputs as Python values, read from its files."""

from collections.abc import Callable
from typing import Any

import groundmt as gmt
from benchmarks.survey.files import Files
from groundmt.data.files import read_lines


def _columns(files: Files) -> list[Any]:
    import numpy as np

    return [np.array([list(h.features.values()) for h in each]) for each in _lists(files)]


def _statistics(files: Files) -> list[Any]:
    pairs = zip(_lists(files), read_lines(files.list_reference_file), strict=True)
    return [gmt.bleu_statistics([h.text for h in each], reference) for each, reference in pairs]


def _lists(files: Files) -> list[list[gmt.Hypothesis]]:
    return list(gmt.read_nbest(files.nbest_file))


def _examples(sources: Any, references: Any) -> list[gmt.Example]:
    pairs = gmt.read_parallel(sources, references)
    return [gmt.Example(source, reference=reference) for source, reference in pairs]


def _task(files: Files) -> gmt.QueryTask:
    return gmt.QueryTask(gmt.load_parser(files.parser_folder), gmt.Database.load(files.facts_file))


def _answered(files: Files) -> list[gmt.Example]:
    pairs = gmt.read_parallel(files.question_file, files.answer_file)
    return [gmt.Example(question, gmt.Gold.from_json(answer)) for question, answer in pairs]


def _treebank(files: Files) -> tuple[Any, ...]:
    """The trees' sentences, as translations of their own words in head-final order."""
    trees = gmt.read_trees(files.tree_file)
    orders = gmt.Preordering("head-final").permutations(trees)
    words = [tree.words for tree in trees]
    targets = [" ".join(each[n] for n in order) for each, order in zip(words, orders, strict=True)]
    links = [[(source, target) for target, source in enumerate(order)] for order in orders]
    return [" ".join(each) for each in words], targets, trees, links


def _mirrored_treebank(files: Files) -> tuple[Any, ...]:
    sources, targets, trees, links = _treebank(files)
    return targets, sources, trees, [[link[::-1] for link in each] for each in links]


def _syntax_decoder(make: Callable[..., Any], treebank: tuple[Any, ...]) -> gmt.Decoder:
    rules, weights, settings = make(*treebank)
    return gmt.Decoder(rules, gmt.LanguageModel.train(treebank[1], 3), weights, settings)


def _forests(files: Files) -> list[gmt.Forest]:
    return list(map(gmt.load(files.base.model_folder).forest, read_lines(files.sentence_file)))


def _chain(files: Files) -> list[gmt.Edge]:
    start = gmt.Edge(0, [], ["a"])
    steps = range(files.count(40))
    edges = (gmt.Edge(n + 1, [n], [gmt.Gap(1), w], {w: 1.0}) for n in steps for w in "ab")
    return [start, *edges]


def _bleu(files: Files, backwards: bool = False) -> Any:
    hypotheses, references = read_lines(files.garbled_file), read_lines(files.german_file)
    return gmt.corpus_bleu(hypotheses[::-1] if backwards else hypotheses, references)


def _flags(files: Files, period: int) -> list[bool]:
    return [number % period > 0 for number in range(files.count(1000))]


VALUES: dict[str, Callable[[Files], Any]] = {
    "text": lambda files: gmt.read_parallel(files.english_file, files.german_file),
    "english": lambda files: read_lines(files.english_file),
    "german": lambda files: read_lines(files.german_file),
    "garbled": lambda files: read_lines(files.garbled_file),
    "sources": lambda files: read_lines(files.source_file),
    "targets": lambda files: read_lines(files.target_file),
    "links": lambda files: gmt.read_alignments(files.links_file),
    "sentences": lambda files: read_lines(files.sentence_file),
    "references": lambda files: read_lines(files.reference_file),
    "tokens": lambda files: read_lines(files.token_file),
    "dev": lambda files: _examples(files.sentence_file, files.reference_file),
    "model": lambda files: gmt.load(files.base.model_folder),
    "phrase_model": lambda files: gmt.load(files.base.phrase_folder),
    "german_model": lambda files: gmt.load(files.base.german_model_folder),
    "trained": lambda files: gmt.load(files.model_folder),
    "terms": lambda files: gmt.read_glossary(files.glossary_file),
    "lm": lambda files: gmt.LanguageModel.load(files.lm_file),
    "extractor": lambda files: gmt.Extractor.load(files.base.index_file),
    "grammar": lambda files: gmt.Grammar.load(files.grammar_file),
    "rules": lambda files: list(gmt.read_phrase_table(files.table_file)),
    "phrases": lambda files: gmt.read_phrase_table(files.table_file),
    "weights": lambda files: gmt.Weights.load(files.weights_file),
    "forests": _forests,
    "edges": _chain,
    "kbests": lambda files: [forest.kbest(100) for forest in _forests(files)],
    "bleu": _bleu,
    "other_bleu": lambda files: _bleu(files, backwards=True),
    "parsed": lambda files: _flags(files, 10),
    "correct": lambda files: _flags(files, 2),
    "f1": lambda files: gmt.score_answers(parsed=_flags(files, 10), correct=_flags(files, 2)),
    "other_f1": lambda files: gmt.score_answers(parsed=_flags(files, 6), correct=_flags(files, 3)),
    "lists": _lists,
    "list_sources": lambda files: read_lines(files.list_source_file),
    "list_examples": lambda files: _examples(files.list_source_file, files.list_reference_file),
    "features": _columns,
    "statistics": _statistics,
    "reranker": lambda files: gmt.load_reranker(files.base.reranker_folder),
    "trees": lambda files: gmt.read_trees(files.tree_file, function_tags=True),
    "tree_lines": lambda files: read_lines(files.tree_file),
    "treebank": _treebank,
    "mirrored": _mirrored_treebank,
    "tree_decoder": lambda files: _syntax_decoder(gmt.tree_to_string, _treebank(files.base)),
    "string_decoder": lambda files: _syntax_decoder(
        gmt.string_to_tree, _mirrored_treebank(files.base)
    ),
    "pcfg": lambda files: gmt.Pcfg.load(files.base.pcfg_file),
    "database": lambda files: gmt.Database.load(files.facts_file),
    "sqlite": lambda files: gmt.SqlDatabase(files.sqlite_file),
    "names": lambda files: gmt.Database.load(files.facts_file).entities(),
    "sql_names": lambda files: gmt.sqlite_entities(files.sqlite_file),
    "questions": lambda files: read_lines(files.question_file),
    "german_questions": lambda files: read_lines(files.german_question_file),
    "funql": lambda files: read_lines(files.funql_file),
    "prolog": lambda files: read_lines(files.prolog_file),
    "sql": lambda files: read_lines(files.sql_file),
    "parser": lambda files: gmt.load_parser(files.parser_folder),
    "sql_parser": lambda files: gmt.load_parser(files.sql_parser_folder),
    "task": _task,
    "examples": lambda files: gmt.read_examples(files.csv_file, _task(files)),
    "answered": _answered,
}
