"""Decoding with a given grammar, language model and weights, on one thread."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.formats import cdec_command, moses_configuration
from benchmarks.inputs import Workload
from benchmarks.measure import Measurement, Runner, groundmt, job
from benchmarks.report import Check, Comparison
from benchmarks.suites import Suite

# cdec prints six digits of each score.
_RELATIVE_ROUNDING = 1e-5


def command(workload: Workload, grammar: Path, weights: Path, *options: object) -> str:
    files = "--grammar", grammar, "--lm", workload.corpus.lm, "--weights", weights
    return groundmt("decode", *files, "--threads", 1, *options, stdin=workload.sources)


def call(
    run: Runner, workload: Workload, grammar: Path, weights: Path, threads: int = 1
) -> Measurement:
    script = job("decode", grammar, workload.corpus.lm, weights, workload.sources, threads)
    name = f"decode {workload.name} {grammar.name} {weights.name} Python {threads}"
    return run.measure_inside(name, script)


def best(run: Runner, suite: Suite) -> Iterator[Comparison]:
    for workload in suite.workloads:
        peers = [
            ("Moses2", workload.binary_grammar, 2, *_moses(run, workload)),
            ("cdec", workload.grammar, 10, *_cdec(run, workload)),
        ]
        for peer, grammar, target, theirs, their_scores in peers:
            for way, (side, scores) in _best(run, workload, grammar, workload.weights).items():
                check = as_good(scores, their_scores) if theirs else None
                yield Comparison(f"1-best, {way}", workload.name, side, peer, theirs, target, check)


def sparse(run: Runner, suite: Suite) -> Iterator[Comparison]:
    for workload in suite.workloads:
        off = _best(run, workload, workload.grammar, workload.weights)
        for way, (on, _) in _best(run, workload, workload.grammar, workload.sparse_weights).items():
            title, without = f"Sparse features on, {way}", off[way][0]
            yield Comparison(title, workload.name, on, "off", without, 1 / 1.15, memory_factor=None)


def kbest(run: Runner, suite: Suite) -> Iterator[Comparison]:
    questions, theirs = suite.questions, cdec_epoch(run, suite)
    files = questions.grammar, questions.corpus.lm, questions.weights, questions.sources
    called = run.measure_inside("kbest Python", job("kbest", *files, suite.k))
    script = command(
        questions, questions.grammar, questions.weights, "--sparse-features", "--kbest", suite.k
    )
    printed = run.measure("kbest command", f"{script} | wc -l")
    for way, ours, count, target in (
        ("Python", called, called.result(), 20),
        ("command", printed, int(printed.text()), None),
    ):
        check = None
        if theirs:
            their_count = int(theirs.text())
            check = Check(count >= their_count, f"{count:,} entries; {their_count:,}")
        title = f"Distinct {suite.k:,}-best, {way}"
        yield Comparison(title, questions.name, ours, "cdec", theirs, target, check)


def cdec_epoch(run: Runner, suite: Suite) -> Measurement | None:
    """cdec printing one epoch's lists. They come to gigabytes, so they are only counted."""
    if not run.has("cdec", "build_binary"):
        return None
    script = cdec_command(run, suite.questions, "-k", suite.k, "-r", sparse=True)
    return run.measure("cdec epoch", f"{script} | wc -l", once=True)


def _best(
    run: Runner, workload: Workload, grammar: Path, weights: Path
) -> dict[str, tuple[Measurement, list[float]]]:
    name = f"decode {workload.name} {grammar.name} {weights.name} command"
    printed = run.measure(name, command(workload, grammar, weights, "--kbest", 1))
    called = call(run, workload, grammar, weights)
    return {"command": (printed, _last_fields(printed)), "Python": (called, called.result())}


def _cdec(run: Runner, workload: Workload) -> tuple[Measurement | None, list[float]]:
    if not run.has("cdec", "build_binary"):
        return None, []
    theirs = run.measure(f"decode {workload.name} cdec", cdec_command(run, workload, "-k", 1))
    return theirs, _last_fields(theirs)


def _moses(run: Runner, workload: Workload) -> tuple[Measurement | None, list[float]]:
    if not run.has("moses2", "CreateProbingPT", "build_binary"):
        return None, []
    options = "-f", moses_configuration(run, workload), "-threads", 1, "-output-hypo-score"
    script = run.peer("moses2", *options, stdin=workload.sources)
    theirs = run.measure(f"decode {workload.name} Moses2", script)
    return theirs, [float(line.split()[0]) for line in theirs.lines()]


def _last_fields(side: Measurement) -> list[float]:
    return [float(line.split()[-1]) for line in side.lines()]


def as_good(ours: Sequence[float], theirs: Sequence[float]) -> Check:
    gains = [(a - b) / max(abs(b), 1) for a, b in zip(ours, theirs, strict=True)]
    better = sum(gain > 2 * _RELATIVE_ROUNDING for gain in gains)
    worse = sum(gain < -2 * _RELATIVE_ROUNDING for gain in gains)
    return Check(
        sum(ours) >= sum(theirs) - _RELATIVE_ROUNDING * abs(sum(theirs)),
        f"score {sum(ours):.3f}; {sum(theirs):.3f} ({better} better, {worse} worse)",
    )
