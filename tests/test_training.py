import random
from itertools import product
from statistics import median

import pytest

import groundmt as gmt
from groundmt import InputError
from groundmt.training import pipeline
from groundmt.translation.initial_weights import STANDARD_HIERO_WEIGHTS
from groundmt.translation.training import INITIAL_WEIGHTS
from groundmt.translation.training import train as train_baseline

NOUNS = {"Fluss": "river", "See": "lake", "Berg": "mountain", "Wald": "forest", "Turm": "tower"}
ADJECTIVES = {"groß": "big", "schön": "pretty", "alt": "old", "neu": "new", "fern": "far"}
# Each pair has a word of its own, so a model shows which pairs it has seen.
PAIRS = [
    (f"Der {nomen} q{n} ist {adjektiv}.", f"The {NOUNS[nomen]} z{n} is {ADJECTIVES[adjektiv]}.")
    for n, (nomen, adjektiv, _) in enumerate(product(NOUNS, ADJECTIVES, range(32)))
]
DEV = gmt.ParallelText.from_pairs(random.Random(0).sample(PAIRS, 50))


@pytest.fixture
def tunings(monkeypatch):
    """The model and the examples of each call to `tune`."""
    calls = []

    def tune(model, examples, **settings):
        calls.append((model, examples))
        return model.with_weights(model.weights | {"Glue": 0.02})

    monkeypatch.setattr(pipeline.tuning, "tune", tune)
    return calls


def knows(model, word):
    return word in model.decoder.corpora[0].known_words.counts


def test_held_out_sources_are_unseen_in_tuning_and_learned_in_the_end(tunings):
    again = [(source.lower(), target.replace("The", "This")) for source, target in PAIRS]
    model = gmt.train(PAIRS + again, monolingual=[[target for _, target in PAIRS]])
    ((partial, examples),) = tunings
    assert len(examples) == len(PAIRS) // 10
    assert model.weights["Glue"] == 0.02
    for example in examples:
        word, answer = example.source.split()[2], example.reference[0].split()[2]
        assert len(example.reference) == 2
        assert knows(model, word) and not knows(partial, word)
        assert [answer in lm for lm in partial.decoder.language_models.values()] == [False] * 2
        assert [answer in lm for lm in model.decoder.language_models.values()] == [True] * 2


def test_the_seed_chooses_the_tuning_set(tunings):
    for seed in 1, 1, 2:
        gmt.train(PAIRS, seed=seed)
    first, same, other = (examples for _, examples in tunings)
    assert first == same != other


def test_a_given_tuning_set_is_kept_out_of_the_model_that_is_tuned(tunings):
    gmt.train(PAIRS, tune=DEV)
    ((partial, examples),) = tunings
    assert [example.source for example in examples] == DEV.sources
    assert not any(knows(partial, source.split()[2]) for source in DEV.sources)


def test_a_tiny_tuning_set_is_never_trusted_alone(tunings, caplog):
    tiny = [gmt.Example("Der See", reference="Lake")]
    assert gmt.train(PAIRS[:20], tune=tiny).weights == STANDARD_HIERO_WEIGHTS
    gmt.train(PAIRS, tune=tiny)
    ((_, examples),) = tunings
    assert (examples[:1], len(examples)) == (tiny, 81)
    assert "80 sentences were added" in caplog.text


@pytest.mark.parametrize("pairs", [PAIRS[:799], PAIRS[:20] * 50])
def test_a_small_or_repetitive_text_is_not_tuned(pairs, caplog):
    assert gmt.train(pairs).weights == STANDARD_HIERO_WEIGHTS
    assert "not tuned" in caplog.text


def test_the_papers_baseline_is_untuned_and_gives_tokens():
    model, baseline = gmt.train(PAIRS, tune=False), train_baseline(PAIRS)
    source, target = PAIRS[0]
    assert (model.weights, baseline.weights) == (STANDARD_HIERO_WEIGHTS, INITIAL_WEIGHTS)
    assert (model.translate(source), baseline.translate(source)) == (target, target[:-1].lower())


def test_monolingual_text_decides_between_translations():
    pairs = [("die Bank", "the bank"), ("die Bank", "the bench")]
    for word, other in ("bank", "bench"), ("bench", "bank"):
        model = gmt.train(pairs, monolingual=[[f"The {word}."] * 5 + [other]], lm_order=3)
        assert model.translate("die Bank") == f"the {word}"
        assert model.weights["LanguageModel2"] > 0


def test_the_command_tunes_as_python_does(cli, tmp_path):
    columns = {"de": 0, "en": 1}
    rarer = [(source, target.replace("The", "This")) for source, target in PAIRS[::3]]
    text, dev = PAIRS + rarer, rarer[::8]
    for name, pairs in ("train", text), ("dev", dev):
        for language, column in columns.items():
            lines = "".join(f"{pair[column]}\n" for pair in pairs)
            (tmp_path / f"{name}.{language}").write_text(lines, encoding="utf-8")
    command = "train", "--source", tmp_path / "train.de", "--target", tmp_path / "train.en"
    command += "--out", tmp_path / "model", "--tune-source", tmp_path / "dev.de"
    assert "both" in cli(*command, status=2).stderr
    command += ("--tune-reference", tmp_path / "dev.en") * 2
    cli(*command, "--monolingual", tmp_path / "train.en", "--threads", 3, "--seed", 4)
    examples = [gmt.Example(source, reference=[target] * 2) for source, target in dev]
    model = gmt.train(text, tune=examples, monolingual=[tmp_path / "train.en"], seed=4, threads=1)
    assert gmt.load(tmp_path / "model").weights == pytest.approx(model.weights)
    assert 0.005 < median(map(abs, model.weights.values())) < 0.08
    source = "Der See ist alt."
    assert gmt.train(text, tune=False).translate(source) == "The lake is old."
    assert model.translate(source) == "This lake is old."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "neural"}, "must be one of hiero"),
        ({"optimizer": "adam"}, "must be one of"),
        ({"lm_order": 0}, "order must be"),
        ({"monolingual": [["", "?"]]}, "monolingual text 1 has no words"),
        ({"tune": []}, "no sentences"),
        ({"tune": [gmt.Example("Ja", reference=" ")]}, "the tuning set: example 1: it has no"),
        ({"tune": ["Ja"]}, "expected an Example"),
        ({"tune": None}, "True, False or a tuning set"),
        ({"tune": gmt.ParallelText.from_pairs(PAIRS)}, "every training sentence"),
    ],
)
def test_mistakes_are_refused_before_aligning(options, message, monkeypatch):
    monkeypatch.delattr(pipeline, "AlignedCorpus")
    with pytest.raises(InputError, match=message):
        gmt.train(PAIRS, **options)
