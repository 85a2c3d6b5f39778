from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

import groundmt as gmt
from groundmt import testing
from tiny_world import contents, exact_match, examples_with, general_model

OPTIMIZERS = ["mert", "mira", "pro", "xbleu"]


def ambiguous_model():
    """Each word has a bad translation that F favours, and a good one that G does."""
    rules = [
        gmt.Rule(word, f"{word}{kind}", {"F": f, "G": g})
        for word in "abcde"
        for kind, f, g in (("-bad", 1, 0), ("-good", 0, 1))
    ]
    weights = {"F": 0.1, "G": 0.05, "PassThrough": -1}
    return gmt.Model(gmt.Decoder(gmt.Grammar(rules), (), weights), gmt.Tokenizer("none"))


def wanted(kinds):
    sources = [" ".join("abcdeabcd"[start : start + 4]) for start in range(5)] * 4
    return [
        gmt.Example(
            source, reference=" ".join(f"{w}-{kinds.get(w, 'good')}" for w in source.split())
        )
        for source in sources
    ]


def is_right(model, examples):
    return [model.translate(e.source) == e.reference for e in examples]


@pytest.mark.parametrize("metric", ["bleu", "chrf", lambda e, text: text.count("good")])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_tuner_finds_the_weights_for_every_metric(optimizer, metric):
    model, examples = ambiguous_model(), wanted({})
    before = model.weights
    tuned = gmt.tune(model, examples, optimizer=optimizer, metric=metric, iterations=3)
    assert not any(is_right(model, examples)) and all(is_right(tuned, examples))
    assert model.weights == before
    sizes = [np.median([abs(each[name]) for name in before]) for each in (before, tuned.weights)]
    assert 0.7 < sizes[1] / sizes[0] < 1.42


@pytest.mark.parametrize("optimizer", OPTIMIZERS[1:])
def test_sparse_features_learn_what_dense_ones_cannot(optimizer):
    model, examples = ambiguous_model(), wanted({"b": "bad", "d": "bad"})
    dense, sparse = (
        gmt.tune(model, examples, optimizer=optimizer, sparse_features=on, iterations=4)
        for on in (False, True)
    )
    assert not any(is_right(dense, examples)) and all(is_right(sparse, examples))
    assert not any(name.startswith("R:") for name in dense.weights)


def test_sparse_weights_that_are_not_tuned_keep_their_proportions():
    model = ambiguous_model()
    model = model.with_weights(model.weights | {"R:X:b:b-bad": 2.0, "R:X:d:d-bad": 1.0})
    examples = wanted({"b": "bad", "d": "bad"})
    tuned = gmt.tune(model, examples)
    assert all(is_right(tuned, examples))
    assert tuned.weights["R:X:b:b-bad"] == pytest.approx(2 * tuned.weights["R:X:d:d-bad"])


def test_envelopes_reach_what_short_lists_lack():
    model, examples = ambiguous_model(), wanted({})
    model = model.with_weights(model.weights | {"PassThrough": -100})
    plain, whole = (gmt.tune(model, examples, k=1, envelopes=on) for on in (False, True))
    assert not any(is_right(plain, examples)) and all(is_right(whole, examples))


def test_a_metric_function_gets_readable_text(monkeypatch):
    monkeypatch.setattr(gmt.Model, "readable", lambda model, source, text: f"{source}: {text}")
    seen = []
    gmt.tune(ambiguous_model(), [gmt.Example("a")], metric=lambda _, text: seen.append(text) or 0)
    assert sorted(seen) == ["a: a", "a: a-bad", "a: a-good"]


@pytest.mark.parametrize("envelopes", [False, True])
def test_a_phrase_based_model_is_tuned_with_its_own_settings(envelopes):
    chart, examples = ambiguous_model(), wanted({})
    decoder = chart.decoder.with_settings(search="stacks", reordering_limit=3)
    model = gmt.Model(decoder, chart.tokenizer).with_weights(chart.weights | {"Distortion": -0.1})
    assert model.translate("a b") == "b-bad a-bad"
    tuned = gmt.tune(model, examples, envelopes=envelopes)
    assert tuned.decoder.settings == decoder.settings and all(is_right(tuned, examples))


def test_feedback_serves_as_a_metric():
    examples = examples_with("erhebung", "elevation")
    tuned = gmt.tune(general_model(), examples, metric=exact_match)
    assert sum(is_right(tuned, examples)) > sum(is_right(general_model(), examples))


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_command_gives_the_same_model_on_any_threads(cli, tmp_path, optimizer):
    examples = wanted({})
    ambiguous_model().save(tmp_path / "model")
    (tmp_path / "source").write_text("".join(f"{e.source}\n" for e in examples) + "\n")
    (tmp_path / "first").write_text("".join(f"{e.reference}\n" for e in examples) + "\n")
    (tmp_path / "second").write_text("other words\n" * len(examples) + "\n")
    files = "--source", tmp_path / "source", "--reference", tmp_path / "second"
    options = "--reference", tmp_path / "first", "--optimizer", optimizer, "--iterations", 2
    cli("tune", tmp_path / "model", *files, *options, "--threads", 1, "--out", tmp_path / "one")
    both = [gmt.Example(e.source, reference=["other words", e.reference]) for e in examples]
    tuned = gmt.tune(ambiguous_model(), both, optimizer=optimizer, iterations=2, threads=3)
    tuned.save(tmp_path / "three")
    assert contents(tmp_path / "one") == contents(tmp_path / "three")
    assert all(is_right(tuned, examples))


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_nothing_to_gain_changes_no_translation(optimizer):
    model = ambiguous_model()
    tuned = gmt.tune(model, [gmt.Example("a b", reference="z")], optimizer=optimizer)
    assert tuned.weights == model.weights


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"optimizer": "adam"}, "one of mert, mira"),
        ({"metric": "ter"}, "bleu, chrf or a function"),
        ({"metric": lambda example, text: float("nan")}, "a finite number"),
        ({"sparse_features": True}, "MERT cannot"),
        ({"examples": [gmt.Example("a")]}, "example 1: bleu needs a reference"),
        ({"examples": [("a", "b")]}, "example 1: expected an Example"),
        ({"examples": gmt.ParallelText([""], ["b"])}, "no sentence"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(gmt.InputError, match=message):
        gmt.tune(ambiguous_model(), **{"examples": wanted({})} | changes)


@given(lists=testing.tuning_sets(), weights=testing.vectors(3))
def test_the_expected_scores_gradient_equals_finite_differences(lists, weights):
    weights = np.array(weights) / 10

    def value(at):
        return gmt.expected_score(lists.features, lists.statistics, at)[0]

    slopes = [(value(weights + step) - value(weights - step)) / 2e-6 for step in 1e-6 * np.eye(3)]
    _, gradient = gmt.expected_score(lists.features, lists.statistics, weights)
    assert gradient == pytest.approx(slopes, abs=1e-5)


@given(
    st.text("abü 語", max_size=14), st.lists(st.text("abü 語", max_size=14), min_size=1, max_size=2)
)
def test_chrf_equals_sacrebleus(candidate, references):
    expected = sacrebleu.sentence_chrf(candidate, references).score
    assert gmt.sentence_chrf([candidate], *references).tolist() == pytest.approx([expected])


def test_the_expected_score_checks_its_lists_as_the_line_search_does():
    with pytest.raises(gmt.InputError, match="expected a row of 3 for each candidate"):
        gmt.expected_score([[[0, 1], [1, 0]]], [[0, 1]], [1, 1, 1])


@pytest.mark.parametrize("improve", [gmt.tune, partial(gmt.adapt, learner="rampion", epochs=1)])
def test_rules_are_kept_between_rounds_and_no_longer(improve, monkeypatch):
    events, keeping_rules = [], gmt.Decoder.keeping_rules

    @contextmanager
    def recorded(decoder):
        with keeping_rules(decoder):
            events.append(decoder.corpora)
            yield
        events.append("released")

    monkeypatch.setattr(gmt.Decoder, "keeping_rules", recorded)
    model = general_model()
    improve(model, examples_with("erhebung", "elevation"))
    assert events == [model.decoder.corpora, "released"]
