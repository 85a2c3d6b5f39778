import json
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import groundmt as gmt
from groundmt.data.demo import load_demo
from groundmt.data.geoquery import load_geoquery
from groundmt.errors import InputError, ModelError
from groundmt.query.terms import read_term, write_term

DEMO = load_demo()
WORDS = sorted({word for question in DEMO.references for word in question.split()})
word_salad = st.lists(st.sampled_from([*WORDS, "zorp"]), max_size=9).map(" ".join)


def canonical(query):
    return write_term(read_term(query))


def train(data, ids, **options):
    questions, queries = [data.references[i] for i in ids], [data.queries[i] for i in ids]
    return gmt.train_parser(questions, queries, **{"entities": data.entities, **options})


def accuracy(parser, data, ids):
    found = parser.parse([data.references[i] for i in ids])
    return sum(q == canonical(data.queries[i]) for q, i in zip(found, ids, strict=True)) / len(ids)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture(scope="module")
def parser():
    return train(DEMO, DEMO.train_ids, threads=1)


@pytest.fixture(scope="module")
def folder(parser, tmp_path_factory):
    parser.save(path := tmp_path_factory.mktemp("parser"))
    return path


def test_training_questions_are_reproduced_and_new_ones_understood(parser):
    assert accuracy(parser, DEMO, DEMO.train_ids) == 1
    assert accuracy(parser, DEMO, DEMO.test_ids) > 0.9


def test_a_held_out_fold_of_geoquery(public_data):
    data = load_geoquery()
    parser = train(data, [i for i in data.train_ids if i not in data.folds[0]])
    assert accuracy(parser, data, data.folds[0]) > 0.8
    assert parser.parse("how many inhabitants has texas") == "answer(population_1(stateid(texas)))"
    for lost in "what is the weather in texas", "what is the capital of france":
        assert parser.parse(lost) is None


def test_known_parts_combine_into_a_query_that_training_lacks(parser):
    query = "answer(count(river(traverse_2(state(next_to_2(stateid(galtria)))))))"
    assert query not in map(canonical, DEMO.queries)
    assert parser.parse("how many rivers flow through the states that border galtria") == query


@pytest.mark.parametrize(
    "question",
    [
        "What is the capital of Lornland?",
        " what\tis the\u00a0capital  of lornland ? ",
        "what is capital of lornland",
        "what is the capital of lornland please",
    ],
)
def test_spelling_and_small_slips_do_not_matter(parser, question):
    assert parser.parse(question) == "answer(capital(loc_2(stateid(lornland))))"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "?",
        "colorless green ideas sleep furiously",
        "the the the the",
        "galtria of capital the is what",
        "what is the weather of galtria",
        "[X,1] ||| <s> (((",
        "NAME EDGE ANY",
        "which states border " + "the states that border " * 25_000 + "galtria",
    ],
    ids=lambda text: text[:30],
)
def test_nonsense_has_no_parse(parser, text):
    assert parser.parse(text) is None


def test_most_shuffled_questions_have_no_parse(parser):
    random, questions = Random(0), [question.split() for question in DEMO.references]
    found = parser.parse(" ".join(random.sample(words, len(words))) for words in questions)
    assert sum(map(bool, found)) < 0.1 * len(found)


@given(st.lists(word_salad | st.text(max_size=20) | st.sampled_from(DEMO.references), max_size=12))
def test_any_text_gives_a_canonical_query_or_none_alone_or_in_a_batch(parser, texts):
    found = parser.parse(texts)
    assert found == [parser.parse(text) for text in texts]
    assert all(query is None or query == canonical(query) for query in found)


def test_a_loaded_parser_gives_the_same_queries_on_many_threads(parser, folder):
    random = Random(1)
    texts = [" ".join(w for w in q.split() if random.random() < 0.9) for q in DEMO.references * 3]
    loaded = gmt.load_parser(folder)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(loaded.parse, texts)) == parser.parse(texts, threads=2)


def test_threads_do_not_change_the_parser(folder, tmp_path):
    train(DEMO, DEMO.train_ids, threads=3).save(tmp_path)
    assert contents(tmp_path) == contents(folder)


def test_without_a_list_names_come_from_the_queries():
    parser = train(DEMO, DEMO.train_ids, entities=[])
    assert accuracy(parser, DEMO, DEMO.test_ids) > 0.6


@pytest.mark.parametrize("shape", ["{}({})", "answer({}({}))", "[{}(place({}, _))]"])
def test_other_query_languages_and_awkward_names(shape, tmp_path):
    names = {"köln": "'Köln'", "st. ives": "'St. Ives'", "a/2 ||| b": "'a/2 ||| b'", "42": "42"}
    pairs = {
        f"what is the {word} of {name}": canonical(shape.format(word, term))
        for word in ("mayor", "size", "age")
        for name, term in names.items()
    }
    held_out = {question: pairs.pop(question) for question in list(pairs)[::5]}
    gmt.train_parser(list(pairs), list(pairs.values()), language="none").save(tmp_path)
    questions = [unicodedata.normalize("NFD", question) for question in held_out]
    assert gmt.load_parser(tmp_path).parse(questions) == list(held_out.values())


def test_entities_may_be_a_dictionary():
    entities = {"big apple": "stateid(ny)", "york": ["stateid(york)"]}
    parser = train(DEMO, DEMO.train_ids[::3], entities=entities)
    assert "stateid(ny)" in parser.parse("what is the capital of big apple")
    assert "stateid(york)" in parser.parse("what is the capital of york")


def test_a_long_list_of_names_is_known_in_full():
    entities = [(f"land{number}", f"stateid(land{number})") for number in range(6000)]
    parser = train(DEMO, DEMO.train_ids[::3], entities=[*DEMO.entities, *entities])
    assert "stateid(land5999)" in parser.parse("what is the capital of land5999")


def test_any_iterables_will_do_and_numpy_numbers():
    parser = gmt.train_parser(iter("ab"), np.array(["x", "y"]), seed=np.int64(1))
    assert parser.parse(np.array(["a", "b"])) == ["x", "y"]


def test_queries_beyond_the_rules_are_memorised_with_a_warning(caplog):
    queries = [f"a(b(c(d(e({name}), f(g)), h(i)), j(k)))" for name in ("x", "y", "z")]
    parser = gmt.train_parser(["x", "y", "z"], queries)
    assert "explain only 0 of the 3" in caplog.text
    assert parser.parse(["x", "y", "z"]) == queries


@pytest.mark.parametrize(
    ("questions", "queries", "options", "message"),
    [
        (["a", "b"], ["x"], {}, "2 questions but 1 queries"),
        ("ab", "xy", {}, "expected a list"),
        (["a", "", "c " * 51], ["x", "y", "z"], {}, "at least 2 questions"),
        (["a", "b"], ["x", "f(y"], {}, "query 2: column 4"),
        (["a", "b"], ["x", "y"], {"entities": [("n", "f(")]}, "entity 'n'"),
        (["a", "b"], ["x", "y"], {"entities": ["texas"]}, "a name and its term"),
        (["a", None], ["x", "y"], {}, "question 2: expected a sentence as a string, not None"),
        (["a", "b"], ["x", "'\ud83d'"], {}, "query 2: .* lone surrogate"),
        (Path("train.en"), ["x", "y"], {}, "a list with a question for each pair"),
        (["a", "b"], {"x", "y"}, {}, "a list with a query for each pair"),
        (["a", "b"], ["x", "y"], {"entities": "names.tsv"}, "entities are pairs"),
        (["a", "b"], ["x", "y"], {"entities": None}, "entities are pairs"),
        (["a", "b"], ["x", "y"], {"entities": {"seven": 7}}, "a name and its term"),
        (["a", "b"], ["x", "y"], {"seed": None}, "the seed must be a whole number"),
        (["a", "b"], ["x", "y"], {"syntax": "sparql"}, "the syntax must be one of"),
        (["a", "b"], ["SELECT 1", "SELECT 'y"], {}, "query 2, read as sql: column 8"),
        (["a", "b"], ["SELECT 1", "SELECT 2"], {"method": "grammar"}, "needs Prolog terms"),
        (["a", "b"], ["x", "y"], {"language": "thai"}, "no stemmer for 'thai'"),
    ],
)
def test_bad_training_data_is_refused(questions, queries, options, message):
    with pytest.raises(InputError, match=message):
        gmt.train_parser(questions, queries, **options)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("tables.json", lambda text: text[:50]),
        ("tables.json", lambda text: json.dumps(json.loads(text) | {"links": [["a"]]})),
        ("rules.txt", lambda text: "nonsense"),
        ("groundmt.json", lambda text: text.replace('"gates"', '"doors"')),
    ],
)
def test_a_damaged_folder_is_named(parser, tmp_path, name, damage):
    parser.save(tmp_path)
    (tmp_path / name).write_text(damage((tmp_path / name).read_text()))
    with pytest.raises(ModelError, match="damaged"):
        gmt.load_parser(tmp_path)


def test_commands(cli, tmp_path):
    for name, lines in ("questions", DEMO.references), ("queries", DEMO.queries):
        (tmp_path / name).write_text("\ufeff" + "\r\n".join(lines[::3]), encoding="utf-8")
    (tmp_path / "names").write_text("new atlantis\tstateid(atlantis)\n\n")
    command = ["parser", "train", "--out", tmp_path / "parser", "--entities", tmp_path / "names"]
    command += ["--questions", tmp_path / "questions", "--queries", tmp_path / "queries"]
    cli(*command, "--database", DEMO.database)
    questions = "What is the capital of New Atlantis?\n\nzorp\nIn which state is Yarrowick?\n"
    assert cli("parse", tmp_path / "parser", input=questions).stdout.splitlines() == [
        "answer(capital(loc_2(stateid(atlantis))))",
        "",
        "",
        "answer(state(loc_1(cityid(yarrowick, _))))",
    ]
    (tmp_path / "names").write_text("\natlantis stateid(atlantis)\n")
    assert "names: line 2: expected a name, a tab" in cli(*command, status=2).stderr
    assert "is not a parser" in cli("parse", tmp_path, status=2).stderr
