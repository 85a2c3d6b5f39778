import gzip
import math
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundmt import Edge, Forest, InputError, Weights, testing

CLEAN = "# tuned\nf 1.5\n\nR:X:größe:size -2e-1\n"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("weights") / "weights"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.rstrip().encode("utf-8-sig"),
        gzip.compress(CLEAN.encode()),
        *(CLEAN.replace("\n", end).encode() for end in ["\r\n", "\r", " \n  "]),
        *(CLEAN.replace(" ", gap).encode() for gap in ["\t", "\xa0", "=", " = ", "= "]),
    ],
)
def test_a_file_is_read_however_it_was_saved(path, content):
    path.write_bytes(content)
    assert Weights.load(path) == {"f": 1.5, "R:X:größe:size": -0.2}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("f 2", "f already has a weight"),
        ("g nan", "g is nan"),
        ("g -inf", "g is -inf"),
        ("g 1e39", r"g is 1e\+39"),
        *((line, "expected a name and a number") for line in ["g", "2", "g 0,5", "g 1 2"]),
    ],
)
def test_a_bad_line_is_refused_by_number(path, line, message):
    path.write_text(f"f 1\n\n{line}\n")
    with pytest.raises(InputError, match=f"weights: line 3: {message}"):
        Weights.load(path)


@settings(max_examples=40)
@given(st.dictionaries(testing.words(testing.AWKWARD_WORDS), st.floats(-1e15, 1e15)))
def test_weights_survive_saving_and_pickling_exactly(path, values):
    weights = Weights({name: v for name, v in values.items() if name not in ("#", "=")})
    weights.save(path)
    assert Weights.load(path) == pickle.loads(pickle.dumps(weights)) == weights


@pytest.mark.parametrize("name", ["", "a b", "a\nb", "#a", "a="])
def test_a_name_that_would_read_back_differently_is_not_saved(path, name):
    Weights({"f": 1}).save(path)
    with pytest.raises(InputError, match="cannot hold the feature name"):
        Weights({name: 1}).save(path)
    assert Weights.load(path) == {"f": 1}


def test_a_copy_changes_alone():
    original = Weights({"f": 1})
    Weights(original).add({"f": 1, "g": 1})
    forest = Forest([Edge(0, [], "x", {"f": 1, "g": 1})], 0, original)
    assert (original, forest.best().score) == ({"f": 1}, 1)


def test_a_long_line_is_quoted_in_part(path):
    path.write_text("word " * 100_000)
    with pytest.raises(InputError, match="line 1: expected a name") as refusal:
        Weights.load(path)
    assert len(str(refusal.value)) < len(str(path)) + 150


def test_adding_is_all_or_nothing():
    weights = Weights({"f": 1})
    weights.add({"f": 2, "g": -4}, scale=0.5)
    with pytest.raises(InputError, match="g is inf"):
        weights.add({"f": 1, "g": math.inf})
    assert weights == {"f": 2, "g": -2}
    assert weights.dot({"f": 3, "g": 1, "unweighted": 9}) == 4
