import math
import pickle
from functools import cache
from itertools import pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import groundmt as gmt
from groundmt.data import sets
from groundmt.errors import InputError, ModelError
from groundmt.syntax.parseval import score_brackets
from groundmt.syntax.pcfg import MAX_WORDS, Pcfg
from groundmt.syntax.treebanks import gum
from groundmt.syntax.trees import Tree

TELESCOPE = "i saw a girl with a telescope"
RULES = [
    ("S", "NP VP", 1),
    ("VP", "V NP", 0.6),
    ("VP", "V NP PP", 0.4),
    ("NP", "a N", 0.5),
    ("NP", "NP PP", 0.2),
    ("NP", "i", 0.3),
    ("PP", "with NP", 1),
    ("V", "saw", 1),
    ("N", "girl", 0.5),
    ("N", "telescope", 0.5),
]
VISIT = "(ROOT (S (NP (PRP he)) (VP (VBD visited) (NP (DT the) (JJ white) (NN house)))))"
TREEBANK = """
(S (NP-SBJ (PRP She)) (VP (VBD painted) (NP (DT the) (JJ old) (NN house))) (. .))
(S (NP-SBJ (PRP He)) (VP (VBD liked) (NP (DT the) (JJ white) (NN door))) (. .))
(S (NP-SBJ (PRP He)) (VP (VBD did) (RB n't) (VP (VB go))) (. .))
"""


@pytest.fixture(scope="module")
def trained():
    return Pcfg.train(map(Tree.parse, TREEBANK.splitlines()))


def test_the_telescope_sentence_has_two_parses():
    forest = Pcfg.from_rules(RULES).forest(TELESCOPE)
    girl, telescope = "(NP a (N girl))", "(PP with (NP a (N telescope)))"
    assert [(str(tree), math.exp(score)) for tree, score in forest.kbest(5)] == [
        (f"(S (NP i) (VP (V saw) {girl} {telescope}))", pytest.approx(0.3 * 0.4 / 16)),
        (f"(S (NP i) (VP (V saw) (NP {girl} {telescope})))", pytest.approx(0.3 * 0.12 / 16)),
    ]
    assert math.exp(forest.log_probability()) == pytest.approx(0.3 * 0.52 / 16)
    assert Pcfg.from_rules(RULES).forest(TELESCOPE, beam=1).count_derivations() == 1
    hypergraph = gmt.Forest.from_native(forest.native)
    assert hypergraph.count_derivations() == 2
    assert hypergraph.best().features == {"LogProbability": pytest.approx(math.log(0.12 / 16))}


def test_the_exercise(public_data, cli):
    folder = sets.get("pcfg-exercise")
    sentence = (folder / "08-input.txt").read_text()
    result = cli("syntax", "parse", folder / "08-grammar.txt", input=sentence)
    assert result.stdout == (folder / "08-output.txt").read_text()


SYMBOLS, WORDS = ["S", "A", "B"], ["x", "("]
right_sides = st.lists(st.sampled_from(SYMBOLS + WORDS), min_size=1, max_size=3).map(tuple)
probabilities = st.sampled_from([1, 0.5, 0.3, 0.07])


@st.composite
def grammars(draw):
    """Unary rules only lead to later symbols."""
    return [
        (parent, children, probability)
        for n, parent in enumerate(SYMBOLS, 1)
        for children, probability in (
            {(draw(st.sampled_from(WORDS)),): 0.2}
            | draw(st.dictionaries(right_sides, probabilities, min_size=2, max_size=6))
        ).items()
        if len(children) > 1 or children[0] not in SYMBOLS[:n]
    ]


def all_trees(rules, words):
    @cache
    def derive(symbol, start, end):
        if symbol in WORDS:
            return [(symbol, 0.0)] if words[start:end] == [symbol] else []
        return [
            (Tree(symbol, [part for part, _ in parts]), math.log(p) + sum(s for _, s in parts))
            for parent, children, p in rules
            if parent == symbol
            for cuts in product(range(start + 1, end), repeat=len(children) - 1)
            if list(cuts) == sorted(set(cuts))
            for spans in [zip(children, pairwise([start, *cuts, end]), strict=True)]
            for parts in product(*(derive(child, *span) for child, span in spans))
        ]

    return dict(derive("S", 0, len(words)))


@settings(max_examples=40)
@given(grammars())
def test_cky_agrees_with_brute_force(rules):
    pcfg = Pcfg.from_rules(rules)
    sentences = [list(words) for n in (3, 1, 4, 2) for words in product(WORDS, repeat=n)][:20]
    for words, best in zip(sentences, pcfg.parse_all(map(" ".join, sentences)), strict=True):
        expected, forest = all_trees(rules, words), pcfg.forest(" ".join(words))
        assert forest.count_derivations() == len(expected)
        if not expected:
            assert best == (Tree.flat(" ".join(words)), None)
            continue
        scores = sorted(expected.values(), reverse=True)
        assert best.log_probability == pytest.approx(scores[0], abs=1e-4)
        assert expected[best.tree] == pytest.approx(scores[0], abs=1e-4)
        found = [expected[tree] for tree, _ in forest.kbest(20)]
        assert found == pytest.approx(scores[:20], abs=1e-4)
        close = {tree for tree, score in expected.items() if score > scores[0] - 1}
        assert close <= {tree for tree, _ in pcfg.forest(" ".join(words), beam=1.01).kbest(10**6)}
        total = math.log(sum(map(math.exp, scores)))
        assert forest.log_probability() == pytest.approx(total, abs=1e-4)


def test_a_trained_grammar_takes_unknown_words_and_the_tokenizers_output(trained):
    assert str(trained.parse("he visited the white house")) == VISIT
    assert "(VBD didn) (RB 't)" in str(trained.parse("she didn 't go"))


def test_a_treebank_without_rare_words_takes_unknown_words_of_any_tag():
    treebank = [VISIT] * 3 + [VISIT.replace("white", "red")] * 2
    tree = Pcfg.train(map(Tree.parse, treebank)).parse("we sold a green boat")
    assert tree == Tree.parse(VISIT).with_words(tree.words)


def test_training_takes_trees_and_not_a_file_name():
    with pytest.raises(InputError, match="read_trees"):
        Pcfg.train("treebank.ptb")


tags = st.builds(Tree, st.sampled_from("AB"), st.sampled_from([["a"], ["B"], ["."], ["c", "d"]]))
treebank_trees = st.recursive(
    tags,
    lambda below: st.builds(
        Tree, st.sampled_from(["A", "S", "ROOT"]), st.lists(below | st.just("e"), min_size=1)
    ),
    max_leaves=6,
)


@given(st.lists(treebank_trees, min_size=1, max_size=3))
def test_a_grammar_derives_its_treebank_with_rules_that_sum_to_one(treebank):
    pcfg = Pcfg.train(treebank)
    for tree in treebank:
        best = pcfg.parse_all([" ".join(tree.words)])[0]
        assert best.log_probability is not None and best.tree.words == tree.words
    for symbol in {rule.parent for rule in pcfg.rules()}:
        assert sum(p for parent, _, p in pcfg.rules() if parent == symbol) == pytest.approx(1)


def test_saving_pickling_and_threads_change_nothing(trained, tmp_path):
    sentences = [TELESCOPE, "He visited the White House .", "", "he ( [X]"] * 10
    for pcfg in trained, Pcfg.from_rules([*RULES, (",", ",", 1)]):
        pcfg.save(tmp_path / "pcfg.gz")
        expected = pcfg.parse_all(sentences, threads=1)
        assert Pcfg.load(tmp_path / "pcfg.gz").parse_all(sentences, threads=3) == expected
        assert pickle.loads(pickle.dumps(pcfg)).parse_all(sentences) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S\tA\t1\nA\tS\t0.5\n", "cycle: . → . → ."),
        ("S\ta\t1\nS\tb\n", "line 2: expected a symbol, its children and a probability"),
        ("S\ta\tnan\n", "line 1: expected a probability from 0 to 1"),
        ("S -> a 1\n", "line 1: expected a tab in place of '->'"),
        ("S\ta\t0.5\nS\ta\t0.5\n", "S → a is given twice"),
        ("", "there are no rules"),
        ('{"format": "groundmt pcfg 1", "ru', "damaged"),
        ('{"format": "groundmt pcfg 1"}', "damaged"),
    ],
)
def test_a_wrong_grammar_is_refused(tmp_path, text, message):
    (tmp_path / "grammar").write_text(text)
    with pytest.raises((InputError, ModelError), match=f"grammar.*{message}"):
        Pcfg.load(tmp_path / "grammar")


def test_the_commands_keep_lines_in_step_and_count_flat_trees(cli, tmp_path):
    treebank, pcfg = tmp_path / "trees", tmp_path / "pcfg"
    treebank.write_text(TREEBANK)
    cli("syntax", "train", treebank, "--out", pcfg)
    text = f"he visited the white house\n\nthe\n{'a ' * 100_000}\n"
    result = cli("syntax", "parse", pcfg, input=text)
    assert result.stdout.split("\n") == [
        VISIT,
        "",
        "(ROOT (X the))",
        f"(ROOT{' (X a)' * 100_000})",
        "",
    ]
    assert (
        f"2 of 4 sentences got a flat tree: they have no parse, or over {MAX_WORDS}"
        in result.stderr
    )
    refusal = cli("syntax", "train", "-", "--out", treebank, input=TREEBANK, status=2).stderr
    assert "is no saved PCFG" in refusal and treebank.read_text() == TREEBANK
    assert "no trees" in cli("syntax", "train", "-", "--out", pcfg, status=2).stderr


def test_accuracy_on_short_development_sentences(public_data):
    treebank = gum()
    pcfg = Pcfg.train(treebank.train)
    gold = [tree for tree in treebank.dev if len(tree.words) <= 15]
    trees = pcfg.trees([" ".join(tree.words) for tree in gold])
    assert score_brackets(trees, gold=gold).f1 > 80
    assert str(pcfg.parse("he visited the white house")) == VISIT
