import sqlite3
import unicodedata
from contextlib import closing
from itertools import cycle, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import groundmt as gmt
from groundmt.data.nlmaps import load_nlmaps
from groundmt.errors import InputError, ModelError
from groundmt.query.sql_names import sqlite_entities
from groundmt.semparse.syntaxes import SYNTAXES, canonical_query
from groundmt.semparse.syntaxes.nodes import blanked

SYLLABLES = ["ka", "lo", "mi", "ru", "ten", "zor", "vy"]
WORDS = ["".join(parts).title() for parts in product(SYLLABLES, repeat=3)]
# Model-written names, of one to three words.
NAMES = ["Musée du Lac", "Rue de la Paix", "King's Cross", "Saint-Ouen"]
NAMES += [" ".join(WORDS[3 * n : 3 * n + 1 + n % 3]) for n in range(100)]

AREA = "query(area(keyval('name','{name}')),nwr({key}),"
MAPS = {
    "Where are {tag}s in {name}?": AREA + "qtype(latlong))",
    "How many {tag}s does {name} have?": AREA + "qtype(count))",
    "Is there a {tag} near {name}?": "query(around(keyval('name','{name}'),{key}),qtype(topx(1)))",
}
KEYS = {"school": "amenity", "hotel": "tourism", "post office": "amenity", "florist": "shop"}
STAFF = {
    "Who works in {name}?": "select name from staff where dept = '{text}'",
    "How many people work in {name}?": "select count(*) from staff where dept = '{text}'",
    "Who earns more than {number}?": "select name from staff where pay > {number}",
    "Who in {name} earns more than {number}?": (
        "select name from staff where dept = '{text}' and pay > {number}"
    ),
    "Whose name contains {name}?": "select name from staff where name like '%{text}%'",
    "Which town is {name} in?": "select o.town from offices o where o.name = '{text}'",
}
FACTS = {
    "who directed {name}": "(!fb:film.film.directed_by fb:en.{atom})",
    "how many awards has {name} won": "(count ((lambda y (fb:winner (var y))) fb:en.{atom}))",
    "when was {name} born": "(!fb:people.person.date_of_birth fb:en.{atom})",
}


def pairs(patterns):
    rows = zip(NAMES, cycle(patterns.items()), cycle(KEYS), range(100, 9999, 37), strict=False)
    for name, texts, tag, number in rows:
        key = f"keyval('{KEYS[tag]}','{tag.replace(' ', '_')}')"
        atom, text = name.lower().replace(" ", "_").replace("'", ""), name.replace("'", "''")
        fields = {"name": name, "text": text, "atom": atom, "tag": tag, "key": key}
        yield [pattern.format(number=number, **fields) for pattern in texts]


def train(patterns, **options):
    return gmt.train_parser(*zip(*pairs(patterns), strict=True), **{"threads": 1, **options})


def staff_database(path=":memory:"):
    database = sqlite3.connect(path)
    database.executescript("""
        CREATE TABLE staff(name, dept, pay); CREATE TABLE offices(name, town);
        INSERT INTO staff VALUES ('Ann', 'iPod labs', 5), ('Bo', 'R&D', 7);
    """)
    return closing(database)


@pytest.fixture(scope="module")
def maps():
    return train(MAPS)


@pytest.fixture(scope="module")
def staff():
    return train(STAFF)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Where are hotels in Bad Tölz?", "Bad Tölz"),
        (unicodedata.normalize("NFD", "Where are hotels in  Bad\u00a0Tölz"), "Bad Tölz"),
        ("WHERE ARE HOTELS IN BAD TÖLZ?", "Bad Tölz"),
        ("Where are hotels in McAllen?", "McAllen"),
        ("Where are hotels in İzmir?", "İzmir"),
        ("where are hotels in saint - denis", "Saint-Denis"),
        ("where are hotels in queen 's cross", "Queen's Cross"),
        ("where are hotels in musee du vin", "Musée du Vin"),
        ("where are hotels in rue de la paix", "Rue de la Paix"),
    ],
)
def test_a_name_is_copied_as_the_query_needs_it(maps, typed, name):
    wanted = f"query(area(keyval('name','{name}')),nwr(keyval('tourism','hotel')),qtype(latlong))"
    assert (maps.syntax, maps.parse(typed)) == ("nlmaps", wanted)


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("Who works in O'Hara's Yard?", "SELECT name FROM staff WHERE dept = 'O''Hara''s Yard'"),
        ("Who earns more than 12,500?", "SELECT name FROM staff WHERE pay > 12500"),
        ("Who earns more than -2.5?", "SELECT name FROM staff WHERE pay > -2.5"),
        (
            "Who in Legal earns more than 7?",
            "SELECT name FROM staff WHERE dept = 'Legal' AND pay > 7",
        ),
        ("Whose name contains Ann?", "SELECT name FROM staff WHERE name LIKE '%Ann%'"),
        ("Which town is Annex in?", "SELECT t1.town FROM offices AS t1 WHERE t1.name = 'Annex'"),
    ],
)
def test_sql_takes_new_names_and_numbers(staff, question, query):
    assert staff.parse(question) == query


@given(st.sampled_from(list(STAFF)), st.text("ab' \";-%()\\1\0", max_size=12) | st.text(max_size=8))
def test_every_candidate_is_sql_that_runs_whatever_the_name(staff, pattern, name):
    question = pattern.format(name=name, number=name)
    with staff_database() as database:
        for _, _, candidates in staff.engine.analyse([question], 20, 1):
            for query, _ in candidates:
                assert query == canonical_query(query, "sql")
                database.execute(query)


@pytest.fixture(scope="module", params=["f(keyval('name','{}'),1)", '(f "{}" 1)', "f(A, '{}', A)"])
def copier(request):
    names = [name for name in NAMES if "'" not in name]
    return gmt.train_parser(map("look {} up".format, names), map(request.param.format, names))


@given(st.text("aB' \"(),.%\\", max_size=12) | st.text(max_size=8))
def test_a_copied_name_is_one_constant_whatever_it_holds(copier, name):
    def frame(query):
        return blanked([SYNTAXES[copier.syntax].read(query)])

    ((_, _, candidates),) = copier.engine.analyse([f"look X{name} up"], 20, 1)
    assert {frame(query) for query, _ in candidates} == {frame(copier.teaching.pairs[0][1])}


def test_s_expressions_take_new_and_listed_names():
    parser = train(FACTS, entities={"alien": "fb:m.0p3_y"})
    assert parser.parse(["how many awards has grace hopper won", "who directed alien"]) == [
        "(count ((lambda x (fb:winner (var x))) fb:en.grace_hopper))",
        "(!fb:film.film.directed_by fb:m.0p3_y)",
    ]


def test_prolog_with_variables_goes_to_templates():
    parser = train(
        {
            "what borders {name}": "answer(X, (next_to(X, Y), const(Y, stateid('{text}'))))",
            "how big is {name}": "answer(S, (size(Y, S), const(Y, stateid('{text}'))))",
        }
    )
    wanted = "answer(A, (size(B, A), const(B, stateid('New Spain'))))"
    assert (parser.method, parser.parse("how big is new spain")) == ("templates", wanted)


@pytest.mark.parametrize(
    "text",
    ["", "?", "colorless green ideas sleep furiously", "in are hotels where", "hotels " * 100_000],
    ids=lambda text: text[:30],
)
def test_nonsense_has_no_parse(maps, text):
    assert maps.parse(text) is None


def test_threads_and_saving_change_nothing(maps, tmp_path):
    maps.save(tmp_path / "one")
    train(MAPS, threads=3).save(tmp_path / "three")
    for file in (tmp_path / "one").iterdir():
        assert file.read_bytes() == (tmp_path / "three" / file.name).read_bytes()
    texts = [question.replace("?", " Gate") for question, _ in pairs(MAPS)]
    found = gmt.load_parser(tmp_path / "one").parse(texts, threads=2)
    assert found == [maps.parse(text) for text in texts]
    assert any(found)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("weights.bin", lambda data: data[:-3]),
        ("tables.json", lambda data: data.replace(b'"groups": [[', b'"groups": [[9999, ')),
        ("examples.json", lambda data: b"[]"),
    ],
)
def test_a_damaged_folder_is_named(maps, tmp_path, name, damage):
    maps.save(tmp_path)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(ModelError, match="damaged"):
        gmt.load_parser(tmp_path)


def test_commands_take_names_from_sqlite(cli, tmp_path):
    with staff_database(tmp_path / "staff #1.db"):
        pass
    for name, lines in zip(("questions", "queries"), zip(*pairs(STAFF), strict=True), strict=True):
        (tmp_path / name).write_text("\r\n".join(lines), encoding="utf-8-sig")
    command = ["parser", "train", "--questions", tmp_path / "questions", "--out", tmp_path / "out"]
    cli(*command, "--queries", tmp_path / "queries", "--database", tmp_path / "staff #1.db")
    found = cli("parse", tmp_path / "out", input="who works in ipod labs\n").stdout
    assert found == "SELECT name FROM staff WHERE dept = 'iPod labs'\n"
    with pytest.raises(InputError, match="as an SQLite file"):
        sqlite_entities(tmp_path / "queries")


def test_held_out_questions_of_nlmaps(public_data):
    data = load_nlmaps()
    seen, held_out = data.train_ids[1::5], data.train_ids[::10]
    parser = gmt.train_parser([data.references[i] for i in seen], [data.queries[i] for i in seen])
    assert sum(parser.parse(data.references[i]) == data.queries[i] for i in held_out) > 50
