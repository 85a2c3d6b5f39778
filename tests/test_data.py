import errno
import gzip
import socket
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from groundmt.data import sets
from groundmt.data.general import load_general_de_en, load_general_part
from groundmt.data.geoquery import (
    LANGUAGES,
    geoquery_entities,
    geoquery_prolog_queries,
    geoquery_questions,
    load_geoquery,
)
from groundmt.data.parallel import read_parallel
from groundmt.data.tokenizer import Tokenizer
from groundmt.errors import DataError, InputError

SMALL_SET = "pcfg-exercise"


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


def test_parallel_files_stay_in_step(tmp_path):
    (tmp_path / "de.gz").write_bytes(gzip.compress("\ufeffa\rb\u2028c\x85d\r\n\r\ne".encode()))
    (tmp_path / "en").write_text("x\ny\nz\n")
    text = read_parallel(tmp_path / "de.gz", tmp_path / "en")
    assert list(text) == [("a\rb\u2028c\x85d", "x"), ("", "y"), ("e", "z")]
    (tmp_path / "en").write_text("x\ny\n")
    with pytest.raises(InputError, match=r"de\.gz has 3 lines but .*en has 2"):
        read_parallel(tmp_path / "de.gz", tmp_path / "en")


@pytest.mark.parametrize("name", sets.registry())
def test_every_set_passes_its_checksums(public_data, empty_cache, name):
    folder = sets.get(name)
    assert sum(path.is_file() for path in folder.rglob("*")) == len(sets.registry()[name].files)


def test_a_url_mirror_is_needed_only_once(public_data, empty_cache, monkeypatch, closed_port):
    handler = partial(SimpleHTTPRequestHandler, directory=public_data)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("GROUNDMT_DATA", f"http://127.0.0.1:{server.server_port}/")
        folder = sets.get(SMALL_SET)
        server.shutdown()
    monkeypatch.setenv("GROUNDMT_DATA", closed_port)
    assert sets.get(SMALL_SET) == folder


def test_a_damaged_cache_is_repaired(public_data, empty_cache):
    path = sets.get(SMALL_SET) / "08-input.txt"
    original = path.read_bytes()
    path.write_text("damaged")
    sets.get(SMALL_SET)
    assert path.read_bytes() == original


def test_no_connection_says_what_to_do(empty_cache, monkeypatch, closed_port):
    monkeypatch.setenv("GROUNDMT_DATA", closed_port)
    with pytest.raises(DataError, match=r"refused.*set GROUNDMT_DATA to a folder or base URL"):
        sets.get(SMALL_SET)


def test_a_wrong_file_is_not_cached(empty_cache, monkeypatch, tmp_path):
    monkeypatch.setenv("GROUNDMT_DATA", str(tmp_path))
    with pytest.raises(DataError, match="No such file"):
        sets.get(SMALL_SET)
    wrong = tmp_path / sets.registry()[SMALL_SET].files[0].address
    wrong.parent.mkdir(parents=True)
    wrong.write_text("something else")
    with pytest.raises(DataError, match="not the expected file"):
        sets.get(SMALL_SET)
    assert not list((tmp_path / "cache" / SMALL_SET).iterdir())


def test_what_a_killed_download_left_is_removed(public_data, tmp_path, empty_cache):
    killed = f"""
import os, pooch
from groundmt.data import sets
pooch.os_cache = lambda _: {str(tmp_path / "cache")!r}
sets._copy = lambda *_: os._exit(9)
sets.get({SMALL_SET!r})
"""
    assert subprocess.run([sys.executable, "-c", killed]).returncode == 9
    names = {file.name for file in sets.registry()[SMALL_SET].files}
    assert {path.name for path in sets.get(SMALL_SET).iterdir()} == names


def test_a_full_disk_is_not_blamed_on_the_connection(empty_cache, monkeypatch, tmp_path):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setenv("GROUNDMT_DATA", str(tmp_path))
    monkeypatch.setattr("shutil.copyfile", full)
    with pytest.raises(OSError, match="No space") as raised:
        sets.get(SMALL_SET)
    first = sets.registry()[SMALL_SET].files[0]
    assert raised.value.filename == str(tmp_path / "cache" / SMALL_SET / first.name)


def test_the_commands(public_data, cli):
    assert cli("data", "get", SMALL_SET).stdout == f"{sets.get(SMALL_SET)}\n"
    assert "Zelle and Mooney" in cli("data", "list").stdout
    assert "the sets are geoquery, " in cli("data", "get", "geo", status=2).stderr


def test_geoquery(public_data):
    questions = load_geoquery()
    assert sorted(questions.train_ids + questions.test_ids) == list(range(880))
    assert sorted(id for fold in questions.folds for id in fold) == questions.train_ids
    assert len(questions.test_ids) == 280
    assert len(questions.queries) == len(geoquery_prolog_queries()) == 880
    assert ("austin texas", "cityid('austin', 'tx')") in questions.entities
    assert ("弗吉尼亚", "stateid('virginia')") in geoquery_entities("zh")
    assert all(len(geoquery_questions(language)) == 880 for language in LANGUAGES)
    for question in questions.sources + questions.references:
        assert Tokenizer()(question).split() == question.split()


def test_the_general_corpus_holds_no_question_and_nothing_held_out(public_data):
    tokenize = Tokenizer().batch
    corpus = load_general_de_en(without=["newstest2020"])
    sources, targets = tokenize(corpus.sources), tokenize(corpus.targets)
    assert 230_000 < len(set(zip(sources, targets, strict=True))) == len(corpus)
    questions, held_out = load_geoquery(), load_general_part("newstest2020")
    assert set(sources).isdisjoint(tokenize(questions.sources + held_out.sources))
    assert set(targets).isdisjoint(tokenize(questions.references + held_out.targets))
    assert not any("&apos;" in line for line in corpus.targets)
    with pytest.raises(InputError, match="its parts are tatoeba"):
        load_general_de_en(without=["newstest1999"])
