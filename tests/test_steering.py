"""Forced decoding, glossaries and users' rule features, on both the chart and the stacks."""

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import groundmt as gmt
from groundmt import testing
from groundmt.translation.glossary import Glossary

searches = st.sampled_from(["chart", "stacks"])
both_searches = pytest.mark.parametrize("search", ["chart", "stacks"])

RULES = [
    "[X] ||| der ||| the ||| f=1",
    "[X] ||| rote ||| red ||| f=1",
    "[X] ||| fluss ||| river ||| f=1",
    "[X] ||| fluss ||| flow ||| f=2",
    "[X] ||| der rote fluss ||| the red river ||| f=9",
]


def decoder(search, weights=(), **options):
    weights = {"f": 1, "Distortion": 1, "PassThrough": -1, **dict(weights)}
    settings = gmt.SearchSettings(search=search, drop_words=True)
    return gmt.Decoder(gmt.Grammar(RULES), (), weights, settings, **options)


@given(testing.decoding_problems(max_words=4), searches, testing.sentences(testing.TARGET_WORDS))
def test_forcing_reaches_exactly_what_unpruned_search_does(problem, search, other):
    exact = replace(problem, ngrams={}).decoder(search=search, table_limit=None)
    entries = exact.kbest(problem.sentence, 100_000)
    scores = dict(zip(entries.texts, entries.scores, strict=True))
    narrow = problem.decoder(search=search, pop_limit=1, table_limit=1)

    for text in [*list(scores)[:: len(scores) // 5 + 1], other]:
        found = [(entry.text, entry.score) for entry in narrow.force(problem.sentence, text)]
        assert found == ([(text, pytest.approx(scores[text], abs=1e-3))] if text in scores else [])


@both_searches
def test_forcing_refuses_an_overlong_translation(search):
    with pytest.raises(gmt.InputError, match="1000 words at most"):
        decoder(search).force("der", "the " * 1001)


@both_searches
def test_every_translation_has_the_glossary_term_whatever_the_weights(search):
    glossary = Glossary({"rote fluss": "rio tinto", "rote": "crimson"})
    steered = decoder(search, {"PassThrough": 50, "Drop": 50}, glossary=glossary)

    texts = steered.kbest("der rote fluss", 100).texts

    assert {"the rio tinto", "rio tinto"} <= set(texts)
    assert all("rio tinto" in text for text in texts)
    assert all("crimson" in text for text in steered.kbest("der rote see", 100).texts)


@both_searches
def test_the_language_model_chooses_among_a_terms_translations(search):
    lm = gmt.LanguageModel.train(["the stream", "a creek"], 2)
    glossary = Glossary([("fluss", "creek"), ("fluss", "stream")])
    steered = decoder(search, {"LanguageModel": 1}, glossary=glossary)
    assert steered.with_parts(steered.rules, [lm]).translate("der fluss") == "the stream"


def test_a_corpus_that_holds_a_marked_term_cannot_translate_it():
    glossary = Glossary({"fluss": "stream"})
    corpus = gmt.Extractor([glossary.mark("fluss")], ["flow"], [[(0, 0)]])
    assert gmt.Decoder(corpus, glossary=glossary).kbest("fluss", 9).texts == ["stream"]


@both_searches
def test_a_rule_feature_is_computed_once_per_rule_and_steers_the_search(search):
    calls = Counter()

    def flows(rule):
        calls[str(rule)] += 1  # `str` calls back into the native module
        return rule.target == ("flow",)

    plain = decoder(search)
    steered = plain.with_rule_features({"Flows": flows}).with_weights(
        {**plain.weights, "Flows": -5}
    )

    assert plain.translate("rote fluss") == "red flow"
    assert steered.translate(["rote fluss"] * 50, threads=2) == ["red river"] * 50
    assert steered.with_settings(pop_limit=5).force("fluss", "flow")[0].features["Flows"] == 1
    assert set(calls.values()) == {1}


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda rule: 1 / 0, "Mine raised ZeroDivisionError"),
        (lambda rule: float("nan"), "Mine gave nan, not a finite number"),
        (lambda rule: None, "Mine gave None"),
    ],
)
def test_a_failing_rule_feature_is_named_with_its_rule(function, message):
    with pytest.raises(gmt.InputError, match=rf"{message}.*on \[X\] \|\|\|"):
        decoder("chart", rule_features={"Mine": function}).translate("der")


@pytest.mark.parametrize(
    "text",
    [
        "Fluss\triver, big\r\n\r\nQuelle\tsource\t\r\n",
        '\ufeffFluss,"river, big"\nQuelle, source\n,\n',
        "Fluss;river, big\nQuelle;source",
    ],
)
def test_a_glossary_of_two_columns_needs_no_header(tmp_path, caplog, text):
    (tmp_path / "terms.csv").write_bytes(text.encode())
    assert gmt.read_glossary(tmp_path / "terms.csv") == [
        ("Fluss", "river, big"),
        ("Quelle", "source"),
    ]
    assert "first term is 'Fluss'" in caplog.text


@pytest.mark.parametrize("text", ["de,en\nFluss,river", "a,b,c", "a;b,c", "Fluss,river\nSee"])
def test_a_glossary_that_could_be_misread_needs_a_header(tmp_path, text):
    (tmp_path / "terms.csv").write_text(text)
    with pytest.raises(gmt.InputError, match="header row"):
        gmt.read_glossary(tmp_path / "terms.csv")


@pytest.mark.parametrize("name", ["Glue", "LanguageModel_OOV", "f"])
def test_a_rule_feature_cannot_take_the_name_of_another(name):
    rules, lm = gmt.Grammar(["[X] ||| a ||| b ||| f=1"]), gmt.LanguageModel.train(["b"])
    with pytest.raises(gmt.InputError, match=f"has a feature {name};"):
        gmt.Decoder(rules, lm, rule_features={name: lambda _: 1})
