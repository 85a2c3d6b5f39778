import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import groundmt as gmt

ORIENTATIONS = [
    side + kind for side in ("Previous", "Next") for kind in ("Monotone", "Swap", "Discontinuous")
]
FEATURES = [
    *("f", "Distortion", "PassThrough", "PhrasePenalty", "WordPenalty"),
    *("LanguageModel", "LanguageModel2", *ORIENTATIONS),
]
numbers = st.integers(-8, 8).map(lambda n: n / 4)


def words(alphabet, least, most):
    return st.lists(st.sampled_from(alphabet), min_size=least, max_size=most).map(" ".join)


phrases = st.builds(
    gmt.Rule,
    words("abc", 1, 3),
    words("xyz", 0, 2),
    st.fixed_dictionaries({"f": numbers})
    | st.fixed_dictionaries(dict.fromkeys(["f", *ORIENTATIONS], numbers)),
)
tables = st.lists(phrases, min_size=2, max_size=7)
weights = st.fixed_dictionaries(dict.fromkeys(FEATURES, numbers))
texts = st.lists(words("xyzab", 1, 5), min_size=1, max_size=6)


def orders(rules, sentence, limit, covered=frozenset(), last_end=0):
    """Every way to cover the rest of the sentence, as (start, end, rule) in target order."""
    free = [n for n in range(len(sentence)) if n not in covered]
    if not free:
        yield []
    for start in free:
        for rule in rules:
            end = start + len(rule.source)
            if (
                tuple(sentence[start:end]) == rule.source
                and covered.isdisjoint(range(start, end))
                and abs(start - last_end) <= limit
                and (start == free[0] or end - free[0] <= limit)
            ):
                for rest in orders(rules, sentence, limit, covered | set(range(start, end)), end):
                    yield [(start, end, rule), *rest]


def brute_force(rules, sentence, limit, lms, weights):
    """Each translation's best score."""
    best = {}
    for order in orders(rules, sentence.split(), limit):
        text = " ".join(word for *_, rule in order for word in rule.target)
        values = Counter(PhrasePenalty=len(order), WordPenalty=-len(text.split()) / math.log(10))
        values.update(
            dict(
                zip(
                    ["LanguageModel", "LanguageModel2"],
                    (lm.score(text) for lm in lms),
                    strict=False,
                )
            )
        )
        for (start, end, rule), (last_start, last_end, last) in zip(
            order, [(None, 0, None), *order], strict=False
        ):
            kind = (
                "Monotone"
                if start == last_end
                else "Swap"
                if end == last_start
                else "Discontinuous"
            )
            values["Distortion"] -= abs(start - last_end)
            values[f"Previous{kind}"] += rule.features.get(f"Previous{kind}", 0)
            values[f"Next{kind}"] += last.features.get(f"Next{kind}", 0) if last else 0
            values.update({n: v for n, v in rule.features.items() if n not in ORIENTATIONS})
        score = sum(weights.get(name, 0) * value for name, value in values.items())
        best[text] = max(score, best.get(text, -math.inf))
    return best


def copies(sentence):
    return [gmt.Rule(word, word, {"PassThrough": 1}) for word in set(sentence.split())]


def decoder(rules, lms=(), weights=None, **settings):
    exact = {"pop_limit": None, "table_limit": None, "phrase_penalty": True}
    settings = gmt.SearchSettings(search="stacks", **exact | settings)
    return gmt.Decoder(gmt.Grammar(rules), lms, weights, settings)


@given(
    tables,
    words("abc", 1, 5),
    st.integers(0, 5),
    st.lists(texts, max_size=2),
    weights,
    st.booleans(),
)
def test_without_pruning_it_finds_what_brute_force_does(
    rules, sentence, limit, corpora, weights, copy
):
    lms = [
        gmt.LanguageModel.train(corpus, order)
        for order, corpus in zip((3, 2), corpora, strict=False)
    ]
    expected = brute_force(rules + copies(sentence) * copy, sentence, limit, lms, weights)
    exact = decoder(rules, lms, weights, reordering_limit=limit, pass_through=copy)

    found = exact.kbest(sentence, 100_000)

    assert dict(zip(found.texts, found.scores, strict=True)) == pytest.approx(expected, abs=1e-3)
    for entry in found[:5]:
        own = sum(weights.get(name, 0) * value for name, value in entry.features.items())
        assert own == pytest.approx(entry.score, abs=1e-3)
    if expected:
        assert expected[exact.translate(sentence)] == pytest.approx(
            max(expected.values()), abs=1e-3
        )


@given(tables, words("abc", 1, 4), texts, weights, weights)
def test_the_lattice_holds_under_other_weights(rules, sentence, corpus, first, second):
    lms = [gmt.LanguageModel.train(corpus, 2)]
    expected = brute_force(rules + copies(sentence), sentence, 6, lms, second)

    best = decoder(rules, lms, first).forest(sentence).reweighted(second).best()

    assert best.score == pytest.approx(max(expected.values()), abs=1e-3)


@given(tables, words("abc", 1, 30), st.integers(0, 63), st.integers(1, 3), weights)
def test_however_narrow_the_beam_every_word_is_translated_once(
    rules, sentence, limit, beam, weights
):
    rules = [gmt.Rule(rule.source, rule.source, rule.features) for rule in rules]

    text = decoder(rules, (), weights, reordering_limit=limit, pop_limit=beam).translate(sentence)

    assert sorted(text.split()) == sorted(sentence.split())
    assert limit > 0 or text == sentence


def test_future_costs_keep_a_beam_of_one_from_doing_the_easy_word_first():
    rules = [gmt.Rule("hard", "H", {"f": -9}), gmt.Rule("easy", "E", {"f": -1})]
    narrow = decoder(rules, (), {"f": 1, "Distortion": 0.1}, pop_limit=1, pass_through=False)
    assert narrow.translate("hard easy") == "H E"


def test_the_table_limit_keeps_the_best_translations_and_the_copy():
    rules = [gmt.Rule("a", f"t{n}", {"f": n}) for n in range(1, 5)]
    assert decoder(rules, (), {"f": 1}, table_limit=2).kbest("a", 9).texts == ["t4", "t3", "a"]


def test_rules_with_gaps_are_left_out():
    assert (
        decoder(["[X] ||| a [X,1] ||| [1] z ||| f=9"], (), {"f": 1, "Distortion": 1}).translate(
            "a b"
        )
        == "a b"
    )


def test_the_longest_sentence_and_the_widest_jumps():
    sentence = " ".join(f"w{n}" for n in range(1000))
    wild = decoder([], (), {"Distortion": -1}, reordering_limit=63, pop_limit=2)
    assert sorted(wild.translate(sentence).split()) == sorted(sentence.split())
    assert wild.translate("") == ""


@pytest.mark.parametrize("limit", [-1, 64, None, 1.5])
def test_a_reordering_limit_out_of_range_is_refused(limit):
    with pytest.raises(gmt.InputError, match="reordering_limit must be from 0 to 63"):
        gmt.SearchSettings(reordering_limit=limit)
