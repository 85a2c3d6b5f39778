"""Every kind of model, from training to learning, on a small model-written corpus."""

import json
import runpy
from functools import cache
from pathlib import Path

import pytest

import groundmt as gmt
from tiny_world import exact_match

NOUNS = {"Hund": "dog", "Mann": "man", "Bär": "bear", "Wolf": "wolf", "Fuchs": "fox"}
VERBS = {"gesehen": "seen", "gehört": "heard", "gerufen": "called", "gesucht": "sought"}
FUNCTION_WORDS = {"der": "the", "hat": "has", "einen": "a"}
SENTENCES = [(subject, verb, thing) for subject in NOUNS for verb in VERBS for thing in NOUNS]
KINDS = {
    "hiero": {},
    "phrase": {"model": "phrase"},
    "reverse": {"model": "phrase", "preorder": "reverse"},
    "head-final": {"model": "phrase", "preorder": "head-final"},
    "learned": {"preorder": "learned"},
    "tree-to-string": {"model": "tree-to-string"},
    "string-to-tree": {"model": "string-to-tree"},
}
every_kind = pytest.mark.parametrize("kind", KINDS)


def english(subject, verb, thing):
    return f"The {NOUNS[subject]} has {VERBS[verb]} a {NOUNS[thing]}."


def german(subject, verb, thing):
    return f"Der {subject} hat einen {thing} {verb}."


def tree(subject, verb, thing):
    return (
        f"(ROOT (S (NP (DT The) (NN {NOUNS[subject]})) (VP (VBZ has) (VP (VBN {VERBS[verb]}) "
        f"(NP (DT a) (NN {NOUNS[thing]})))) (. .)))"
    )


UNSEEN = ("Wolf", "gehört", "Fuchs")
SEEN = [each for each in SENTENCES if each != UNSEEN and SENTENCES.index(each) % 7]
WORDS = [(english, german) for german, english in (NOUNS | VERBS | FUNCTION_WORDS).items()]


def sides(kind):
    """English is the side with trees."""
    if kind == "reverse":
        return (lambda *each: " ".join(english(*each)[:-1].split()[::-1]) + "."), german
    return (german, english) if kind == "string-to-tree" else (english, german)


@cache
def pcfg():
    rare = [tree(*UNSEEN).replace("wolf", noun) for noun in ("cat", "elk", "hen")]
    return gmt.Pcfg.train(map(gmt.Tree.parse, [tree(*each) for each in SENTENCES] + rare))


@cache
def trained(kind):
    source, target = sides(kind)
    words = [pair[::-1] if source is german else pair for pair in WORDS]
    pairs = [(source(*each), target(*each)) for each in SEEN] + words
    syntax = None if kind in ("hiero", "phrase", "reverse") else pcfg()
    return gmt.train(pairs, syntax=syntax, tune=False, **KINDS[kind])


@every_kind
def test_it_translates_an_unseen_sentence_before_and_after_saving(kind, tmp_path):
    source, target = (side(*UNSEEN) for side in sides(kind))
    trained(kind).save(tmp_path / "model")
    for model in trained(kind), gmt.load(tmp_path / "model"):
        assert model.translate([source, ""]) == [target, ""]
        assert model.kbest(source, 5).texts[0] == target


@every_kind
def test_explanations_link_words_and_forcing_finds_the_same_score(kind):
    source, target = (side(*UNSEEN) for side in sides(kind))
    found, forced = trained(kind).explain(source), trained(kind).force(source, target)

    linked = {(found.source.split()[i], found.target.split()[j]) for i, j in found.links}
    assert {("heard", "gehört"), ("gehört", "heard")} & linked
    assert forced.score == pytest.approx(found.score, abs=1e-4)
    assert forced.features["LanguageModel"] == pytest.approx(
        found.features["LanguageModel"], abs=1e-4
    )
    assert trained(kind).force(source, "Zebra").score is None


@every_kind
def test_a_glossary_term_is_used_as_it_is_spelled_and_is_saved(kind, tmp_path):
    source = sides(kind)[0](*UNSEEN)
    terms = {
        "a FOX": "AT&T Inc.",
        "einen Fuchs": "AT&T Inc.",
        "fox a": "AT&T Inc.",
        "wolf": "iWolf",
    }
    trained(kind).with_glossary(terms).save(tmp_path / "model")

    texts = gmt.load(tmp_path / "model").kbest(source, 20).texts

    assert texts and all("AT&T Inc." in text and "iWolf" in text for text in texts)
    assert not any(".." in text for text in texts)


@every_kind
def test_feedback_teaches_it_a_new_word(kind):
    source, target = sides(kind)

    def examples(verbs):
        pairs = [(source("Hund", verb, "Bär"), target("Hund", verb, "Bär")) for verb in verbs]
        pairs = [
            (
                a.replace("dog", "cat").replace("Hund", "Kater"),
                b.replace("dog", "cat").replace("Hund", "Kater"),
            )
            for a, b in pairs
        ]
        return [gmt.Example(a, answer=b, reference=b) for a, b in pairs]

    *known, new = examples(VERBS)
    adapted = gmt.adapt(trained(kind), known, exact_match, epochs=2)

    assert trained(kind).translate(new.source) != new.answer
    assert adapted.translate(new.source) == new.answer


@every_kind
def test_tuning_does_no_harm(kind):
    source, target = sides(kind)
    held_out = [gmt.Example(source(*each), reference=target(*each)) for each in SENTENCES[::7]]
    tuned = gmt.tune(trained(kind), held_out, iterations=2)
    assert tuned.translate(source(*UNSEEN)) == target(*UNSEEN)


def test_only_a_string_to_tree_model_prints_trees():
    (found,) = trained("string-to-tree").target_trees([german(*UNSEEN)])
    assert "(NP (DT a) (NN fox))" in str(found)
    with pytest.raises(gmt.InputError, match="only a string-to-tree"):
        trained("hiero").target_trees(["a fox"])


def test_a_model_with_a_parser_also_takes_trees():
    assert trained("tree-to-string").translate(gmt.Tree.parse(tree(*UNSEEN))) == german(*UNSEEN)


@pytest.mark.parametrize("options", [("--model", "tree-to-string"), ("--preorder", "head-final")])
def test_without_a_pcfg_the_files_hold_trees(cli, tmp_path, options):
    trees, lines, model = tmp_path / "en.trees", tmp_path / "de", tmp_path / "model"
    trees.write_text("\n\n".join(tree(*each).replace(" (VP", "\n  (VP") for each in SEEN))
    lines.write_text("".join(f"{german(*each)}\n" for each in SEEN))

    cli("train", "--source", trees, "--target", lines, "--out", model, *options)
    cli("tune", model, "--source", trees, "--reference", lines, "--out", model, "--iterations", 1)

    assert cli("translate", model, input=tree(*SEEN[0])).stdout == f"{german(*SEEN[0])}\n"
    assert "--syntax" in cli("translate", model, input="A fox.\n", status=2).stderr
    refusal = cli("train", "--source", lines, "--target", lines, "--out", model, *options, status=2)
    assert "--syntax" in refusal.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "tree-to-string", "preorder": "reverse"}, "takes no pre-ordering"),
        ({"model": "string-to-tree", "preorder": "learned"}, "choose one"),
        ({"preorder": "sideways"}, "must be one of reverse"),
        ({"preorder": "reverse", "tokenizer": "characters"}, "no syntax and no pre-ordering"),
        ({"syntax": "english.pcfg"}, "of use only"),
        ({"model": "string-to-tree"}, "target 1: expected a tree"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, message):
    with pytest.raises(gmt.InputError, match=message):
        gmt.train([("ein Fuchs", "a fox")], **options)


def test_the_command_forces_follows_a_glossary_and_writes_moses_lists(cli, tmp_path):
    model, source = tmp_path / "model", english(*UNSEEN) + "\n"
    trained("phrase").save(model)
    (tmp_path / "wanted").write_text("Einen Fuchs hat der Wolf gehört.\nZebra\n")
    (tmp_path / "terms.csv").write_bytes(
        "\ufeffTerms\r\nTerm;Translation\r\nfox;Rotfuchs\r\n".encode()
    )

    forced = cli("translate", model, "--force", tmp_path / "wanted", input=source * 2).stdout
    monotone = cli(
        "translate",
        model,
        "--force",
        tmp_path / "wanted",
        "--reordering-limit",
        0,
        input=source * 2,
    )
    reached, missed = map(json.loads, forced.splitlines())
    assert reached["features"]["Distortion"] < 0 and missed["score"] is None
    assert json.loads(monotone.stdout.splitlines()[0])["score"] is None
    assert (
        "Rotfuchs"
        in cli("translate", model, "--glossary", tmp_path / "terms.csv", input=source).stdout
    )

    lists = tmp_path / "lists"
    lists.write_text(
        cli("translate", model, "--kbest", 3, "--format", "moses", input=source).stdout
    )
    assert " LanguageModel= " in lists.read_text()
    assert [each.text for each in gmt.read_nbest(lists)[0]] == trained("phrase").kbest(
        source, 3
    ).texts


def test_a_glossary_of_characters_leaves_other_words_whole():
    speller = gmt.train([(word, word) for word in ("bey", "beyde", "a b,")], tokenizer="characters")
    assert speller.with_glossary({"bey": "bei"}).translate("bey bey, beyde") == "bei bei, beyde"


def test_a_glossary_row_without_a_translation_is_named(tmp_path):
    (tmp_path / "terms.tsv").write_text("source\ttarget\nfox\tFuchs\nwolf\t\n")
    with pytest.raises(gmt.InputError, match="line 3: expected text in the column translation"):
        gmt.read_glossary(tmp_path / "terms.tsv")


def test_the_part_of_speech_example_is_tuned_saved_and_needs_its_function(
    cli, tmp_path, monkeypatch
):
    examples = Path(__file__).parents[1] / "examples"
    tuned = runpy.run_path(str(examples / "part_of_speech.py"))["main"]()
    tuned.save(model := tmp_path / "model")
    monkeypatch.chdir(examples)

    assert tuned.weights["TagMismatch"] < 0
    assert "--rule-feature TagMismatch=" in cli("translate", model, status=2).stderr
    feature = "--rule-feature", "TagMismatch=part_of_speech:tag_mismatches"
    assert cli("translate", model, *feature, input="Das Essen\n").stdout == "the food\n"


def test_a_term_that_ends_with_a_dot_can_be_forced_anywhere():
    model = trained("hiero").with_glossary({"wolf": "Wolf Ltd."})
    for source in "The wolf has heard a fox.", "A wolf.":
        assert "Wolf Ltd." in (translation := model.translate(source)) and ".." not in translation
        assert model.force(source, translation).score is not None
