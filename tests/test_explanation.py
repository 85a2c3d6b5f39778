import json

import pytest
from hypothesis import given

import groundmt as gmt
from groundmt import testing

RULES = [
    "[X] ||| [X,1] von [X,2] ||| [X,2] 's [X,1] ||| f=1 ||| 1-1",
    "[X] ||| die hauptstadt ||| capital ||| f=1 ||| 1-0",
]


def model():
    return gmt.Model(gmt.Decoder(gmt.Grammar(RULES), (), {"f": 1, "PassThrough": -1}))


def test_links_and_spans_follow_the_reordering():
    explanation = model().explain("Die Hauptstadt von Texas?")
    assert (explanation.source, explanation.text) == (
        "die hauptstadt von texas",
        "texas 's capital",
    )
    assert explanation.links == [(1, 2), (2, 1), (3, 0)]
    spans = [(applied.rule.label, applied.start, applied.end) for applied in explanation.rules]
    assert spans == [("S", 0, 4), ("X", 0, 4), ("X", 0, 2), ("X", 3, 4)]
    assert explanation.score == pytest.approx(1)


def test_a_batch_is_explained_and_listed_as_its_sentences_are():
    sentences = ["Die Hauptstadt von Texas?", "", "Texas " * 1001, "von Utah"]
    assert model().explain_all(iter(sentences)) == list(map(model().explain, sentences))
    assert list(map(len, model().kbest_all(iter(sentences), 1))) == [1, 0, 0, 1]
    with pytest.raises(gmt.InputError, match="explain takes a single one"):
        model().explain_all("Texas")


def test_a_long_stream_keeps_its_order():
    numbers = list(map(str, range(2500)))
    assert model().decoder.translate(iter(numbers)) == numbers


@given(testing.decoding_problems())
def test_the_rules_derive_the_source_and_the_translation(problem):
    tuned = gmt.Model(problem.decoder(), gmt.Tokenizer("none"))
    explanation = tuned.explain(problem.sentence)
    rules = iter(explanation.rules)

    def derive():
        applied = next(rules)
        gaps = {s: derive() for s in applied.rule.source if isinstance(s, gmt.Gap)}
        source, target = (
            [word for s in side for word in (gaps[s][n] if s in gaps else [s])]
            for n, side in enumerate([applied.rule.source, applied.rule.target])
        )
        assert source == problem.sentence.split()[applied.start : applied.end]
        return source, target

    assert explanation.text == tuned.translate(problem.sentence)
    if explanation.score is not None:
        assert derive() == (problem.sentence.split(), explanation.text.split())


def test_the_command_prints_a_line_for_each_line(cli, tmp_path):
    model().save(tmp_path)
    printed = cli("translate", tmp_path, "--explain", input="die hauptstadt\n\n").stdout
    first, empty = map(json.loads, printed.splitlines())
    assert first["rules"][1] == {"rule": RULES[1], "start": 0, "end": 2}
    assert (first["text"], first["links"], first["features"]["f"]) == ("capital", [[1, 0]], 1)
    assert (empty["text"], empty["score"], empty["rules"]) == ("", None, [])
