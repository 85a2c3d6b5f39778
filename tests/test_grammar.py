import gzip
import os
import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import groundmt as gmt
from groundmt import testing
from groundmt.errors import InputError
from groundmt.translation.grammar import Gap, Grammar, Rule

AWKWARD = ["[X]", "[X,1]", "[1]", "[word]", "|||", "=", "<s>", "(((", "\\", "\\[X]", "a=1;b", ","]
names = st.sampled_from(AWKWARD) | st.text("[],1X|\\=;ü", min_size=1, max_size=6)


@st.composite
def rules(draw):
    symbols = draw(st.lists(st.tuples(st.booleans(), names), min_size=1, max_size=5))
    source, gaps = [], []
    for is_gap, name in symbols:
        if is_gap:
            gaps.append(Gap(len(gaps) + 1, name))
        source.append(gaps[-1] if is_gap else name)
    target = draw(st.permutations(gaps + draw(st.lists(names, max_size=3))))
    values = st.integers(-9999, 9999).map(lambda number: number / 100)
    links = [(0, len(target) - 1)] if target and draw(st.booleans()) else []
    features = draw(st.dictionaries(names, values, max_size=3))
    return Rule(source, target, features, draw(names), links)


@given(rules())
def test_a_rule_survives_writing_and_reading(rule):
    assert Rule.parse(str(rule)) == rule


@given(st.lists(rules(), max_size=6))
def test_a_grammar_holds_the_rules_it_was_given(given_rules):
    grammar = Grammar(given_rules)
    assert len(grammar) == len(given_rules)
    assert sorted(map(repr, grammar)) == sorted(map(repr, given_rules))
    assert list(pickle.loads(pickle.dumps(grammar))) == list(grammar)


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        (
            "[S] ||| [NP] und [VP,2] ||| [2] and [NP,1] ||| a=1;b=-2e-1 ||| 1-1",
            Rule(
                [Gap(1, "NP"), "und", Gap(2, "VP")],
                [Gap(2, "VP"), "and", Gap(1, "NP")],
                {"a": 1, "b": -0.2},
                "S",
                [(1, 1)],
            ),
        ),
        ("[X] ||| a ||| b ||| 0.5 2", Rule("a", "b", {"PhraseModel_0": 0.5, "PhraseModel_1": 2})),
        ("[X]\t|||  ja  |||  ||| \r\n", Rule("ja", "")),
        ("[X] ||| a ||| b", Rule("a", "b")),
        ("[S] ||| [X] ||| [1]", Rule([Gap(1)], [Gap(1)], label="S")),
        (r"[X] ||| \[X] \||| ||| \[1] \\|||", Rule("[X] |||", r"[1] \|||")),
    ],
)
def test_cdecs_forms_are_read(line, rule):
    assert Rule.parse(line) == rule


def test_tokens_that_cdec_reads_as_words_are_written_unchanged():
    line = r"[S\NP] ||| \ \a [ [] = ||| [word] [0] || ||| a=0.25 ||| 0-0"
    assert str(Rule.parse(line)) == line


def test_a_rule_may_have_many_gaps():
    gaps = [Gap(index) for index in range(1, 121)]
    rule = Rule(gaps, gaps[::-1])
    assert Rule.parse(str(rule)) == rule


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a ||| b ||| 1", "expected a rule"),
        ("[X] ||| a", "expected a rule"),
        ("[X] ||| ||| b", "source side is empty"),
        ("[X] ||| a [X,1] ||| b", "gap 1 is missing"),
        ("[X] ||| a ||| [1]", "has no gap 1"),
        ("[X] ||| a [X,1] ||| [1] [1]", "twice"),
        ("[X] ||| a [X,1] ||| [Y,1]", "labelled X on the source side but Y"),
        ("[X] ||| [X,2] a [X,1] ||| [1] [2]", "expected gap 1"),
        ("[X] ||| a ||| b ||| f=nan", "finite"),
        ("[X] ||| a ||| b ||| -inf", "finite"),
        ("[X] ||| a ||| b ||| f=1e99", "finite"),
        ("[X] ||| a ||| b ||| f=0,5", "expected a feature"),
        ("[X] ||| a ||| b ||| f=1 f=2", "f is given twice"),
        ("[X] ||| a ||| b ||| ||| 0-1", "outside the rule"),
        ("[X] ||| a ||| b ||| ||| 0:0", "expected a link"),
    ],
)
def test_a_bad_line_is_refused_by_file_and_number(tmp_path, line, message):
    path = tmp_path / "rules.txt"
    path.write_text(f"[X] ||| a ||| b\n\n{line}\n")
    with pytest.raises(InputError, match=f"{re.escape(str(path))}: line 3: .*{message}"):
        Grammar.load(path)


@pytest.mark.parametrize(
    "rule",
    [
        Rule(["a b"], []),
        Rule([""], []),
        Rule([3], []),
        Rule([Gap(0)], [Gap(0)]),
        Rule([Gap(-1)], []),
        Rule("a", "b", {"f": float("nan")}),
        Rule("a", "b", label=""),
    ],
    ids=repr,
)
def test_a_bad_rule_is_refused_by_number(rule):
    with pytest.raises(InputError, match="rule 2: "):
        Grammar([Rule("a", "b"), rule])


def test_a_long_file_saved_on_windows_loads_and_saves(tmp_path):
    lines = [f"[X] ||| wört{number} ||| word ||| f={number}" for number in range(20_000)]
    (tmp_path / "in.gz").write_bytes(gzip.compress("\r\n".join(lines).encode("utf-8-sig")))
    Grammar.load(tmp_path / "in.gz").save(tmp_path / "out")
    assert (tmp_path / "out").read_text(encoding="utf-8").splitlines() == lines


def test_cdecs_own_grammars_load(public_data):
    paths = [*public_data.rglob("australia.scfg.gz"), *public_data.rglob("grammar.3.gz")]
    assert len(paths) == 2
    for path in paths:
        assert len(Grammar.load(path)) == gzip.decompress(path.read_bytes()).count(b"\n")


@given(rules=st.lists(testing.rules(), max_size=6))
def test_a_binary_file_holds_the_same_rules(tmp_path_factory, rules):
    grammar, path = gmt.Grammar(rules), tmp_path_factory.getbasetemp() / "rules.bin"
    grammar.save(path)
    assert list(gmt.Grammar.load(path)) == list(grammar)


def test_the_command_converts_both_ways(cli, tmp_path):
    (tmp_path / "in").write_text(line := "[X] ||| größe [X,1] ||| [X,1] size ||| f=0.5 ||| 0-1\n")
    cli("grammar", "convert", tmp_path / "in", tmp_path / "rules.bin")
    cli("grammar", "convert", tmp_path / "rules.bin", tmp_path / "out")
    assert (tmp_path / "out").read_text() == line


@pytest.mark.skipif(os.name != "posix", reason="reads /dev/stdin")
def test_the_command_loses_no_rule_from_a_pipe(cli, tmp_path):
    text = "".join(f"[X] ||| w{n} ||| v ||| f=1\n" for n in range(20_000))
    cli("grammar", "convert", "/dev/stdin", tmp_path / "out", input=text)
    assert (tmp_path / "out").read_text() == text


def test_rules_that_stand_apart_in_a_file_are_grouped():
    lines = ["[X] ||| a b ||| 1", "[Y] ||| a b ||| 2", "[X] ||| a ||| 3", "[X] ||| a b ||| 4"]
    assert [rule.target[0] for rule in Grammar(lines)] == ["3", "1", "4", "2"]
