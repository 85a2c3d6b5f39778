"""The Python side of each row: `python -m benchmarks.jobs NAME '[ARGUMENT, …]'`.

Each job imports what it needs before it starts the clock, and no more, as memory is compared.
"""

import json
import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

times: dict[str, float] = {}


@contextmanager
def clock() -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    times.update(seconds=time.perf_counter() - wall, cpu_seconds=time.process_time() - cpu)


def _lines(path: str) -> list[str]:
    return Path(path).read_text(encoding="utf-8").split("\n")[:-1]


def decode(grammar: str, lm: str, weights: str, sources: str, threads: int) -> list[float]:
    from groundmt import Decoder, Grammar, LanguageModel, Weights

    with clock():
        decoder = Decoder(Grammar.load(grammar), LanguageModel.load(lm), Weights.load(weights))
        best = [entries[0] for entries in decoder.kbest_all(_lines(sources), 1, threads=threads)]
    return [translation.score for translation in best]


def kbest(grammar: str, lm: str, weights: str, sources: str, k: int) -> int:
    import scipy.sparse  # noqa: F401

    from groundmt import Decoder, Grammar, LanguageModel, SearchSettings, Weights

    count = 0
    with clock():
        parts = Grammar.load(grammar), LanguageModel.load(lm), Weights.load(weights)
        decoder = Decoder(*parts, SearchSettings(sparse_features=True))
        for sentence in _lines(sources):
            entries = decoder.kbest(sentence, k)
            assert len(entries.texts) == len(entries.scores) == entries.features.shape[0]
            count += len(entries)
    return count


def second_epoch(files: dict[str, str], k: int) -> int:
    from benchmarks.rebol import epochs

    learning = epochs(files, k)
    next(learning)
    with clock():
        return next(learning).updates


def align(bitext: str, threads: int) -> list[list[tuple[int, int]]]:
    """Returns the links of the first pairs, for a check."""
    from groundmt import align, read_bitext

    with clock():
        links = align(*read_bitext(bitext, threads=threads), threads=threads)
    return [links[pair] for pair in range(min(len(links), 1000))]


def estimate(text: str, order: int, out: str, threads: int) -> None:
    from groundmt import LanguageModel

    with clock():
        LanguageModel.train_file(text, order, threads=threads).save(out, threads=threads)


def score_text(lm: str, text: str, threads: int) -> list[float]:
    from groundmt import LanguageModel

    with clock():
        return LanguageModel.load(lm).score_file(text, threads=threads).scores


def score_text_with_kenlm(lm: str, text: str) -> list[float]:
    import kenlm

    with clock(), Path(text).open("rb") as lines:
        return list(map(kenlm.Model(lm).score, lines))


def extract(bitext: str, links: str, sources: str, threads: int) -> int:
    from groundmt import Extractor, read_alignments, read_bitext

    with clock():
        extractor = Extractor(
            *read_bitext(bitext, threads=threads),
            read_alignments(links, threads=threads),
            threads=threads,
        )
        return sum(map(len, extractor.stream_rules_for(_lines(sources), threads=threads)))


def sentence_bleu(path: str) -> list[float]:
    from groundmt import sentence_bleu

    lists = list(map(json.loads, _lines(path)))
    with clock():
        scores = [sentence_bleu(*each, tokenize="none", threads=1) for each in lists]
    return [score for each in scores for score in each.tolist()]


def sentence_bleu_with_sacrebleu(path: str) -> list[float]:
    from sacrebleu import BLEU

    lists = list(map(json.loads, _lines(path)))
    bleu = BLEU(tokenize="none", smooth_method="add-k", smooth_value=1, effective_order=True)
    with clock():
        return [bleu.sentence_score(text, [ref]).score for texts, ref in lists for text in texts]


def corpus_bleu(hypotheses: str, references: str) -> float:
    from groundmt import corpus_bleu

    texts = _lines(hypotheses), _lines(references)
    with clock():
        return corpus_bleu(*texts).score


def corpus_bleu_with_bleuscore(hypotheses: str, references: str) -> float:
    import bleuscore

    texts = [[line] for line in _lines(references)], _lines(hypotheses)
    with clock():
        return 100 * bleuscore.compute(*texts, max_order=4, smooth=False)["bleu"]


def answer(database: str, language: str, queries: str) -> int:
    """Times the second pass."""
    from groundmt import Database

    facts, lines = Database.load(database), _lines(queries)
    for _ in range(2):
        with clock():
            answers = [facts.answer(query, language) for query in lines]
    return len(answers)


def parse(grammar: str, sentences: str) -> list[float | None]:
    from groundmt import Pcfg

    pcfg, lines = Pcfg.load(grammar), _lines(sentences)
    with clock():
        return [each.log_probability for each in pcfg.parse_all(lines, threads=1)]


def parse_with_nltk(grammar: str, sentences: str) -> list[float]:
    """NLTK gets every rule above the words, and the words' own rules ready-made."""
    from nltk import CFG, Nonterminal, ViterbiParser
    from nltk.grammar import ProbabilisticProduction

    from groundmt import Pcfg

    pcfg, lines = Pcfg.load(grammar), _lines(sentences)
    rules = {(parent, *map(Nonterminal, children)): p for parent, children, p in pcfg.rules()}
    for line in lines:
        for word, tags in zip(line.split(), pcfg.tag_probabilities(line), strict=True):
            rules |= {(tag, word): p for tag, p in tags.items()}
    productions = [
        ProbabilisticProduction(Nonterminal(parent), children, prob=p)
        for (parent, *children), p in rules.items()
    ]
    # NLTK's own PCFG class would refuse it, as the other words' share is missing.
    weighted = CFG(Nonterminal("ROOT"), productions, calculate_leftcorners=False)
    parser = ViterbiParser(weighted, max_time=None)
    with clock():
        return [math.log(next(parser.parse(line.split())).prob()) for line in lines]


def translate(model: str, sources: str, threads: int) -> list[str]:
    from groundmt import load

    with clock():
        return load(model).translate(_lines(sources), threads=threads)


def translate_singly(model: str, sources: str) -> list[str]:
    """Times the median call. Each sentence is new to the model."""
    from groundmt import load

    opened, translations, calls = load(model), {}, []
    for sentence in dict.fromkeys(_lines(sources)):
        with clock():
            translations[sentence] = opened.translate(sentence)
        calls.append(dict(times))
    times.update({key: median(call[key] for call in calls) for key in times})
    return [translations[sentence] for sentence in _lines(sources)]


def open_model(model: str) -> None:
    """The modules that it needs are imported on the clock, as a user waits for them too."""
    import groundmt

    with clock():
        groundmt.load(model)


if __name__ == "__main__":
    result: Any = globals()[sys.argv[1]](*json.loads(sys.argv[2]))
    json.dump({**times, "result": result}, sys.stdout)
