"""Phrase-based decoding beside Moses2, with one table, language model and set of weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import groundmt as gmt
from benchmarks.formats import phrase_table, write_moses_phrase_system
from benchmarks.inputs import Corpus, Workload, cached, small_enja
from benchmarks.measure import Measurement, Runner
from benchmarks.report import Check, Comparison, same_numbers
from benchmarks.rows.decoding import as_good, command
from benchmarks.suites import Suite
from groundmt.data.files import read_lines
from groundmt.translation.initial_weights import PHRASE_WEIGHTS

_SETTINGS = gmt.SearchSettings(search="stacks", pop_limit=100, phrase_penalty=True)
# Moses2's two searches with their own defaults, and cube pruning with a lower limit too.
_SEARCHES = {
    "Moses2, cube pruning at 200": ("-search-algorithm", 1, "-cube-pruning-pop-limit", 200),
    "Moses2, cube pruning at 1000": ("-search-algorithm", 1, "-cube-pruning-pop-limit", 1000),
    "Moses2, stacks of 200": ("-search-algorithm", 0, "-stack", 200),
}
_POP_LIMITS = 5, 10, 15, 20, 30, 45, 60, 80, 100, 150, 200, 300, 500, 1000
# Those that Moses2 prints of a phrase-based score.
_DECIMALS = 3
_UNPRUNED = "-search-algorithm", 0, "-stack", 10**6, "-beam-threshold", 0
_SHORT_SENTENCES = 20
_SHORT_WORDS = 4


@dataclass(frozen=True)
class Output:
    measurement: Measurement
    texts: list[str]
    scores: list[float]


@dataclass(frozen=True)
class System:
    """Both decoders' files for a workload."""

    run: Runner
    workload: Workload
    weights: Path

    def matched(self, theirs: Output | None, least: int = 0) -> tuple[int | None, Output]:
        """Our lowest pop limit with a total score no worse than theirs, and its output."""
        if theirs is None:
            return _SETTINGS.pop_limit, self.ours(_SETTINGS.pop_limit)
        for pop_limit in (limit for limit in _POP_LIMITS if limit >= least):
            if as_good(self.ours(pop_limit, once=True).scores, theirs.scores).passed:
                break
        return pop_limit, self.ours(pop_limit)

    def ours(self, pop_limit: int | None, *, once: bool = False) -> Output:
        def write(path: Path) -> None:
            phrase_table(self.workload, _phrases(self.workload.corpus), for_moses=False).save(path)

        table = cached(self.workload.folder / "phrases.bin", write, per_build=True)
        search = "--search", "stacks", "--phrase-penalty", "--no-pass-through"
        options = *search, "--pop-limit", pop_limit or 0, "--kbest", 1
        script = command(self.workload, table, self.weights, *options)
        printed = self.run.measure(f"phrases {self.workload.name} {pop_limit}", script, once=once)
        fields = [line.split(" ||| ") for line in printed.lines()]
        scores = [round(float(each[-1]), _DECIMALS) for each in fields]
        return Output(printed, [each[1] for each in fields], scores)

    def theirs(self, name: str, *search: object) -> Output | None:
        if not self.run.has("moses2", "CreateProbingPT", "build_binary"):
            return None

        def write(path: Path) -> None:
            table = phrase_table(self.workload, _phrases(self.workload.corpus), for_moses=True)
            weights = gmt.Weights.load(self.weights)
            write_moses_phrase_system(self.run, self.workload, table, weights, path)

        path = self.workload.folder / f"moses-{self.weights.stem}/moses.ini"
        options = "-f", cached(path, write, per_build=True), "-threads", 1, "-output-hypo-score"
        script = self.run.peer("moses2", *options, *search, stdin=self.workload.sources)
        printed = self.run.measure(f"phrases {self.workload.name} {name}", script)
        scores, _, texts = zip(*(line.partition(" ") for line in printed.lines()), strict=True)
        return Output(printed, [text.strip() for text in texts], [*map(float, scores)])


def best(run: Runner, suite: Suite) -> Iterator[Comparison]:
    for workload in suite.workloads:
        system = _with_initial_weights(run, workload)
        for peer, search in _SEARCHES.items():
            theirs = system.theirs(peer, *search)
            pop_limit, ours = system.matched(theirs)
            check = theirs and as_good(ours.scores, theirs.scores)
            title = f"Phrase-based 1-best, pop limit {pop_limit}"
            yield _comparison(title, system, ours, peer, theirs, 2, check)

    # Without pruning the two must find the same scores, or the rows above compare two models.
    whole = suite.workloads[-1]
    starts = ((" ".join(source.split()[:_SHORT_WORDS]), target) for source, target in whole)
    name = f"{whole.name}, the first {_SHORT_WORDS} words of some"
    folder = whole.folder / "short"
    short = Workload(name, folder, lambda: islice(starts, _SHORT_SENTENCES), whole.corpus)
    system = _with_initial_weights(run, short)
    ours, theirs = system.ours(None), system.theirs("unpruned", *_UNPRUNED)
    check = theirs and same_numbers(ours.scores, theirs.scores, 1.01 * 10**-_DECIMALS)
    yield _comparison("Phrase-based, unpruned", system, ours, "Moses2", theirs, None, check)


def bleu(run: Runner, suite: Suite) -> Iterator[Comparison]:
    """On `small-enja`, with weights that we tuned on its development set."""
    corpus = suite.workloads[-1].corpus

    def workload(part: str) -> Workload:
        return Workload(
            f"small-enja {part}", corpus.folder / part, lambda: small_enja(part), corpus
        )

    def tune(path: Path) -> None:
        lm = gmt.LanguageModel.load(corpus.lm)
        decoder = gmt.Decoder(_phrases(corpus), lm, PHRASE_WEIGHTS, _SETTINGS)
        dev = gmt.ParallelText.from_pairs(workload("dev"))
        tuned = gmt.tune(gmt.Model(decoder, gmt.Tokenizer("none")), dev, optimizer="pro")
        # Moses2's beam is an absolute width, meant for weights that sum to 1 as its tuners' do.
        total = sum(map(abs, tuned.weights.values()))
        gmt.Weights({name: weight / total for name, weight in tuned.weights.items()}).save(path)

    weights = cached(corpus.folder / "tuned-phrases.weights", tune, per_build=True)
    system = System(run, workload("test"), weights)
    references = read_lines(system.workload.targets)
    for peer, search in _SEARCHES.items():
        theirs, check = system.theirs(peer, *search), None
        pop_limit, ours = system.matched(theirs, least=_SETTINGS.pop_limit)
        if theirs:
            our_bleu, their_bleu = (
                gmt.corpus_bleu(side.texts, references, tokenize="none").score
                for side in (ours, theirs)
            )
            scores = as_good(ours.scores, theirs.scores)
            evidence = f"BLEU {our_bleu:.2f}; {their_bleu:.2f}; {scores.evidence}"
            check = Check(our_bleu >= their_bleu and scores.passed, evidence)
        title = f"Phrase-based 1-best, tuned, pop limit {pop_limit}"
        yield _comparison(title, system, ours, peer, theirs, 2, check)


@cache
def _phrases(corpus: Corpus) -> gmt.Extractor:
    links = gmt.read_alignments(corpus.links)
    return gmt.Extractor.of_phrases(*gmt.read_bitext(corpus.bitext), links)


def _with_initial_weights(run: Runner, workload: Workload) -> System:
    path = workload.folder / "phrases.weights"
    return System(run, workload, cached(path, gmt.Weights(PHRASE_WEIGHTS).save, per_build=True))


def _comparison(
    title: str,
    system: System,
    ours: Output,
    peer: str,
    theirs: Output | None,
    target: float | None,
    check: Check | None,
) -> Comparison:
    name, measured = system.workload.name, theirs and theirs.measurement
    return Comparison(title, name, ours.measurement, peer, measured, target, check)
