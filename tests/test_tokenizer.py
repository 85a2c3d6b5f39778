import json
import unicodedata
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundmt.data.tokenizer import Tokenizer, join_characters
from groundmt.errors import InputError

words = Tokenizer()
lines = st.text() | st.text("aAsStİΣǰ1.,:?!'’-=_ \t\u00a0\u00ad\u200b\u200d\u0308\u0338²")


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("Wie lang ist der Colorado?", "wie lang ist der colorado"),
        ("\ufeff Welche\u00a0Flu\u0308s\u00adse \t gibt es ?! \r", "welche flüsse gibt es"),
        ("Which state’s capital is St. Paul?", "which state 's capital is st . paul"),
        ("which state 's capital is st. paul", "which state 's capital is st . paul"),
        ("I don't like 'salt'.", "i don 't like ' salt '"),
        ("1,000.5 US-Meilen, um 8:30.", "1,000.5 us - meilen , um 8:30"),
        ("เมือง ใน รัฐ", "เมือง ใน รัฐ"),
        ("„Ja“ – ‘so’", "\" ja \" - ' so '"),
        ("?", ""),
    ],
)
def test_words(line, tokens):
    assert words(line) == tokens


def test_none_only_evens_out_white_space():
    assert Tokenizer("none")(" [X,1]\u00a0|||\t<s>  Was?\u2028") == "[X,1] ||| <s> Was?"


@settings(max_examples=300)
@given(lines, st.sampled_from(["words", "none"]))
def test_tokens_are_stable_and_joined_by_single_spaces(line, kind):
    tokenizer = Tokenizer(kind)
    tokens = tokenizer(line)
    assert tokens == tokenizer(tokens) == " ".join(tokens.split())
    assert tokenizer.batch([line]) == [tokens]


@given(lines)
def test_accents_and_a_question_mark_make_no_difference(line):
    assert words(unicodedata.normalize("NFD", line) + "?") == words(line)


@given(lines | st.text("U+0A9▁ \t\u3000\u0308"))
def test_characters_lose_nothing(line):
    tokens = Tokenizer("characters")(line)
    assert tokens == " ".join(tokens.split())
    assert join_characters(tokens) == unicodedata.normalize("NFC", line.strip())


@given(lines | st.text("犬はเมือง a。"), st.booleans())
def test_each_token_has_a_spelling_that_gives_it_again(line, unspaced):
    tokenizer = Tokenizer(unspaced=unspaced)
    spellings = [pair for chunk in line.split() for pair in tokenizer.spellings(chunk)]
    assert tokenizer(" ".join(form for _, form in spellings)) == tokenizer(line)


def test_it_is_stored_as_json():
    assert Tokenizer(**json.loads(json.dumps(asdict(Tokenizer("none"))))) == Tokenizer("none")
    with pytest.raises(InputError, match="words, none, characters"):
        Tokenizer("moses")
