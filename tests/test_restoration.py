import json
import unicodedata
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import groundmt as gmt

ENGLISH = [
    ("Wo ist Tom?", "Where is Tom?"),
    ("Wo wohnt der Hund?", "Where does the dog live?"),
    ("Ja, ich mag Toms Hund.", "Yes, I like Tom's dog."),
    ("Ich weiß, dass ich alt bin.", "I know I'm old."),
    ("Er sagte: „Der Hund ist alt.“", "He said, “The dog is old.”"),
    ("Sie sagte: „Der See ist neu.“", "She said, “The lake is new.”"),
    ("Das Wort „Hund“ ist neu.", "The word “dog” is new."),
    ("Der Hund (ein bekannter) ist in New York.", "The dog (a well-known one) is in New York."),
    ("Tom mag New York.", "Tom likes New York."),
    ("Ich mag den neuen See.", "I like the new lake."),
    ("Geh! Der Hund ist neu.", "Go! The dog is new."),
    ("Geh nach Hause!", "Go home!"),
    ("Ich mag das iPhone der NASA.", "I like the iPhone of NASA."),
]
FRENCH = [
    ("Where is the man?", "Où est l’homme ?"),
    ("I like the water and the friend.", "J’aime l’eau et l’ami."),
    ("He says: go!", "Il dit : va !"),
    ('The word "water" is old.', "Le mot « eau » est vieux."),
]
SPANISH = [("Where is Ana?", "¿Dónde está Ana?"), ("It is here.", "Está aquí.")]
HINDI = [("It is water.", "यह पानी है।"), ("What is it?", "यह क्या है?")]
TURKISH = [("Ali is in Izmir.", "Ali İzmir'de."), ("Go to Izmir.", "Git İzmir'e.")]
JAPANESE = [
    ("I like the dog.", "私は犬が好きです。"),
    ("Do you like the cat?", "猫が好きですか？"),
    ("Yes, I like Tom.", "はい、私はTomが好きです。"),
]
TOKENISED = [
    ("wo ist tom ?", "where is tom ?"),
    ("ja , ich kann nicht .", "yes , i can 't ."),
    ("er ist bekannt .", "he is well - known ."),
]
NO_FIRST_CAPITALS = [("der See von Tom", "the lake of Tom"), ("ein Hund", "a dog")]


@pytest.fixture(scope="module")
def model():
    return gmt.train(ENGLISH * 3)


@pytest.mark.parametrize(
    "pairs", [ENGLISH, FRENCH, SPANISH, HINDI, TURKISH, JAPANESE, TOKENISED, NO_FIRST_CAPITALS]
)
def test_a_corpus_gets_its_own_style_back(pairs):
    model = gmt.train(pairs * 3)
    restored = [model.readable(source, model.tokenizer(target)) for source, target in pairs]
    assert restored == [target for _, target in pairs]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Ja, der See ist neu?", "Yes, the lake is new?"),
        ("Tom sagte: „Ich mag New York.“", "Tom said, “I like New York.”"),
        ("Ich mag den neuen Hund (Toms).", "I like the new dog (Tom's)."),
        ("iPhone ist neu!", "iPhone is new!"),
        ("Ich mag McQuade und eBay.", "I like McQuade, eBay."),
        ("Ich mag AT&T, bob@Example.org!", "I like AT&T, bob@Example.org!"),
    ],
)
def test_new_sentences_are_restored(model, source, target):
    assert model.readable(source, model.tokenizer(target)) == target


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Ich mag das Old Lake Cafe.", "I like the Old Lake Café."),
        ("Ich mag den Dog of the Lake.", "I like the Dog of the Lake."),
        ("Palais de l’Élysée ist alt.", "Palais de l’Élysée is old."),
        ("Ich mag das Neue Iphone Home.", "I like the new iPhone Home."),
        ("In New York ist der Dog in Home.", "The dog in home is in New York."),
    ],
)
def test_a_copied_name_of_known_words_keeps_its_spelling(source, target):
    known = [("Das Café.", "The café."), ("Es ist so.", "It is de. L'élysée is, L'élysée palais.")]
    model = gmt.train([*ENGLISH, *known] * 3)
    assert model.readable(source, model.tokenizer(target)) == target


@pytest.mark.parametrize(
    ("term", "source", "target"),
    [
        (".NET", "Ich mag X.", "I like .NET."),
        ("Yahoo!", "Ich mag X.", "I like Yahoo!"),
        ("Acme Inc.", "Wo ist X?", "Where is Acme Inc.?"),
        ("Go! Go!", "X ist neu.", "Go! Go! is new."),
    ],
)
def test_the_punctuation_of_a_term_does_not_touch_its_neighbours(model, term, source, target):
    assert model.with_glossary({"X": term}).readable(source, model.tokenizer(target)) == target


def test_a_question_comes_out_the_same_however_it_is_typed(model):
    question = "Wo ist Zoë?"
    forms = [question, question[:-1], unicodedata.normalize("NFD", question), "Wo  ist Zoë ?"]
    forms += [change(form) for form in forms for change in (str.upper, str.lower)]
    assert set(model.translate(forms)) == {"Where is Zoë?"}


def test_only_the_mark_is_guessed_for_a_question_that_is_worded_as_a_statement(model):
    clean, hasty = "Der Hund ist neu?", "DER HUND IST NEU"
    assert model.translate(clean, tokenized=True) == model.translate(hasty, tokenized=True)
    assert model.translate(clean) == model.translate(hasty).removesuffix(".") + "?"


def test_a_line_over_the_limit_is_returned_with_one_warning(caplog):
    line = "Wo ist " + "der Hund " * 600
    pcfg = gmt.Pcfg.train([gmt.Tree.parse("(S (A der) (B hund))")])
    for options in {}, {"preorder": "reverse"}, {"preorder": "head-final", "syntax": pcfg}:
        model = gmt.train(ENGLISH, **options)
        caplog.clear()
        assert model.translate(line) == line
        assert len(caplog.messages) == len(set(caplog.messages)) > 0


def test_a_tokenised_corpus_gives_tokens_for_any_input():
    model = gmt.train(TOKENISED)
    assert model.readable("Wo ist AT&T?", "where is at & t") == "where is at & t ?"


def test_a_script_without_spaces_is_translated_letter_by_letter():
    nouns, verbs = {"dog": "犬", "cat": "猫", "bird": "小鳥"}, {"like": "好き", "hate": "嫌い"}
    pairs = [
        (f"I {verb} the {noun}.", f"私は{nouns[noun]}が{verbs[verb]}です。")
        for noun, verb in product(nouns, verbs)
    ]
    pairs += [*nouns.items(), *verbs.items(), ("I", "私は")] * 3
    backwards = gmt.train([pair[::-1] for pair in pairs])
    assert backwards.prepare("犬が好き。") == "犬 が 好 き"
    assert gmt.train(pairs).translate("I like dog.").count(" ") == 0
    segmented = gmt.train([("I like the bird.", "私 は 小鳥 が 好き です 。")])
    assert segmented.readable("I like it.", "私 は 好き です") == "私 は 好き です 。"
    assert not segmented.tokenizer.unspaced


@settings(max_examples=60)
@given(st.text() | st.text("aİß'\"-.?|( \u0308犬", max_size=12))
def test_every_view_of_a_translation_agrees(model, line):
    entries, explanation = model.kbest(line, 20), model.explain(line)
    assert model.translate(line) == explanation.text == "".join(entries.texts[:1])
    assert explanation.target == model.translate(line, tokenized=True)
    assert len(set(entries.texts)) == len(entries) == len(entries.scores)


def test_texts_that_come_to_look_alike_are_listed_once(model):
    targets = {"the dog": 0, "the dog .": 1, "| | |": 2, "the dog !": 3, "tom": 4}
    rules = gmt.Grammar([gmt.Rule(["x"], text.split(), {"f": f}) for text, f in targets.items()])
    decoder = gmt.Decoder(rules, (), {"f": -1}, gmt.SearchSettings(pass_through=False))
    entries = gmt.Model(decoder, restorer=model.restorer).kbest("x.", 3)
    assert entries.texts == ["The dog.", "| | |.", "Tom."]
    assert entries.scores.tolist() == [entry.score for entry in entries] == [0, -2, -4]
    assert entries.features[:, [entries.feature_names.index("f")]].sum() == 6
    assert entries.bleu_plus_one("tom").argmax() == entries.bleu_statistics("tom")[:, 0].argmax()
    assert entries.cdec_lines(7).splitlines()[2].startswith("7 ||| Tom. ||| ")
    assert entries[-1].features["f"] == 4


def test_the_command_restores_unless_told_not_to(model, cli, tmp_path):
    model.save(tmp_path)
    for options, text in ([], "Where is Tom?"), (["--tokenized"], "where is tom"):
        run = "translate", tmp_path, *options
        assert cli(*run, input="Wo ist Tom?\n\n").stdout == f"{text}\n\n"
        assert cli(*run, "--kbest", 2, input="Wo ist Tom?").stdout.startswith(f"0 ||| {text} |||")
        explained = json.loads(cli(*run, "--explain", input="Wo ist Tom?").stdout)
        assert (explained["text"], explained["target"]) == (text, "where is tom")
