import math
import threading
import time
from collections import Counter

import pytest

import groundmt as gmt
from groundmt import progress
from groundmt.concurrency import map_jobs
from groundmt.translation.decoder import is_sparse_feature as is_sparse
from tiny_world import exact_match, examples_with, general_model

EXAMPLES = examples_with("erhebung", "elevation") + examples_with("gipfel", "summit")
PLAIN = {"grow": False, "reach": True, "epochs": 1, "k": 50, "margin": 5.0, "learning_rate": 0.01}
# Two pull one way, and one the other.
FEW = [*EXAMPLES[:2], *examples_with("erhebung", "survey", ["fern"]), EXAMPLES[7]]


def weights_after(examples, model=None, **settings):
    return gmt.adapt(model or general_model(), examples, exact_match, **PLAIN | settings).weights


def mean(rows):
    return {name: sum(row.get(name, 0) for row in rows) / len(rows) for name in set().union(*rows)}


@pytest.mark.parametrize("learner", ["rebol", "exec", "rampion"])
def test_each_epoch_starts_every_shard_from_the_mean_of_their_weights(learner):
    model = general_model()
    for _ in range(2):
        shards = [weights_after([example], model, learner=learner) for example in FEW]
        assert shards[0] != shards[2]
        model = model.with_weights(mean(shards))
    assert weights_after(FEW, learner=learner, shards=4, epochs=2) == pytest.approx(model.weights)


@pytest.mark.parametrize("count", [1, 7, 10_000])
def test_the_sparse_features_with_the_greatest_l2_norm_over_the_shards_are_kept(count):
    shards = [weights_after([example]) for example in FEW]
    whole = {name: weight for name, weight in mean(shards).items() if weight}
    norms = {n: math.hypot(*(s.get(n, 0) for s in shards)) for n in whole if is_sparse(n)}
    kept = weights_after(FEW, shards=4, max_features=count)
    assert kept == pytest.approx({n: w for n, w in whole.items() if n in kept or n not in norms})
    chosen = [norm for name, norm in norms.items() if name in kept]
    assert sorted(chosen) == sorted(norms.values())[-count:]


def test_one_shard_that_keeps_all_features_is_online_learning():
    plain = gmt.adapt(general_model(), EXAMPLES, exact_match, epochs=3)
    mixed = gmt.adapt(general_model(), EXAMPLES, exact_match, epochs=3, max_features=10**6)
    assert mixed.weights == {name: weight for name, weight in plain.weights.items() if weight}
    assert mixed.learned == plain.learned


@pytest.mark.parametrize("learner", ["rebol", "exec", "rampion"])
def test_shards_learn_and_grow_whatever_the_threads(learner):
    def anywhere(example, translation):
        return exact_match(example, translation)

    anywhere.runs_anywhere = True
    settings = {"learner": learner, "shards": 3, "max_features": 20}
    one = gmt.adapt(general_model(), EXAMPLES, exact_match, threads=1, **settings)
    three = gmt.adapt(general_model(), EXAMPLES, anywhere, threads=3, **settings)
    assert one.weights == three.weights
    assert sum(map(is_sparse, one.weights)) <= 20
    assert one.learned
    assert one.translate(EXAMPLES[0].source) == EXAMPLES[0].answer


def test_shards_share_a_budget_evenly():
    asked = []
    judge = gmt.Judge(lambda example, _: asked.append(example.source) or False, budget=7)
    gmt.adapt(general_model(), FEW[:2], judge, shards=2)
    assert sorted(Counter(asked).values()) == [3, 4]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"shards": 0}, "at least 1"),
        ({"shards": 2.5}, "whole number"),
        ({"shards": 11}, "at most 10, the distinct sources"),
        ({"shards": 10**9}, "at most 10,000"),
        ({"max_features": 0}, "at least 1"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(gmt.InputError, match=message):
        weights_after(EXAMPLES * 2, **settings)


def test_a_reranker_refuses_shards():
    with pytest.raises(gmt.InputError, match="only for adapting a translation model"):
        gmt.train_reranker([["a", "b"]] * 2, FEW[:2], exact_match, shards=2)


def test_a_failure_stops_the_jobs_of_other_jobs():
    started = threading.Event()

    def endless(_):
        started.set()
        while True:
            progress.check_cancelled()
            time.sleep(0.01)

    def job(fails):
        if fails and started.wait():
            raise gmt.InputError("it failed")
        return map_jobs(endless, [0], threads=1)

    with pytest.raises(gmt.InputError, match="it failed"):
        map_jobs(job, [False, True], threads=2)
