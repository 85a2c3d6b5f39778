"""Which data the rows run on: the public sets, or the demo's world to see that they run at all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import groundmt as gmt
from benchmarks.inputs import Corpus, Pairs, Workload, enlarged, small_enja
from groundmt.data import sets
from groundmt.data.files import read_lines
from groundmt.data.general import load_general_part
from groundmt.data.geoquery import geoquery_prolog_queries

GROWTH = 10

_NEWS_SENTENCES = 20
_NEWS_WORDS = range(38, 43)
_ENJA_SENTENCES = 200
# The original interpreter does not finish these two.
_ENDLESS_PROLOG_IDS = (161, 542)

Links = list[list[tuple[int, int]]]


@dataclass(frozen=True)
class Suite:
    folder: Path
    world: str
    """The name of the experiment."""
    question_set: Callable[[], gmt.QuestionSet]
    prolog_queries: Callable[[], list[str]]
    workloads: list[Workload]
    """The training questions come first, and the one with the smallest corpus last."""
    to_align: list[Corpus]
    """The first begins with the pairs of `gold_links`."""
    gold_links: Callable[[], Links]
    k: int
    epochs: int

    @property
    def questions(self) -> Workload:
        return self.workloads[0]

    @property
    def general(self) -> Corpus:
        return self.questions.corpus

    @property
    def enlarged(self) -> Corpus:
        name, folder = f"{GROWTH} × {self.general.name}", self.folder / "enlarged"
        return Corpus(name, folder, lambda: enlarged(list(self.general), GROWTH))

    @property
    def per_corpus(self) -> list[Workload]:
        """The last workload of each corpus."""
        return list({workload.corpus.name: workload for workload in self.workloads}.values())


def full_suite(folder: Path) -> Suite:
    def general_pairs() -> Pairs:
        return _tokenised(gmt.load_general_de_en(without=["newstest2020"]))

    def news() -> Pairs:
        pairs = _tokenised(load_general_part("newstest2020"))
        return islice((p for p in pairs if len(p[0].split()) in _NEWS_WORDS), _NEWS_SENTENCES)

    def prolog_queries() -> list[str]:
        return [q for n, q in enumerate(geoquery_prolog_queries()) if n not in _ENDLESS_PROLOG_IDS]

    def enja_dev() -> Pairs:
        return islice(small_enja("dev"), _ENJA_SENTENCES)

    geoquery = cache(gmt.load_geoquery)
    general = Corpus("general-de-en", folder / "general", general_pairs)
    enja = Corpus("small-enja", folder / "enja", lambda: small_enja("train"))
    return Suite(
        folder,
        "geoquery",
        geoquery,
        prolog_queries,
        workloads=[
            Workload("600 questions", folder / "questions", lambda: _training(geoquery()), general),
            Workload(f"{_NEWS_SENTENCES} news sentences", folder / "news", news, general),
            Workload(f"{_ENJA_SENTENCES} of small-enja", folder / "enja-dev", enja_dev, enja),
        ],
        to_align=[
            Corpus("kftt", folder / "kftt", _kftt_pairs),
            enja,
            Corpus("¼ general-de-en", folder / "quarter", lambda: islice(general, 0, None, 4)),
        ],
        gold_links=_kftt_links,
        k=10_000,
        epochs=10,
    )


def tiny_suite(folder: Path) -> Suite:
    def questions() -> Pairs:
        return islice(_training(gmt.load_demo()), 3)

    corpus = Corpus("demo", folder / "demo", lambda: list(_tokenised(gmt.load_demo_corpus()))[::20])
    return Suite(
        folder,
        "demo",
        gmt.load_demo,
        lambda: ["answer(A,state(A))"],
        workloads=[Workload("3 questions", folder / "questions", questions, corpus)],
        to_align=[corpus],
        gold_links=lambda: [[(0, 0)], [(0, 0)]],
        k=5,
        epochs=1,
    )


def _tokenised(pairs: Pairs) -> Pairs:
    tokenize = gmt.Tokenizer()
    return ((tokenize(source), tokenize(target)) for source, target in pairs)


def _training(questions: gmt.QuestionSet) -> Pairs:
    return _tokenised((questions.sources[n], questions.references[n]) for n in questions.train_ids)


def _kftt_pairs() -> Pairs:
    folder = sets.get("kftt")
    annotated = [line.split(" ||| ") for line in read_lines(folder / "jaen.src-tgt")]
    others = gmt.read_parallel(folder / "train.ja.bz2", folder / "train.en.bz2")
    for pair in [*annotated, *others]:
        source, target = (" ".join(side.lower().split()) for side in pair)
        yield source, target


def _kftt_links() -> Links:
    from_one = gmt.read_alignments(sets.get("kftt") / "jaen.gold")
    return [[(source - 1, target - 1) for source, target in links] for links in from_one]
