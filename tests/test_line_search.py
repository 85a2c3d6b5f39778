from fractions import Fraction
from itertools import combinations, pairwise
from math import inf, nan

import numpy as np
import pytest
from hypothesis import given, settings

from groundmt import InputError, bleu_from_statistics, line_search, optimize_weights
from groundmt.testing import tuning_sets, vectors


def score_of(features, statistics, weights):
    winners = [np.argmax(np.array(rows, object) @ weights) for rows in features]
    chosen = np.array([rows[winner] for rows, winner in zip(statistics, winners, strict=True)])
    return chosen.mean() if chosen.ndim == 1 else float(bleu_from_statistics(chosen.sum(axis=0)))


def steps_between_all_crossings(features, weights, direction):
    crossings = {Fraction(0)}
    for rows in features:
        for a, b in combinations(np.array(rows), 2):
            if (a - b) @ direction:
                crossings.add(Fraction(int((b - a) @ weights), int((a - b) @ direction)))
    edges = [min(crossings) - 2, *sorted(crossings), max(crossings) + 2]
    return [(left + right) / 2 for left, right in pairwise(edges)]


@settings(max_examples=200)
@given(tuning_sets(), vectors(), vectors())
def test_line_search_equals_brute_force(tuning_set, weights, direction):
    features, statistics = tuning_set
    found = line_search(features, statistics, weights, direction)

    def moved(step):
        return [w + Fraction(step) * d for w, d in zip(weights, direction, strict=True)]

    scores = []
    for step in steps_between_all_crossings(features, weights, direction):
        scores.append(score_of(features, statistics, moved(step)))
        (interval,) = (part for part in found.surface if part.start < step < part.end)
        assert interval.score == pytest.approx(scores[-1])
        for rows, envelope in zip(features, found.envelopes, strict=True):
            (segment,) = (part for part in envelope if part.start < step < part.end)
            model_scores = np.array(rows, object) @ moved(step)
            assert segment.candidate == np.argmax(model_scores)
            assert segment.intercept + step * segment.slope == pytest.approx(max(model_scores))
    assert found.score == pytest.approx(max(scores))
    assert score_of(features, statistics, moved(found.step)) == pytest.approx(found.score)


def test_the_lectures_two_sentences():
    features = [[[1, 0, -1], [0, 1, 0], [1, 0, 1]], [[1, 0, -2], [3, 0, 1], [2, 1, 2]]]
    found = line_search(features, [[0, 1, 0], [0, 0, 1]], [-1, 1, 0], direction=[0, 0, 1])
    assert (found.step, found.score) == (1, 1)
    assert found.surface == [(-inf, -2, 0), (-2, 0, 0.5), (0, 2, 1), (2, inf, 0.5)]


def test_the_plot_shows_each_envelope_and_the_surface(tmp_path):
    features = [[[1, 0, -1], [0, 1, 0], [1, 0, 1]], [[1, 0, -2], [3, 0, 1], [2, 1, 2]]]
    found = line_search(features, [[0, 1, 0], [0, 0, 1]], [-1, 1, 0], direction=[0, 0, 1])
    first, second, bottom = found.plot(steps=(-3, 3)).axes
    assert [[label.get_text() for label in panel.texts] for panel in (first, second)] == [
        ["0", "1", "2"],
        ["0", "2"],
    ]
    scores, edges, _ = bottom.patches[0].get_data()
    assert (scores.tolist(), edges.tolist()) == ([0, 0.5, 1, 0.5], [-3, -2, 0, 2, 3])
    line_search([[[1]]], [[0]], [1], [1]).plot().savefig(tmp_path / "flat.svg")
    with pytest.raises(InputError, match="0 to 1, without 2"):
        found.plot([2])
    with pytest.raises(InputError, match="the lower first"):
        found.plot(steps=(1, 1))


def test_an_unbounded_interval_gets_a_bounded_step():
    found = line_search([[[0, 0], [1, -2]]], [[0, 1]], [0, 1], direction=[1, 0])
    assert 2 < found.step <= 4


def test_lines_parallel_but_for_rounding_do_not_cross():
    features = [[[0, 0], [0.3, 1], [0.1 + 0.2, 0]]]
    assert line_search(features, [[0, 0, 1]], [0, 1], direction=[1, 0]).score == 0


def test_equal_model_scores_need_no_step():
    found = line_search([[[1, 2], [1, 2]]], [[0, 1]], [1, 1], direction=[1, 0])
    assert (found.step, found.surface) == (0, [(-inf, inf, 0)])


@given(tuning_sets(), vectors())
def test_optimizing_never_loses_and_stays_bounded(tuning_set, weights):
    best = optimize_weights(*tuning_set, weights, restarts=2)
    assert best.initial_score == pytest.approx(score_of(*tuning_set, weights))
    assert best.score == pytest.approx(score_of(*tuning_set, best.weights))
    assert best.score > best.initial_score or best.weights.tolist() == weights
    assert np.linalg.norm(best.weights) <= np.linalg.norm(weights) + 1 + 1e-9


@pytest.fixture(scope="module")
def hidden_model():
    """Lists whose right candidate is the best under some weights. The last feature is constant."""
    generator = np.random.default_rng(0)
    features = generator.normal(size=(40, 20, 5))
    features[:, :, -1] = np.arange(40)[:, None]
    scores = features @ [1, -2, 0.5, 3, 0]
    return features, scores == scores.max(axis=1, keepdims=True)


def test_optimizing_finds_hidden_weights_and_leaves_a_constant_feature(hidden_model):
    best = optimize_weights(*hidden_model, [1, 1, 1, -1, 0.7])
    assert best.initial_score < 0.2
    assert best.score == 1
    assert best.weights[-1] == 0.7


def test_only_the_seed_changes_the_result(hidden_model):
    one, three, other = (
        optimize_weights(*hidden_model, [1] * 5, seed=seed, threads=threads).weights.tolist()
        for seed, threads in [(0, 1), (0, 3), (1, 1)]
    )
    assert one == three != other


@pytest.mark.parametrize(
    ("features", "statistics", "message"),
    [
        ([], [], "no k-best lists"),
        ([[]], [[]], "sentence 0 is empty"),
        ([[[1, 2]]], [], "1 sentences but statistics for 0"),
        ([[[1, 2, 3]]], [[1]], "a row of 2"),
        ([[[1, 2], [1]]], [[1, 0]], "dense array"),
        ([[[1, nan]]], [[1]], "finite"),
        ([[[1, 2]]], [[1, 0]], "each of 1 candidates"),
        ([[[1, 2]]], [[[-1] * 9]], "must be counts"),
        ([[[1, 2]], [[1, 2]]], [[1], [[1] * 9]], "gains and others BLEU"),
    ],
)
def test_bad_lists_are_refused(features, statistics, message):
    with pytest.raises(InputError, match=message):
        optimize_weights(features, statistics, [1, 1])
