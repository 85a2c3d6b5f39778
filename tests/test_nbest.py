import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

import groundmt as gmt
from groundmt import Hypothesis

EXPECTED = [
    [Hypothesis("a b", -1.5, {"LM": -3, "TM_0": 1, "TM_1": 0.02}), Hypothesis("", -2, {"LM": -4})],
    (),
    [Hypothesis("Ü  c", 3, {})],
]
FILES = {
    "moses": "0 ||| a b  ||| LM= -3 TM= 1 2e-2 ||| -1.5\n0 |||  ||| LM= -4 ||| -2\n"
    "2 ||| Ü  c |||  ||| 3\n",
    "old moses": "0 ||| a b ||| LM: -3 TM: 1 TM: .02 ||| -1.5 ||| 0-0 1-1\n"
    "0 ||| ||| LM: -4 ||| -2 |||\n2 ||| Ü  c ||| ||| 3 ||| 0=0\n",
    "cdec": "2 ||| Ü  c |||  ||| 3\n0 ||| a b ||| LM=-3 TM_0=1 TM_1=0.02 ||| -1.5\n"
    "0 |||  ||| LM=-4 ||| -2",
    "no spaces": "0|||a b|||LM=-3 TM= 1 0.02|||-1.5\n0||||||LM=-4|||-2\n2|||Ü  c||||||3\n",
    "json": '{"id": 0, "text": "a b", "score": -1.5, "features": {"LM": -3, "TM_0": 1, '
    '"TM_1": 0.02}}\n{"ID": "0", "Text": "", "score": "-2", "features": {"LM": -4}, "n": 1}\n'
    '{"id": 2, "text": "Ü  c", "score": 3, "features": null}\n',
    "json by sentence": '{"hypotheses": [{"text": "a b", "score": -1.5, "features": {"LM": -3, '
    '"TM_0": 1, "TM_1": 0.02}}, {"text": "", "score": -2, "features": {"LM": -4}}]}\n'
    '{"hypotheses": []}\n{"hypotheses": [{"text": "Ü  c", "score": 3}]}\n',
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "lists"

    def read(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return gmt.read_nbest(path)

    return read


@pytest.mark.parametrize("name", FILES)
def test_each_format_also_from_windows_and_compressed(read, name):
    assert list(map(list, read(FILES[name]))) == list(map(list, EXPECTED))
    windows = "\ufeff" + FILES[name].replace("\n", " \r\n\r\n")
    assert read(gzip.compress(windows.encode())) == read(FILES[name])


def test_scores_and_features_are_optional(read):
    assert (
        read("0 ||| a\u2028b\n")
        == read('{"hypotheses": ["a\u2028b"]}')
        == [[Hypothesis("a\u2028b")]]
    )
    assert read("0 ||| a\rb") == [[Hypothesis("a\rb")]]
    assert read("") == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0 ||| a ||| F=1 ||| 1\r1 ||| b ||| F=1 ||| 1", "lone CR"),
        ("just text", "expected `id"),
        ("0 ||| cut sh", "2 fields, but the first line has 4"),
        ("0 ||| a ||| F=1 |||", "as the score"),
        ("-1 ||| a ||| F=1 ||| 1", "a sentence's number"),
        ("99999999999 ||| a ||| F=1 ||| 1", "a sentence's number"),
        ("0 ||| a ||| F=1,5 ||| 1", "as F, found '1,5'"),
        ("0 ||| a ||| F= G= 1 ||| 1", "F has no value"),
        ("0 ||| a ||| F=nan ||| 1", "F is nan"),
        ("0 ||| a ||| F=1 ||| -inf", "the score is -inf"),
        ('{"id": 0, "text": "a"', "a whole JSON object"),
        ('{"text": "a"}', "`id` and `text`"),
        ('{"id": 0, "text": 5}', "expected text"),
        ('{"id": 0, "text": "\\ud800"}', "expected text"),
        ('{"id": 0, "text": "a", "features": [1]}', "features by name"),
        ('{"id": 0, "text": "a", "features": {"F": "x"}}', "F is 'x'"),
        ('{"hypotheses": [["a", 1]]}', "a hypothesis with `text`"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, line, message):
    first = '{"id": 0, "text": "a"}' if line.startswith("{") else "0 ||| a ||| F=1 ||| 1"
    with pytest.raises(gmt.InputError, match=f"lists: line 2: .*{message}"):
        read(f"{first}\n{line}\n")


WORDS = st.sampled_from(["a", "|||", "\\|||", "a|||b", "||||", "|", "=", "b=", "[X,1]", "<s>"])


@given(st.lists(st.lists(WORDS, max_size=3).map(" ".join), min_size=1, max_size=4))
def test_our_lists_are_read_back_in_both_formats(read, texts):
    edges = [
        gmt.Edge(0, (), t, {"A_B": n, f"R:{t.replace(' ', '')}": 1}) for n, t in enumerate(texts)
    ]
    entries = gmt.Forest(edges, 0, {"A_B": 0.5}).kbest(9)
    moses = gmt.moses_lines(entries, 0, ["A_B", "C"])
    for lines in moses, entries.cdec_lines(0):
        assert [(h.text, h.score) for h in read(lines)[0]] == [(e.text, e.score) for e in entries]
    for line, entry in zip(moses.splitlines(), entries, strict=True):
        _, _, features, _ = line.split("|||")
        assert features.split()[:4] == ["A-B=", f"{entry.features.get('A_B', 0):g}", "C=", "0"]
        assert all("_" in name for name in features.split()[4::2])
