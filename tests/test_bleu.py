import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

from groundmt.data.general import load_general_part
from groundmt.errors import InputError
from groundmt.evaluation.bleu import (
    bleu_from_statistics,
    bleu_statistics,
    corpus_bleu,
    sentence_bleu,
)
from groundmt.evaluation.chrf import sentence_chrf

sentences = st.lists(st.sampled_from(["a", "b", "c", "A"]), max_size=12).map(" ".join)
PIECES = [*"a1..,,--' \n\t\u00a0\x1cäİ$(_/", "&amp;", "&quot;", "&lt;", "gt;", "<skipped>", "<s>"]
awkward = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def row_of(score):
    return [*score.counts, *score.totals, score.ref_len]


@given(st.lists(st.tuples(sentences, sentences, sentences), min_size=1, max_size=5), st.booleans())
def test_corpus_bleu_equals_sacrebleu(rows, lowercase):
    hypotheses, *references = zip(*rows, strict=True)
    oracle = BLEU(lowercase=lowercase)
    expected = oracle.corpus_score(hypotheses, references)
    bleu = corpus_bleu(hypotheses, *references, lowercase=lowercase)
    assert bleu.score == pytest.approx(expected.score)
    assert bleu.statistics.sum(axis=0).tolist() == row_of(expected)
    assert str(oracle.get_signature()).startswith(bleu.signature)


@settings(max_examples=500)
@given(awkward, st.sampled_from(["13a", "none"]))
def test_tokens_equal_sacrebleus(text, tokenize):
    oracle = BLEU(tokenize=tokenize)
    reference = oracle.tokenizer(text.rstrip())
    expected = oracle.corpus_score([text], [[reference]])
    assert bleu_statistics([text], reference, tokenize=tokenize).tolist() == [row_of(expected)]


@given(st.lists(sentences, max_size=4), st.lists(sentences, min_size=1, max_size=3))
def test_sentence_bleu_is_add_one_smoothing(candidates, references):
    oracle = BLEU(smooth_method="add-k", effective_order=True)
    expected = [oracle.sentence_score(text, references).score for text in candidates]
    assert sentence_bleu(candidates, *references).tolist() == pytest.approx(expected)


@pytest.mark.parametrize("length", [20, 21, 31, 32, 63, 64, 65, 127, 128, 170, 511, 512, 700])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_counts_are_clipped_at_every_reference_length(length, count):
    generator = np.random.default_rng(length)
    hypothesis, *references = map(" ".join, generator.choice(list("abcd"), (count + 1, length)))
    for text in (hypothesis, references[-1], " ".join(references)):
        expected = BLEU().corpus_score([text], [[reference] for reference in references])
        assert bleu_statistics([text], *references).tolist() == [row_of(expected)]


def test_the_length_fix_lengthens_the_reference():
    assert sentence_bleu("a b c d", "a b c d") == 100
    fixed = sentence_bleu("a b c d", "a b c d", length_fix=True)
    assert fixed == pytest.approx(100 * math.exp(1 - 5 / 4))
    assert sentence_bleu("a b c d e", "a b c d", length_fix=True) == sentence_bleu(
        "a b c d e", "a b c d"
    )


def test_no_match_scores_zero():
    assert sentence_bleu(["", "x y"], "a b").tolist() == [0, 0]
    assert corpus_bleu([""], [""]).score == 0


def test_a_line_of_100000_words():
    line = " ".join(map(str, range(100_000)))
    assert corpus_bleu([line], [line]).score == 100


@pytest.mark.parametrize("threads", [1, 3])
def test_long_lists_keep_their_order(threads):
    candidates = [f"how long is river {n % 7} of {n % 5}" for n in range(3000)]
    reference = "how long is river 3 of 2"
    expected = [sentence_bleu(text, reference) for text in candidates]
    assert sentence_bleu(candidates, reference, threads=threads).tolist() == expected


def test_statistics_of_any_shape():
    rows = bleu_statistics(["a b c d", "a b c e"], "a b c d")
    assert bleu_from_statistics([rows, rows]).shape == (2, 2)
    assert bleu_from_statistics(rows[0]) == 100


def test_chrf_takes_one_translation_as_sentence_bleu_does():
    assert sentence_chrf("a river", "the river") == sentence_chrf(["a river"], "the river")[0]
    assert isinstance(sentence_chrf("a", "a"), float)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: corpus_bleu(["a", "b"], [["a", "b"], ["c", "d"]]), "further arguments"),
        (lambda: corpus_bleu("ab", "ab"), "list of strings"),
        (lambda: corpus_bleu(["a", "b"], ["a"]), "2 hypotheses but 1 references"),
        (lambda: corpus_bleu([], []), "no sentences"),
        (lambda: corpus_bleu(["a"]), "needs a reference"),
        (lambda: corpus_bleu(["a"], ["a"], tokenize="zh"), "13a, none, words"),
        (lambda: sentence_bleu(["a", "b"], ["a", "b"]), "must be a string"),
        (lambda: bleu_from_statistics([1, 2]), "9 statistics"),
    ],
)
def test_misuse_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_news_text_equals_sacrebleu(public_data):
    text = load_general_part("newssyscomb2009")
    expected = BLEU().corpus_score(text.sources, [text.targets])
    bleu = corpus_bleu(text.sources, text.targets)
    assert bleu.statistics.sum(axis=0).tolist() == row_of(expected)
    assert bleu.score == pytest.approx(expected.score)


@pytest.fixture
def files(tmp_path):
    lines = [f"How long is river number {n}?" for n in range(20)]
    texts = {
        "reference": "\ufeff" + "\r\n".join(lines),
        "same": "\n".join(lines) + "\n",
        "model": "".join(f"how long is river number {n}\n" for n in range(20)),
        "short": "one line\n",
        "empty": "",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return {name: tmp_path / name for name in texts}


def test_score_compares_each_file_with_the_first(cli, files):
    paths = [files["same"], files["same"], files["model"]]
    result = cli("score", "--reference", files["reference"], *paths, "--json")
    first, same, model = json.loads(result.stdout)
    assert (first["file"], first["bleu"], first["p_value"]) == (str(paths[0]), 100, None)
    assert same["p_value"] == 1
    assert model["bleu"] < 100
    assert model["p_value"] < 0.001
    assert "--tokenize words" in result.stderr


def test_score_reads_a_models_output_from_standard_input(cli, files):
    arguments = "score", "--tokenize", "words", "--reference", files["reference"], "-"
    result = cli(*arguments, input=files["model"].read_text())
    assert "BLEU = 100.00" in result.stdout
    assert not result.stderr


def test_score_refuses_short_and_empty_files(cli, files):
    message = cli("score", "--reference", files["reference"], files["short"], status=2).stderr
    assert "20 lines" in message
    assert "short has 1" in message
    message = cli("score", "--reference", files["empty"], files["empty"], status=2).stderr
    assert "no sentences" in message
