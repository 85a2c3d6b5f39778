import math
from collections import Counter, defaultdict
from itertools import groupby
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundmt import Extractor, Gap, InputError, testing
from test_extraction import (
    assert_same_rules,
    brute_force,
    count_matches,
    features_by_rule,
    phrase_pairs,
)

ORIENTATIONS = "Monotone", "Swap", "Discontinuous"


def split(pairs):
    return [(source.split(), target.split(), links) for source, target, links in pairs]


def exchanged(corpus):
    return [(target, source, [link[::-1] for link in links]) for source, target, links in corpus]


def words_of(side):
    return [word for word in side if not isinstance(word, Gap)]


def model_one(corpus):
    """The textbook's EM, for the target's words given the source's."""
    table = defaultdict(lambda: 1.0)
    for _ in range(5):
        counts, totals = Counter(), Counter()
        for source, target, _ in corpus:
            for e in target if source else ():
                evidence = sum(table[e, f] for f in [*source, None])
                for f in [*source, None]:
                    counts[e, f] += table[e, f] / evidence
                    totals[f] += table[e, f] / evidence
        table = {(e, f): count / totals[f] for (e, f), count in counts.items()}
    return Counter({(e, f): p for (e, f), p in table.items() if p >= 1e-4 or f is None})


def model_one_score(table, source, target):
    means = (mean(table[e, f] for f in [*words_of(source), None]) for e in words_of(target))
    return sum(math.log(max(value, 1e-7)) for value in means)


def linked_words(source, target, links):
    """Each target word, with the source words that it is linked to, or else with NULL."""
    for position, e in enumerate(target):
        if not isinstance(e, Gap):
            yield e, [source[i] for i, j in links if j == position] or [None]


def lexical_weight(corpus, source, target, links):
    seen = Counter((e, f) for pair in corpus for e, fs in linked_words(*pair) for f in fs)
    totals = Counter(f for _, f in seen.elements())
    totals.update(f for pair in exchanged(corpus) for f, es in linked_words(*pair) if es == [None])
    return sum(
        math.log(mean(seen[e, f] / totals[f] for f in fs))
        for e, fs in linked_words(source, target, links)
    )


def standard_features(corpus, tables, rule, count, matches):
    runs = (tuple(run) for is_gap, run in groupby(rule.target, is_a_gap) if not is_gap)
    occurrences = min(sum(count_matches(run, pair[1], 99) for pair in corpus) for run in runs)
    pair = rule.source, rule.target, rule.links
    return {
        "SourceGivenTarget": math.log(min(1, count / occurrences)),
        "TargetGivenSource": math.log(count / matches),
        "LexicalSourceGivenTarget": lexical_weight(exchanged(corpus), *exchanged([pair])[0]),
        "LexicalTargetGivenSource": lexical_weight(corpus, *pair),
        "ModelOneSourceGivenTarget": model_one_score(tables[1], rule.target, rule.source),
        "ModelOneTargetGivenSource": model_one_score(tables[0], rule.source, rule.target),
        "LowCount": -1 / count,
    }


def is_a_gap(symbol):
    return isinstance(symbol, Gap)


def phrases_of_pair(source, target, links, max_length, loose):
    """Each phrase pair's words and orientations, once for each place in the source."""
    phrases = list(phrase_pairs(source, target, links, max_length, loose))
    start, end = (range(0, 0),) * 2, (range(len(source), 0), range(len(target), 0))
    ends = {(f.stop, e.stop) for f, e in [*phrases, start]}
    starts = {(f.start, e.start) for f, e in [*phrases, end]}
    found = {}
    for f, e in phrases:
        swaps_back = any((f.stop, e.start) == (g.start, h.stop) for g, h in phrases)
        swaps_on = any((f.start, e.stop) == (g.stop, h.start) for g, h in phrases)
        previous = [(f.start, e.start) in ends, swaps_back, True].index(True)
        following = [(f.stop, e.stop) in starts, swaps_on, True].index(True)
        sides = tuple(source[f.start : f.stop]), tuple(target[e.start : e.stop])
        found.setdefault((f, sides), (previous, following))
    return [(sides, orientations) for (_, sides), orientations in found.items()]


def reordering_features(of_source, of_pair):
    features = {}
    for direction, prefix in enumerate(["Previous", "Next"]):
        for orientation, name in enumerate(ORIENTATIONS):
            share = 1 / 3
            for seen in of_source, of_pair:
                count = sum(each[direction] == orientation for each in seen)
                share = (count + 3 * share) / (len(seen) + 3)
            features[prefix + name] = math.log(share)
    return features


@settings(max_examples=120)
@given(testing.aligned_corpora(), st.sampled_from([7, 3, 2, 1]), st.booleans())
def test_phrases_and_their_features_equal_brute_force(pairs, max_length, loose):
    corpus, of_pair, of_source = split(pairs), defaultdict(list), defaultdict(list)
    for pair in corpus:
        for sides, orientations in phrases_of_pair(*pair, max_length, loose):
            of_pair[sides].append(orientations)
            of_source[sides[0]].append(orientations)
    options = {"max_length": max_length, "loose": loose, "sample_size": None}
    extractor = Extractor.of_phrases(*zip(*pairs, strict=True), **options)
    rules = [rule for part in extractor.stream_all_rules() for rule in part]
    assert sorted((rule.source, rule.target) for rule in rules) == sorted(of_pair)

    tables = model_one(corpus), model_one(exchanged(corpus))
    for rule in rules:
        seen = of_pair[rule.source, rule.target]
        matches = sum(count_matches(rule.source, pair[0], max_length) for pair in corpus)
        expected = standard_features(corpus, tables, rule, len(seen), matches)
        expected |= reordering_features(of_source[rule.source], seen)
        assert rule.features == pytest.approx(expected, abs=1e-4)


@settings(max_examples=40)
@given(testing.aligned_corpora(max_words=6), st.booleans())
def test_standard_features_of_hiero_rules_equal_brute_force(pairs, loose):
    corpus, limits = split(pairs), {"max_span": 15, "max_symbols": 5, "max_gaps": 2, "loose": loose}
    extractor = Extractor(*zip(*pairs, strict=True), features="standard", **limits)
    grammar, tables = extractor.rules_for(pairs[0].source), (corpus, exchanged(corpus))
    cdecs, tables = brute_force(corpus, corpus[0][0], **limits), [*map(model_one, tables)]
    assert features_by_rule(grammar).keys() == cdecs.keys()
    for rule in grammar:
        known = cdecs[rule.source, rule.target]
        counts = (round(10 ** known[name] - 1) for name in ("CountEF", "SampleCountF"))
        expected = standard_features(corpus, tables, rule, *counts)
        assert rule.features == pytest.approx(expected, abs=1e-4)


def test_a_sample_is_scaled_up_to_the_corpus():
    sources = ["a"] * 1000 + ["b"] * 3000
    extractor = Extractor.of_phrases(sources, ["x"] * 4000, [[(0, 0)]] * 4000, sample_size=100)
    shares = [math.exp(rule.features["SourceGivenTarget"]) for rule in extractor.rules_for("a b")]
    assert sorted(shares) == pytest.approx([0.25, 0.75], abs=0.02)


def test_a_saved_index_keeps_its_features_and_threads_change_no_byte(tmp_path):
    corpus = ["a b c", "b a"], ["z x y", "y x w"], [[(0, 1), (1, 2), (2, 0)], [(0, 0), (1, 1)]]
    for threads in 1, 3:
        extractor = Extractor.of_phrases(*corpus, name="Web", threads=threads)
        extractor.save(tmp_path / f"index{threads}")
    assert (tmp_path / "index1").read_bytes() == (tmp_path / "index3").read_bytes()
    found = features_by_rule(Extractor.load(tmp_path / "index1").rules_for("a b c"))
    assert_same_rules(found, features_by_rule(extractor.rules_for("a b c")))
    features = found[("a", "b"), ("x", "y")]
    assert features["Web"] == 1
    assert features["Web_LowCount"] == -1
    assert features["PreviousSwap"] > features["PreviousMonotone"]


def test_empty_and_very_long_pairs_give_finite_features():
    assert list(Extractor.of_phrases([], [], []).stream_all_rules()) == []
    long = " ".join(f"w{number}" for number in range(60_000))
    extractor = Extractor.of_phrases(["", long], ["x", long], [[], [(0, 0), (1, 1), (2, 2)]])
    (rule,) = extractor.rules_for("w1")
    assert rule.features["ModelOneTargetGivenSource"] == pytest.approx(math.log(1e-7))


@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (Extractor, {"features": "moses"}, "features must be cdec or standard"),
        (Extractor, {"reordering": True}, "max_gaps must be 0"),
        (Extractor.of_phrases, {"max_length": 21}, "max_length must be from 1 to 20"),
    ],
)
def test_impossible_settings_are_refused(make, options, message):
    with pytest.raises(InputError, match=message):
        make([], [], [], **options)
