"""What an experiment runs on, and the built-in ones."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from groundmt.data import sets
from groundmt.data.arguments import several
from groundmt.data.demo import load_demo, load_demo_corpus
from groundmt.data.free917 import load_free917
from groundmt.data.general import PARTS, load_general_de_en
from groundmt.data.geoquery import load_geoquery
from groundmt.data.geoquery_sql import load_geoquery_sql
from groundmt.data.nlmaps import load_nlmaps
from groundmt.data.parallel import ParallelText
from groundmt.data.questions import QuestionSet
from groundmt.data.tokenizer import Tokenizer
from groundmt.errors import InputError
from groundmt.experiment.setup import TaskSetup
from groundmt.learning.learners import LEARNERS
from groundmt.query.sql_names import sqlite_entities

DEMO_NOTICE = (
    "The demo's world is invented and model-written. Its scores are no evidence of quality."
)

GROWING = ("retrained", *(f"{learner}+grow" for learner in LEARNERS))
SYSTEMS = (*LEARNERS, *GROWING)
"""The rows that may follow the baseline's, in order."""

KINDS = ("hiero", "phrase")
"""The kinds of baseline that need nothing but parallel text."""

# One pair to tune on, and some to learn from.
_FEWEST_TO_RETRAIN = 4


@dataclass(frozen=True)
class World:
    """A general corpus to train the baseline on, and questions that are not in it."""

    name: str
    corpus: ParallelText | Path
    """Or the folder of a model that is the baseline."""
    questions: QuestionSet
    public_sets: tuple[str, ...] = ()
    notice: str = ""
    """What a reader of the report should know first."""
    task: TaskSetup = field(default_factory=TaskSetup)
    systems: tuple[str, ...] = SYSTEMS
    """Those that the data does not allow are left out."""
    training: Mapping[str, Any] | None = None
    """Options of `train` for the baseline. None: as in the paper, untuned and giving tokens."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `LearningSettings`, for every learner."""

    def __post_init__(self) -> None:
        train_ids, test_ids = self.questions.train_ids, self.questions.test_ids
        if not train_ids or not test_ids:
            raise InputError("an experiment needs both training and test questions")
        if shared := set(train_ids) & set(test_ids):
            raise InputError(f"question {min(shared)} is both a training and a test question")

    def with_model(self, kind: str) -> "World":
        """With a baseline that `train` makes, of one of `KINDS`."""
        if kind not in KINDS:
            raise InputError(f"the model must be {' or '.join(KINDS)}, not {kind!r}")
        if isinstance(self.corpus, Path):
            raise InputError(f"the baseline is the ready model {self.corpus}, so none is trained")
        return replace(self, training={**(self.training or {}), "model": kind})

    def rows(self, wanted: Collection[str] | None = None, grow: bool = True) -> list[str]:
        """The systems to build after the baseline. Without `grow`, the paper's stand in."""
        for name in several(wanted or (), "systems"):
            if name not in ("baseline", *SYSTEMS):
                raise InputError(f"the systems are {', '.join(SYSTEMS)}, not {name!r}")
            if need := self._need(name):
                raise InputError(f"{name} needs {need}")
        names = set(self.systems if wanted is None else wanted)
        if not grow:
            names = {name.removesuffix("+grow") for name in names} - {"retrained"}
        return [name for name in SYSTEMS if name in names and not self._need(name)]

    def _need(self, system: str) -> str | None:
        """What the system needs and the data lacks."""
        references = sum(bool(self.questions.references[i]) for i in self.questions.train_ids)
        if system == "retrained" and isinstance(self.corpus, Path):
            return "the baseline's parallel text"
        if system == "retrained" and references < _FEWEST_TO_RETRAIN:
            return f"at least {_FEWEST_TO_RETRAIN} training questions with a reference"
        if system.startswith(("rampion", "rebol")) and not references:
            return "training questions with a reference; exec learns from feedback alone"
        return None

    def unseen_positions(self) -> list[int]:
        """Among the test questions by id, those whose source text is no training question's."""
        questions, tokenize = self.questions, Tokenizer()
        seen = {tokenize(questions.sources[i]) for i in questions.train_ids}
        sources = (tokenize(questions.sources[i]) for i in sorted(questions.test_ids))
        return [position for position, source in enumerate(sources) if source not in seen]

    def checksums(self) -> dict[str, dict[str, str]]:
        """The SHA-256 of each public file that it was read from."""
        return {
            name: {file.address: file.sha256 for file in sets.registry()[name].files}
            for name in self.public_sets
        }


def without_sentences(corpus: ParallelText, sentences: Iterable[str]) -> ParallelText:
    """The pairs of which neither side is one of the sentences, once tokenised."""
    tokenize = Tokenizer()
    banned = set(map(tokenize, sentences)) - {""}
    return ParallelText.from_pairs(p for p in corpus if banned.isdisjoint(map(tokenize, p)))


_GENERAL_SETS = ("geoquery", "general-de-en", "free917")


def _other_task(name: str, questions: QuestionSet, extended: bool = False) -> World:
    """The rows that grow, and the baseline that `train` gives users."""
    corpus = load_general_de_en(without=[name] if name in PARTS else [])
    if questions.database:
        questions = replace(questions, entities=sqlite_entities(questions.database))
    return World(
        name,
        without_sentences(corpus, questions.sources + questions.references),
        questions,
        tuple(dict.fromkeys([name, *_GENERAL_SETS])),
        task=TaskSetup(extended=extended),
        systems=GROWING,
        training={},
        # These syntaxes take longer to parse.
        settings={"k": 100},
    )


_WORLDS: dict[str, Callable[[], World]] = {
    "demo": lambda: World("demo", load_demo_corpus(), load_demo(), notice=DEMO_NOTICE),
    "geoquery": lambda: World("geoquery", load_general_de_en(), load_geoquery(), _GENERAL_SETS),
    "geoquery-sql": lambda: _other_task("geoquery-sql", load_geoquery_sql()),
    "nlmaps": lambda: _other_task("nlmaps", load_nlmaps()),
    # Most of its test queries name a relation or an id that no training query has.
    "free917": lambda: _other_task("free917", load_free917(), extended=True),
}


def load_world(name: str) -> World:
    if name not in _WORLDS:
        raise InputError(
            f"the experiment must be {', '.join(_WORLDS)} or a .toml file, not {name!r}"
        )
    return _WORLDS[name]()
