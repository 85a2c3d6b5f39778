"""PCFG parsing."""

from collections.abc import Iterator
from itertools import islice

from benchmarks.inputs import cached, cached_lines
from benchmarks.measure import Runner, job
from benchmarks.report import Comparison, same_numbers
from benchmarks.suites import Suite
from groundmt.syntax.pcfg import Pcfg
from groundmt.syntax.treebanks import gum
from groundmt.syntax.trees import Tree

# NLTK takes seconds for each.
_SENTENCES = 3
_WORDS = range(5, 9)
_TOLERANCE = 1e-4


def pcfg(run: Runner, suite: Suite) -> Iterator[Comparison]:
    if suite.world == "demo":
        trees = [Tree.parse("(S (NP he) (VP (V visited) (NP (D the) (A white) (N house))))")]
        train, held_out = lambda: trees, lambda: trees
    else:
        train, held_out = lambda: gum().train, lambda: gum().dev

    def short_sentences() -> Iterator[str]:
        short = (tree for tree in held_out() if len(tree.words) in _WORDS)
        return (" ".join(tree.words).lower() for tree in islice(short, _SENTENCES))

    grammar = cached(suite.folder / "pcfg", lambda p: Pcfg.train(train()).save(p), per_build=True)
    sentences = cached_lines(suite.folder / "pcfg.sentences", short_sentences)
    ours, theirs, check = run.measure_inside("pcfg", job("parse", grammar, sentences)), None, None
    if run.has_module("nltk"):
        script = job("parse_with_nltk", grammar, sentences)
        theirs = run.measure_inside("pcfg nltk", script, once=True)
        check = same_numbers(ours.result(), theirs.result(), _TOLERANCE)
    name = f"{len(ours.result())} short sentences"
    yield Comparison("PCFG parsing, Python", name, ours, "NLTK", theirs, 100, check)
