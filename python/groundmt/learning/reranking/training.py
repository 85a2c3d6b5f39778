"""Trains a reranker with one of the response-based learners, or one of the tuners."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from groundmt import progress
from groundmt.errors import InputError, naming
from groundmt.learning.feedback import Example, reward_of
from groundmt.learning.judge import AnyFeedback, Judge
from groundmt.learning.learners import find_learner
from groundmt.learning.lessons import Lesson, for_each_example
from groundmt.learning.online import learn_online, shuffled
from groundmt.learning.reranking.lists import SCORE, NBestList, ranked, tokenise
from groundmt.learning.reranking.reranker import Lists, Reranker, with_lists
from groundmt.learning.reranking.scales import dense_scales, score_direction
from groundmt.translation.kbest import KBest
from groundmt.translation.weights import Weights

if TYPE_CHECKING:
    from groundmt.learning.tuning.sheets import Sheet

# A short list's scores, in standard deviations, lie much further apart than a decoder's do.
# docs/reranking.md has the cross-validation.
_SCORE_WEIGHT = 0.1
_DEFAULTS = {"margin": 2.0, "dense_rate": 0.02}

_Case = tuple[int, Example, NBestList]


def train_reranker(
    lists: Lists,
    examples: Iterable[Example],
    feedback: AnyFeedback | None = None,
    *,
    learner: str | None = None,
    optimizer: str | None = None,
    word_features: bool | None = None,
    seed: int = 0,
    threads: int | None = None,
    **settings: Any,
) -> Reranker:
    """Learn from a list for each example. The feedback sees each hypothesis as it was given.

    A `learner` (by default `rebol`, or without feedback `rampion`) takes the `settings` of `adapt`.
    An `optimizer` takes `iterations`, and maximises the feedback if there is any, or else
    `metric`. `word_features` are on, but for MERT.
    """
    if learner and optimizer:
        raise InputError("choose a learner or an optimizer, not both")
    examples = list(examples)
    sources = for_each_example(examples, Example.source_text)
    cases = []
    for number, (source, hypotheses) in enumerate(with_lists(sources, lists)):
        if source.strip() and len(hypotheses):
            with naming(f"the list with id {number}"):
                cases.append((number + 1, examples[number], NBestList(source, hypotheses)))
    usable = [given for _, _, given in cases]
    if not any(len(given.originals) > 1 for given in usable):
        raise InputError("no list has two different hypotheses to choose from")

    words = optimizer != "mert" if word_features is None else word_features
    scales = dense_scales(usable)
    start = Reranker({SCORE: _SCORE_WEIGHT * score_direction(usable)}, scales, words)
    if optimizer:
        weights = _tune(start, cases, feedback, optimizer, seed, threads, **settings)
    else:
        name = learner or ("rampion" if feedback is None else "rebol")
        weights = _learn(start, cases, feedback, name, seed, **settings)
    return Reranker({name: weight for name, weight in weights.items() if weight}, scales, words)


def _learn(
    start: Reranker,
    cases: Sequence[_Case],
    feedback: AnyFeedback | None,
    name: str,
    seed: int,
    **changes: Any,
) -> dict[str, float]:
    if misplaced := changes.keys() & {"grow", "reach", "metric", "iterations"}:
        raise InputError(f"a reranker's learner has no setting {min(misplaced)}")
    learner, weights = find_learner(name), Weights(start.weights)
    learner.check_feedback(feedback)
    settings = replace(learner.settings(**_DEFAULTS | changes), grow=False)
    forests = {}
    for number, example, given in cases:
        with naming(f"example {number}"):
            references = learner.references_of(example, tokenise)
        lesson = Lesson(example, given.source, references, given.original_text, tokenise)
        forests[lesson] = given.forest(start.scales, sparse=True, words=start.word_features)
        if not references and settings.anchor_weight:
            lesson.anchor(ranked(forests[lesson], weights).texts_at([0])[0])
    lessons = list(forests)
    visits = shuffled(lessons, lambda lesson: ranked(forests[lesson], weights, settings.k))
    passes = learn_online(
        lessons,
        visits,
        weights,
        feedback,
        learner,
        settings,
        seed=seed,
        is_sparse=lambda name: name not in start.scales,
    )
    return dict(deque(passes, maxlen=1)[0].weights)


def _tune(
    start: Reranker,
    cases: Sequence[_Case],
    feedback: AnyFeedback | None,
    optimizer: str,
    seed: int,
    threads: int | None,
    **settings: Any,
) -> dict[str, float]:
    from groundmt.learning.tuning.judges import ListJudge, reference_judge
    from groundmt.learning.tuning.sheets import sheets_of
    from groundmt.learning.tuning.weights import find_optimizer, tune_weights

    if unknown := settings.keys() - {"metric", "iterations"}:
        raise InputError(
            f"an optimizer has no setting {min(unknown)}; it has metric and iterations"
        )
    # These come before any feedback is paid for.
    find_optimizer(optimizer)
    if optimizer == "mert" and start.word_features:
        raise InputError("MERT cannot tune word features; choose mira, pro or xbleu")
    if feedback is not None and "metric" in settings:
        raise InputError("the feedback is what an optimizer maximises; leave out the metric")

    metric, judges = settings.pop("metric", "bleu"), list[ListJudge]()
    lists = [given for _, _, given in cases]
    if feedback is None:
        for number, example, _ in cases:
            with naming(f"example {number}"):
                references = list(filter(None, map(tokenise, example.references())))
                judges.append(reference_judge(metric, references))
    else:
        for given, rewards in zip(lists, _rewards(cases, Judge.of(feedback)), strict=True):
            given.rows = [row for row in given.rows if row[0] in rewards]
            judges.append(partial(_looked_up, rewards))
    sparse = optimizer != "mert"

    def sheets(named: dict[str, float], _: object) -> Iterator["Sheet"]:
        forests = (
            given.forest(start.scales, sparse=sparse, words=start.word_features) for given in lists
        )
        weights = Weights(named)
        # A text that is listed twice may win by either entry's features.
        return sheets_of((ranked(forest, weights, distinct=False) for forest in forests), judges)

    settings |= {"optimizer": optimizer, "seed": seed, "threads": threads}
    return tune_weights(sheets, start.weights, sparse_features=sparse, fixed_lists=True, **settings)


def _looked_up(rewards: dict[str, float], entries: KBest) -> list[float]:
    return [rewards[text] for text in entries.texts]


def _rewards(cases: Sequence[_Case], judge: Judge) -> list[dict[str, float]]:
    """A tuner needs them all at once. Hypotheses that get none are left out of its lists."""
    found = []
    with progress.step("Asking for feedback", len(cases)) as advance, judge.keeping_receipts():
        for _, example, given in cases:
            texts = list(given.originals)[: int(min(judge.calls_per_example, len(given.originals)))]
            verdicts = judge.verdicts(example, list(map(given.original_text, texts)))
            rewards = zip(texts, map(reward_of, verdicts), strict=True)
            found.append({text: reward for text, reward in rewards if reward is not None})
            advance(1)
    judge.check_working()
    judge.report()
    return found
