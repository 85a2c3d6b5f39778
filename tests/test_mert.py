from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundmt.errors import InputError
from groundmt.evaluation.bleu import bleu_statistics
from groundmt.learning.tuning.loop import decode_and_merge
from groundmt.learning.tuning.mert import mert as climb
from groundmt.learning.tuning.pool import Candidates, Pool
from groundmt.testing import vectors


def mert(decode, weights, iterations=15, **search):
    return decode_and_merge(decode, weights, partial(climb, **search), iterations=iterations)


def decoder_of(spaces, k, log=None):
    """Decodes each sentence's (features, gains) to its k best rows."""

    def decode(weights):
        if log is not None:
            log.append(weights)
        orders = [np.argsort(-(features @ weights), kind="stable")[:k] for features, _ in spaces]
        return [
            Candidates(f[order], g[order]) for (f, g), order in zip(spaces, orders, strict=True)
        ]

    return decode


def random_spaces(seed):
    random = np.random.default_rng(seed)
    return [(random.normal(size=(30, 3)), random.random(30)) for _ in range(6)]


def mean_gain(spaces, weights):
    return np.mean([gains[np.argmax(features @ weights)] for features, gains in spaces])


@given(seed=st.integers(0, 1000), k=st.integers(1, 5), iterations=st.integers(0, 4))
def test_returns_the_best_weights_that_it_decoded_with(seed, k, iterations):
    spaces, tried = random_spaces(seed), []
    tuning = mert(decoder_of(spaces, k, tried), [1, 0, 0], iterations=iterations, restarts=1)
    assert len(tried) <= iterations + 1
    assert tuning.scores == pytest.approx([mean_gain(spaces, weights) for weights in tried])
    assert tuning.score == max(tuning.scores)
    assert tuning.weights.tolist() == tried[tuning.scores.index(tuning.score)].tolist()


def test_it_reaches_candidates_that_the_first_lists_lack():
    spaces = [(features, features @ [-1, 2, 0.5]) for features, _ in random_spaces(0)]
    decode = decoder_of(spaces, 3)
    best = np.mean([gains.max() for _, gains in spaces])
    assert np.mean([np.max(gains) for _, gains in decode(np.array([1, 0, 0]))]) < best - 1
    assert mert(decode, [1, 0, 0]).score == pytest.approx(best)


def test_a_feature_that_never_varies_keeps_its_weight():
    spaces = [(np.column_stack([f, np.ones(30)]), g) for f, g in random_spaces(1)]
    tuning = mert(decoder_of(spaces, 5), [1, 0, 0, 0.25])
    assert tuning.score > tuning.scores[0]
    assert tuning.weights[3] == 0.25


def test_features_that_nearly_repeat_each_other_do_not_stall_it():
    mixing = np.array([[1, 1, 1], [0, 1e-3, 0], [0, 0, 1e-3]])
    spaces = [(features @ mixing, features @ [0, 2, -1]) for features, _ in random_spaces(4)]
    best = np.mean([gains.max() for _, gains in spaces])
    assert mert(decoder_of(spaces, 30), [1, 0, 0], restarts=0).score == pytest.approx(best)


def test_after_a_ruinous_step_it_takes_a_shorter_one_from_the_best_weights():
    starts, tried = [], []

    def optimize(pool, weights, seed):
        starts.append(weights.tolist())
        return np.array([0.0, 1.0])

    decode = decoder_of([(np.eye(2), np.array([1, 0]))], 2, tried)
    assert decode_and_merge(decode, [2, 0], optimize, iterations=2).scores == [1, 0, 1]
    assert starts == [[2, 0], [2, 0]]
    assert tried[-1].tolist() == [0.5, 0.5]


entries = st.lists(st.tuples(vectors(2), st.integers(0, 1)), max_size=6)


@given(st.lists(st.tuples(entries, entries), min_size=1, max_size=3))
def test_merging_keeps_the_first_of_equal_entries(sentences):
    older, newer = (
        Pool.of([Candidates([f for f, _ in rows], [g for _, g in rows]) for rows in lists])
        for lists in zip(*sentences, strict=True)
    )
    pool = older.merged(newer)
    found = zip(pool.sentences, map(tuple, pool.features.toarray()), pool.statistics, strict=True)
    every = [(n, tuple(f), g) for n, (old, new) in enumerate(sentences) for f, g in old + new]
    assert [(n, f, g) for n, f, (g,) in found] == list(dict.fromkeys(every))


def test_threads_do_not_change_the_weights():
    runs = [mert(decoder_of(random_spaces(2), 4), [1, 1, 1], threads=n) for n in (1, 3)]
    assert runs[0].weights.tolist() == runs[1].weights.tolist()


def test_empty_lists_are_left_out():
    empty, decode = Candidates([], []), decoder_of(random_spaces(3), 4)
    padded = mert(lambda weights: [empty, *decode(weights)], [1, 0, 0])
    assert padded.scores == mert(decode, [1, 0, 0]).scores
    assert mert(lambda _: [empty], [1, 2]).weights.tolist() == [1, 2]


def test_lists_of_bleu_statistics_are_scored_by_corpus_bleu():
    statistics = bleu_statistics(["a b c x y", "a b c d e"], "a b c d e")
    tuning = mert(decoder_of([(np.eye(2), statistics)], 2), [1, 0])
    assert tuning.scores[0] < 50
    assert tuning.score == pytest.approx(100)


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="iterations"):
        mert(lambda _: [], [1], iterations=-1)
    with pytest.raises(InputError, match="2 rows of features but 1"):
        mert(lambda _: [Candidates([[1], [2]], [1])], [1])
