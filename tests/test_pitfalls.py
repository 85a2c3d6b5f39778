"""Faults that other toolkits have had, through the commands.

The tests of each part cover the same faults through Python, and the rest through commands too.
"""

import bz2
import gzip
import json
import lzma
import math
import unicodedata
from pathlib import Path

import pytest

import groundmt as gmt
from groundmt import testing
from tiny_world import general_model


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Writes the files that are given by keyword, and runs a command line among them."""
    monkeypatch.chdir(tmp_path)

    def run(line, *, input="", status=0, **files):
        for name, content in files.items():
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli(*line.split(), input=input, status=status)

    return run


def text(lines):
    return "".join(f"{line}\n" for line in lines)


def entries(printed):
    """The text and the features of each k-best line."""
    fields = (line.split(" ||| ") for line in printed.splitlines())
    return [
        (words, dict(f.split("=") for f in features.split())) for _, words, features, _ in fields
    ]


def save_model(path, rules, weights):
    decoder = gmt.Decoder(gmt.Grammar(rules), (), weights, gmt.SearchSettings(pass_through=False))
    gmt.Model(decoder, gmt.Tokenizer("none")).save(path)


def test_line_ends_a_byte_order_mark_and_compression_change_no_score(run):
    plain = "the river is long\nthe lake is deep\n"
    windows = plain.replace("\n", "\r\n").encode("utf-8-sig")
    files = {"crlf": windows, "gz": gzip.compress(windows), "bz2": bz2.compress(windows)}
    files["xz"] = lzma.compress(windows)
    result = run("score --json --reference plain crlf gz bz2 xz", plain=plain, **files)
    assert [system["bleu"] for system in json.loads(result.stdout)] == [100] * 4


def test_other_line_separators_keep_two_sides_in_step(run):
    sources, targets = (
        ["das\rhaus", "das\u2028buch", "ein\x85buch"],
        ["the house", "the book", "a book"],
    )
    result = run("align de en", de=text(sources), en=text(targets))
    assert result.stdout == "0-0 1-1\n" * 3
    assert list(gmt.read_parallel("de", "en")) == list(zip(sources, targets, strict=True))


def test_no_kind_of_space_makes_a_blank_word(run):
    run("lm train --order 2 --out odd.arpa", input=" a\u00a0b\t\tc  a \u3000\n")
    gmt.LanguageModel.train(["a b c a"], 2).save("plain.arpa")
    assert Path("odd.arpa").read_text() == Path("plain.arpa").read_text()


def test_accents_case_and_a_question_mark_change_no_translation(run):
    general_model().save("model")
    clean = "der see ist schön"
    typed = [clean, unicodedata.normalize("NFD", clean), clean.upper(), f"{clean}?"]
    assert run("translate model", input=text(typed)).stdout == "the lake is pretty\n" * 4


def test_unusable_pairs_are_counted_and_give_no_nan(run):
    pairs = [("das haus", "the house"), ("", "nothing"), ("wort " * 2000, "word"), ("das", "the")]
    sources, targets = zip(*pairs, strict=True)
    result = run("train --source de --target en --out model", de=text(sources), en=text(targets))
    assert "an empty side" in result.stderr and "over 1000 words" in result.stderr
    kbest = gmt.load("model").kbest("das haus wort", 20)
    assert kbest and all(map(math.isfinite, kbest.features.data))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train --source empty --target empty --out out", "no "),
        ("rerank train --nbest empty --source one --reference one --out out", "0 lists"),
    ],
)
def test_an_empty_file_gets_a_message(run, line, message):
    assert message in run(line, empty="", one="a\n", status=2).stderr
    assert not Path("out").exists()


def test_an_empty_list_and_an_empty_tree_keep_their_lines(run):
    lists = [[gmt.Hypothesis("x", -1), gmt.Hypothesis("y", -2)], []]
    examples = [gmt.Example("a", reference="x"), gmt.Example("b", reference="z")]
    reranker = gmt.train_reranker(lists, examples)
    assert reranker.best(["a", "b"], lists) == ["x", ""]
    reranker.save("reranker")
    nbest = "1 ||| x ||| ||| -1\n"
    assert run("rerank apply reranker --source de", de="a\nb\n", input=nbest).stdout == "\nx\n"
    trees = "(S (N a) (V b))\n()\n(S (N c) (V d))\n"
    printed = run("syntax preorder --preorder head-final --trees", input=trees).stdout
    assert [sorted(line.split()) for line in printed.splitlines()] == [["a", "b"], [], ["c", "d"]]


def test_an_empty_grammar_is_pointed_out(run):
    result = run("decode --grammar rules --weights weights", rules="", weights="f 1", input="a\n\n")
    assert (result.stdout, result.stderr) == ("a\n\n", "groundmt: rules holds no rules\n")


def test_words_that_look_like_syntax_survive_training(run):
    words = testing.AWKWARD_WORDS
    files = {"de": text(words * 3), "en": text(words[::-1] * 3)}
    run("train --source de --target en --tokenizer none --out model", **files)
    assert run("translate model", input=text(words)).stdout == text(words[::-1])


def test_words_that_look_like_syntax_survive_grammar_and_arpa_files(run):
    words = [word for word in testing.AWKWARD_WORDS if word != "|||"]
    bitext = text(f"{word} ||| {other}" for word, other in zip(words, words[::-1], strict=True))
    files = {"bitext": bitext, "links": "0-0\n" * len(words)}
    rules = run("extract --bitext bitext --alignment links --all", **files).stdout
    run("lm train --out lm.arpa", input=text(words))
    files = {"rules": rules, "weights": "PassThrough -1"}
    result = run(
        "decode --grammar rules --lm lm.arpa --weights weights", input=text(words), **files
    )
    assert result.stdout == text(words[::-1])
    assert all(word in gmt.LanguageModel.load("lm.arpa") for word in words)


def test_unknown_to_the_grammar_and_to_a_language_model_from_irstlm_are_two_features(run):
    arpa = ["\\data\\", "ngram  1=    4", "ngram  2=    0", "\\1-grams:", "-2 <UNK>", "-99 <s>"]
    arpa += ["-1 </s>", "-0.5 known", "\\2-grams:", "\\end\\"]
    files = {"rules": "[X] ||| a ||| x", "lm": text(arpa), "weights": "PassThrough -1"}
    line = "decode --grammar rules --lm lm --weights weights --kbest 1"
    found = entries(run(line, input="a\nknown\nnew\n", **files).stdout)
    names = "PassThrough", "LanguageModel_OOV", "LanguageModel"
    assert [(words, *map(features.get, names)) for words, features in found] == [
        ("x", None, "1", "-3"),
        ("known", "1", None, "-1.5"),
        ("new", "1", "1", "-3"),
    ]


def test_a_tiny_repetitive_text_of_characters_trains_at_a_high_order(run):
    run("lm train --order 12 --out lm", input="a b a b a b a b a b a b a b\n" * 3)
    seen, unseen = map(
        float, run("lm score lm", input=f"{'a b ' * 7}\n{'b a ' * 7}\n").stdout.split()
    )
    assert -math.inf < unseen < seen < 0
    assert gmt.LanguageModel.load("lm").order == 12


def test_a_rare_text_is_listed_behind_many_derivations_of_another(run):
    rules = [
        "[X] ||| a ||| x",
        "[X] ||| [X,1] [X,2] ||| [1] [2]",
        f"[X] ||| {'a ' * 12}||| y ||| f=-1",
    ]
    line = "decode --grammar rules --weights weights --no-pass-through --kbest 3"
    printed = run(line, input="a " * 12, rules=text(rules), weights="f 1").stdout
    assert [words for words, _ in entries(printed)] == [" ".join("x" * 12), "y"]


def test_unary_rules_of_two_grammars_are_ordered_and_a_cycle_is_named(run):
    files = {"one": "[X] ||| [B] ||| [1] 3\n[A] ||| a ||| 1", "two": "[B] ||| [A] ||| [1] 2"}
    line = "decode --grammar one --grammar two --weights weights --no-pass-through"
    assert run(line, input="a", weights="f 1", **files).stdout == "1 2 3\n"
    message = run(line, input="a", two="[B] ||| [X] ||| [1]", status=2).stderr
    assert "B -> X -> B" in message or "X -> B -> X" in message


@pytest.mark.parametrize("line", ["f 2", "g nan", "g -inf"])
def test_a_bad_weight_is_refused_by_line(run, line):
    files = {"rules": "[X] ||| a ||| x", "weights": f"f 1\n\n{line}\n"}
    result = run("decode --grammar rules --weights weights", status=2, **files)
    assert "weights: line 3: " in result.stderr


def test_mert_on_one_sentence_takes_a_bounded_step_and_leaves_a_constant_feature(run):
    rules = [
        "[X] ||| a ||| bad one here now ||| f=1 c=1",
        "[X] ||| a ||| good two there then ||| g=1 c=1",
    ]
    save_model("model", rules, {"f": 0.2, "g": 0.1, "c": 0.25})
    run("tune model --source de --reference en --out tuned", de="a\n", en="good two there then\n")
    tuned = gmt.load("tuned")
    assert tuned.translate("a") == "good two there then"
    assert tuned.weights["c"] == 0.25
    assert max(map(abs, tuned.weights.values())) < 10


def test_no_match_scores_zero_and_counts_are_clipped(run):
    files = {"reference": "the cat sat down\n", "blank": "\n", "other": "w x y z\n"}
    printed = run("score --reference reference blank other the", the="the the the the\n", **files)
    blank, other, repeated, _ = printed.stdout.splitlines()
    assert "BLEU = 0.00" in blank and "BLEU = 0.00" in other
    assert "(25.0/0.0/0.0/0.0;" in repeated


def test_equal_scores_are_learned_from(run):
    save_model("model", ["[X] ||| a ||| x", "[X] ||| a ||| y", "[X] ||| a ||| z"], {})
    assert set(gmt.load("model").kbest("a", 3).scores) == {0}
    line = "adapt model --source de --task mine:good --learner exec --no-grow --out out"
    run(line, de="a\n", **{"mine.py": "def good(example, text): return text == 'y'"})
    assert gmt.load("out").translate("a") == "y"


def test_a_wrong_query_that_finds_nothing_is_not_rewarded(run):
    rules = ["[X] ||| a ||| lake ||| f=0.01", "[X] ||| a ||| river"]
    save_model("model", rules, {"f": 1})
    files = {"mine.py": "def parse(word): return f'answer({word}(capital(all)))'", "de": "a\n"}
    files |= {"facts": gmt.load_demo().database.read_bytes(), "gold": "answer(river(capital(all)))"}
    task = "--task query --parser mine:parse --database facts --queries gold"
    run(f"adapt model --source de {task} --learner exec --no-grow --out out", **files)
    assert [gmt.load(name).translate("a") for name in ("model", "out")] == ["lake", "river"]


def test_an_endless_or_deep_query_fails_alone(run):
    goals = ", ".join(f"loc(A{n}, B{n})" for n in range(12))
    endless = f"answer(A0, ({goals}, [{', '.join(f'A{n}' for n in range(12))}] \\= x))"
    queries = [endless, f"answer(A, {'not(' * 500}state(A){')' * 500})", "answer(A, state(A))"]
    facts = gmt.load_demo().database.read_bytes()
    printed = run("query facts --language prolog", input=text(queries), facts=facts).stdout
    steps, levels, states = map(json.loads, printed.splitlines())
    assert "steps" in steps["error"] and "levels" in levels["error"] and "galtria" in states
