import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest

import groundmt as gmt
from groundmt.experiment.changes import spell_rule

MARKUP = '<blink title="x">&amp; {{7*7}}</blink>'
DEMO = gmt.load_demo()
TRAIN_IDS, TEST_IDS = DEMO.train_ids[::4], DEMO.test_ids[::2]
TWINS = 5


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.pieces = [], [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes
        self.pieces.append(" " * (tag in ("td", "th", "span", "code", "i")))

    def handle_data(self, data):
        self.pieces.append(data)

    def between(self, start, end):
        return self.text.split(start, 1)[1].split(end, 1)[0]


@pytest.fixture(scope="module")
def questions(tmp_path_factory):
    """With markup, a word that the corpus lacks, and twins that are typed differently."""
    columns = [list(column) for column in (DEMO.sources, DEMO.references, DEMO.queries)]
    sources = columns[0]
    sources[:] = [source.replace("hauptstadt", "qqq") for source in sources]
    for test_id, train_id in zip(TEST_IDS[-TWINS:], TRAIN_IDS, strict=False):
        for column in columns:
            column[test_id] = column[train_id]
        sources[test_id] = f" {sources[test_id].title()} ?"
        columns[1][test_id] += " <blink>"
    facts, database = (
        DEMO.database.read_text("utf-8"),
        tmp_path_factory.mktemp("facts") / "facts.pl",
    )
    database.write_text(
        re.sub(r"(askwold|lumbury|sundvale|nestrava)", r"'<blink>\1'", facts), "utf-8"
    )
    return replace(
        DEMO,
        database=database,
        sources=sources,
        references=columns[1],
        queries=columns[2],
        train_ids=TRAIN_IDS,
        test_ids=TEST_IDS,
    )


@pytest.fixture(scope="module")
def folder(questions, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    world = gmt.World(MARKUP, gmt.load_demo_corpus(), questions, notice=f"Mind {MARKUP}")
    gmt.run_experiment(world, folder, epochs=2, k=20)
    return folder


@pytest.fixture(scope="module")
def page(folder):
    return Page(folder / "report.html")


@pytest.fixture(scope="module")
def results(folder):
    return json.loads((folder / "results.json").read_text(encoding="utf-8"))


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def test_the_page_needs_no_other_file(page):
    assert {"script", "img", "iframe"}.isdisjoint(page.tags)
    assert "url(" not in page.text and "@import" not in page.text
    anchors = {f"#{value}" for name, value in page.attributes if name == "id"}
    assert {value for name, value in page.attributes if name in ("href", "src")} == {
        "data:,",
        *anchors,
    }


def test_users_text_stays_text(page):
    assert "blink" not in page.tags
    assert f"{MARKUP}: learning to translate" in page.text and f"Mind {MARKUP}" in page.text
    cases = page.between("Only rebol+grow is right", "What was learned")
    assert "<blink> answer(" in cases
    assert "))) <blink>" in cases


def test_every_table_names_its_parser_and_has_the_figures_of_results_json(page, results):
    seen = {
        "standard": "the training questions only, and a list of names",
        "extended": "all questions, the test questions included",
    }
    for row in results["systems"]:
        caption = f"{row['parser'].title()} parser, trained on {seen[row['parser']]}."
        for subset, scores in (
            (f"All {len(TEST_IDS)}", row),
            (f"The {len(TEST_IDS) - TWINS}", row["unseen"]),
        ):
            table = page.between(f"{caption} {subset} test questions", "parser")
            f1 = "{:.1f} {:.1f}–{:.1f}".format(scores["f1"], *scores["f1_interval"])
            bleu = "{:.1f} {:.1f}–{:.1f}".format(scores["bleu"], *scores["bleu_interval"])
            assert f" {row['name']} {f1} " in table and bleu in table
    assert page.text.index("Standard parser: the headline") < page.text.index("Extended parser")


def test_unseen_scores_leave_out_the_twins(folder, questions, results):
    counts = {"train": len(TRAIN_IDS), "test": len(TEST_IDS), "unseen": len(TEST_IDS) - TWINS}
    assert results["questions"] == counts
    references = [questions.references[i] for i in TEST_IDS[:-TWINS]]
    for row in results["systems"]:
        translations = lines(folder / row["translations"])[:-TWINS]
        assert (
            row["unseen"]["bleu"]
            == gmt.corpus_bleu(translations, references, tokenize="words").score
        )


def test_wins_and_losses_add_up_to_the_difference_in_recall(page, results):
    recall = {
        row["name"]: row["recall"] for row in results["systems"] if row["parser"] == "standard"
    }
    for first, second in ("rebol", "baseline"), ("rebol+grow", "rebol"):
        wins, losses = page.between(f" {first} against {second}: wins ", " Only").split(", loses ")
        assert 100 * (int(wins) - int(losses)) / len(TEST_IDS) == pytest.approx(
            recall[first] - recall[second]
        )
    won = page.between("Only rebol+grow is right", "Only rebol is right")
    assert "✓ rebol+grow" in won and "✗ rebol " in won and "answer(capital(" in won


def test_curves_approvals_and_what_was_learned(folder, page):
    notes = json.loads((folder / "stages/models-exec-standard.json").read_text("utf-8"))["notes"]
    for number, epoch in enumerate(notes["epochs"], start=1):
        assert f"exec, epoch {number}: {epoch['f1']:.1f}, {epoch['updates']} updates" in page.text
    pairs = [
        (text, DEMO.references[i])
        for text, i in zip(notes["approved"], TRAIN_IDS, strict=True)
        if text
    ]
    differing = [text for text, reference in pairs if text != reference]
    assert f"exec kept {len(pairs)}, of which {len(differing)} differ" in page.text
    assert f"✓ exec {differing[0]} answer(" in page.text

    weights = gmt.load(folder / "models/rebol-standard").weights
    weight, rule = max((w, name) for name, w in weights.items() if name.startswith("R:"))
    assert f"Raised most Weight {spell_rule(rule)} {weight:+.3f}" in page.text
    assert "qqq no rule capital" in page.between("rebol+grow grew", "Settings")


@pytest.mark.parametrize(
    ("feature", "spelled"),
    [
        ("R:X:der_NX_von_NX:the_N2_of_N1", "der [X] von [X] → the [2] of [1]"),
        ("R:X:doch:", "doch → ∅"),
        ("R:X:um_12:30:at_12:30", "R:X:um_12:30:at_12:30"),
    ],
)
def test_a_rule_is_spelled_out_unless_its_name_is_ambiguous(feature, spelled):
    assert spell_rule(feature) == spelled
