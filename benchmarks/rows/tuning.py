"""MERT from the same rules, language model and weights, on two cores.

cdec is handed the tuning set's grammar. We extract ours from the index, on the clock.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import groundmt as gmt
from benchmarks.formats import cdec_command
from benchmarks.inputs import Workload, cached, small_enja
from benchmarks.measure import Measurement, Runner, groundmt, shell
from benchmarks.report import Check, Comparison
from benchmarks.suites import Suite
from groundmt.data.files import read_lines, write_lines
from groundmt.learning.tuning.weights import ITERATIONS

_CORES = 2
_CDEC_ROUNDS = 4


def mert(run: Runner, suite: Suite) -> Iterator[Comparison]:
    workload = _tuning_set(suite)
    whole, whole_bleu = _ours(run, workload, ITERATIONS)
    if not run.has("dpmert.pl", "cdec", "build_binary"):
        yield Comparison("MERT, the whole run", workload.name, whole, "cdec")
        return
    theirs, their_bleu = _cdec(run, workload)

    def compare(title: str, ours: Measurement, bleu: float, target: int | None) -> Comparison:
        check = Check(bleu >= their_bleu, f"dev BLEU {bleu:.2f}; {their_bleu:.2f}")
        against = f"cdec, {_CDEC_ROUNDS} rounds"
        return Comparison(title, workload.name, ours, against, theirs, target, check)

    # A shorter run is the beginning of a longer one.
    for rounds in range(1, ITERATIONS + 1):
        ours, bleu = _ours(run, workload, rounds)
        if bleu >= their_bleu:
            break
    yield compare(f"MERT to cdec's dev BLEU, {rounds} rounds", ours, bleu, 10)
    yield compare("MERT, the whole run", whole, whole_bleu, None)


def _tuning_set(suite: Suite) -> Workload:
    """The other rows take only a part of small-enja's."""
    part = suite.workloads[-1]
    if part.corpus.name != "small-enja":
        return part
    name, folder = "small-enja's dev set", suite.folder / "enja-tuning"
    return replace(part, name=name, folder=folder, pairs=lambda: small_enja("dev"))


def _ours(run: Runner, workload: Workload, rounds: int) -> tuple[Measurement, float]:
    def write(path: Path) -> None:
        lm, weights = gmt.LanguageModel.load(workload.corpus.lm), gmt.Weights.load(workload.weights)
        decoder = gmt.Decoder(workload.corpus.extractor, lm, weights)
        gmt.Model(decoder, gmt.Tokenizer("none")).save(path)

    model = cached(workload.folder / "untuned", write, per_build=True)
    out = run.scratch / f"tuned-{rounds}"
    files = "--source", workload.sources, "--reference", workload.targets, "--out", out
    script = groundmt("tune", model, *files, "--iterations", rounds, "--threads", _CORES)
    ours = run.measure(f"mert {rounds} rounds", script)
    return ours, _bleu(workload, gmt.load(out).translate(read_lines(workload.sources)))


def _cdec(run: Runner, workload: Workload) -> tuple[Measurement, float]:
    """Its forest MERT, and the best BLEU of any round's weights, scored off the clock."""
    cdec_command(run, workload)  # Writes cdec.ini.
    configuration, out = workload.folder / "dpmert.ini", run.scratch / "dpmert"
    settings = read_lines(workload.folder / "cdec.ini")
    write_lines(configuration, [*settings, f"grammar={workload.grammar}"])
    files = "--config", configuration, "--weights", workload.weights, "--devset", workload.bitext
    options = "--output-dir", out, "--jobs", _CORES, "--iterations", _CDEC_ROUNDS
    script = run.peer("dpmert.pl", *files, *options)
    theirs = run.measure("mert cdec", shell("rm", "-rf", out), script, once=True)

    options = "-c", configuration, "-w", out / "weights.final"
    last = run.measure("cdec tuned", run.peer("cdec", *options, stdin=workload.sources), once=True)
    outputs = [last.lines(), *map(read_lines, out.glob("run.raw.*.gz"))]
    return theirs, max(_bleu(workload, translations) for translations in outputs)


def _bleu(workload: Workload, translations: list[str]) -> float:
    return gmt.corpus_bleu(translations, read_lines(workload.targets), tokenize="none").score
