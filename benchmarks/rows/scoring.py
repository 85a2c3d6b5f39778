"""Judging translations: BLEU, and answering queries."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.inputs import Corpus, Workload, cached_lines
from benchmarks.measure import Runner, groundmt, job
from benchmarks.report import Check, Comparison, same_numbers
from benchmarks.suites import Suite
from groundmt.data.files import iter_lines

_LISTS = 5
_TOLERANCE = 1e-6
_DRIVER = Path(__file__).parents[1] / "queries.pl"
# For each language: its interpreter in the peer folder, the entry point, passes, and the target.
# One pass over the Prolog queries is so long that warming up changes nothing.
_INTERPRETERS = {
    "funql": ("geoquery/funql/eval", "execute_funql_query", 2, 2),
    "prolog": ("geoquery/prolog/geoquery", "execute_query", 1, 20),
}


def bleu(run: Runner, suite: Suite) -> Iterator[Comparison]:
    for workload in suite.workloads:
        yield _sentence_bleu(run, workload, suite.k // 2)
    for workload in suite.per_corpus:
        yield from _corpus_bleu(run, workload.corpus)


def _sentence_bleu(run: Runner, workload: Workload, k: int) -> Comparison:
    def lines() -> Iterator[str]:
        decoder = workload.decoder()
        for source, reference in islice(workload, _LISTS):
            yield json.dumps([decoder.kbest(source, k).texts, reference])

    lists, name = cached_lines(workload.folder / "lists", lines), f"{_LISTS} lists, {workload.name}"
    ours = run.measure_inside(f"bleu {name}", job("sentence_bleu", lists))
    theirs = check = None
    if run.has_module("sacrebleu"):
        theirs = run.measure_inside(f"sacrebleu {name}", job("sentence_bleu_with_sacrebleu", lists))
        check = same_numbers(ours.result(), theirs.result(), _TOLERANCE)
    return Comparison("BLEU+1 of k-best lists, Python", name, ours, "sacrebleu", theirs, 20, check)


def _corpus_bleu(run: Runner, corpus: Corpus) -> Iterator[Comparison]:
    def without_every_sixth_word() -> Iterator[str]:
        for line in iter_lines(corpus.targets):
            yield " ".join(word for n, word in enumerate(line.split(), 1) if n % 6)

    hypotheses = cached_lines(corpus.folder / "hypotheses", without_every_sixth_word)
    name, files = corpus.name, (hypotheses, corpus.targets)
    called = run.measure_inside(f"bleu {name} Python", job("corpus_bleu", *files))
    script = groundmt("score", "--json", "--reference", corpus.targets, hypotheses)
    printed = run.measure(f"bleu {name} command", script)
    for way, ours, score, measure in (
        ("command", printed, json.loads(printed.text())[0]["bleu"], run.measure),
        ("Python", called, called.result(), run.measure_inside),
    ):
        theirs = check = None
        if run.has_module("bleuscore"):
            theirs = measure(f"bleuscore {name}", job("corpus_bleu_with_bleuscore", *files))
            check = same_numbers([score], [theirs.result()], _TOLERANCE)
        yield Comparison(f"Corpus BLEU, {way}", name, ours, "bleuscore", theirs, 2, check)


def queries(run: Runner, suite: Suite) -> Iterator[Comparison]:
    known = suite.question_set()
    for language, lines in ("funql", known.queries), ("prolog", suite.prolog_queries()):
        interpreter, predicate, passes, target = _INTERPRETERS[language]
        file = cached_lines(suite.folder / f"{language}.queries", lines.copy)
        warm = run.measure_inside(
            f"{language} Python", job("answer", known.database, language, file)
        )
        script = groundmt("query", known.database, "--language", language, stdin=file)
        cold = run.measure(f"{language} command", script)
        their_warm = their_cold = check = None
        if run.has("swipl", f"{interpreter}.pl"):
            # Without its ending, as swipl would load a second .pl file before the driver starts.
            words = "swipl", "-O", _DRIVER, run.peers / interpreter, predicate
            their_cold = run.measure(f"{language} swipl", run.peer(*words, 1, stdin=file))
            script = run.peer(*words, passes, stdin=file)
            their_warm = run.measure_inside(f"{language} swipl warm", script)
            answered = warm.result(), their_warm.result()
            check = Check(answered[0] >= answered[1], "{} answered; {}".format(*answered))
        name = f"{len(lines)} in {language}"
        yield Comparison(
            "Queries, warm, Python", name, warm, "SWI-Prolog", their_warm, target, check
        )
        yield Comparison("Queries, cold, command", name, cold, "SWI-Prolog", their_cold)
