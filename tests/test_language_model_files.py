import gzip
import pickle
import random

import pytest
from click.testing import CliRunner

from groundmt.cli.app import app
from groundmt.errors import InputError
from groundmt.translation.language_model import LanguageModel

ARPA = """\\data\\
ngram 1=5
ngram 2=3

\\1-grams:
-3\t<unk>
-99\t<s>\t-0.5
-1\t</s>
-0.7\ta\t-0.25
-0.9\tb\t0

\\2-grams:
-0.1\t<s> a
-0.2\ta b
-0.3\tb </s>

\\end\\
"""
TEXT = ["a b", "b a", "c", ""]
SCORES = [-0.6, -3.35, -4.5, -1.5]
AWKWARD_WORDS = (
    r"<s> </s> <unk> <UNK> \<s> \\<unk> \data\ \end\ \2-grams: ||| [X,1] -1.5 # é \ ngram"
)


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "model"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return LanguageModel.load(path)

    return load


@pytest.mark.parametrize(
    "content",
    [
        ARPA,
        ARPA.replace("\t", "  "),
        ARPA.replace("\n\n", "\n").rstrip(),
        ARPA.replace("ngram 1=5", "ngram  1=     5"),
        ARPA.replace("<unk>", "<UNK>"),
        ARPA.replace("-99", "-inf").replace("-0.25", "-2.5e-1"),
        ARPA.replace("1=5", "1=6").replace("-3\t", "-7\t<UNK>\n-3\t"),
        ARPA.replace("1=5", "1=6").replace("-3\t", "-7\tno\u00a0break\n-3\t"),
        ARPA.replace("2=3", "2=5").replace("-0.2\ta", "-1\t<s> <s>\n-1\t</s> <s>\n-0.2\ta"),
        ARPA.replace("2=3", "2=3\nngram 3=0").replace("\\end", "\\3-grams:\n\\end"),
        ARPA.replace("2=3", "2=3\nngram 3=0"),
        "\n# a comment\n" + ARPA + "\n\n",
        "\ufeff" + ARPA.replace("\n", " \r\n"),
        gzip.compress(ARPA.encode(), mtime=0),
    ],
    ids=range(14),
)
def test_other_toolkits_forms_of_arpa_give_the_same_scores(load, content):
    assert load(content).score(TEXT) == pytest.approx(SCORES)


def test_without_unk_an_unknown_word_is_all_but_impossible(load):
    lm = load(ARPA.replace("1=5", "1=4").replace("-3\t<unk>\n", ""))
    assert lm.score("c") == pytest.approx(-101.5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a language model"),
        ("just some text\n", "not a language model"),
        (b"mmap lm \xff", "KenLM binary"),
        ("iARPA\n" + ARPA, "line 1: .*compile-lm"),
        (ARPA[:-7], "cut short"),
        (ARPA.replace("ngram 2", "ngram 3"), "line 3: expected 'ngram 2=COUNT'"),
        (ARPA.replace("2=3", "2=99999999999"), "line 17: .*99999999999 2-grams, but .* 3"),
        (ARPA.replace("\\2-", "\\7-"), r"line 12: expected \\2-grams:"),
        (ARPA.replace("a b", "a c"), "line 14: 'c' is not among the 1-grams"),
        (ARPA.replace("a b", "<s> a"), "line 14: '<s> a' is listed twice"),
        (ARPA.replace("\tb\t0", "\ta\t0"), "line 10: 'a' is listed twice"),
        (ARPA.replace("a b", "a"), "line 14: expected a log probability, a 2-gram"),
        (ARPA.replace("-0.2\t", "nan\t"), "line 14: expected a log10 weight .* not 'nan'"),
        (ARPA.replace("-0.25", "-0,25"), "line 9: expected a log10 weight .* not '-0,25'"),
    ],
    ids=range(14),
)
def test_a_broken_arpa_file_is_refused_with_the_cause(load, content, message):
    with pytest.raises(InputError, match=f"model: .*{message}"):
        load(content)


def test_line_numbers_hold_far_into_a_file(load):
    with pytest.raises(InputError, match="line 600014: 'c'"):
        load("#\n\n\n\n" * 150_000 + ARPA.replace("a b", "a c"))


@pytest.mark.parametrize("name", ["lm.arpa", "lm.ARPA", "lm.arpa.gz", "lm.arpa.bin", "lm"])
def test_every_word_and_score_survives_a_file(tmp_path, name):
    generator, words = random.Random(0), AWKWARD_WORDS.split()
    corpus = [" ".join(generator.choices(words, k=9)) for _ in range(50)]
    lm = LanguageModel.train(corpus, 8)
    lm.save(tmp_path / name)
    loaded = LanguageModel.load(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(b"GROUNDMT") == name.endswith(("bin", "lm"))
    assert all(word in loaded for word in words)
    text = [*corpus, AWKWARD_WORDS, "unseen"]
    assert loaded.score(text) == lm.score(text)


def test_arpa_to_binary_and_back_gives_the_same_bytes(tmp_path):
    generator = random.Random(0)
    corpus = [" ".join(map(str, generator.choices(range(500), k=20))) for _ in range(4000)]
    LanguageModel.train(corpus, 3).save(tmp_path / "first.arpa")
    LanguageModel.load(tmp_path / "first.arpa").save(tmp_path / "binary")
    LanguageModel.load(tmp_path / "binary").save(tmp_path / "second.arpa")
    assert (tmp_path / "first.arpa").read_bytes() == (tmp_path / "second.arpa").read_bytes()


def test_a_pruned_model_survives_pickling():
    lm = LanguageModel.from_ngrams({"a": (-1, -0.5), "b": -2, "</s>": -1, "a b a b": -0.125})
    assert pickle.loads(pickle.dumps(lm)).score(["a b a b", "b a b"]) == pytest.approx(
        [-5.625, -6.5]
    )


def test_a_mapped_model_can_be_saved_over_itself(load, tmp_path):
    load(ARPA).save(tmp_path / "binary")
    mapped = LanguageModel.load(tmp_path / "binary")
    mapped.save(tmp_path / "binary")
    assert mapped.score(TEXT) == LanguageModel.load(tmp_path / "binary").score(TEXT)
    assert mapped.score(TEXT) == pytest.approx(SCORES)


def test_the_commands_train_convert_and_score(cli, tmp_path):
    corpus = ["the river is long", "", "the lake is deep"]
    lm, text = LanguageModel.train(corpus, 3), "\ufeff" + "\r\n".join(corpus)
    cli("lm", "train", "--order", 3, "--out", tmp_path / "lm.arpa", input=text)
    cli("lm", "convert", tmp_path / "lm.arpa", tmp_path / "lm.bin")
    scores = cli("lm", "score", tmp_path / "lm.bin", input=text).stdout.splitlines()
    assert list(map(float, scores)) == pytest.approx(lm.score(corpus))
    summary = cli("lm", "score", "--perplexity", tmp_path / "lm.bin", input="the sea\n")
    assert float(summary.stdout) == pytest.approx(lm.perplexity(["the sea"]), abs=1e-4)
    assert "1 of 2 words are unknown" in summary.stderr


def test_a_failed_command_keeps_the_old_model(cli, tmp_path):
    (tmp_path / "lm").write_text(ARPA)
    assert "no words" in cli("lm", "train", "--out", tmp_path / "lm", status=2).stderr
    assert (tmp_path / "lm").read_text() == ARPA


@pytest.mark.parametrize("command", ["train --out out", "convert in out"])
@pytest.mark.parametrize(
    ("old", "replaced"),
    [
        (b"", True),
        (ARPA.encode(), True),
        (gzip.compress(f"# mine\r\n{ARPA}".encode()), True),
        (b"GROUNDMTNGRAM-LM", True),
        (b"a corpus about \\data\\\n", False),
        (gzip.compress(ARPA.encode())[:30], False),
        (b"GROUNDMTGRAMMAR \xff", False),
    ],
)
def test_a_command_replaces_only_a_language_model(command, old, replaced, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").write_text(ARPA)
    (tmp_path / "out").write_bytes(old)
    result = CliRunner().invoke(app, ["lm", *command.split()], input="a b")
    if replaced:
        assert "a" in LanguageModel.load("out")
    else:
        assert "out exists and is no language model" in str(result.exception)
        assert (tmp_path / "out").read_bytes() == old


def test_a_command_does_not_replace_its_own_input(cli, tmp_path):
    (path := tmp_path / "lm.arpa").write_text(ARPA)
    assert "both read and written" in cli("lm", "convert", path, path, status=2).stderr
    assert path.read_text() == ARPA


def test_a_compressed_binary_model_is_refused_as_such(load, tmp_path):
    load(ARPA).save(tmp_path / "binary")
    with pytest.raises(InputError, match="not compressed or piped"):
        load(gzip.compress((tmp_path / "binary").read_bytes()))
