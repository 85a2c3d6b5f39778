"""Input past a limit, Ctrl-C and a full disk, in the parts that models are made of."""

import errno
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

import groundmt as gmt
from groundmt.data import files
from groundmt.translation.language_model import TextScores

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs timers and resource limits")


@pytest.mark.parametrize("read", [files.read_lines, gmt.LanguageModel.load, gmt.Grammar.load])
def test_an_overlong_line_is_refused(tmp_path, monkeypatch, read):
    monkeypatch.setattr(files, "MAX_LINE_LENGTH", 1 << 20)
    (tmp_path / "text").write_text("\n" + "a " * (1 << 20) + "\n")
    with pytest.raises(gmt.InputError, match="text: a line is past the limit of 1 MiB"):
        read(tmp_path / "text")


def test_a_feature_value_that_would_overflow_a_score_is_refused():
    with pytest.raises(gmt.InputError, match=r"line 1: the feature f .* within ±1e15, not -3e38"):
        gmt.Grammar.parse("[X] ||| a ||| x ||| f=-3e38")


def test_perplexity_can_be_infinite():
    assert TextScores([-4000.0], words=3, unknown_words=0).perplexity == float("inf")


def test_a_forest_is_refused_if_too_deep_or_if_its_derivations_double_in_size():
    leaf = gmt.Edge(0, [], "x")
    with pytest.raises(gmt.InputError, match="2000 nodes deep"):
        gmt.Forest([leaf, *(gmt.Edge(n + 1, [n], [gmt.Gap(1)]) for n in range(2000))], 2000)
    doubling = (gmt.Edge(n + 1, [n, n], [gmt.Gap(1), gmt.Gap(2)]) for n in range(40))
    with pytest.raises(gmt.InputError, match="10,000,000 symbols"):
        gmt.Forest([leaf, *doubling], 40)


def test_long_lists_are_the_same_across_the_parts_that_they_are_made_in():
    edges = [gmt.Edge(0, [], str(n), {"f": -n, f"g{n % 7}": 1}) for n in range(1, 20_100)]
    kbest = gmt.Forest(edges, 0, {"f": 1}).kbest(len(edges))
    lines = kbest.cdec_lines(0).splitlines()
    assert lines == [f"0 ||| {n} ||| f=-{n} g{n % 7}=1 ||| -{n}" for n in range(1, 20_100)]
    assert kbest.features[:, kbest.feature_names.index("f")].toarray().tolist() == list(
        kbest.scores
    )
    assert kbest.bleu_plus_one("20050").argmax() == 20_049


SENTENCE = " ".join(map(str, range(1000)))


@posix_only
@pytest.mark.parametrize(
    "job",
    [
        lambda: gmt.align([SENTENCE] * 1000, [SENTENCE] * 1000, threads=1),
        lambda: gmt.corpus_bleu([SENTENCE] * 200_000, [SENTENCE] * 200_000, threads=1),
        lambda: gmt.sentence_chrf([SENTENCE] * 500_000, SENTENCE),
        lambda: gmt.Grammar(f"[X] ||| a ||| {n}" for n in count()),
    ],
)
def test_ctrl_c_stops_a_long_job(job):
    handler = signal.signal(signal.SIGPROF, signal.default_int_handler)
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, 0.15)
    try:
        with pytest.raises(KeyboardInterrupt):
            job()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
    assert time.process_time() - start < 5


@contextmanager
def room_for(size):
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


WORDS = [str(number * 7919 % 10007) for number in range(300)]
PARTS = {
    "lm": lambda: gmt.LanguageModel.train(WORDS, 2),
    "grammar": lambda: gmt.Grammar(gmt.Rule(word, word) for word in WORDS),
    "index": lambda: gmt.Extractor(WORDS, WORDS, [[(0, 0)]] * len(WORDS)),
    "weights": lambda: gmt.Weights(dict.fromkeys(WORDS, 1)),
}


@posix_only
@pytest.mark.parametrize("name", ["out.bin", "out.arpa.gz", "out.arpa.xz"])
@pytest.mark.parametrize("kind", PARTS)
def test_a_full_disk_names_the_file_and_keeps_the_old_one(tmp_path, kind, name):
    part, path = PARTS[kind](), tmp_path / name
    path.write_text("old")
    with pytest.raises(OSError) as raised, room_for(100):
        part.save(path)
    assert (raised.value.errno, raised.value.filename) == (errno.EFBIG, str(path))
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_phrase_table_stays_if_its_reordering_table_cannot_be_written(tmp_path):
    (tmp_path / "table").write_text("old")
    extractor = gmt.Extractor.of_phrases(["a"], ["x"], [[(0, 0)]])
    with pytest.raises(OSError):
        gmt.write_phrase_table(extractor, tmp_path / "table", reordering=tmp_path)
    assert (tmp_path / "table").read_text() == "old"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_command_reports_that_its_output_was_not_written(tmp_path):
    gmt.LanguageModel.train(["a"], 2).save(tmp_path / "lm")
    command = [sys.executable, "-m", "groundmt", "lm", "score", tmp_path / "lm"]
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(command, input=b"a\n", stdout=full, stderr=subprocess.PIPE)
    assert result.returncode and b"Traceback" not in result.stderr
    assert os.strerror(errno.ENOSPC) in result.stderr.decode()
