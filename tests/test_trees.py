import gzip
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundmt.errors import InputError
from groundmt.syntax.parseval import score_brackets
from groundmt.syntax.treebanks import MAX_DEPENDENCY_WORDS as MAX_WORDS
from groundmt.syntax.treebanks import gum, parse_conllu, read_trees, write_trees
from groundmt.syntax.trees import MAX_DEPTH, Tree

VISIT = "(S (NP (PRP he)) (VP (VBD visited) (NP (DT the) (JJ white) (NN house))))"
CONLLU = """\
# text = Vámonos al mar
1-2\tVámonos\t_\t_\t_\t_\t_\t_\t_\t_
1\tVamos\tir\tVERB\t_\t_\t0\troot\t_\t_
2\tnos\tyo\tPRON\t_\t_\t1\tobj\t_\t_
2.1\tir\tir\tVERB\t_\t_\t_\t_\t1:conj\t_
3\t10 000\t_\t_\t$(\t_\t1\tobl:npmod\t_\t_

1\t#\t_\t_\t_\t_\t0\t_\t_\t_
"""

pieces = st.sampled_from(["(", ")", "-", "\\", "LRB", "RRB", "-LRB-", "[X]", "|||", "#", "é"])
words = st.lists(pieces, min_size=1, max_size=5).map("".join)
labels = st.sampled_from(["NP", ",", "-LRB-", "PRP$", "nmod:poss", "$("])


def phrases(children):
    return st.builds(Tree, labels, st.lists(children, min_size=1, max_size=3))


trees = phrases(st.recursive(words, phrases, max_leaves=8))


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "trees").write_bytes(text if isinstance(text, bytes) else text.encode())
        return [str(tree) for tree in read_trees(tmp_path / "trees", **options)]

    return read


@given(trees)
def test_any_tree_survives_brackets_and_pickling(tree):
    assert Tree.parse(str(tree)) == tree == pickle.loads(pickle.dumps(tree))
    assert Tree(tree.label, tree.children) == tree


def from_heads(heads):
    """Word n is spelled n."""
    rows = (f"{n + 1} {n} _ X _ _ {0 if h is None else h + 1} dep" for n, h in enumerate(heads))
    return parse_conllu("\n".join(rows))[0]


@given(trees)
def test_head_rules_give_a_dependency_tree(tree):
    heads = tree.dependencies()
    assert heads.count(None) == 1
    assert from_heads(heads).dependencies() == heads


def test_the_heads_of_the_lectures_sentence():
    assert Tree.parse(VISIT).dependencies() == [1, None, 4, 4, 1]


def test_a_treebank_as_it_is_distributed(read):
    text = "( (S\n  (NP-SBJ-1 (-NONE- *))\n  (VP=2 (VB go) (-LRB- -LRB-))\n) )\n\n(NP-TMP (NN now))"
    assert read(text) == ["(ROOT (S (VP (VB go) (-LRB- -LRB-))))", "(NP (NN now))"]
    assert read(text, function_tags=True)[1] == "(NP-TMP (NN now))"


@pytest.mark.parametrize("text", [VISIT + "\n", CONLLU])
def test_a_file_saved_another_way_is_the_same(read, text):
    windows = ("\ufeff" + text.replace("\n", "\r\n")).encode()
    assert read(windows) == read(gzip.compress(windows)) == read(f"# note\n{text}") == read(text)
    assert read(text.replace("\n", "\r")) == read(text)


def test_empty_trees_keep_their_place(read, tmp_path):
    assert read("(A a)\n(B b)\n\n(())\n(C c)\n") == ["(A a)", "(B b)", "", "", "(C c)"]
    assert read("(A a)\n\n(B b)\n\n") == ["(A a)", "(B b)"]
    assert read("") == []
    assert read("\n\n") == ["", ""]
    written = [Tree.parse(text) for text in ("", VISIT, "", VISIT, "")]
    write_trees(tmp_path / "out.gz", written)
    assert read_trees(tmp_path / "out.gz") == written


def test_conllu(read):
    assert read(CONLLU) == [
        "(ROOT (root (VERB Vamos) (obj (PRON nos)) (obl:npmod ($-LRB- 10 000))))",
        "(ROOT (dep (X #)))",
    ]


@given(st.permutations(range(7)), st.randoms())
def test_crossing_arcs_are_lifted_to_an_ancestor(order, random):
    heads = {word: random.choice(order[:n]) if n else None for n, word in enumerate(order)}
    tree = from_heads(map(heads.get, range(7)))
    assert tree.words == list("0123456")
    for word, head in enumerate(tree.dependencies()):
        ancestors = [heads[word]]
        while ancestors[-1] is not None:
            ancestors.append(heads[ancestors[-1]])
        assert head in ancestors and (head is None) == (heads[word] is None)


def conllu(*heads):
    return "".join(f"{n}\tw\t_\tX\t_\t_\t{head}\tdep\t_\t_\n" for n, head in enumerate(heads, 1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(A a)\n(S (B b)\n", "line 2: the tree that starts here lacks"),
        ("(ROOT (A a)\n(ROOT (B b)))", "line 2: another ROOT inside the tree of line 1"),
        ("(A a))", "line 1: expected '\\(' to start a tree, not '\\)'"),
        ("he visited", "not 'he'"),
        ("(A " * 100_000, f"{MAX_DEPTH} levels"),
        (conllu(2, 1), "from line 1: the heads form a cycle"),
        (conllu(0, 3), "outside the sentence"),
        (conllu(0, "_"), "line 2: expected the number of a head"),
        (conllu(0) + conllu(0), "line 2: .* a blank line must end each sentence"),
        (conllu(0).replace("X", "X Y"), "line 1: expected a label"),
        ("1\tword\n", "10 tab-separated columns"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_are_named(read, text, message):
    with pytest.raises(InputError, match=f"trees: .*{message}"):
        read(text)


def test_the_deepest_trees_work(read):
    deepest = Tree.parse(read(conllu(*range(MAX_WORDS)))[0])
    assert deepest.dependencies() == [None, *range(MAX_WORDS - 1)]
    with pytest.raises(InputError, match="levels"):
        Tree("A", [deepest])


def test_a_longer_dependency_tree_is_flat_and_the_others_are_read(read, caplog):
    long, short = read(conllu(*range(MAX_WORDS + 1)) + "\n" + conllu(0))
    assert (long, short) == (f"(ROOT{' (X w)' * (MAX_WORDS + 1)})", "(ROOT (dep (X w)))")
    assert f"over {MAX_WORDS} words got a flat tree" in caplog.text


def test_new_words_keep_their_tags():
    tree = Tree.parse("(S (NP (NNP U.S.)) (VP (VBD won)) (. .))").with_words(["u . s", "won", ""])
    assert str(tree) == "(S (NP (NNP u) (NNP .) (NNP s)) (VP (VBD won)))"


def test_bracket_scores_follow_evalb():
    gold = Tree.parse("(ROOT (S (NP-SBJ (N a) (N b)) (VP (V c) (PRT (RP d))) (. .)))")
    same = Tree.parse("(ROOT (S (NP (X a) (X b)) (VP (X c) (ADVP (X d)) (X .))))")
    other = Tree.parse("(ROOT (S (N a) (VP (N b) (V c) (RP d)) (. .)))")
    assert score_brackets([same], gold=[gold]).f1 == 100
    assert score_brackets([other], gold=[gold]) == pytest.approx((50, 25, 100 / 3))


def test_gum_is_split_by_document(public_data):
    treebank = gum()
    assert [len(part) for part in vars(treebank).values()] == [4429, 540, 463]
