import json
from dataclasses import replace

import pytest
from threadpoolctl import threadpool_limits

import groundmt as gmt
from groundmt import Hypothesis
from groundmt.learning.tuning import sheets
from tiny_world import ADJECTIVES, NOUNS, contents, exact_match

METHODS = [{"learner": name} for name in ("rebol", "exec", "rampion")] + [
    {"optimizer": name} for name in ("mert", "mira", "pro", "xbleu")
]


def case(nomen, adjektiv, hint=False):
    """The system puts the right noun second or third."""
    nouns = [noun for noun in NOUNS.values() if noun != NOUNS[nomen]][:3]
    nouns.insert(1 + len(adjektiv) % 2, NOUNS[nomen])
    texts = [f"The  {noun}'s so {ADJECTIVES[adjektiv]}!" for noun in nouns]
    right = next(text for text in texts if NOUNS[nomen] in text)
    hypotheses = [
        Hypothesis(text, -rank, {"Hint": float(text == right)} if hint else {})
        for rank, text in enumerate(texts)
    ]
    return hypotheses, gmt.Example(f"Der {nomen} ist so {adjektiv}!", right, right)


def cases(adjectives, hint=False):
    return zip(*(case(nomen, a, hint) for nomen in NOUNS for a in adjectives), strict=True)


LISTS, EXAMPLES = cases(["groß", "schön", "alt", "neu"])
SOURCES = [example.source for example in EXAMPLES]


@pytest.mark.parametrize("feedback", [None, exact_match])
@pytest.mark.parametrize("method", METHODS, ids=str)
def test_every_method_learns_to_pick_the_original_text_for_new_sentences(method, feedback):
    if feedback is None and method.get("learner") in ("rebol", "exec"):
        with pytest.raises(gmt.InputError, match="needs feedback"):
            gmt.train_reranker(LISTS, EXAMPLES, **method)
        return
    hint = method.get("optimizer") == "mert"
    reranker = gmt.train_reranker(*cases(list(ADJECTIVES)[:4], hint), feedback, **method)
    lists, examples = cases(["fern"], hint)
    assert reranker.best([e.source for e in examples], lists) == [e.answer for e in examples]


def test_a_tuner_spells_out_each_list_once(monkeypatch):
    spelled, sheets_of = [], sheets.sheets_of
    monkeypatch.setattr(sheets, "sheets_of", lambda *a: spelled.append(1) or sheets_of(*a))
    reranker = gmt.train_reranker(LISTS, EXAMPLES, optimizer="pro", iterations=3)
    assert reranker.best(SOURCES, LISTS) == [example.answer for example in EXAMPLES]
    assert len(spelled) == 1


@pytest.mark.parametrize("optimizer", ["mert", "mira", "pro", "xbleu"])
def test_a_tuner_sees_every_entry_of_a_text_that_is_listed_twice(optimizer):
    entries = [("wrong", 0, 0), ("right", -1, 0), ("right", -1.1, 1), ("wrong", -3, 0)]
    lists = [[Hypothesis(text, score, {"Hint": hint}) for text, score, hint in entries]] * 20
    examples = [gmt.Example("a", "right")] * 20
    settings = {"optimizer": optimizer, "word_features": False, "iterations": 1}
    reranker = gmt.train_reranker(lists, examples, exact_match, **settings)
    assert reranker.best(["a"], lists[:1]) == ["right"]


def test_a_tuners_weights_do_not_depend_on_the_threads_of_blas():
    """OpenBLAS shares out only vectors of over 10,000 numbers."""
    source = " ".join(f"s{n}" for n in range(50))
    lists = [[f"a{n} b{n} c{n} d e" for n in range(100)]]
    examples, weights = [gmt.Example(source, reference="a7 b7 c7 d e")], []
    # The first run loads scipy's own BLAS, which a limit reaches only then.
    for threads in 1, 1, 2:
        with threadpool_limits(threads):
            weights.append(gmt.train_reranker(lists, examples, optimizer="xbleu").weights)
    assert len(weights[0]) > 10_000
    assert weights[1] == weights[2]


def test_the_scale_and_direction_of_the_scores_do_not_matter(caplog):
    expected = gmt.train_reranker(LISTS, EXAMPLES, exact_match).best(SOURCES, LISTS)
    for factor in 1024, -0.125:
        lists = [[replace(h, score=h.score * factor - 2**30) for h in hs] for hs in LISTS]
        assert gmt.train_reranker(lists, EXAMPLES, exact_match).best(SOURCES, lists) == expected
        assert ("taken as costs" in caplog.text) == (factor < 0)


def test_with_nothing_learned_the_systems_order_stays():
    reranker = gmt.train_reranker(
        LISTS, EXAMPLES, lambda *_: True, learner="exec", anchor_weight=None
    )
    texts = ["z y", "a .", "z  y", "", "A.", "a."]
    for hypotheses in texts, [Hypothesis(text, 0.0) for text in texts]:
        assert [h.text for h in reranker.rerank("x", hypotheses)] == ["z y", "a .", "", "A."]
    assert reranker.best(["x", "y", ""], [[], ["b"]]) == ["", "b", ""]


def test_a_score_is_the_sum_of_the_documented_features():
    weights = {"Score": 1, "Given:F": 2, "Word:B": 4, "Bigram:a b": 8, "Pair:x b": 32}
    reranker = gmt.Reranker(weights | {"Length": 128}, {"Score": 2, "Length": 1}, True)
    best, _ = reranker.rerank("X y z w", [Hypothesis("c", 5), Hypothesis("a B", 3, {"F": 1})])
    assert best == Hypothesis("a B", -1 + 2 + 4 + 8 + 32 + 128, {"F": 1})


@pytest.mark.parametrize("method", [{"learner": "exec"}, {"optimizer": "pro"}], ids=str)
def test_a_budget_and_failures_leave_hypotheses_out(method, caplog):
    judge = gmt.Judge(lambda e, text: 1 / 0 if "forest" in text else text == e.answer, budget=31)
    assert len(gmt.train_reranker(LISTS, EXAMPLES, judge, **method).weights) > 1
    assert judge.calls == 31
    assert "the budget was spent" in caplog.text


def test_a_stored_reranker_is_the_same_and_damage_is_named(tmp_path):
    reranker = gmt.train_reranker(LISTS, EXAMPLES)
    reranker.save(tmp_path / "r")
    loaded = gmt.load_reranker(tmp_path / "r")
    assert loaded.rerank(SOURCES[0], LISTS[0]) == reranker.rerank(SOURCES[0], LISTS[0])
    for damage in '{"Score": 1', '{"Score": "x"}', "[1]":
        (tmp_path / "r" / "weights.json").write_text(damage)
        with pytest.raises(gmt.ModelError, match="damaged"):
            gmt.load_reranker(tmp_path / "r")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"lists": [(), *LISTS]}, "20 sentences but 21 lists; ids start at 0"),
        ({"lists": LISTS[1:]}, "20 sentences but 19 lists"),
        ({"lists": [hs[:1] for hs in LISTS]}, "no list has two"),
        ({"lists": ["text"] * 20}, "id 0: expected a list"),
        ({"lists": [["a", Hypothesis("b", 1)]] * 20}, "some have none"),
        ({"lists": [["a", "b " * 100_000]] * 20}, "the limit is 10,000"),
        ({"examples": [gmt.Example("a")] * 20}, "example 1: it has no reference"),
        ({"learner": "exec", "optimizer": "pro"}, "not both"),
        ({"optimizer": "mert", "word_features": True}, "MERT cannot"),
        ({"optimizer": "pro", "epochs": 3}, "no setting epochs"),
        ({"optimizer": "pro", "feedback": exact_match, "metric": "chrf"}, "leave out the metric"),
        ({"grow": True}, "no setting grow"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(gmt.InputError, match=message):
        gmt.train_reranker(**{"lists": LISTS, "examples": EXAMPLES} | changes)


def test_the_commands_do_what_the_calls_do(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nbest = "".join(gmt.moses_lines(entries, n, []) for n, entries in enumerate(LISTS))
    files = {"nbest": nbest, "de": "\n".join(SOURCES)}
    files["answers"] = "\n".join(json.dumps(example.answer) for example in EXAMPLES)
    files["mine.py"] = "def good(example, text): return text == example.answer"
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    train = "rerank train --nbest nbest --source de --answers answers --task mine:good --cache c"
    assert "0 from the cache" in cli(*train.split(), "--out", "out").stderr
    assert "Feedback: 0 calls" in cli(*train.split(), "--out", "out").stderr
    reranker = gmt.train_reranker(
        LISTS, [replace(e, reference=None) for e in EXAMPLES], exact_match
    )
    reranker.save("called")
    assert contents(tmp_path / "out") == contents(tmp_path / "called")
    best = reranker.best(SOURCES, LISTS)
    assert cli("rerank", "apply", "out", "--source", "de", input=nbest).stdout.splitlines() == best
    printed = cli("rerank", "apply", "out", "--source", "de", "--kbest", 2, input=nbest).stdout
    assert [json.loads(line)["text"] for line in printed.splitlines()[::2]] == best
