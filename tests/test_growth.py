from dataclasses import replace

import pytest

import groundmt as gmt
from groundmt.learning.growth import _cover
from tiny_world import ADJECTIVES, exact_match, examples_with, general_model

SETTINGS = {"grow": True, "epochs": 2, "k": 50}
SUMMITS = examples_with("gipfel", "summit", ["groß", "schön", "alt", "neu"])
UNSEEN = "Der Gipfel ist fern?"


@pytest.fixture(scope="module")
def grown():
    return gmt.adapt(general_model(), SUMMITS, exact_match, **SETTINGS)


def test_growing_learns_a_word_that_the_corpus_lacks(grown):
    reweighted = gmt.adapt(general_model(), SUMMITS, exact_match, **SETTINGS | {"grow": False})
    assert reweighted.translate(UNSEEN) == "the gipfel is far"
    assert reweighted.learned == ()
    assert grown.translate(UNSEEN) == "the summit is far"


def test_a_phrase_based_model_grows_too_and_stays_one():
    model = replace(general_model(), decoder=general_model().decoder.with_settings(search="stacks"))
    grown = gmt.adapt(model, SUMMITS, exact_match, **SETTINGS)
    assert grown.decoder.settings.search == "stacks"
    assert grown.translate(UNSEEN) == "the summit is far"


def test_exec_grows_from_approved_translations_alone():
    examples = examples_with("erhebung", "elevation") + SUMMITS
    model = gmt.adapt(general_model(), examples, exact_match, learner="exec", trust=99, **SETTINGS)
    assert model.learned == tuple((example.source, example.answer) for example in examples[:5])


def test_a_grown_model_is_the_same_after_save_and_load(grown, tmp_path):
    grown.save(tmp_path / "grown")
    loaded = gmt.load(tmp_path / "grown")
    assert loaded.learned == grown.learned
    for sentence in UNSEEN, "der gipfel ist alt", "der schoen bergwald ist gross":
        assert loaded.kbest(sentence).cdec_lines(0) == grown.kbest(sentence).cdec_lines(0)


def test_adapting_again_keeps_what_was_learned_once(grown, tmp_path):
    grown.save(tmp_path / "grown")
    valleys = examples_with("tal", "valley")
    again = gmt.adapt(gmt.load(tmp_path / "grown"), valleys + SUMMITS[:1], exact_match, **SETTINGS)
    assert again.translate([UNSEEN, "der tal ist alt"]) == [
        "the summit is far",
        "the valley is old",
    ]
    assert len(again.learned) == len(SUMMITS) + len(valleys)
    assert len(again.decoder.rules) == len(again.decoder.language_models) == 2


def test_syntax_of_our_files_is_learned_as_ordinary_words(tmp_path):
    general = gmt.train([("a b", "x y"), ("a", "x")], tokenizer="none")
    examples = [gmt.Example(f"a\t||| {n}", reference=f"x\t[X,1] <s> = {n}") for n in range(6)]
    grown = gmt.adapt(general, examples, learner="rampion", **SETTINGS)
    grown.save(tmp_path / "grown")
    loaded = gmt.load(tmp_path / "grown")
    assert loaded.learned == grown.learned
    assert loaded.weights == grown.weights
    assert "x [X,1] <s> = 3" in loaded.kbest("a ||| 3").texts


@pytest.mark.parametrize("times", [1, 2])
def test_no_example_is_decoded_with_its_own_pair_or_a_twins(times, monkeypatch):
    """Each reference has a word of its own, which shows where its rules and n-grams are."""
    examples, own_words = [], {}
    for adjektiv in ADJECTIVES:
        for nomen in "gipfel", "tal", "hang":
            source = f"der {nomen} ist {adjektiv}"
            own_words[source] = [f"{nomen}{ADJECTIVES[adjektiv]}{twin}" for twin in "xy"]
            for typed, word in zip(
                [source, f"{source.title()}  ?"], own_words[source], strict=True
            ):
                examples.append(gmt.Example(typed, reference=f"the {word} is"))
    model = general_model()
    for _ in range(times - 1):
        model = gmt.adapt(model, examples, learner="rampion", **SETTINGS)

    def words_known_to(decoder):
        rules = [rule for part in decoder.rules for rule in part.rules_for(list(own_words))]
        in_rules = {word for rule in rules for word in rule.target}
        models, words = decoder.language_models.values(), sum(own_words.values(), [])  # noqa: RUF017
        in_models = {w for w in words for lm in models if lm.score(w) != lm.score("unheard")}
        return in_rules.intersection(words), in_models

    decoded, kbest = [], gmt.Decoder.kbest

    def spy(decoder, sentence, k):
        decoded.append((sentence, *words_known_to(decoder)))
        return kbest(decoder, sentence, k)

    monkeypatch.setattr(gmt.Decoder, "kbest", spy)
    # The second time, the twins that are left out live on in the model's learned pairs.
    again = examples[::times]
    adapted = gmt.adapt(model, again, learner="rampion", **SETTINGS)
    assert len(decoded) == SETTINGS["epochs"] * len(again)
    for source, in_rules, in_models in decoded:
        assert in_rules and in_models
        assert (in_rules | in_models).isdisjoint(own_words[source])
    assert list(map(len, words_known_to(adapted.decoder))) == [len(examples)] * 2


def test_a_copied_name_does_not_take_in_an_unaligned_neighbour():
    links = [(0, 0), (1, 1)]
    assert _cover(links, ["wiegt", "mochi"], ["does", "mochi", "weigh"]) == links
    assert _cover(links, ["wiegt", "brot"], ["does", "bread", "weigh"]) == [*links, (1, 2)]
