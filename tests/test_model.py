import gzip
import json
import random
import shutil
import unicodedata
from contextlib import suppress
from dataclasses import replace
from functools import partial

import pytest
from hypothesis import given, settings

import groundmt as gmt
from groundmt import InputError, ModelError, testing
from test_model_kinds import trained

NOUNS = {"Fluss": "river", "See": "lake", "Berg": "mountain"}
ADJECTIVES = {"groß": "big", "schön": "pretty", "alt": "old"}
PAIRS = [
    (f"Der {nomen} ist {adjektiv}.", f"The {noun} is {adjective}.")
    for nomen, noun in NOUNS.items()
    for adjektiv, adjective in ADJECTIVES.items()
    if (noun, adjective) != ("lake", "pretty")
]
QUESTION, ANSWER = "Der See ist schön?", "The lake is pretty."


@pytest.fixture(scope="module")
def model():
    return gmt.train(PAIRS)


@pytest.fixture
def folder(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def listing(model, sentence=QUESTION):
    return model.kbest(sentence, 50).cdec_lines(0)


def test_a_new_sentence_is_translated_however_it_is_typed(model):
    forms = [QUESTION, unicodedata.normalize("NFD", QUESTION), " DER\xa0SEE\tIST  SCHÖN"]
    assert model.translate(forms) == [ANSWER] * 3
    assert model.kbest(QUESTION).texts[0] == ANSWER
    assert model.readable(QUESTION, model.forest(QUESTION).best().text) == ANSWER
    assert model.translate(iter(["", "?", "Der Mond ist alt"])) == ["", "", "The Mond is old."]


def test_capitals_take_the_commonest_spelling():
    pairs = [("Maße", "sizes")] * 2 + [("Masse", "mass"), ("Fluß", "stream"), ("größte", "biggest")]
    model = gmt.train([*pairs, *[("Fluss", "river")] * 2])
    for question in "Größte Maße, Fluss?", unicodedata.normalize("NFD", "„größte“ Essen"):
        assert listing(model, question.upper()) == listing(model, question)
    assert model.translate(["GRÖSSTE", "Masse"]) == ["biggest", "mass"]
    assert gmt.train(pairs, tokenizer="none").prepare("GRÖSSTE") == "GRÖSSTE"


def test_a_string_is_not_read_as_a_list_of_letters(model):
    with pytest.raises(InputError, match="list of sentences"):
        model.kbest_all(QUESTION)
    with pytest.raises(InputError, match="read_parallel"):
        gmt.train("train.de")


@pytest.mark.parametrize("sentence", [None, float("nan"), b"See", ["See"], "See\udcff"])
def test_what_is_no_text_is_refused(model, sentence):
    for call in model.explain, lambda text: model.translate([text]), partial(model.force, "See"):
        with pytest.raises(InputError, match=r"as a string|surrogate"):
            call(sentence)
    with pytest.raises(InputError, match="pair 2: "):
        gmt.train([("ja", "yes"), ("nein", sentence)])


@pytest.mark.parametrize("pairs", [{"ja": "no"}, [("a", "b", "c")], [{"de": "ja", "en": "yes"}]])
def test_what_is_no_pair_is_refused(pairs):
    with pytest.raises(InputError, match="pair 1: expected a source and a target"):
        gmt.train(pairs)


def test_other_weights_make_another_model(model):
    model.weights["PassThrough"] = 100
    assert model.with_weights({"PassThrough": 1}).translate(QUESTION) == "Der See ist schön."
    assert model.translate(QUESTION) == ANSWER


def test_the_commands_give_what_python_gives_on_any_threads(model, folder, cli, tmp_path):
    sources, targets = zip(*PAIRS, strict=True)
    (tmp_path / "de.gz").write_bytes(gzip.compress("\r\n".join(sources).encode("utf-8-sig")))
    (tmp_path / "en").write_text("\n".join(targets) + "\n")
    for threads in 1, 3:
        files = "--source", tmp_path / "de.gz", "--target", tmp_path / "en"
        cli("train", *files, "--out", tmp_path / "new/model", "--threads", threads)
        assert contents(tmp_path / "new/model") == contents(folder)
    long = " ".join(["see"] * 100_000)
    lines = f"{QUESTION}\r\n\r\n{long}\r\n{QUESTION}"
    assert cli("translate", folder, input=lines).stdout == f"{ANSWER}\n\n{long}\n{ANSWER}\n"
    kbest = model.kbest(QUESTION, 50)
    result = cli("translate", folder, "--kbest", 50, input=lines)
    assert result.stdout == kbest.cdec_lines(0) + kbest.cdec_lines(3)


def test_awkward_words_survive_training_and_the_folder(tmp_path):
    words = testing.AWKWARD_WORDS
    pairs = [(word, other) for word, other in zip(words, reversed(words), strict=True)]
    model = gmt.train(pairs * 3, tokenizer="none")
    features = [name for word in words for name in sparse_names(model, word)]
    model.with_weights(model.weights | dict.fromkeys(features, 0.01)).save(tmp_path / "model")
    loaded = gmt.load(tmp_path / "model")
    assert loaded.translate(words) == list(reversed(words))
    assert loaded.weights.keys() == {*model.weights, *features}


def sparse_names(model, word):
    decoder = gmt.Decoder(model.decoder.rules, settings=gmt.SearchSettings(sparse_features=True))
    return [name for name in decoder.kbest(word, 5).feature_names if ":" in name]


@settings(max_examples=25)
@given(testing.decoding_problems(testing.AWKWARD_WORDS, testing.AWKWARD_WORDS, min_words=2))
def test_any_decoder_survives_saving(tmp_path_factory, problem):
    model = gmt.Model(problem.decoder(), gmt.Tokenizer("none"))
    model.save(folder := tmp_path_factory.mktemp("model"))
    assert listing(gmt.load(folder), problem.sentence) == listing(model, problem.sentence)


def test_unusable_pairs_are_counted_and_the_rest_learned(caplog):
    model = gmt.train([*PAIRS, ("", "x"), ("y", "?"), ("wort " * 100_000, "word")])
    assert model.translate(QUESTION) == ANSWER
    assert "2 of 11 pairs" in caplog.text
    assert "1 of 11 pairs" in caplog.text


def test_one_pair_is_enough_at_any_order():
    assert gmt.train([("ja", "yes")], lm_order=9).translate("ja ja") == "yes yes"


@pytest.mark.parametrize("pairs", [[], [("", "x"), ("y", " ")]])
def test_training_on_nothing_is_refused(pairs):
    with pytest.raises(InputError, match="no sentence pair"):
        gmt.train(pairs)


def test_training_refuses_files_out_of_step_and_a_taken_folder(cli, tmp_path):
    (tmp_path / "de").write_text("a\nb\n")
    (tmp_path / "en").write_text("x\n")
    command = "train", "--source", tmp_path / "de", "--target", tmp_path / "en", "--out"
    assert "has 2 lines but" in cli(*command, tmp_path / "model", status=2).stderr
    assert "holds de" in cli(*command, tmp_path, status=2).stderr
    assert contents(tmp_path).keys() == {"de", "en"}


def test_a_model_can_replace_its_own_folder_and_outlives_its_origin(model, folder, tmp_path):
    loaded = gmt.load(folder)
    (folder / ".DS_Store").touch()
    loaded.with_weights({"Glue": 1}).save(folder)
    assert gmt.load(folder).weights == {"Glue": 1}
    loaded.save(tmp_path / "linked")
    assert (tmp_path / "linked/lm-1.bin").samefile(folder / "lm-1.bin")
    gmt.train([("ja", "yes")]).save(folder)
    loaded.save(tmp_path / "copied")
    shutil.rmtree(folder)
    for name in "linked", "copied":
        assert listing(gmt.load(tmp_path / name)) == listing(loaded) == listing(model)


def test_a_failed_save_leaves_the_earlier_model(model, folder):
    before = contents(folder)
    with pytest.raises(InputError, match="feature name"):
        model.with_weights({"two words": 1}).save(folder)
    assert contents(folder) == before
    assert list(folder.parent.iterdir()) == [folder]


def test_saving_destroys_nothing_else(model, folder, monkeypatch):
    (notes := folder / "notes.txt").write_text("mine")
    for path, message in (
        (folder, "holds notes"),
        (notes, "is a file"),
        (notes / "m", "cannot write"),
    ):
        with pytest.raises(InputError, match=message):
            model.save(path)
    assert notes.read_text() == "mine"
    notes.unlink()
    monkeypatch.chdir(folder)
    with pytest.raises(InputError, match="current folder"):
        model.save(".")


@pytest.mark.parametrize(
    "name", ["groundmt.json", "rules-1.index", "lm-1.bin", "weights.txt", "restoration.json"]
)
@pytest.mark.parametrize("damage", ["missing", "cut", "foreign"])
def test_a_damaged_file_is_named(folder, name, damage):
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    if damage != "missing":
        (folder / name).write_bytes(content[:-15] if damage == "cut" else b"\x89PNG\r\n")
    with pytest.raises(ModelError, match=name):
        gmt.load(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "version 99"),
        ({"kind": "parser"}, "holds a parser"),
        ({"files": [[]]}, "damaged"),
        ({"rules": ["../model/rules-1.index"]}, "not among the files"),
        ({"rules": None}, "damaged"),
        ({"language_models": []}, "damaged"),
        ({"search": {"pop_limit": 0}}, "pop_limit"),
        ({"search": {"beam": 1}}, "beam"),
        ({"tokenizer": {"kind": "other"}}, "other"),
    ],
)
def test_a_changed_manifest_is_checked(folder, change, message):
    manifest = folder / "groundmt.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        gmt.load(folder)


def test_any_damage_to_any_file_is_a_model_error(tmp_path):
    whole = replace(trained("learned").with_glossary({"dog": "Köter"}), learned=(("a", "b"),))
    whole.save(tmp_path / "model")
    choose = random.Random(0)
    for name, content in contents(tmp_path / "model").items():
        places = [0, 1, len(content) - 2, *choose.choices(range(len(content) - 1), k=12)]
        damaged = [content[:place] for place in places]
        if name not in ("groundmt.json", "weights.txt"):
            damaged += [content[:n] + bytes([content[n] ^ 1]) + content[n + 1 :] for n in places]
        for wrong in damaged:
            (tmp_path / "model" / name).write_bytes(wrong)
            with pytest.raises(ModelError, match=name):
                gmt.load(tmp_path / "model")
        (tmp_path / "model" / name).write_bytes(content)


def test_a_manifest_with_any_wrong_value_is_refused_or_works(tmp_path):
    trained("reverse").save(tmp_path)
    manifest = json.loads((tmp_path / "groundmt.json").read_text())
    for table in manifest, *(value for value in manifest.values() if isinstance(value, dict)):
        for key, value in list(table.items()):
            for table[key] in None, True, -1, 10**30, 0.5, "", "\0", "\ud800", [], [1], {"x": 1}:
                (tmp_path / "groundmt.json").write_text(json.dumps(manifest))
                with suppress(ModelError, InputError):
                    assert isinstance(gmt.load(tmp_path).translate("The dog has seen."), str)
            table[key] = value


def test_weights_may_be_edited_or_replaced(folder):
    weights = folder / "weights.txt"
    weights.write_text(weights.read_text() + "Mine 2\n", newline="\r\n")
    assert gmt.load(folder).weights["Mine"] == 2
    weights.write_text("Glue 1")
    assert gmt.load(folder).weights == {"Glue": 1}


def test_the_command_refuses_a_folder_without_a_model(cli, tmp_path):
    assert "does not exist" in cli("translate", tmp_path / "modle", status=2).stderr
    assert "not a translation model" in cli("translate", tmp_path, status=2).stderr
