"""Each side of the PCFG row: `python -m benchmarks.parsing_jobs PCFG SENTENCES groundmt|nltk`.

Loading is off the clock. NLTK gets every rule above the words, and the words' own rules ready-made.
"""

import json
import math
import sys

from benchmarks.jobs import _times, clock
from groundmt.data.files import read_lines
from groundmt.syntax.pcfg import Pcfg


def groundmt(pcfg: Pcfg, sentences: list[str]) -> list[float | None]:
    with clock():
        return [parse.log_probability for parse in pcfg.parse_all(sentences, threads=1)]


def nltk(pcfg: Pcfg, sentences: list[str]) -> list[float]:
    from nltk import CFG, Nonterminal, ViterbiParser
    from nltk.grammar import ProbabilisticProduction

    rules = {(parent, *map(Nonterminal, children)): p for parent, children, p in pcfg.rules()}
    for sentence in sentences:
        for word, tags in zip(sentence.split(), pcfg.tag_probabilities(sentence), strict=True):
            rules |= {(tag, word): p for tag, p in tags.items()}
    productions = [
        ProbabilisticProduction(Nonterminal(parent), children, prob=p)
        for (parent, *children), p in rules.items()
    ]
    # NLTK's own PCFG class would refuse it, as the other words' share is missing.
    grammar = CFG(Nonterminal("ROOT"), productions, calculate_leftcorners=False)
    parser = ViterbiParser(grammar, max_time=None)
    with clock():
        return [math.log(next(parser.parse(sentence.split())).prob()) for sentence in sentences]


if __name__ == "__main__":
    grammar, text, side = sys.argv[1:]
    result = {"groundmt": groundmt, "nltk": nltk}[side](Pcfg.load(grammar), read_lines(text))
    json.dump({**_times, "result": result}, sys.stdout)
