"""Files as people join and save them, and arguments as they come from NumPy."""

import os
import sqlite3
import subprocess
import sys
from codecs import BOM_UTF8
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import groundmt as gmt
from groundmt.data import files
from groundmt.semparse.entities import read_entities

SOURCES = ["das haus", "das buch", "ein buch"]
TARGETS = ["the house", "the book", "a book"]
EXAMPLES = [gmt.Example(s, reference=t) for s, t in zip(SOURCES, TARGETS, strict=True)]


@pytest.fixture(scope="module")
def model():
    return gmt.train(zip(SOURCES, TARGETS, strict=True), tune=False)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def joined(*parts):
    """What `cat` makes of files that Notepad or Excel saved."""
    Path("joined").write_bytes(b"".join(BOM_UTF8 + part.encode() for part in parts))
    return "joined"


def test_joined_files_lose_each_byte_order_mark():
    path = joined("a 1\r\n", "b 2\r\n")
    assert files.read_lines(path) == list(files.iter_lines(path)) == ["a 1", "b 2"]
    assert gmt.Weights.load(path) == {"a": 1, "b": 2}
    assert "b" in gmt.LanguageModel.train_file(path, 2)
    path = joined("question,answer\nwer,1\n", "question,answer\nwas,2\n")
    assert [row.source for row in gmt.read_questions(path)] == ["wer", "was"]


def test_a_term_that_a_spreadsheet_quoted_is_no_string():
    Path("names").write_text('austin\t"cityid(""austin"", tx)"\ndawn\t"Dawn (1999)"\n')
    assert read_entities("names") == [("austin", 'cityid("austin", tx)'), ("dawn", '"Dawn (1999)"')]


def test_blank_lines_may_end_forced_translations_and_a_preorderings_links(model, cli):
    model.save("model")
    Path("forced").write_text("the house\n\n \n")
    assert (
        cli("translate", "model", "--force", "forced", input="das haus\n").stdout.count("\n") == 1
    )
    Path("trees").write_text("(S (N a) (V b))\n" * 5)
    Path("links").write_text("0-1 1-0\n" * 5 + "\n\n")
    line = "syntax preorder --preorder learned --trees --source trees --alignment links"
    assert cli(*line.split(), input="(S (N a) (V b))\n").stdout == "b a\n"


def test_standard_input_twice_and_too_many_threads_get_a_message(cli):
    Path("en").write_text("a\n")
    assert "only once" in cli("score", "--reference", "en", "-", "-", input="a\n", status=2).stderr
    assert "--threads" in cli("align", "en", "en", "--threads", 10**30, status=2).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not UTF-8")
def test_a_file_name_is_printed_as_it_was_given():
    name = "größe".encode("latin-1")
    Path(os.fsdecode(name)).write_text("a\n")
    command = [sys.executable, "-m", "groundmt", "score", "--reference", name, name]
    assert subprocess.run(command, capture_output=True).stdout.startswith(name + b": BLEU")


class Frame:
    """As a data frame does, it iterates over its headings."""

    ndim = 2

    def __iter__(self):
        return iter(["text"])


@pytest.mark.parametrize("sentences", [Frame(), Path("test.de"), None])
def test_a_table_or_a_path_is_no_list_of_sentences(model, sentences):
    for call in (
        model.translate,
        model.kbest_all,
        model.decoder.translate,
        model.decoder.corpora[0].rules_for,
        gmt.LanguageModel.train,
        gmt.Pcfg.from_rules([("S", "a", 1)]).parse_all,
        gmt.Preordering("reverse").reorder,
        lambda given: gmt.align(given, ["a"]),
        lambda given: gmt.sentence_bleu(given, "a"),
    ):
        with pytest.raises(gmt.InputError, match="expected a list of"):
            call(sentences)


@pytest.mark.parametrize("sentence", [float("nan"), ["das", "haus"]])
def test_an_empty_cell_or_a_list_of_words_is_no_sentence(model, sentence):
    for call in (
        model.decoder.translate,
        gmt.Pcfg.from_rules([("S", "a", 1)]).parse_all,
        gmt.Preordering("reverse").reorder,
        lambda given: gmt.Reranker({}, {}, False).best(given, [["a"]]),
        lambda given: gmt.train([("a", "b")], monolingual=[given]),
    ):
        with pytest.raises(gmt.InputError, match="expected a sentence as a string"):
            call([sentence])


def test_a_file_name_in_place_of_what_it_holds_is_refused(model):
    for call in (
        lambda name: gmt.tune(name, EXAMPLES),
        lambda name: gmt.adapt(name, EXAMPLES, learner="rampion"),
        lambda name: gmt.Decoder([name]),
        lambda name: gmt.Decoder([], [name]),
        model.with_weights,
    ):
        with pytest.raises(gmt.InputError, match=r"expected .*, not 'a name'"):
            call("a name")


def test_a_generator_of_sentences_is_reordered():
    assert gmt.Preordering("reverse").reorder(iter(["a b"])) == ["b a"]


@pytest.mark.parametrize("links", [[[0, 0], [1, 1]], {(0, 0), (1, 1)}, np.array([[0, 0], [1, 1]])])
def test_links_may_come_from_json_a_set_or_an_array(links):
    given, plain = (gmt.Extractor(["a b"], ["x y"], [each]) for each in (links, [(0, 0), (1, 1)]))
    assert list(given.rules_for("a b")) == list(plain.rules_for("a b")) != []


def test_numpys_seeds_and_settings_give_what_pythons_give(model):
    def weights(whole):
        tuned = gmt.tune(model, EXAMPLES, iterations=1, seed=whole(1))
        settings = {"seed": whole(1), "k": whole(3), "epochs": whole(1), "shards": whole(2)}
        gmt.adapt(tuned, EXAMPLES, learner="rampion", **settings).with_settings(
            pop_limit=whole(7)
        ).save("model")
        return gmt.load("model").weights

    assert weights(np.int64) == weights(int)


def test_numpys_values_are_answers_and_nan_is_refused():
    assert gmt.Gold.of(np.int64(3)) == gmt.Gold.of([np.float32(3)]) == gmt.Gold.of(3)
    assert gmt.Gold.of(np.array([[1, 2], [3, 4]])).answer == ((1, 2), (3, 4))
    with pytest.raises(gmt.InputError, match="not nan"):
        gmt.Gold.of(float("nan"))


def test_numpys_string_is_a_query():
    with closing(sqlite3.connect("db")) as connection:
        connection.execute("CREATE TABLE t(a)")
    assert gmt.SqlDatabase("db").answer(np.str_("SELECT 1")) == (1,)


def test_full_width_digits_are_a_number():
    assert gmt.read_questions(joined("question,answer\nいくら,９．５\n"))[0].answer == 9.5


def test_an_experiment_takes_numpys_seed_and_a_list_of_systems():
    Path("rows.csv").write_text("question,split\ndas haus,train\nein buch,test\n")
    Path("de").write_text("das buch\nein haus\n")
    Path("en").write_text("the book\na house\n")
    Path("everyday.py").write_text("def good(example, text): return 'the' in text")
    Path("own.toml").write_text(
        'baseline = {source = "de", target = "en"}\nquestions = {file = "rows.csv"}\n'
        'task = {kind = "function", function = "everyday:good"}\n'
    )
    with pytest.raises(gmt.InputError, match="a list of systems"):
        gmt.run_experiment("own.toml", "out", systems="exec+grow")
    gmt.run_experiment("own.toml", "out", seed=np.int64(37), epochs=np.int64(1))
    assert Path("out/results.json").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_an_output_that_links_to_itself_gets_a_message(cli):
    Path("loop").symlink_to("loop")
    assert cli("lm", "train", "--out", "loop", input="a\n", status=2).stderr.count("loop") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("ending", "status", "message"),
    [
        ("<&-", 0, b""),
        ("< rules >&-", 0, b""),
        (r"""--goal "$(printf '\377')" < rules""", 2, b"which is no text\n"),
    ],
)
def test_closed_streams_and_undecodable_options_give_no_traceback(ending, status, message):
    Path("rules").write_text("[X] ||| a ||| b ||| F=1\n")
    Path("weights").write_text("F 1\n")
    script = f'"$0" -m groundmt decode --grammar rules --weights weights {ending}'
    result = subprocess.run(["sh", "-c", script, sys.executable], capture_output=True)
    assert result.returncode == status and result.stderr.endswith(message)
    assert b"Traceback" not in result.stderr


def test_a_compressed_output_has_the_same_bytes_in_every_run(cli):
    sources, targets = (side[:200] for side in vars(gmt.load_demo_corpus()).values())
    gmt.Extractor(sources, targets, gmt.align(sources, targets)).rules_for(sources).save("rules")
    for run in range(4):
        cli("grammar", "convert", "rules", f"{run}.gz")
    assert len({path.read_bytes() for path in Path().glob("*.gz")}) == 1


def test_a_compressed_glossary_needs_no_header_either():
    files.write_lines("terms.tsv.gz", ["Haus\thome", "Buch\tvolume"])
    assert gmt.read_glossary("terms.tsv.gz") == [("Haus", "home"), ("Buch", "volume")]
