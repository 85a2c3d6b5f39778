"""Folders that the first release wrote still open, and give what they gave then."""

from pathlib import Path

import pytest

import groundmt as gmt

STORED = Path(__file__).with_name("stored")
SOURCE, TARGET = "The wolf has heard a fox.", "Der Wolf hat einen Fuchs gehört."


@pytest.mark.parametrize(
    ("name", "score"), [("hiero", 0.29049), ("phrase", -0.00870), ("tree-to-string", -0.03909)]
)
def test_a_model_gives_the_same_translation_and_score(name, score, tmp_path):
    gmt.load(STORED / name).save(tmp_path / "again")
    for folder in STORED / name, tmp_path / "again":
        found = gmt.load(folder).explain(SOURCE)
        assert (found.text, found.score) == (TARGET, pytest.approx(score, abs=1e-4))


def test_a_model_keeps_its_glossary_and_learned_pairs():
    model = gmt.load(STORED / "hiero")
    assert (model.translate("lynx"), model.learned) == ("Luchs.", (("the dog", "der hund"),))


@pytest.mark.parametrize("method", ["grammar", "templates"])
def test_a_parser_gives_the_same_query(method):
    parser = gmt.load_parser(STORED / f"{method}-parser")
    assert parser.parse("What is the capital of Dorn?") == "answer(capital(stateid(dorn)))"


@pytest.mark.parametrize("name", ["reranker", "reranker-with-checksum"])
def test_a_reranker_makes_the_same_choice(name):
    reranker, texts = gmt.load_reranker(STORED / name), ["The river is far", "The lake is far"]
    assert reranker.best(["Der See ist so fern!"], [texts]) == ["The lake is far"]
