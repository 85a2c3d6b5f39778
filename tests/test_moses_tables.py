import gzip
import math
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import groundmt as gmt
from groundmt import Extractor, Gap, Grammar, InputError, Rule
from groundmt.cli.app import app
from groundmt.translation.moses import read_phrase_table, write_phrase_table
from test_extraction import assert_same_rules, features_by_rule

TABLE = """\
das haus ||| the house ||| 0.5 0.25 ||| 0-0 1-1 ||| 4 2 1 ||| |||
das ||| it &apos;s ||| 1e-05 0 ||| 0-0 ||| 3 3 3 ||| rare 2 ||| {{Counts 1 1 1}}
haus ||| house ||| 1 2.718
"""
REORDERING = """\
haus ||| house ||| 0.6 0.3 0.1 0.2 0.3 0.5
unused ||| unused ||| 1 1 1 1 1 1
"""
CORPUS = ["a b c", "b a"], ["z x y", "y x w"], [[(0, 1), (1, 2), (2, 0)], [(0, 0), (1, 1)]]
AWKWARD = ["|||", "a|b", "[X]", "[X,1]", "&amp;", "&#124;", "&amp;#91;", "<s>", "'", '"', "{{LexRO"]


@pytest.fixture
def tables(tmp_path):
    (tmp_path / "table").write_text(TABLE)
    (tmp_path / "reordering").write_text(REORDERING)
    return tmp_path / "table", tmp_path / "reordering"


def all_rules(extractor):
    return Grammar(rule for part in extractor.stream_all_rules() for rule in part)


def test_scores_become_logs_and_escapes_become_characters(tables):
    grammar = read_phrase_table(tables[0], reordering=tables[1], names=["A", "B"])
    orientations = {"PreviousMonotone": 0.6, "PreviousSwap": 0.3, "PreviousDiscontinuous": 0.1}
    orientations |= {"NextMonotone": 0.2, "NextSwap": 0.3, "NextDiscontinuous": 0.5}
    of_house = {"A": 1, "B": 2.718} | orientations
    expected = {
        (("das", "haus"), ("the", "house")): {"A": math.log(0.5), "B": math.log(0.25)},
        (("das",), ("it", "'s")): {"A": math.log(1e-5), "B": -100, "rare": 2},
        (("haus",), ("house",)): {name: math.log(score) for name, score in of_house.items()},
    }
    assert_same_rules(features_by_rule(grammar), expected)
    assert {rule.links for rule in grammar} == {((0, 0), (1, 1)), ((0, 0),), ()}
    assert ("it", "&apos;s") in {r.target for r in read_phrase_table(tables[0], escapes=False)}


def test_a_table_is_recognised_however_it_was_saved(tables, tmp_path):
    saved = "\ufeff\r\n" + TABLE.replace("\n", " \r\n\r\n").replace(" ||| ", "\t|||  ")
    (tmp_path / "table.gz").write_bytes(gzip.compress(saved.encode()))
    assert list(Grammar.load(tmp_path / "table.gz")) == list(read_phrase_table(tables[0]))


words = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=3).map(tuple)


@settings(max_examples=40)
@given(st.dictionaries(st.tuples(words, words), st.floats(-100, 88), min_size=1))
def test_any_words_and_values_survive(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "table"
    grammar = Grammar(Rule(*pair, {"PhraseModel_0": value}) for pair, value in pairs.items())
    write_phrase_table(grammar, path)
    assert_same_rules(features_by_rule(Grammar.load(path)), features_by_rule(grammar))


@pytest.mark.parametrize("apart", [False, True])
def test_a_whole_corpus_is_exported_with_its_reordering(tmp_path, apart):
    extractor = Extractor.of_phrases(*CORPUS)
    path, reordering = tmp_path / "table", tmp_path / "reordering.gz" if apart else None
    names = write_phrase_table(extractor, path, reordering=reordering)
    found = read_phrase_table(path, reordering=reordering, names=names)
    assert_same_rules(features_by_rule(found), features_by_rule(all_rules(extractor)))
    (line,) = (line for line in path.read_text().splitlines() if line.startswith("a ||| x w |||"))
    assert line.split(" ||| ")[3:5] == ["0-0", "1 2 1"]
    assert ("{{LexRO " in line) != apart


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a ||| x", "expected a phrase pair"),
        ("a ||| x ||| 0.5", "expected 2 scores, found 1"),
        ("a ||| x ||| -0.5 1", "not its log"),
        ("a ||| x ||| 0,5 1", "found `0,5`"),
        ("a ||| x ||| nan 1", "found `nan`"),
        (" ||| x ||| 1 1", "the source side is empty"),
        ("a ||| x ||| 1 1 ||| 0-1", "the link 0-1 is outside"),
        ("a ||| x ||| 1 1 ||| ||| ||| name", "a number after `name`"),
        ("a ||| x ||| 1 1 ||| ||| ||| ||| {{LexRO 1 1}}", "the 6 scores"),
        ("a [X][X] [X] ||| [X][X] x [X] ||| 1 1", "a hierarchical rule"),
    ],
)
def test_a_bad_line_is_refused_by_file_and_number(tables, line, message):
    tables[0].write_text(f"{TABLE}\n{line}\n")
    with pytest.raises(InputError, match=f"table: line 5: .*{message}"):
        Grammar.load(tables[0])


@pytest.mark.parametrize(
    ("text", "message"),
    [("a ||| x ||| 1 1 1", "reordering: line 1: .* found 3"), ("", "none of its phrase pairs")],
)
def test_a_reordering_table_of_another_kind_or_model_is_refused(tables, text, message):
    tables[1].write_text(text)
    with pytest.raises(InputError, match=message):
        read_phrase_table(tables[0], reordering=tables[1])


@pytest.mark.parametrize(
    ("rule", "options", "message"),
    [
        (Rule(["a", Gap(1)], [Gap(1)]), {}, "cannot hold rules with gaps"),
        (Rule("a", "x", {"Huge": 99}), {}, "Huge is 99"),
        (Rule("a", "|||"), {"escapes": False}, "must escape the word"),
        (Rule("a", "x"), {"reordering": "unwritten"}, "no reordering features"),
    ],
)
def test_what_a_table_cannot_hold_is_refused_and_nothing_is_lost(tables, rule, options, message):
    with pytest.raises(InputError, match=message):
        write_phrase_table(Grammar([rule]), tables[0], **options)
    assert tables[0].read_text() == TABLE


def test_the_commands_convert_and_decode_with_a_table(cli, tables, tmp_path):
    binary, weights = tmp_path / "rules.bin", tmp_path / "weights"
    cli("grammar", "convert", tables[0], binary, "--reordering", tables[1], "--names", "A,B")
    assert list(Grammar.load(binary)) == list(
        read_phrase_table(tables[0], reordering=tables[1], names=["A", "B"])
    )
    weights.write_text("PhraseModel_0 1\nPassThrough -50\n")
    options = "--search", "stacks", "--grammar", tables[0], "--weights", weights
    assert cli("decode", *options, input="das haus\ndas\n").stdout == "the house\nit 's\n"


def test_the_commands_export_a_model_and_extract_a_table(cli, tmp_path):
    gmt.Model(gmt.Decoder(Extractor.of_phrases(*CORPUS, max_length=2))).save(tmp_path / "model")
    printed = cli("grammar", "export", tmp_path / "model", tmp_path / "table", "--moses").stdout
    assert printed.startswith("SourceGivenTarget,LexicalSourceGivenTarget,TargetGivenSource,")
    (tmp_path / "bitext").write_text("a b c ||| z x y\nb a ||| y x w\n")
    (tmp_path / "links").write_text("0-1 1-2 2-0\n0-0 1-1\n")
    files = "--bitext", tmp_path / "bitext", "--alignment", tmp_path / "links"
    extracted = cli("extract", *files, "--phrases", "--max-length", 2, "--all", "--moses").stdout
    assert extracted == (tmp_path / "table").read_text() != ""
    assert "need --phrases" in cli("extract", *files, "--moses", status=2).stderr


def test_the_commands_replace_grammars_and_tables_but_no_other_file(tables, tmp_path, monkeypatch):
    def run(line):
        CliRunner().invoke(app, ["grammar", *line.split()], catch_exceptions=False)

    monkeypatch.chdir(tmp_path)
    read_phrase_table(tables[0], reordering=tables[1]).save("rules")
    gmt.Model(gmt.Decoder(Grammar.load("rules"))).save("model")
    Path("bitext").write_text(bitext := "[Applaus] ||| [applause]\n")
    for out in ["a.bin", "a.gz", "table --moses --write-reordering reordering"] * 2:
        run(f"convert rules {out}")
    assert len(Grammar.load("table")) == len(Grammar.load("a.gz")) == len(Grammar.load("rules"))
    for line, message in [
        ("convert rules bitext", "bitext exists"),
        ("convert rules table --moses --write-reordering bitext", "bitext exists"),
        ("export model bitext", "bitext exists"),
        ("convert table table", "both read and written"),
        ("export model model/rules-1.bin", "both read and written"),
        ("convert rules new --names A,B", "found a rule in cdec's format"),
    ]:
        with pytest.raises(InputError, match=message):
            run(line)
    assert Path("bitext").read_text() == bitext
