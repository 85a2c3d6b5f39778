import math
from collections import Counter
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import groundmt as gmt
from groundmt import Edge, Forest, Gap, testing
from groundmt.testing import GOAL


class Derivation(NamedTuple):
    text: str
    score: float
    features: dict
    nodes: list


def derivations(edges, node, weights):
    found = []
    for edge in (edge for edge in edges if edge.head == node):
        for parts in product(*(derivations(edges, tail, weights) for tail in edge.tails)):
            pieces = [parts[s.index - 1].text if isinstance(s, Gap) else s for s in edge.target]
            features = Counter(edge.features)
            for part in parts:
                features.update(part.features)
            features = {name: value for name, value in features.items() if value}
            score = sum(weights[name] * value for name, value in features.items())
            nodes = [node, *(below for part in parts for below in part.nodes)]
            found.append(Derivation(" ".join(filter(None, pieces)), score, features, nodes))
    return found


def log_sum(scores):
    return max(scores) + math.log(sum(math.exp(score - max(scores)) for score in scores))


def rows(entries):
    return Counter((e.text, e.score, frozenset(e.features.items())) for e in entries)


# The strategies' numbers add up exactly, so most of these comparisons need no tolerance.


@given(testing.edge_lists(), testing.weights(), st.integers(1, 20))
def test_viterbi_and_kbest_equal_brute_force(edges, weights, k):
    forest, expected = Forest(edges, GOAL, weights), derivations(edges, GOAL, weights)
    scores = sorted((derivation.score for derivation in expected), reverse=True)
    assert forest.best().score == scores[0]
    assert rows([forest.best()]) <= rows(expected)
    assert forest.kbest(k, distinct=False).scores.tolist() == scores[:k]
    assert rows(forest.kbest(1000, distinct=False)) == rows(expected)

    best = {d.text: d.score for d in sorted(expected, key=lambda derivation: derivation.score)}
    distinct = forest.kbest(1000)
    assert distinct.scores.tolist() == sorted(best.values(), reverse=True)
    assert {entry.text: entry.score for entry in distinct} == best
    assert rows(distinct) <= rows(expected)
    assert list(forest.kbest(k)) == distinct[:k]


@given(testing.edge_lists(), testing.weights())
def test_inside_outside_and_expectations_equal_brute_force(edges, weights):
    forest, whole = Forest(edges, GOAL, weights), derivations(edges, GOAL, weights)
    assert forest.count_derivations() == len(whole)
    assert set(forest.nodes) == {node for derivation in whole for node in derivation.nodes}
    for semiring, total in ("viterbi", max), ("log", log_sum), ("count", len):
        inside, outside = forest.inside(semiring), forest.outside(semiring)
        for node in forest.nodes:
            own = [derivation.score for derivation in derivations(edges, node, weights)]
            assert inside[node] == pytest.approx(total(own))
            uses = [d.score for d in whole for used in d.nodes if used == node]
            times = math.prod if semiring == "count" else sum
            assert times([inside[node], outside[node]]) == pytest.approx(total(uses), abs=1e-9)

    normaliser, expected = log_sum([d.score for d in whole]), forest.expected_features()
    for name in testing.FEATURES:
        mean = sum(math.exp(d.score - normaliser) * d.features.get(name, 0) for d in whole)
        assert expected.get(name, 0) == pytest.approx(mean, abs=1e-4)


@settings(max_examples=50)
@given(testing.forests(testing.AWKWARD_WORDS), testing.weights())
def test_reweighting_equals_building_anew_from_the_edges(forest, weights):
    before = list(forest.kbest(5))
    rebuilt = Forest(forest.edges[::-1], GOAL, weights).kbest(1000, distinct=False)
    assert rows(forest.reweighted(weights).kbest(1000, distinct=False)) == rows(rebuilt)
    assert list(forest.kbest(5)) == before


@settings(max_examples=50)
@given(testing.forests())
def test_a_lists_arrays_agree_with_its_entries(forest):
    kbest = forest.kbest(30)
    assert kbest.texts == [entry.text for entry in kbest]
    assert kbest.scores.tolist() == [entry.score for entry in kbest]
    for entry, row in zip(kbest, kbest.features.toarray(), strict=True):
        assert {n: v for n, v in zip(kbest.feature_names, row, strict=True) if v} == entry.features
    assert kbest[-1] == kbest[len(kbest) - 1]
    for index in len(kbest), -len(kbest) - 1:
        with pytest.raises(IndexError):
            kbest[index]


def test_a_rare_text_is_found_behind_countless_derivations_of_another():
    edges = [Edge(0, [], "x"), *(Edge(n + 1, [n], [Gap(1)]) for n in range(80) for _ in "ab")]
    edges += [Edge(GOAL, [80], [Gap(1)]), Edge(GOAL, [], "y", {"f": -1})]
    forest = Forest(edges, GOAL, {"f": 1})
    assert forest.count_derivations() == pytest.approx(2**80)
    assert forest.kbest(5).texts == ["x", "y"]


def test_a_goal_without_derivations_gives_an_empty_forest():
    forest = Forest([Edge(GOAL, ["missing"], [Gap(1)]), Edge("unused", [], "x")], GOAL)
    assert (forest.best(), forest.count_derivations(), forest.edges) == (None, 0, [])
    assert forest.inside() == forest.outside() == forest.expected_features() == {}
    kbest = forest.kbest(3)
    assert (kbest.texts, kbest.scores.shape, kbest.features.shape) == ([], (0,), (0, 0))
    assert kbest.cdec_lines(0) == ""


@pytest.mark.parametrize(
    ("edge", "message"),
    [
        (Edge(GOAL, [GOAL], [Gap(1)]), "cycle"),
        (Edge(GOAL, [0], "x"), "one gap for each tail"),
        (Edge(GOAL, [0], [Gap(0)]), "one gap for each tail"),
        (Edge(GOAL, [0, 0], [Gap(1), Gap(1)]), "one gap for each tail"),
        (Edge(GOAL, [], "x", {"f": math.nan}), "f is nan"),
    ],
)
def test_a_bad_edge_is_refused(edge, message):
    with pytest.raises(gmt.InputError, match=message):
        Forest([Edge(0, [], "x"), edge], GOAL)


def test_bad_arguments_are_refused():
    forest = Forest([Edge(GOAL, [], "x")], GOAL)
    for k in 0, 10**9:
        with pytest.raises(gmt.InputError, match="k must be"):
            forest.kbest(k)
    with pytest.raises(gmt.InputError, match="viterbi, log or count"):
        forest.inside("tropical")


@given(testing.edge_lists(), testing.weights(), testing.weights())
def test_the_envelope_equals_brute_force(edges, weights, direction):
    expected = derivations(edges, GOAL, weights)
    slopes = [derivation.score for derivation in derivations(edges, GOAL, direction)]
    lines = {(Fraction(d.score), Fraction(s)) for d, s in zip(expected, slopes, strict=True)}
    winners = []
    for intercept, slope in sorted(lines, key=lambda line: line[1]):
        crossings = [(s < slope, (i - intercept) / (slope - s)) for i, s in lines if s != slope]
        start = max((step for flatter, step in crossings if flatter), default=-math.inf)
        end = min((step for flatter, step in crossings if not flatter), default=math.inf)
        if start < end and intercept == max(i for i, s in lines if s == slope):
            winners.append((float(start), float(end), intercept, slope))

    envelope = Forest(edges, GOAL, weights).envelope(direction)
    assert [(s.start, s.end, s.intercept, s.slope) for s in envelope] == winners
    for segment in envelope:
        assert rows([segment.translation]) <= rows(expected)
        assert segment.translation.score == segment.intercept
        assert gmt.Weights(direction).dot(segment.translation.features) == segment.slope


def test_a_forest_without_derivations_has_no_envelope():
    assert Forest([], GOAL).envelope({"F": 1}) == []


def test_a_slice_searches_only_as_far_as_it_reads(monkeypatch):
    digits = [Edge("digit", [], str(n), {"f": -n}) for n in range(10)]
    number = Edge("top", ["digit"] * 3, [Gap(1), Gap(2), Gap(3)])
    forest = Forest([*digits, number], "top", {"f": 1})
    entries, whole = forest.kbest(500), list(forest.kbest(500))
    with monkeypatch.context() as patch:
        patch.setattr(type(entries), "__len__", None)
        assert entries[1:3] == whole[1:3]
    for part in slice(-3, 499), slice(5, 1, -1), slice(498, 900), slice(0), slice(None, -498):
        assert entries[part] == whole[part]
