import gzip
import math
import random
from collections import Counter, defaultdict
from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import groundmt as gmt
from groundmt import Extractor, Gap, Grammar, InputError, ModelError, Rule, testing


def features_by_rule(grammar):
    found = {(rule.source, rule.target): rule.features for rule in grammar}
    assert len(found) == len(grammar)
    return found


def assert_same_rules(found, expected):
    assert found.keys() == expected.keys()
    for rule, features in expected.items():
        assert found[rule] == pytest.approx(features, abs=1e-5), rule


# The oracle follows the definitions: it lists all phrase pairs, and cuts them out of each other.


def spans(length, limit):
    return [range(a, b) for a, b in combinations(range(length + 1), 2) if b - a <= limit]


def phrase_pairs(source, target, links, max_span, loose):
    for left in spans(len(source), max_span):
        for right in spans(len(target), max_span):
            touching = [(i, j) for i, j in links if i in left or j in right]
            if touching and all(i in left and j in right for i, j in touching):
                lefts, rights = zip(*touching, strict=True)
                if loose or (
                    {left[0], left[-1]} <= {*lefts} and {right[0], right[-1]} <= {*rights}
                ):
                    yield left, right


def side(words, span, gaps):
    """The symbols of `span` with `gaps` cut out, and the positions of the words that stay."""
    kept = [i for i in span if not any(i in gap for gap in gaps)]
    symbols = {i: words[i] for i in kept} | {gap[0]: Gap(n) for n, gap in enumerate(gaps, 1)}
    return tuple(symbols[i] for i in sorted(symbols)), tuple(kept)


def rules_of_pair(source, target, links, max_span, max_symbols, max_gaps, loose):
    """Each rule with its links, once for each match that yields it."""
    phrases = list(phrase_pairs(source, target, links, max_span, loose))
    by_match = defaultdict(lambda: defaultdict(dict))
    for left, right in phrases:
        inside = [(a, b) for a, b in phrases if {*a} <= {*left} and {*b} <= {*right}]
        for count in range(max_gaps + 1):
            for gaps in combinations(inside, count):
                if any(a.stop >= b.start for (a, _), (b, _) in pairwise(gaps)):
                    continue
                if any({*a} & {*b} for (_, a), (_, b) in combinations(gaps, 2)):
                    continue
                symbols, kept = side(source, left, [a for a, _ in gaps])
                if len(symbols) <= max_symbols and any(i in kept for i, _ in links):
                    translation, _ = side(target, right, [b for _, b in gaps])
                    by_match[symbols, kept][len(left)][translation] = None
    for (symbols, _), by_length in by_match.items():
        # Loose edge gaps are as short as they can be. For tight ones, that must not matter.
        choices = [by_length[min(by_length)]] if loose else by_length.values()
        yield from {(symbols, translation) for choice in choices for translation in choice}


def count_matches(source_side, sentence, max_span):
    core = tuple(None if isinstance(symbol, Gap) else symbol for symbol in source_side)
    core = core[core[0] is None : len(core) - (core[-1] is None)]
    count = 0
    for kept in combinations(range(len(sentence)), len(core) - core.count(None)):
        found = [sentence[kept[0]]]
        for before, position in pairwise(kept):
            found += [None] * (position > before + 1) + [sentence[position]]
        count += tuple(found) == core and kept[-1] - kept[0] < max_span
    return count


def lexical_weight(word_links, words, given_words):
    totals = Counter(given for _, given in word_links.elements())
    candidates = [given for given in [*given_words, None] if totals[given]]
    return -sum(
        math.log10(max(word_links[word, given] / totals[given] for given in candidates))
        for word in words
        if not isinstance(word, Gap)
    )


def brute_force(corpus, sentence, **limits):
    counts, forward, max_span = Counter(), Counter(), limits["max_span"]
    for source, target, links in corpus:
        counts.update(rules_of_pair(source, target, links, **limits))
        forward.update((source[i], target[j]) for i, j in links)
        forward.update((f, None) for i, f in enumerate(source) if all(i != a for a, _ in links))
        forward.update((None, e) for j, e in enumerate(target) if all(j != b for _, b in links))
    backward = Counter({(e, f): count for (f, e), count in forward.items()})
    expected = {}
    for (source, target), count in counts.items():
        if count_matches(source, sentence, max_span + 1):
            matches = sum(count_matches(source, words, max_span) for words, _, _ in corpus)
            expected[source, target] = {
                "EgivenFCoherent": -math.log10(count / matches),
                "SampleCountF": math.log10(1 + matches),
                "CountEF": math.log10(1 + count),
                "MaxLexFgivenE": lexical_weight(forward, source, target),
                "MaxLexEgivenF": lexical_weight(backward, target, source),
                "IsSingletonF": float(sum(c for (f, _), c in counts.items() if f == source) == 1),
                "IsSingletonFE": float(count == 1),
            }
    return expected


def extractor_of(corpus, **options):
    sources, targets, links = zip(*corpus, strict=True)
    return Extractor(map(" ".join, sources), map(" ".join, targets), links, **options)


@settings(max_examples=200)
@given(
    st.data(),
    st.fixed_dictionaries(
        {
            "max_span": st.sampled_from([15, 5, 3, 1]),
            "max_symbols": st.sampled_from([5, 7, 3, 2]),
            "max_gaps": st.sampled_from([2, 3, 1, 0]),
            "loose": st.booleans(),
        }
    ),
)
def test_rules_equal_brute_force(data, limits):
    pairs = data.draw(testing.aligned_corpora(max_words=6 if limits["loose"] else 8))
    corpus = [(source.split(), target.split(), links) for source, target, links in pairs]
    sentence = corpus[0][0] + data.draw(testing.sentences("abc?", max_words=3)).split()
    grammar = extractor_of(corpus, sample_size=None, **limits).rules_for(" ".join(sentence))
    assert_same_rules(features_by_rule(grammar), brute_force(corpus, sentence, **limits))


def test_rare_and_frequent_words_are_matched_alike():
    rng = random.Random(0)
    corpus = []
    for _ in range(3000):
        words = rng.choices("abcdef", weights=[300, 300, 20, 1, 1, 1], k=5)
        corpus.append((words, words, [(i, i) for i in range(5)]))
    corpus += [([*"daebf"], [*"daebf"], [(i, i) for i in range(5)])] * 2
    sentences = Counter(tuple(words) for words, _, _ in corpus)
    for rule in extractor_of(corpus, sample_size=None).rules_for(["d a e b f", "a b c a b"]):
        matches = sum(count_matches(rule.source, words, 15) * n for words, n in sentences.items())
        assert rule.features["SampleCountF"] == pytest.approx(math.log10(1 + matches), abs=1e-5)


@pytest.mark.parametrize("offset", [0, 55, 62, 63, 64, 127, 300])
def test_a_match_is_found_anywhere_in_a_long_sentence(offset):
    words = [f"w{number}" for number in range(offset)] + list("abcdefghijklmnop")
    line, links = " ".join(words), [(i, i) for i in range(len(words))]
    grammar = Extractor([line], [line], [links]).rules_for(["a b ? o", "a ? p"])
    sources = {rule.source for rule in grammar}
    assert ("a", "b", Gap(1), "o") in sources
    assert ("a", Gap(1), "p") not in sources


def test_an_explosion_of_loose_rules_is_refused():
    target = "".join(f"{'u ' * 15}{word} " for word in "vwxyz") + "u " * 15
    corpus = ["a b c d e"], [target], [[(i, 16 * i + 15) for i in range(5)]]
    assert len(Extractor(*corpus, loose=True).rules_for("a b c d e")) > 0
    with pytest.raises(InputError, match="lower max_span"):
        Extractor(*corpus, loose=True, max_span=100).rules_for("a b c d e")


@pytest.fixture(scope="module")
def tatoeba(reference):
    folder = reference / "cdec"
    return *gmt.read_bitext(folder / "bitext.de-en.gz"), gmt.read_alignments(
        folder / "bitext.align.gz"
    )


@pytest.fixture(scope="module")
def questions(reference):
    return (reference / "cdec/input.de").read_text(encoding="utf-8").splitlines()


def test_the_command_prints_cdecs_rules(reference, cli, questions):
    folder = reference / "cdec"
    files = "--bitext", folder / "bitext.de-en.gz", "--alignment", folder / "bitext.align.gz"
    result = cli("extract", *files, "--sample-size", 0, input="\n".join(questions * 3))
    expected = features_by_rule(Grammar.load(folder / "grammar.gz"))
    assert_same_rules(features_by_rule(Grammar.parse(result.stdout)), expected)


def test_threads_saving_and_a_warm_cache_change_no_byte(tatoeba, questions, tmp_path):
    results = set()
    for threads in 1, 3:
        extractor = Extractor(*tatoeba, sample_size=20, threads=threads)
        extractor.save(tmp_path / f"index{threads}")
        for source in extractor, extractor, Extractor.load(tmp_path / f"index{threads}"):
            results.add(str(source.rules_for(questions, threads=threads)))
    assert len(results) == 1
    assert (tmp_path / "index1").read_bytes() == (tmp_path / "index3").read_bytes()


@pytest.mark.parametrize("source", [("a",), ("a", Gap(1), "c")])
def test_a_sample_is_spread_over_the_corpus(source):
    targets = [f"{word} y z" for word in "pqrs" for _ in range(500)]
    links = [[(0, 0), (1, 1), (2, 2)]] * 2000
    grammar = Extractor(["a b c"] * 2000, targets, links, sample_size=100).rules_for("a b c")
    counts = [10 ** rule.features["CountEF"] - 1 for rule in grammar if rule.source == source]
    assert counts == pytest.approx([25] * 4, abs=2.1)
    assert sum(counts) == pytest.approx(100)


def test_a_rule_has_its_commonest_links():
    crossed, straight = [(0, 3), (1, 1), (1, 2), (2, 0)], [(0, 0), (1, 1), (1, 2), (2, 3)]
    extractor = Extractor(["a b c"] * 3, ["x y y z"] * 3, [straight, crossed, crossed])
    (rule,) = (r for r in extractor.rules_for("a ? c") if r.source == ("a", Gap(1), "c"))
    assert rule == Rule(rule.source, ["x", Gap(1), "z"], rule.features, links=[(0, 2), (2, 0)])


def test_awkward_words_survive_extraction_and_the_file_format():
    line = "[X] [X,1] ||| [1] = <s>"
    grammar = Extractor([line], [line], [[(i, i) for i in range(6)]]).rules_for(line)
    assert list(Grammar.parse(str(grammar))) == list(grammar)
    assert {rule.target for rule in grammar} >= {(word,) for word in line.split()}


def test_empty_and_very_long_input():
    assert len(Extractor([], [], []).rules_for("a")) == 0
    extractor = Extractor(["", "a " * 100_000, "a"], ["x", "x", "y"], [[], [], [(0, 0)]])
    assert len(extractor.rules_for(["", "unknown"])) == 0
    assert len(extractor.rules_for("a ? " * 50_000)) <= 1


@pytest.mark.parametrize("link", [(2, 0), (0, 1), (-1, 0), (0, 70_000)])
def test_a_link_outside_its_pair_is_refused_by_line(link):
    with pytest.raises(InputError, match=r"line 2: the link .* is outside"):
        Extractor(["a", "a b"], ["x", "x"], [[(0, 0)], [link]])


@pytest.mark.parametrize("name", ["sample_size", "max_span", "max_symbols", "max_gaps"])
@pytest.mark.parametrize("value", [-1, 2**40])
def test_a_setting_out_of_range_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"{name} must be from"):
        Extractor([], [], [], **{name: value})


@pytest.mark.parametrize(
    ("links", "message"),
    [("0-0\n", "2 lines but the alignment has 1"), ("0-0\n0-1\n", "links.gz: line 2")],
)
def test_the_command_names_what_is_wrong_with_the_links(cli, tmp_path, links, message):
    (tmp_path / "bitext").write_text("a ||| x\nb ||| y\n")
    (tmp_path / "links.gz").write_bytes(gzip.compress(links.encode()))
    files = "--bitext", tmp_path / "bitext", "--alignment", tmp_path / "links.gz"
    assert message in cli("extract", *files, status=2).stderr


@pytest.mark.parametrize("name", ["", "my corpus"])
def test_a_name_that_no_file_could_hold_is_refused(name):
    with pytest.raises(InputError, match="without white space"):
        Extractor(["a"], ["x"], [[(0, 0)]], name=name)


def test_a_cut_or_foreign_index_is_refused(tmp_path):
    path = tmp_path / "index"
    Extractor(["a"], ["x"], [[(0, 0)]]).save(path)
    for content in path.read_bytes()[:-1], b"[X] ||| a ||| x", b"":
        path.write_bytes(content)
        with pytest.raises(ModelError, match="index"):
            Extractor.load(path)


def test_a_limit_keeps_the_commonest_translations_with_their_features_and_is_saved(tmp_path):
    targets = ["x", "y", "y", "z", "z", "z"]
    corpus = ["a"] * 6, targets, [[(0, 0)]] * 6
    gmt.Extractor(*corpus, max_translations=2).save(tmp_path / "index")

    kept = list(gmt.Extractor.load(tmp_path / "index").rules_for("a"))

    assert [rule.target for rule in kept] == [("z",), ("y",)]
    assert kept == list(gmt.Extractor(*corpus).rules_for("a"))[:2]
