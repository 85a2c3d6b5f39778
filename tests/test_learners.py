import math
import random
from collections import Counter
from dataclasses import replace
from typing import NamedTuple
from zlib import crc32

import pytest

import groundmt as gmt
from tiny_world import contents, exact_match, examples_with, general_model

LEARNERS = ["exec", "rampion", "rebol"]
SOURCE = "a b c d"
PLAIN = {
    "grow": False,
    "reach": False,
    "epochs": 6,
    "k": 200,
    "learning_rate": 0.2,
    "dense_rate": 0.05,
    "adagrad": False,
    "average": False,
    "hold_dense": False,
    "margin": None,
    "cost_weight": 4.0,
    "anchor_weight": None,
    "length_fix": True,
    "scale_scores": False,
    "approved": "join",
}
RULES = {
    "paper": {},
    "scaled": {"scale_scores": True},
    "replacing": {"approved": "replace", "cost_weight": 2.5, "length_fix": False},
    "margin": {"margin": 0.5, "trust": 1.0},
    "scaled margin": {"margin": 0.7, "trust": 1.0, "scale_scores": True},
    "adagrad": {"margin": 2.0, "trust": 1.0, "adagrad": True},
}


def random_problem(seed, *, weights=None):
    """Some hundred translations, of which the feedback approves none, a few, most or all."""
    draw = random.Random(seed)
    words = {word: [f"{word}{n}" for n in range(4)] for word in SOURCE.split()}
    rules = [
        gmt.Rule(word, target, {"F": draw.uniform(-1, 1), "G": draw.uniform(-1, 1)})
        for word in words
        for target in words[word]
    ]
    rules.append(gmt.Rule([gmt.Gap(1), "d"], ["d0", gmt.Gap(1)], {"F": draw.uniform(-1, 1)}))
    if weights is None:
        weights = {"F": draw.choice([0.2, 1.0, 3.0]), "G": draw.uniform(-1, 1)}
    search = gmt.SearchSettings(pop_limit=None, pass_through=False, sparse_features=True)
    model = gmt.Model(gmt.Decoder(gmt.Grammar(rules), (), weights, search))
    example = gmt.Example(SOURCE, reference=" ".join(map(draw.choice, words.values())))
    share = [0, 2, 10, 50, 97, 100][seed % 6]
    return model, example, lambda _, text: crc32(f"{seed} {text}".encode()) % 100 < share


class Entry(NamedTuple):
    text: str
    features: dict
    score: float
    cost: float
    approved: bool


def best_of(entries, cost):
    return max(entries, key=lambda entry: entry.score + cost * entry.cost, default=None)


def eager_entries(model, example, feedback, references, settings):
    kbest = model.kbest(example.source, settings["k"])
    scores, costs = kbest.scores, [0.0] * len(kbest)
    if references:
        bleu = gmt.sentence_bleu(kbest.texts, *references, length_fix=settings["length_fix"])
        costs = settings["cost_weight"] * (1 - bleu / 100)
        if settings["scale_scores"]:
            scores = (scores - scores.min()) / (scores.max() - scores.min())
    return [
        Entry(found.text, found.features, score, cost, feedback(example, found.text))
        for found, score, cost in zip(kbest, scores, costs, strict=True)
    ]


def eager_weights(model, example, feedback, learner, settings):
    """The weights after each epoch, if every entry is scored and asked about."""
    weights, squares, kept = Counter(model.weights), Counter(), None
    references = [example.reference] if example.reference and learner != "exec" else []
    for _ in range(settings["epochs"]):
        current = model.with_weights(weights)
        entries = eager_entries(current, example, feedback, references, settings)
        best, margin = entries[0], settings["margin"]
        if learner == "rebol" and not margin and best.approved:
            references = [*references, best.text] if settings["approved"] == "join" else [best.text]
            entries = eager_entries(current, example, feedback, references, settings)
        approved = [entry for entry in entries if entry.approved]
        rejected = [entry for entry in entries if not entry.approved]
        if margin:
            if learner != "rampion" and approved:
                entries = approved + [e._replace(cost=e.cost + margin) for e in rejected]
            hope, fear = best_of(entries, -1), best_of(entries, +1)
        elif learner == "rampion":
            is_reference = best.text in references
            hope, fear = (
                (best, best_of(entries, +1)) if is_reference else (best_of(entries, -1), best)
            )
        elif best.approved:
            hope, fear = best, best_of(rejected, +1)
            kept = best if learner == "exec" else None
        else:
            hope, fear = kept or best_of(approved, -1), best
        if hope and fear:
            for name in {*hope.features, *fear.features}:
                slope = hope.features.get(name, 0) - fear.features.get(name, 0)
                sparse = name.startswith(("R:", "RBS:", "RBT:"))
                rate = settings["learning_rate" if sparse else "dense_rate"]
                squares[name] += slope**2 * settings["adagrad"]
                weights[name] += rate / math.sqrt(1 + squares[name]) * slope
        yield dict(weights)


def nonzero(weights):
    return {name: weight for name, weight in weights.items() if abs(weight) > 1e-9}


class Recorder:
    calls_per_example = math.inf

    def __init__(self, feedback):
        self.feedback, self.asked = feedback, []

    def __call__(self, example, translation):
        self.asked.append((example.source, translation))
        return self.feedback(example, translation)


class BatchRecorder(Recorder):
    def approve_all(self, example, translations):
        return [self(example, translation) for translation in translations]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("learner", LEARNERS)
def test_lazy_learners_update_as_an_eager_one(learner, rule):
    settings, moved = PLAIN | RULES[rule], 0
    for seed in range(12):
        model, example, feedback = random_problem(seed)
        if learner == "rebol" and seed == 8:
            example = replace(example, reference=None)
        judge = BatchRecorder(feedback) if seed >= 6 else Recorder(feedback)
        epochs = gmt.adapt_by_epoch(model, [example], judge, learner=learner, **settings)
        expected = eager_weights(model, example, feedback, learner, settings)
        for epoch, weights in zip(epochs, expected, strict=True):
            assert nonzero(epoch.model.weights) == pytest.approx(nonzero(weights)), seed
            moved += epoch.updates
    assert moved >= 5


@pytest.mark.parametrize("recorder", [Recorder, BatchRecorder])
@pytest.mark.parametrize("rule", ["paper", "margin"])
@pytest.mark.parametrize("learner", ["exec", "rebol"])
def test_feedback_is_asked_about_a_translation_once(learner, rule, recorder):
    for seed in range(6):
        model, example, feedback = random_problem(seed)
        judge = recorder(feedback)
        gmt.adapt(model, [example], judge, learner=learner, **PLAIN | RULES[rule])
        assert set(Counter(judge.asked).values()) == {1}


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("learner", ["exec", "rebol"])
def test_a_plain_function_is_asked_only_up_to_the_first_hit(learner, seed):
    model, example, feedback = random_problem(seed)
    verdict = feedback(example, best := model.translate(SOURCE))
    references = [example.reference, *[best] * verdict] if learner == "rebol" else []
    entries = eager_entries(model, example, feedback, references, PLAIN)
    needed = [best]
    for entry in sorted(entries[1:], key=lambda e: -e.score - (e.cost if verdict else -e.cost)):
        needed.append(entry.text)
        if entry.approved != verdict:
            break
    judge = Recorder(feedback)
    gmt.adapt(model, [example], judge, learner=learner, **PLAIN | {"epochs": 1})
    assert [text for _, text in judge.asked] == needed


def test_a_verdict_belongs_to_its_example():
    model, _, _ = random_problem(0)
    first, second = model.kbest(SOURCE, 2).texts
    examples = [gmt.Example(SOURCE, answer=first), gmt.Example(SOURCE, answer=second)]
    settings = PLAIN | {"margin": 5.0, "trust": 50.0, "epochs": 1}
    (epoch,) = gmt.adapt_by_epoch(model, examples, exact_match, learner="exec", **settings)
    assert epoch.approved == [first, second]


@pytest.mark.parametrize("adagrad", [False, True])
def test_averaging_gives_the_plain_mean(adagrad):
    model, example, feedback = random_problem(1)
    plain, averaged = (
        [
            epoch.model.weights
            for epoch in gmt.adapt_by_epoch(
                model, [example], feedback, **PLAIN | {"average": average, "adagrad": adagrad}
            )
        ]
        for average in (False, True)
    )
    assert plain[0] != plain[-1]
    for steps, weights in enumerate(averaged, start=1):
        mean = {name: sum(w.get(name, 0) for w in plain[:steps]) / steps for name in weights}
        assert weights == pytest.approx(mean)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("k", [1, 200])
@pytest.mark.parametrize("learner", LEARNERS)
def test_equal_scores_cause_no_division_by_zero(learner, k):
    model, example, feedback = random_problem(3, weights={})
    assert set(model.kbest(SOURCE, k).scores) == {0}
    settings = PLAIN | {"scale_scores": True, "k": k}
    weights = gmt.adapt(model, [example], feedback, learner=learner, **settings).weights
    assert all(map(math.isfinite, weights.values()))
    assert bool(nonzero(weights)) == (k > 1)


@pytest.mark.parametrize("grow", [False, True])
@pytest.mark.parametrize("learner", LEARNERS)
def test_adapting_learns_the_right_sense_and_leaves_its_model_unchanged(learner, grow, tmp_path):
    model, examples = general_model(), examples_with("erhebung", "elevation")
    model.save(tmp_path / "before")
    before = model.kbest("der erhebung ist groß").cdec_lines(0)
    adapted = gmt.adapt(model, examples, exact_match, learner=learner, **PLAIN | {"grow": grow})
    model.save(tmp_path / "after")
    assert model.translate("der erhebung ist groß") == "the survey is big"
    assert adapted.translate("der erhebung ist groß") == "the elevation is big"
    assert model.kbest("der erhebung ist groß").cdec_lines(0) == before
    assert contents(tmp_path / "before") == contents(tmp_path / "after")


class SecretReference(gmt.Example):
    def __getattribute__(self, name):
        assert name != "reference", "the reference was read"
        return super().__getattribute__(name)


@pytest.mark.parametrize("grow", [False, True])
def test_exec_never_reads_a_reference(grow):
    examples = [
        SecretReference(e.source, e.answer, e.reference)
        for e in examples_with("erhebung", "elevation")
    ]
    adapted = gmt.adapt(general_model(), examples, exact_match, learner="exec", grow=grow, k=50)
    assert adapted.weights != general_model().weights
    with pytest.raises(AssertionError, match="the reference was read"):
        gmt.adapt(general_model(), examples, exact_match, learner="rebol", grow=grow)


def test_rampion_never_asks_for_feedback():
    judge = Recorder(exact_match)
    gmt.adapt(general_model(), examples_with("see", "sea"), judge, learner="rampion", epochs=1)
    assert judge.asked == []


def test_empty_and_overlong_sources_are_left_out_and_keep_their_place():
    (example,) = examples_with("see", "lake", ["alt"])
    examples = [gmt.Example(" "), example, gmt.Example("see " * 100_000)]
    (epoch,) = gmt.adapt_by_epoch(general_model(), examples, exact_match, epochs=1)
    assert epoch.translations == ["", example.answer, ""]


def test_feedback_that_approves_nothing_is_pointed_out(caplog):
    examples = examples_with("see", "lake")
    gmt.adapt(general_model(), examples, exact_match, epochs=2)
    assert not caplog.records
    gmt.adapt(general_model(), examples, lambda _, text: text.startswith("The"), epochs=2)
    (warning,) = caplog.messages
    assert "approved no translation" in warning


class TooFewVerdicts:
    def approve_all(self, example, translations):
        return []


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"learner": "mira"}, "one of exec, rampion, rebol"),
        ({"feedback": None}, "rebol needs feedback"),
        ({"feedback": lambda *_: None}, "True, False or a finite number, not None"),
        ({"feedback": lambda *_: math.nan}, "True, False or a finite number, not nan"),
        ({"feedback": TooFewVerdicts()}, "0 verdicts on 1"),
        ({"examples": []}, "no example"),
        ({"examples": ["der see"]}, "example 1: expected an Example"),
        ({"examples": [gmt.Example("der see")], "learner": "rampion"}, "1: it has no reference"),
        ({"examples": [gmt.Example(None)]}, "example 1: the source is None"),
        ({"examples": [gmt.Example("der see", reference=math.nan)]}, "example 1: the reference"),
        ({"epoch": 3}, "no setting epoch"),
        ({"epochs": 0}, "at least 1"),
        ({"k": 0}, "k must be"),
        ({"learning_rate": math.nan}, "learning_rate must be"),
        ({"approved": "both"}, "join or replace"),
    ],
)
def test_mistakes_are_named(changes, message):
    arguments = {"examples": examples_with("see", "lake"), "feedback": exact_match} | changes
    with pytest.raises(gmt.InputError, match=message):
        gmt.adapt(general_model(), **arguments)


@pytest.mark.parametrize("seed", range(3))
def test_without_references_no_dense_weight_gets_weaker(seed):
    model, example, _ = random_problem(seed, weights={"F": 1.0, "G": -0.5})
    worst = model.kbest(SOURCE, 40).texts[-1]
    examples = [gmt.Example(example.source, answer=worst)]
    settings = PLAIN | {"learner": "exec", "margin": 50.0, "k": 40, "dense_rate": 1.0}
    free, held = (
        gmt.adapt(model, examples, exact_match, **settings | {"hold_dense": hold}).weights
        for hold in (False, True)
    )
    assert free["F"] < 1 or free["G"] > -0.5
    assert held["F"] >= 1 - 1e-9 and held["G"] <= -0.5 + 1e-9


@pytest.mark.parametrize("seed", range(3))
def test_an_anchor_is_the_starting_translation_as_a_reference(seed):
    model, example, feedback = random_problem(seed)
    settings = PLAIN | RULES["margin"]
    anchored = gmt.adapt(
        model, [example], feedback, learner="exec", **settings | {"anchor_weight": 2}
    )
    referenced = [gmt.Example(example.source, example.answer, model.translate(example.source))]
    expected = gmt.adapt(model, referenced, feedback, **settings | {"cost_weight": 2})
    assert anchored.weights == expected.weights != model.weights
