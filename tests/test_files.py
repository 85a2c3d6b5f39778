import gzip
import os
import subprocess
import sys

import pytest

import groundmt as gmt
from groundmt.concurrency import map_jobs
from groundmt.data.files import open_blocks, read_lines, write_lines
from groundmt.errors import InputError


def test_line_ends_byte_order_mark_and_compression_make_no_difference(tmp_path):
    path = tmp_path / "text.gz"
    path.write_bytes(gzip.compress("\ufeffeins\r\nzwei\rdrei\u2028vier\r\n".encode()))
    assert read_lines(path) == ["eins", "zwei\rdrei\u2028vier"]


def test_other_encodings_are_refused_by_name(tmp_path):
    path = tmp_path / "latin.txt"
    path.write_bytes("größte".encode("latin-1"))
    with pytest.raises(InputError, match=r"latin\.txt: not UTF-8"):
        read_lines(path)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def lines():
        yield "new"
        raise RuntimeError

    path = tmp_path / "text"
    write_lines(path, ["old"])
    with pytest.raises(RuntimeError):
        write_lines(path, lines())
    assert read_lines(path) == ["old"]
    assert list(tmp_path.iterdir()) == [path]


STALLED_WRITE = """
import sys
from groundmt.data.files import replacing

with replacing(sys.argv[1]) as scratch:
    scratch.write_text("theirs")
    input("ready\\n")
"""


@pytest.mark.parametrize("killed", [False, True])
def test_a_write_clears_what_a_killed_one_left_but_spares_a_live_one(tmp_path, killed):
    path = tmp_path / ("long" * 60)
    script = [sys.executable, "-c", STALLED_WRITE, path]
    with subprocess.Popen(script, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        if killed:
            other.kill()
            other.wait()
        assert list(tmp_path.iterdir())
        write_lines(path, ["ours"])
        other.communicate(b"\n")
    assert read_lines(path) == ["ours" if killed else "theirs"]
    assert list(tmp_path.iterdir()) == [path]


def test_many_writers_of_one_file_all_succeed(tmp_path):
    map_jobs(lambda number: write_lines(tmp_path / "text", [number] * 2), range(200), threads=8)
    first, second = read_lines(tmp_path / "text")
    assert first == second
    assert list(tmp_path.iterdir()) == [tmp_path / "text"]


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz"])
@pytest.mark.parametrize("damage", ["cut", "overwritten"])
def test_a_damaged_compressed_file_is_refused_by_name(tmp_path, suffix, damage):
    path = tmp_path / f"text{suffix}"
    write_lines(path, map(str, range(5000)))
    content = path.read_bytes()
    path.write_bytes(content[:40] if damage == "cut" else content[:20] + b"\xff" * 9 + content[29:])
    with pytest.raises(InputError, match=r"text\.\w+: "):
        read_lines(path)


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz"])
def test_compression_is_recognised_whatever_the_name(tmp_path, suffix):
    write_lines(tmp_path / f"text{suffix}", ["eins", "zwei"])
    assert read_lines((tmp_path / f"text{suffix}").rename(tmp_path / "text")) == ["eins", "zwei"]


def test_blocks_hold_whole_lines_and_no_byte_order_mark(tmp_path):
    path = tmp_path / "text"
    text = "".join(f"größe {number}\n" for number in range(100_000)).encode()
    path.write_bytes("\ufeff".encode() + text)
    with open_blocks(path) as opened:
        blocks = list(opened)
    assert len(blocks) > 1
    assert all(block.endswith(b"\n") for block in blocks)
    assert b"".join(blocks) == text


@pytest.mark.parametrize(
    "read", [gmt.read_bitext, gmt.read_alignments, gmt.LanguageModel.train_file]
)
def test_native_readers_refuse_other_encodings_by_name(tmp_path, read):
    path = tmp_path / "latin.txt"
    path.write_bytes("größte ||| largest".encode("latin-1"))
    with pytest.raises(InputError, match=r"latin\.txt: not UTF-8"):
        read(path)


@pytest.mark.parametrize("read", [read_lines, gmt.read_bitext, gmt.LanguageModel.load])
def test_lines_that_end_with_cr_alone_are_refused_by_name(tmp_path, read):
    (tmp_path / "mac").write_bytes(b"a ||| x\rb ||| y\r")
    with pytest.raises(InputError, match="mac: its lines end with CR alone"):
        read(tmp_path / "mac")


def test_blank_lines_past_the_end_of_the_other_file_are_no_sentences(tmp_path):
    def read(sources, targets):
        (tmp_path / "de").write_text(sources)
        (tmp_path / "en").write_text(targets)
        return list(gmt.read_parallel(tmp_path / "de", tmp_path / "en"))

    assert read("a\nb", "x\ny\n\n \n") == read("a\nb\n\n", "x\ny\n") == [("a", "x"), ("b", "y")]
    assert read("a\nb\n", "x\n\n\n") == [("a", "x"), ("b", "")]
    with pytest.raises(InputError, match=r"de has 2 lines but .*en has 3"):
        read("a\nb\n", "x\n\ny\n")


def test_the_aligner_and_the_extractor_drop_such_lines_too(cli, tmp_path):
    files = {"de": "a\nb\n\n", "en": "x\ny\n", "both": "a ||| x\nb ||| y\n\n", "links": "0-0\n0-0"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert cli("align", tmp_path / "de", tmp_path / "en").stdout.count("\n") == 2
    corpus = *gmt.read_bitext(tmp_path / "both"), gmt.read_alignments(tmp_path / "links")
    assert [rule.target for rule in gmt.Extractor(*corpus).rules_for("b")] == [("y",)]


@pytest.mark.parametrize("threads", [1, 3])
def test_links_keep_their_order_and_line_numbers_on_any_threads(tmp_path, threads):
    lines = [f"{number % 999}-{number % 7}" for number in range(100_000)]
    write_lines(tmp_path / "links", lines)
    links = gmt.read_alignments(tmp_path / "links", threads=threads)
    assert [f"{source}-{target}" for ((source, target),) in links] == lines
    lines[70_000] = lines[80_000] = "0:1"
    write_lines(tmp_path / "links", lines)
    with pytest.raises(InputError, match="line 70001"):
        gmt.read_alignments(tmp_path / "links", threads=threads)


@pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and named pipes")
def test_writing_keeps_a_link_a_mode_and_a_pipe(tmp_path):
    real, link, pipe = tmp_path / "real", tmp_path / "link", tmp_path / "pipe"
    real.touch(0o600)
    link.symlink_to(real)
    write_lines(link, ["new"])
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new\n",
        0o600,
    )
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_lines(pipe, ["new"])
        assert (pipe.is_fifo(), reader.read()) == (True, "new\n")
