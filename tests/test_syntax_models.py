import math
from collections import Counter
from dataclasses import replace
from itertools import count, pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import groundmt as gmt
from groundmt import Gap, Rule, testing
from groundmt.syntax.trees import Tree
from groundmt.translation.syntax_models import string_to_tree, tree_to_string
from groundmt.translation.target_trees import target_tree
from groundmt.translation.tree_input import input_words, tree_input, without_brackets
from groundmt.translation.tree_rules import TreeRuleSettings, extract_tree_rules

ENGLISH = "he visited the white house"
JAPANESE = "彼 は ホワイト ハウス を 訪問 した"
TREE = Tree.parse("(S (NP (PRP he)) (VP (VBD visited) (NP (DT the) (JJ white) (NN house))))")
LINKS = [(0, 0), (1, 5), (1, 6), (3, 2), (4, 3)]

UNPRUNED = TreeRuleSettings(min_count=1, max_unaligned=1, max_scope=99, max_translations=999)
MINIMAL = replace(UNPRUNED, max_size=1, max_leaves=1, max_unaligned=0)
LABELS = ["S", "NP", "VP", "X", "*", "GOAL", "@NP", "\\X", ",", "a=b;%28", "[", "(", "|||"]
TREE_SEARCH = gmt.SearchSettings(search="tree", pop_limit=None)


def flipped(links):
    return [(target, source) for source, target in links]


def sides(rules):
    def spell(side):
        return " ".join(f"{s.label}{s.index}" if isinstance(s, Gap) else s for s in side)

    return {f"{rule.label}: {spell(rule.source)} > {spell(rule.target)}" for rule in rules}


@st.composite
def trees_over(draw, words, labels=LABELS, depth=3):
    """With flat nodes, unary chains, and words that have no tag."""
    cuts = draw(st.sets(st.integers(0, len(words)), max_size=3)) if depth else range(len(words))
    cuts = sorted({0, *cuts, len(words)})
    parts = [words[start:end] for start, end in pairwise(cuts)]
    children = [
        part[0]
        if len(part) == 1 and (not depth or draw(st.booleans()))
        else draw(trees_over(part, labels, depth - 1))
        for part in parts
    ]
    return Tree(draw(st.sampled_from(labels)), children)


@st.composite
def parsed_pairs(draw):
    words, string, links = draw(testing.aligned_pairs(max_words=5).filter(lambda pair: pair.links))
    return draw(trees_over(words.split())), string, links


def corpus_rules(pairs, side, settings=UNPRUNED):
    trees, strings, links = zip(*pairs, strict=True)
    texts = [[" ".join(tree.words) for tree in trees], strings]
    if side == "target":
        texts, links = texts[::-1], map(flipped, links)
    return extract_tree_rules(*texts, trees, links, side=side, settings=settings)


def test_the_minimal_rules_of_the_white_house():
    assert sides(corpus_rules([(TREE, JAPANESE, LINKS)], "source", MINIMAL)) == {
        "S: (S NP1 VP2 ) > NP1 は VP2",
        "NP: (NP PRP1 ) > PRP1",
        "PRP: (PRP he ) > 彼",
        "NP: (NP (PRP he ) ) > 彼",  # Not minimal, but a whole subtree of one word.
        "VP: (VP VBD1 NP2 ) > NP2 を VBD1",
        "VBD: (VBD visited ) > 訪問 した",
        "NP: (NP (DT the ) @NP1 ) > @NP1",
        "DT: (DT the ) > ",
        "@NP: (@NP JJ1 NN2 ) > JJ1 NN2",
        "JJ: (JJ white ) > ホワイト",
        "NN: (NN house ) > ハウス",
    }


def test_composed_rules_and_other_attachments_of_unaligned_words():
    assert sides(corpus_rules([(TREE, JAPANESE, LINKS)], "target")) >= {
        "S: NP1 は NP2 を 訪問 した > NP1 visited NP2",
        "NP: 彼 > he",
        "NP: 彼 は > he",
        "S: NP1 VP2 > NP1 VP2",
        "NP: ホワイト ハウス > the white house",
        "NP: JJ1 ハウス > the JJ1 house",
    }


def test_features_are_relative_frequencies():
    pairs = [("(NN house)", "家")] * 3 + [("(NN house)", "ハウス"), ("(NN home)", "家")]
    rules = corpus_rules([(Tree.parse(tree), text, [(0, 0)]) for tree, text in pairs], "source")
    (found,) = (r for r in rules if "house" in r.source and r.target == ("家",))
    expected = {"EgivenF": 3 / 4, "FgivenE": 3 / 4, "RuleGivenLabel": 3 / 5, "LexEgivenF": 3 / 4}
    assert {name: 10 ** -found.features[name] for name in expected} == pytest.approx(expected)
    assert found.links == ((1, 0),)


def test_rare_composed_rules_and_rare_translations_are_pruned():
    once, twice = (corpus_rules([(TREE, JAPANESE, LINKS)] * n, "source", None) for n in (1, 2))
    composed = "NP: (NP (PRP he ) ) > 彼"
    assert composed in sides(twice) - sides(once)
    assert "PRP: (PRP he ) > 彼" in sides(once)
    pairs = [(Tree.parse("(NN house)"), word, [(0, 0)]) for word in ("ハウス", "家", "家")]
    (kept,) = corpus_rules(pairs, "source", TreeRuleSettings(max_translations=1))
    assert kept.target == ("家",)


def derives(decoder, source, target):
    return target in decoder.kbest(source, 100_000).texts


@given(st.lists(parsed_pairs(), min_size=1, max_size=2))
def test_minimal_rules_derive_their_own_pairs_in_both_directions(pairs):
    bare = {"glue": False, "pass_through": False}
    forward = gmt.Decoder(corpus_rules(pairs, "source", MINIMAL), (), {"BackOff": -1}, TREE_SEARCH)
    rules = corpus_rules(pairs, "target", MINIMAL)
    backward = gmt.Decoder(rules, (), {}, gmt.SearchSettings(goal="*", pop_limit=None, **bare))
    for tree, string, _ in pairs:
        entries = forward.with_settings(**bare).kbest(tree_input(tree), 100_000)
        assert "BackOff" not in entries[entries.texts.index(string)].features
        assert derives(backward, string, " ".join(tree.words))


@settings(max_examples=30)
@given(parsed_pairs(), st.sampled_from(["source", "target"]))
def test_rules_keep_their_links_and_survive_files(tmp_path_factory, pair, side):
    tree, string, links = pair
    rules = corpus_rules([pair], side)
    linked = {(tree.words[i], string.split()[j]) for i, j in links}
    for rule in map(without_brackets, rules) if side == "source" else rules:
        own = [(rule.source[i], rule.target[j]) for i, j in rule.links]
        assert linked.issuperset(own if side == "source" else flipped(own))
    for name in "rules.txt", "rules.bin":
        rules.save(path := tmp_path_factory.getbasetemp() / name)
        assert Counter(map(str, gmt.Grammar.load(path))) == Counter(map(str, rules))


@given(st.lists(testing.words(), min_size=1, max_size=6), st.data())
def test_the_target_tree_is_the_training_tree(words, data):
    numbered = [f"{word}{n}" for n, word in enumerate(words)]
    shape, names = data.draw(trees_over(numbered)), count()

    def with_distinct_labels(tree):
        children = [c if isinstance(c, str) else with_distinct_labels(c) for c in tree.children]
        return Tree(f"{tree.label}{next(names) or ''}", children)

    tree, order = with_distinct_labels(shape), data.draw(st.permutations(range(len(words))))
    source = " ".join(f"w{n}" for n in order)
    rules = corpus_rules([(tree, source, [(n, at) for at, n in enumerate(order)])], "target")
    search = gmt.SearchSettings(goal="*", glue=False, pass_through=False)
    assert target_tree(gmt.Decoder(rules, (), {"Fragment": -1}, search).kbest(source, 1)) == tree


@given(st.lists(st.sampled_from(["a", "(", ")", "(NP", "\\(", "\\", ":)"]), min_size=1), st.data())
def test_words_like_brackets_stay_words(words, data):
    text = tree_input(data.draw(trees_over(words)))
    decoder = gmt.Decoder([], (), {"BackOffSwap": -1}, TREE_SEARCH)
    assert input_words(text) == decoder.translate(text) == " ".join(words)


# The oracle reads the tokens into nested lists, and lists every derivation from the top down.


def nested(tokens):
    stack = [[]]
    for token in tokens:
        if token == ")":
            stack[-2].append(stack.pop())
        elif isinstance(token, str) and token.startswith("("):
            stack.append([token[1:]])
        else:
            stack[-1].append(token)
    return stack[0][0]


def fillings_of_fragment(pattern, node):
    if isinstance(pattern, Gap):
        return [[node]] if isinstance(node, list) and node[0] == pattern.label else []
    if isinstance(pattern, str) or isinstance(node, str):
        return [[]] if pattern == node else []
    if len(pattern) != len(node):
        return []
    parts = product(*map(fillings_of_fragment, pattern, node))
    return [[subtree for part in choice for subtree in part] for choice in parts]


def fillings_of_yield(source, nodes):
    if not source or not nodes:
        return [] if source or nodes else [[]]
    first, *rest = nodes
    if isinstance(first, str):
        return fillings_of_yield(source[1:], rest) if source[0] == first else []
    whole = fillings_of_yield(source[1:], rest) if isinstance(source[0], Gap) else []
    inside = fillings_of_yield(source, first[1:] + rest)
    return [[first, *others] for others in whole] + inside


def best_scores(node, rules, weights):
    children = [child for child in node[1:] if isinstance(child, list)]
    gaps = [Gap(1), Gap(2)][: len(children)]
    uses = [(gaps, {"BackOff": 1}, children)] if children else [(node[1:], {"PassThrough": 1}, [])]
    uses += [(gaps[::-1], {"BackOff": 1, "BackOffSwap": 1}, children)] * (len(children) == 2)
    for rule in rules:
        if rule.label == "X":
            found = [f for f in fillings_of_yield(rule.source, [node]) if is_highest(f, node)]
        else:
            found = fillings_of_fragment(nested(rule.source), node)
        uses += [(rule.target, rule.features, filling) for filling in found]
    if children and len(leaves(node)) == 1:
        uses.append((leaves(node), {"PassThrough": 1}, []))
    best = {}
    for target, features, filling in uses:
        own = sum(weights[name] * value for name, value in features.items())
        for below in product(*(best_scores(each, rules, weights).items() for each in filling)):
            parts = [below[s.index - 1][0] if isinstance(s, Gap) else s for s in target]
            text, score = " ".join(" ".join(parts).split()), own + sum(s for _, s in below)
            best[text] = max(best.get(text, -math.inf), score)
    return best


def leaves(node):
    return [node] if isinstance(node, str) else [w for child in node[1:] for w in leaves(child)]


def is_highest(filling, node):
    """Whether no gap is filled by an only child."""
    if isinstance(node, str):
        return True
    is_only = len(node) == 2 and any(node[1] is each for each in filling)
    return not is_only and all(is_highest(filling, child) for child in node[1:])


@given(st.data())
def test_the_matcher_finds_what_brute_force_finds(data):
    sentences = st.lists(st.sampled_from("ab"), min_size=1, max_size=3)
    trees = [data.draw(trees_over(data.draw(sentences), "AB", 2)) for _ in range(2)]
    pairs = [(t, "p q r", list(enumerate((2, 0, 1)[: len(t.words)]))) for t in trees]
    extracted = list(corpus_rules(pairs, "source", replace(UNPRUNED, max_unaligned=0)))
    rules = []
    for rule in data.draw(st.lists(st.sampled_from(extracted), max_size=6)):
        if data.draw(st.booleans()):
            flat = without_brackets(rule)
            source, target = (
                [Gap(s.index) if isinstance(s, Gap) else s for s in side]
                for side in (flat.source, flat.target)
            )
            rule = rule if source == [Gap(1)] else Rule(source, target)
        rules.append(
            Rule(rule.source, rule.target, {"F": data.draw(st.integers(-3, 3))}, rule.label)
        )
    weights = {"F": 1, "BackOff": -0.5, "BackOffSwap": -0.25, "PassThrough": -2}
    text = tree_input(trees[0])
    entries = gmt.Decoder(gmt.Grammar(rules), (), weights, TREE_SEARCH).kbest(text, 100_000)
    expected = best_scores(nested(text.split()), rules, weights)
    assert dict(zip(entries.texts, entries.scores, strict=True)) == pytest.approx(expected)


@settings(max_examples=40)
@given(st.lists(parsed_pairs(), min_size=1, max_size=3), testing.sentences(min_words=1))
def test_a_wide_label_limit_is_exact_and_the_narrowest_still_translates(pairs, sentence):
    weights = {"RuleGivenLabel": -1, "Glue": -1, "PassThrough": -5}
    search = gmt.SearchSettings(goal="GOAL")
    exact = gmt.Decoder(corpus_rules(pairs, "target"), (), weights, search)
    best, wide, narrow = (
        exact.with_settings(label_limit=limit).kbest(sentence, 1)[0].score
        for limit in (None, 1000, 1)
    )
    assert wide == pytest.approx(best) and narrow <= best + 1e-4


def test_the_label_limit_keeps_the_labels_that_score_best():
    rules = [Rule("a", "good", {"F": 1}, "A"), Rule("a", "poor", {}, "B")]
    rules += [Rule([Gap(1, x), "b"], [Gap(1, x)], {"F": f}, "S") for x, f in [("A", 0), ("B", 5)]]
    decoder = gmt.Decoder(gmt.Grammar(rules), (), {"F": 1})
    found = [decoder.with_settings(label_limit=limit).translate("a b") for limit in (1, 2)]
    assert found == ["good", "poor"]


def decoder_of(model, sentence):
    return gmt.Decoder(model.rules, gmt.LanguageModel.train([sentence], 3), *model[1:])


@pytest.fixture(scope="module")
def to_japanese():
    pairs = [ENGLISH] * 2, [JAPANESE] * 2
    return decoder_of(tree_to_string(*pairs, [TREE] * 2, [LINKS] * 2), JAPANESE)


@pytest.fixture(scope="module")
def to_english():
    pairs = [JAPANESE] * 2, [ENGLISH] * 2
    return decoder_of(string_to_tree(*pairs, [TREE] * 2, [flipped(LINKS)] * 2), ENGLISH)


def test_tree_to_string_translates_the_white_house(to_japanese):
    assert to_japanese.translate(tree_input(TREE)) == JAPANESE
    assert to_japanese.translate(tree_input(Tree.parse(""))) == ""


def test_string_to_tree_translates_the_white_house(to_english):
    entries = to_english.kbest(JAPANESE, 1)
    assert (entries[0].text, target_tree(entries)) == (ENGLISH, TREE)
    assert not any(name.startswith("Tree:") for name in entries.feature_names)
    assert not target_tree(to_english.kbest("", 1))


def test_flat_trees_and_unseen_labels_are_translated(to_japanese):
    for text in tree_input(Tree.flat("white house Taro")), "(NEW white house Taro )", "white house":
        assert {"ホワイト", "ハウス"} <= set(to_japanese.translate(text).split())


def test_a_plain_rule_applies_at_a_node_with_its_words(to_japanese):
    term = gmt.Grammar([Rule("the white house", "官邸", {"Term": 1})])
    decoder = to_japanese.with_weights({**to_japanese.weights, "Term": 9})
    assert decoder.kbest(tree_input(TREE), 1, rules=term)[0].text == "彼 は 官邸 を 訪問 した"


@pytest.mark.parametrize("copies", [1, 2])
def test_an_unknown_word_takes_an_open_class_tag_and_the_rest_is_glued(copies):
    trees = [Tree.parse(f"(NP (DT the) (NN {noun}))") for noun in ("cat", "dog")]
    corpus = ["その 猫", "その 犬"], ["the cat", "the dog"], trees, [[(0, 0), (1, 1)]] * 2
    model = string_to_tree(*(part * copies for part in corpus))
    decoder = gmt.Decoder(model.rules, (), *model[1:])
    assert str(target_tree(decoder.kbest("その 鳥", 1))) == "(NP (DT the) (NN 鳥))"
    glued = target_tree(decoder.kbest("その 猫 その 犬", 1))
    assert glued == Tree("GLUE", trees)


def test_sparse_features_name_tree_rules(to_japanese):
    entries = to_japanese.with_settings(sparse_features=True).kbest(tree_input(TREE), 50)
    name = next(n for n in entries.feature_names if n.startswith("R:PRP:(PRP_he_):"))
    best = to_japanese.with_weights({**to_japanese.weights, name: 9}).kbest(tree_input(TREE), 1)[0]
    assert name in best.features


def test_the_longest_flat_tree_and_the_deepest_are_handled():
    words = [f"w{n}" for n in range(1000)]
    deep = Tree.parse("(A " * 999 + "w0" + ")" * 999)
    pairs = [(Tree.flat(" ".join(words)), " ".join(words), [(n, n) for n in range(1000)])]
    rules = corpus_rules([*pairs, (deep, "w0", [(0, 0)])], "source")
    decoder = gmt.Decoder(rules, (), {"BackOff": -1, "BackOffSwap": -1}, TREE_SEARCH)
    assert decoder.kbest(tree_input(pairs[0][0]), 1)[0].text == " ".join(words)
    assert decoder.kbest(tree_input(deep), 1)[0].text == "w0"


@settings(max_examples=15)
@given(st.lists(parsed_pairs(), min_size=1, max_size=4), st.sampled_from(["source", "target"]))
def test_threads_do_not_change_the_rules(pairs, side):
    trees, strings, links = zip(*pairs, strict=True)
    texts = [[" ".join(tree.words) for tree in trees], strings]
    if side == "target":
        texts, links = texts[::-1], list(map(flipped, links))
    one, three = (extract_tree_rules(*texts, trees, links, side=side, threads=n) for n in (1, 3))
    assert str(one) == str(three)


@pytest.mark.parametrize("text", ["(S a", "a )", "(S )"])
def test_broken_tree_input_is_refused(to_japanese, text):
    with pytest.raises(gmt.InputError, match="expected a tree"):
        to_japanese.kbest(text, 1)


@pytest.mark.parametrize(
    ("trees", "links", "message"),
    [
        ([], LINKS, "1 sentence pairs but 0 trees"),
        ([Tree.flat("he left")], LINKS, "line 1: expected a tree of he visited .* not of he left"),
        ([TREE], [(5, 0)], "line 1: the link 5-0 is outside"),
    ],
)
def test_training_data_that_does_not_fit_is_refused(trees, links, message):
    with pytest.raises(gmt.InputError, match=message):
        tree_to_string([ENGLISH], [JAPANESE], trees, [links])


def test_blank_lines_at_the_end_of_one_part_are_no_pairs():
    plain = tree_to_string([ENGLISH], [JAPANESE], [TREE], [LINKS])
    padded = tree_to_string([ENGLISH], [JAPANESE, ""], [TREE], [LINKS, [], []])
    assert list(padded.rules[0]) == list(plain.rules[0]) != []


def test_settings_out_of_range_are_refused():
    with pytest.raises(gmt.InputError, match="max_size must be from 1 to 8"):
        TreeRuleSettings(max_size=30)


def test_a_rule_with_hundreds_of_gaps_attaches_unaligned_words_in_one_way():
    count = 400
    tree = Tree.flat(" ".join(f"w{n}" for n in range(count)))
    order = [*range(0, count, 2), *range(1, count, 2)]
    string = " ".join(f"v{n} unaligned" for n in order)
    links = [(word, 2 * position) for position, word in enumerate(order)]
    lines = str(corpus_rules([(tree, string, links)] * 2, "source")).splitlines()
    assert sum(f",{count - 1}]" in line for line in lines) == 1
