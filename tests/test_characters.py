import runpy
from pathlib import Path

import pytest

import groundmt as gmt

WORDS = ["Fluſs", "ſee", "Haus", "eſel", "Inſel", "laſſen", "Waſſer", "es", "Roſe", "öl"]
LINES = [f"{first} {second}" for first in WORDS for second in WORDS]


def modern(line):
    return line.replace("ſ", "s")


@pytest.fixture(scope="module")
def model():
    return gmt.train([(line, modern(line)) for line in LINES], tokenizer="characters")


def test_case_spaces_and_unknown_characters_come_through(model, tmp_path):
    model.save(tmp_path)
    line = "Waſſer\tRoſe? Z▁ ||| q\u0308"
    assert gmt.load(tmp_path).translate([line, " "]) == [modern(line), ""]
    assert model.explain(line).text == model.kbest(line).texts[0] == modern(line)
    assert model.kbest(line, 1).cdec_lines(0).split(" ||| ")[1].endswith("\\||| q\u0308")
    assert model.translate("o\u0308l", tokenized=True) == "▁ ö l ▁"
    assert model.decoder.language_models["LanguageModel"].order == 7


def test_paragraphs_are_learned_and_translated_in_pieces(caplog):
    paragraph = " ".join(LINES)
    model = gmt.train([(paragraph, modern(paragraph))], tokenizer="characters", tune=False)
    lines = [f"{paragraph} {paragraph}", "Roſe", "", "X" * 2100]
    assert model.translate(lines) == list(map(modern, lines))
    assert model.explain(paragraph).text == modern(paragraph)
    assert not caplog.text


def test_the_example_beats_copying(public_data):
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples/old_spelling.py"))
    scores = example["main"](training_lines=520)
    assert scores["copying"][0] < 85 < 95 < scores["model"][0]
