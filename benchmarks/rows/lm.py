"""Language models, against KenLM."""

import re
from collections.abc import Iterator
from pathlib import Path

import groundmt as gmt
from benchmarks.formats import kenlm_binary
from benchmarks.inputs import Corpus, Workload, cached_lines
from benchmarks.measure import Measurement, Runner, groundmt, job
from benchmarks.report import Check, Comparison, same_numbers
from benchmarks.suites import Suite
from groundmt.data.files import iter_lines
from groundmt.translation.training import LM_ORDER

_THREADS = 2
# lmplz needs a limit, or it reserves 80% of the machine. More than this made it no faster.
_LMPLZ_BYTES_PER_BYTE = 30
_LMPLZ_LEAST_BYTES = 100_000_000
_TOLERANCE = 1e-3


def call_estimate(run: Runner, corpus: Corpus, threads: int = _THREADS) -> Measurement:
    script = job("estimate", corpus.targets, LM_ORDER, _estimated(run, corpus, "Python"), threads)
    return run.measure_inside(f"lm-train {corpus.name} Python {threads}", script)


def call_score(run: Runner, corpus: Corpus, threads: int = 1) -> Measurement:
    script = job("score_text", corpus.lm, _text_to_score(corpus), threads)
    return run.measure_inside(f"lm-score {corpus.name} Python {threads}", script)


def estimate(run: Runner, suite: Suite) -> Iterator[Comparison]:
    for held_out in suite.per_corpus:
        corpus = held_out.corpus
        options = "--order", LM_ORDER, "--threads", _THREADS
        out = _estimated(run, corpus, "command")
        script = groundmt("lm", "train", *options, "--out", out, stdin=corpus.targets)
        ours = {
            "command": run.measure(f"lm-train {corpus.name} command", script),
            "Python": call_estimate(run, corpus),
        }
        theirs, expected = _lmplz(run, held_out)
        for way, side in ours.items():
            lm = gmt.LanguageModel.load(_estimated(run, corpus, way))
            found = lm.score_file(held_out.targets).perplexity
            evidence = f"perplexity {found:.2f}; {expected:.2f}"
            check = Check(abs(found / expected - 1) <= 0.005, evidence) if theirs else None
            title = f"LM estimation, {way}"
            yield Comparison(title, corpus.name, side, "lmplz + build_binary", theirs, 2, check)


def convert(run: Runner, suite: Suite) -> Iterator[Comparison]:
    for corpus in (workload.corpus for workload in suite.per_corpus):
        name, out, theirs = corpus.name, _estimated(run, corpus, "converted"), None
        script = groundmt("lm", "convert", corpus.arpa, out, "--threads", _THREADS)
        ours = run.measure(f"lm-convert {name}", script)
        if run.has("build_binary"):
            script = run.peer("build_binary", corpus.arpa, _estimated(run, corpus, "kenlm"))
            theirs = run.measure(f"lm-convert {name} build_binary", script)
        scores = (gmt.LanguageModel.load(lm).score_file(corpus.targets) for lm in (out, corpus.lm))
        check = same_numbers(*(each.scores for each in scores), _TOLERANCE)
        yield Comparison("ARPA to binary, command", name, ours, "build_binary", theirs, 2, check)


def score(run: Runner, suite: Suite) -> Iterator[Comparison]:
    for corpus in (workload.corpus for workload in suite.per_corpus):
        name, text = corpus.name, _text_to_score(corpus)
        ours, theirs, check = call_score(run, corpus), None, None
        if run.has("build_binary") and run.has_module("kenlm"):
            script = job("score_text_with_kenlm", kenlm_binary(run, corpus), text)
            theirs = run.measure_inside(f"lm-score {name} kenlm", script)
            check = same_numbers(ours.result(), theirs.result(), _TOLERANCE)
        yield Comparison("LM scoring, Python", name, ours, "the kenlm module", theirs, 2, check)

        script = groundmt("lm", "score", corpus.lm, "--threads", 1, stdin=text)
        ours, theirs, check = run.measure(f"lm-score {name} command", script), None, None
        if run.has("build_binary", "query"):
            script = run.peer("query", "-v", "sentence", kenlm_binary(run, corpus), stdin=text)
            theirs = run.measure(f"lm-score {name} query", script)
            totals = re.findall(r"^Total: (\S+)", theirs.text(), re.MULTILINE)
            check = same_numbers(map(float, ours.lines()), map(float, totals), _TOLERANCE)
        yield Comparison("LM scoring, command", name, ours, "KenLM's query", theirs, None, check)


def _estimated(run: Runner, corpus: Corpus, way: str) -> Path:
    return run.scratch / f"{corpus.folder.name}.{way}.lm"


def _lmplz(run: Runner, held_out: Workload) -> tuple[Measurement | None, float]:
    if not run.has("lmplz", "build_binary", "query"):
        return None, 0
    corpus = held_out.corpus
    arpa, binary = run.scratch / "lmplz.arpa", _estimated(run, corpus, "kenlm")
    memory = max(_LMPLZ_LEAST_BYTES, _LMPLZ_BYTES_PER_BYTE * corpus.targets.stat().st_size)
    options = "-o", LM_ORDER, "-S", f"{memory}b", "-T", run.scratch, "--discount_fallback"
    theirs = run.measure(
        f"lm-train {corpus.name} lmplz",
        run.peer("lmplz", *options, stdin=corpus.targets, stdout=arpa),
        run.peer("build_binary", arpa, binary),
    )
    script = run.peer("query", "-v", "summary", binary, stdin=held_out.targets)
    summary = run.measure(f"perplexity {corpus.name}", script, once=True).text()
    return theirs, float(re.findall(r"Perplexity including OOVs:\s*(\S+)", summary)[0])


def _text_to_score(corpus: Corpus) -> Path:
    """Every second line is reversed, so that the model backs off as well as finds long n-grams."""

    def lines() -> Iterator[str]:
        for number, line in enumerate(iter_lines(corpus.targets)):
            yield " ".join(reversed(line.split())) if number % 2 else line

    return cached_lines(corpus.folder / "to-score", lines)
