import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundmt.errors import InputError, ModelError
from groundmt.syntax.pcfg import Pcfg
from groundmt.syntax.permutations import kendall_tau, permuted_links
from groundmt.syntax.preordering import Preordering
from groundmt.syntax.treebanks import parse_conllu
from groundmt.syntax.trees import Tree

VISIT = Tree.parse("(S (NP (PRP he)) (VP (VBD visited) (NP (DT the) (JJ white) (NN house))))")
# 彼 は ホワイト ハウス を 訪問 した
LINKS = [(0, 0), (1, 5), (1, 6), (3, 2), (4, 3)]
REORDERED = "he the white house visited"


def test_reversal_leaves_the_topic_marker_and_punctuation():
    sentences = ["彼 は ホワイト ハウス を 訪問 した 。", "雨 なら 、 私 の 犬 は 寝る", ""]
    assert Preordering("reverse").reorder(sentences) == [
        "彼 は した 訪問 を ハウス ホワイト 。",
        "なら 雨 、 犬 の 私 は 寝る",
        "",
    ]


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (str(VISIT), REORDERED),
        ("(VP (VB put) (NP (PRP it)) (PP-LOC (IN on) (NP (NN ice))) (. .))", "ice on it put ."),
        (
            "(VP (VP (VB eat) (NP (NN fish))) (CC and) (VP (VB drink) (NP (NN tea))))",
            "fish eat and tea drink",
        ),
        ("(VP (VBP do) (RB not) (VP (VB like) (NP (PRP it))))", "it like do not"),
        ("(SBAR (WHADVP (WRB when)) (S (NP (PRP it)) (VP (VBZ rains))))", "it rains when"),
        ("(ROOT (X a) (X b) (X c))", "a b c"),
    ],
)
def test_head_finalisation(tree, expected):
    assert Preordering("head-final").reorder([Tree.parse(tree)]) == [expected]


def test_head_finalisation_of_universal_dependencies():
    words = ["he", "has", "gone", "to", "Rome", "and", "Paris", "."]
    heads = [3, 3, 0, 5, 3, 7, 5, 3]
    relations = ["nsubj", "aux", "root", "case", "obl", "cc", "conj", "punct"]
    rows = map("{} {} _ X _ _ {} {}\n".format, range(1, 9), words, heads, relations)
    (tree,) = parse_conllu("".join(rows))
    assert Preordering("head-final").reorder([tree]) == ["he Rome and Paris to gone has ."]


def test_patterns_back_off_to_unseen_rules_and_learn_exceptions():
    def phrase(adjective):
        return Tree.parse(f"(NP (JJ {adjective}) (NN house))")

    swapped, kept = [(0, 1), (1, 0)], [(0, 0), (1, 1)]
    trees = [phrase(f"colour{n}") for n in range(40)] + [phrase("big")] * 10
    learned = Preordering.learn(trees, [swapped] * 40 + [kept] * 10)
    unseen = Tree.parse("(NP (VBN painted) (NNS doors))")
    assert learned.reorder([phrase("white"), phrase("big"), unseen, Tree.flat("a b")]) == [
        "house white",
        "big house",
        "doors painted",
        "a b",
    ]


labels = st.sampled_from(["S", "VP", "NP", "SBAR", "CC", ".", "VB", "conj", "case", "punct"])


def phrases(children):
    return st.builds(Tree, labels, st.lists(children, min_size=1, max_size=4))


@given(phrases(st.recursive(st.sampled_from(["a", "not", "when", "は"]), phrases, max_leaves=10)))
def test_every_method_gives_a_permutation(tree):
    positions = list(range(len(tree.words)))
    learned = Preordering.learn([tree] * 3, [list(enumerate(reversed(positions)))] * 3)
    for method in Preordering("reverse"), Preordering("head-final"), learned:
        assert sorted(method.permutations([tree])[0]) == positions


def test_kendall_tau():
    assert kendall_tau([LINKS]) == pytest.approx((4 - 2) / 6)
    (order,) = Preordering("head-final").permutations([VISIT])
    assert kendall_tau([permuted_links(LINKS, order), []]) == 1
    assert kendall_tau([[(0, 1), (1, 0), (2, 0)]]) == -1


def test_saving_and_loading(tmp_path):
    pcfg, sentences = Pcfg.train([VISIT]), [" ".join(VISIT.words), ""]
    learned = Preordering.learn(sentences[:1] * 5, [LINKS] * 5, pcfg)
    for method in learned, Preordering("head-final", pcfg), Preordering("reverse"):
        method.save(tmp_path)
        assert Preordering.load(tmp_path).reorder(sentences) == method.reorder(sentences)
    assert learned.reorder(sentences) == [REORDERED, ""]
    (tmp_path / "preordering.json").write_text("{}")
    with pytest.raises(ModelError, match="damaged"):
        Preordering.load(tmp_path)


def test_mistakes_are_named():
    with pytest.raises(InputError, match="needs trees, or a PCFG"):
        Preordering("head-final").reorder(["he left"])
    with pytest.raises(InputError, match="1 sentences but 2 alignments"):
        Preordering.learn([VISIT], [LINKS] * 2)
    with pytest.raises(InputError, match="pair 2: the link 5-0 is outside"):
        Preordering.learn([VISIT] * 2, [LINKS, [(5, 0)]])


def test_the_command(cli, tmp_path):
    def preorder(*arguments, **options):
        return cli("syntax", "preorder", "--preorder", *arguments, **options)

    pcfg, trees, links = (tmp_path / name for name in ("pcfg", "trees", "links"))
    Pcfg.train([VISIT]).save(pcfg)
    trees.write_text(f"{VISIT}\n" * 5)
    links.write_text("0-0 1-5 3-2 4-3\n" * 5)
    text = "he visited the white house\n\n"
    assert preorder("head-final", "--syntax", pcfg, input=text).stdout == f"{REORDERED}\n\n"
    learned = "learned", "--trees", "--source", trees, "--alignment", links, "--positions"
    assert preorder(*learned, input=str(VISIT)).stdout == "0 2 3 4 1\n"
    assert "--syntax PCFG or --trees" in preorder("head-final", status=2).stderr
