"""A parser's files, changed and given new checksums: it parses, or raises ModelError."""

import json
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import groundmt as gmt

QUESTIONS = ["What is the capital of Dorn?", "what is capital of Dorn", "capital of Zed", "dorn"]
ODD_VALUES = [None, -1, 0, 1, 7, 2**31, 2**70, 1e300, float("nan"), "", "x", "(", [], [[]], {}]


def altered(value, data):
    """With one part, at any depth, replaced or left out."""
    if not isinstance(value, list | dict) or not value or data.draw(st.integers(0, 9)) == 9:
        return data.draw(st.sampled_from(ODD_VALUES))
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    value[key] = altered(value[key], data)
    if data.draw(st.integers(0, 9)) == 9:
        del value[key]
    return value


def open_and_parse(folder, method, name, change):
    shutil.copytree(Path(__file__).parent / f"stored/{method}-parser", folder, dirs_exist_ok=True)
    content = change((folder / name).read_bytes())
    manifest = json.loads((folder / "groundmt.json").read_bytes())
    manifest["checksums"][name] = zlib.crc32(content)
    (folder / "groundmt.json").write_text(json.dumps(manifest))
    (folder / name).write_bytes(content)
    parser = gmt.load_parser(folder)
    parser.parse(QUESTIONS)
    parser.engine.analyse(QUESTIONS, 20, 1)
    assert parser.teaching.query_language


@pytest.mark.parametrize("method", ["grammar", "templates"])
@given(st.sampled_from(["tables.json"] * 4 + ["examples.json", "groundmt.json"]), st.data())
def test_altered_tables(tmp_path_factory, method, name, data):
    def change(content):
        return json.dumps(altered(json.loads(content), data)).encode()

    with suppress(gmt.ModelError):
        open_and_parse(tmp_path_factory.getbasetemp() / method, method, name, change)


@pytest.mark.parametrize(
    ("method", "name"), [("grammar", "rules.txt"), ("templates", "weights.bin")]
)
@given(st.integers(0, 10**6), st.sampled_from(b"\0\xff 012/([x"))
def test_an_altered_byte(tmp_path_factory, method, name, place, byte):
    def change(content):
        at = place % len(content)
        return content[:at] + bytes([byte]) + content[at + 1 :]

    with suppress(gmt.ModelError):
        open_and_parse(tmp_path_factory.getbasetemp() / method, method, name, change)


@pytest.mark.parametrize(
    ("method", "name", "old", "new"),
    [
        ("grammar", "rules.txt", b"capital/1", b"capital/2"),
        ("templates", "tables.json", b'"writer": {"templates": [', b'"writer": {"templates": [0, '),
        ("templates", "tables.json", b'"most_steps": ', b'"most_steps": 999999'),
        ("templates", "tables.json", b'"most_steps": ', b'"most_steps": -'),
        ("templates", "examples.json", b"[[[", b"[" * 10**5),
    ],
    ids=lambda value: value[:12],
)
def test_tables_that_do_not_agree_are_refused(tmp_path, method, name, old, new):
    with pytest.raises(gmt.ModelError, match="damaged"):
        open_and_parse(tmp_path, method, name, lambda content: content.replace(old, new))
