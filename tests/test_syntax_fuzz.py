"""Damaged trees, grammars and pre-orderings either work or are refused in words."""

import json
import os
import random
from contextlib import suppress

import pytest

import groundmt as gmt
from groundmt.errors import GroundmtError, ModelError

ROUNDS = int(os.environ.get("GROUNDMT_FUZZ_ROUNDS", 150))
SENTENCE = "he saw the Dog ."
BRACKETS = "(ROOT (S (NP-SBJ (PRP he)) (VP (VBD saw)\n (NP (DT the) (NN Dog))) (. .)))\n(A a b)\n"
CONLLU = (
    "# text\n1\the\t_\tPRON\t_\t_\t2\tnsubj\t_\t_\n2-3\tsawit\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "2\tsaw\t_\tVERB\t_\t_\t0\troot\t_\t_\n3\tit\t_\tPRON\t_\t_\t2\tobj\t_\t_\n\n"
)
RULES = "S\tNP saw NP .\t1\nNP\the\t0.5\nNP\tN\t0.5\nN\tthe Dog\t1\n"
PIECES = [
    *"()\\\t\n\r #-.=_@*%012é\0\x85\u2028٣²{",
    *("ROOT", "-NONE-", "-LRB-", "X", "GOAL", "|||", "[X]", "()", "nan", "1e999", "9" * 30),
]
VALUES = [None, True, -1, 0, 2, 1e-320, 1e308, 10**400, float("nan"), float("inf")]
VALUES += ["", "a b", "(", "\ud800", "ROOT", [], {}, [[]], ["ROOT"], ["ROOT"] * 3, {"ROOT": 1}]


def damaged_texts(text):
    chance = random.Random(0)
    for _ in range(ROUNDS):
        damaged = text
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(damaged))
            end = start + chance.choice([0, 0, 1, 1, 5])
            damaged = damaged[:start] + chance.choice(PIECES) + damaged[end:]
        yield damaged


def slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def damaged_json(text):
    chance = random.Random(0)
    for _ in range(ROUNDS):
        stored = json.loads(text)
        container, key = chance.choice(list(slots(stored)))
        container[key] = chance.choice(VALUES)
        yield json.dumps(stored)


def treebank():
    return [gmt.Tree.parse(BRACKETS.removesuffix("(A a b)\n"))] * 3


def parse_with(pcfg):
    for sentence in SENTENCE, "he saw the unknown .":
        assert pcfg.parse(sentence).words == sentence.split()
        for tree, _ in pcfg.forest(sentence).kbest(2):
            assert tree.words == sentence.split()


@pytest.mark.parametrize("text", [BRACKETS, CONLLU], ids=["brackets", "conllu"])
def test_a_tree_that_is_read_serves_every_use(tmp_path, text):
    for damaged in damaged_texts(text):
        (tmp_path / "trees").write_bytes(damaged.encode())
        trees = []
        with suppress(GroundmtError):
            trees = gmt.read_trees(tmp_path / "trees")
        for tree in filter(None, trees):
            words, positions = " ".join(tree.words), list(range(len(tree.words)))
            assert gmt.Tree.parse(str(tree)) == tree
            assert sorted(gmt.Preordering("head-final").permutations([tree])[0]) == positions
            corpus = [words], [words], [tree], [[(n, n) for n in positions]]
            for train, source in (
                (gmt.tree_to_string, gmt.tree_input(tree)),
                (gmt.string_to_tree, words),
            ):
                rules, weights, settings = train(*corpus, threads=1)
                best = gmt.Decoder(rules, (), weights, settings).kbest(source, 1)
                assert sorted(gmt.target_tree(best).words) == sorted(tree.words)


def test_rule_files(tmp_path):
    for damaged in damaged_texts(RULES):
        (tmp_path / "rules").write_bytes(damaged.encode())
        with suppress(GroundmtError):
            parse_with(gmt.Pcfg.load(tmp_path / "rules"))


@pytest.mark.parametrize("trained", [True, False])
def test_saved_pcfgs(tmp_path, trained):
    path = tmp_path / "pcfg"
    path.write_text(RULES)
    (gmt.Pcfg.train(treebank()) if trained else gmt.Pcfg.load(path)).save(path)
    for damaged in damaged_json(path.read_text()):
        path.write_text(damaged)
        with suppress(GroundmtError):
            parse_with(gmt.Pcfg.load(path))


@pytest.mark.parametrize(
    "change",
    [
        {"rules": [["S", ["A", "A"], float("inf")]]},
        {"rules": [["S", ["A", "A", "A"], 1]]},
        {"labels": {"S": None, "A": "A"}},
        {"labels": {"S": "S", "A": "a b"}},
        {"words": {"a": {"A": 10**400}}},
        {"cases": {"A a": {"lower": -1}}},
    ],
)
def test_a_saved_pcfg_that_the_parser_could_not_use_is_refused(tmp_path, change):
    stored = {
        "format": "groundmt pcfg 1",
        "start": "S",
        "rules": [["S", ["A", "A"], 1]],
        "labels": {"S": "S", "A": "A"},
        "words": {"a": {"A": 1}},
        "cases": {},
    }
    path = tmp_path / "pcfg"
    path.write_text(json.dumps(stored))
    assert str(gmt.Pcfg.load(path).parse("a a")) == "(S (A a) (A a))"
    path.write_text(json.dumps(stored | change))
    with pytest.raises(ModelError, match="damaged"):
        gmt.Pcfg.load(path)


def test_saved_preorderings(tmp_path):
    trees, links = treebank(), [(n, 4 - n) for n in range(5)]
    gmt.Preordering.learn(trees, [links] * 3).save(tmp_path)
    path = tmp_path / "preordering.json"
    for damaged in [*damaged_json(path.read_text()), "[" * 100_000]:
        path.write_text(damaged)
        with suppress(GroundmtError, FileNotFoundError):
            order = gmt.Preordering.load(tmp_path).permutations(trees[:1])[0]
            assert sorted(order) == list(range(5))


def test_the_decoders_tree_input():
    (tree, *_), links = treebank(), [(n, n) for n in range(5)]
    rules, weights, settings = gmt.tree_to_string([SENTENCE], [SENTENCE], [tree], [links])
    decoder = gmt.Decoder(rules, (), weights, settings)
    for damaged in damaged_texts(gmt.tree_input(tree)):
        with suppress(GroundmtError):
            assert sorted(decoder.translate(damaged).split()) == sorted(
                decoder.words(damaged).split()
            )
