import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundmt.data.demo import load_demo
from groundmt.errors import InputError
from groundmt.query.database import Database, QueryError

FACTS = """\
country(utopia, 900.0e+3, 300).
state(nord, no, 'köln', 400.0e+3, 100, 1, a, b, c, d).
state(sud, su, dorf, 400.0e+3, 200, 2, a, b, c, d).
city(nord, no, 'köln', 200000).
city(nord, no, 'new town', 20).
city(sud, su, 'new town', 30).
highlow(nord, no, 'mount top', 900, 'long river', 50).
highlow(sud, su, hill, 300, 'long river', 5).
mountain(nord, no, top, 900).
mountain(nord, no, second, 800).
"""


@pytest.fixture(scope="module")
def facts(tmp_path_factory):
    path = tmp_path_factory.mktemp("utopia") / "facts.pl"
    path.write_text(FACTS, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def database(facts):
    return Database.load(facts)


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("cityid('new town', _)", ("new town, no", "new town, su")),
        ("cityid('new town', su)", ("new town, su",)),
        ("cityid('ko\u0308ln', _)", ("köln, no",)),
        ("cityid(atlantis, _)", ()),
        ("river(all)", ()),
        ("population_1(state(all))", (400000,)),
        ("sum(population_1(state(all)))", (800000,)),
        ("density_1(countryid(utopia))", (3000,)),
        ("count(city(all))", (3,)),
        ("capital(loc_2(stateid(sud)))", ("dorf, su",)),
        ("capital(city(loc_2(stateid(sud))))", ("dorf, su",)),
        ("city(capital_1(stateid(sud)))", ("dorf, su",)),
        ("loc_1(city(cityid(dorf, _)))", ("sud", "utopia")),
        ("elevation_1(lowest(place(loc_2(stateid(nord)))))", (50,)),
        ("state(loc_1(lowest(place(all))))", ("sud",)),
        ("elevation_1(placeid('long river'))", (5, 50)),
        ("mountain(loc_2(stateid(nord)))", ("mount top", "second")),
    ],
)
def test_geobase_schema(database, query, answer):
    assert repr(database.answer(f"answer({query})")) == repr(answer)


def test_entities_are_named_as_typed_and_denote_something(database):
    entities = database.entities()
    assert ("new town", "cityid('new town', _)") in entities
    assert ("new town sud", "cityid('new town', su)") in entities
    assert ("long river", "placeid('long river')") in entities
    assert ("utopia", "countryid(utopia)") in entities
    assert all(database.answer(term) for _, term in entities)


def nested(template, core, depth):
    for level in range(depth):
        core = template.format(core, level)
    return core


def cross_product(width):
    goals = ", ".join(f"loc(A{i}, B{i})" for i in range(width))
    return f"answer(A0, ({goals}, [{', '.join(f'A{i}' for i in range(width))}] \\= x))"


@pytest.mark.parametrize(
    ("language", "query", "message"),
    [
        ("funql", "", "no query"),
        ("funql", "answer(planet(all))", "unknown predicate planet/1"),
        ("funql", "answer(state(all, all))", "unknown predicate state/2"),
        ("funql", "answer(state(nord))", "found nord"),
        ("funql", "answer(stateid(Nord))", "expects a quoted name"),
        ("funql", "answer(stateid(state(all)))", "expects a quoted name"),
        ("funql", "answer(most(state(all)))", "most expects a relation"),
        ("funql", "answer(largest_one(state(all)))", "largest_one expects a measure"),
        ("funql", nested("loc_1({})", "all", 101), "100 levels"),
        ("funql", "answer(all)" + " " * 10_000, "10,000 characters"),
        ("prolog", "answer(state(all))", "expected answer"),
        ("prolog", "answer(A, state(B))", "no goal gives A a value"),
        ("prolog", "answer(A, not(state(A)))", "no goal gives A a value"),
        ("prolog", "answer(A, (state(A), A > 1))", "expected a number"),
        ("prolog", "answer(A, (state(A), halt(1)))", "unknown predicate halt/1"),
        ("prolog", cross_product(12), "1,000,000 steps"),
        (
            "prolog",
            f"answer(A, {nested('most(A, B{1}, (loc(B{1}, A), {0}))', 'state(A)', 40)})",
            "steps",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_query_that_cannot_run(database, language, query, message):
    with pytest.raises(QueryError, match=message):
        database.answer(query, language)
    assert database.answer("answer(count(state(all)))") == (2,)


def test_nesting_up_to_the_limit_runs(database):
    assert database.answer(nested("largest({})", "state(all)", 99)) == ("sud",)
    negations = nested("not({})", "state(A)", 96)
    assert database.answer(f"answer(A, (state(A), {negations}))", "prolog") == ("nord", "sud")


def test_threads_share_a_database():
    demo = load_demo()
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(Database.load(demo.database).answer, demo.queries))
    assert answers == list(map(Database.load(demo.database).answer, demo.queries))


@pytest.mark.parametrize(
    "content",
    [
        FACTS.replace("\n", "\r\n").encode("utf-8-sig"),
        FACTS.replace("ö", "o\u0308").rstrip().encode(),
        FACTS.replace(" 'k", "\u00a0\t'k").encode(),
        gzip.compress(FACTS.encode(), mtime=0),
    ],
    ids=["windows", "decomposed", "spaces", "gzip"],
)
def test_facts_as_people_save_them(tmp_path, database, content):
    (tmp_path / "facts").write_bytes(content)
    assert Database.load(tmp_path / "facts").entities() == database.entities()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("% nothing", "expected Prolog facts"),
        ("a(1).\na(2)\na(3).", "line 3, column 1: expected a full stop"),
        ("a(1).\na(Texas).", "line 2: expected a rule, or a fact without variables"),
        (FACTS + "city(sud, dorf, 5).", "line 11: city expects 4 arguments, found 3"),
        (FACTS + "river(long, 5, sud).", "expected a list, found sud"),
        ("a(1).\nb(X) :- c(X).", "line 2: unknown predicate c/1"),
        ("a(1).\nb(X, Y) :- a(X).", "line 2: no goal gives Y a value"),
        ("a(1).\na(X) :- a(Y), X is Y + 1.", "line 2: a/1 depends on itself"),
        ("a(1).\n:- superlative(best, max, score).", "line 2: unknown measure score/2"),
        ("a(1).\n:- dynamic(a).", "line 2: expected name/arity"),
        ("a(1).\n:- initialization(main).", "line 2: unknown directive"),
        ("a(1).\nb(X) :- a(X), not(c(X)).\nc(X) :- b(X).", "line 2: b/1 depends on itself"),
        ("a(1).\na(f(X, X)) :- a(X).", "line 2: a/1 depends on itself"),
        ("a(1).\nb(X) :- a(X) ; a(X).", "a rule for each alternative"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_faulty_file_is_refused_by_name(tmp_path, text, message):
    (tmp_path / "faulty.pl").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=f"faulty.pl.*{message}"):
        Database.load(tmp_path / "faulty.pl")


def test_command_gives_a_json_value_for_each_line(cli, facts):
    queries = "answer(capital(all))\r\n\nanswer(lake(all))\nanswer(\nanswer(area_1(state(all)))"
    lines = cli("query", facts, input=queries).stdout.splitlines()
    assert lines[::2] == ['["dorf, su", "köln, no"]', "[]", "[100, 200]"]
    assert [list(json.loads(line)) for line in lines[1::2]] == [["error"], ["error"]]


FAMILY = """
:- dynamic parent/2, pet/1.
:- superlative(oldest, min, born).
parent(ada, bo). parent(ada, "Cy ""Jr"" O'Hara"). parent(bo, di). parent(di, van_eck).
born(ada, 1900). born(bo, 1925). born(di, 1950). job(bo, baker).
sibling(X, Y) :- parent(P, X), parent(P, Y), X \\== Y.
ancestor(X, Y) :- parent(X, Y).
ancestor(X, Z) :- ancestor(X, Y), parent(Y, Z).
odd(X, Y) :- parent(X, Y).
odd(X, Z) :- even(X, Y), parent(Y, Z).
even(X, Z) :- odd(X, Y), parent(Y, Z).
"""


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("ancestor_2(van_eck)", ("ada", "bo", "di")),
        ("oldest(ancestor_1(ada))", ("bo",)),
        ("even_1(ada)", ("di",)),
        ("odd_2(van_eck)", ("ada", "di")),
        ("sibling_1(job_2(baker))", ('Cy "Jr" O\'Hara',)),
        ("pet(all)", ()),
        ("count(all)", (6,)),
    ],
)
def test_a_fact_base_as_a_prolog_programmer_writes_it(tmp_path, query, answer):
    (tmp_path / "family.pl").write_text(FAMILY)
    database = Database.load(tmp_path / "family.pl")
    assert database.answer(query) == answer
    assert ("van eck", "van_eck") in database.entities()


def load(folder, clauses):
    (folder / "facts.pl").write_text("\n".join(clauses))
    return Database.load(folder / "facts.pl")


@given(st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1))
def test_recursion_on_either_side_or_both_finds_all_paths(tmp_path_factory, edges):
    paths = set(edges)
    for _ in range(8):
        paths |= {(a, d) for a, b in paths for c, d in edges if b == c}
    clauses = [f"edge({a}, {b})." for a, b in edges]
    sides = {"left": ("left", "edge"), "right": ("edge", "right"), "both": ("both", "both")}
    for name, (first, second) in sides.items():
        clauses += [f"{name}(X, Z) :- {first}(X, Y), {second}(Y, Z). {name}(X, Y) :- edge(X, Y)."]
    database = load(tmp_path_factory.mktemp("paths"), clauses)
    for name in sides:
        assert {(a, b) for a in range(8) for b in database.answer(f"{name}_1({a})")} == paths


def test_a_long_chain_takes_steps_by_its_length(tmp_path):
    rules = ["reached(0).", "reached(Y) :- reached(X), next(X, Y)."]
    database = load(tmp_path, [*rules, *(f"next({n}, {n + 1})." for n in range(2000))])
    assert database.answer("count(reached(all))") == (2001,)


def test_a_name_is_looked_up_and_not_searched_for(tmp_path):
    database = load(tmp_path, (f"year(f{n}, {n})." for n in range(5000)))
    goals = ", ".join(f"year(f{n}, Y{n})" for n in range(300))
    assert database.answer(f"answer(Y7, ({goals}))", "prolog") == (7,)


def test_a_larger_fact_base_allows_more_steps(tmp_path):
    database = load(tmp_path, (f"film(f{n})." for n in range(21_000)))
    with pytest.raises(QueryError, match="1,050,000 steps"):
        database.answer(nested("exclude(all, {})", "all", 60))


@pytest.mark.parametrize("term", ["f(X, X)", "f(X)"])
def test_terms_cannot_grow_without_bound(tmp_path, database, term):
    rules = [f"a{n + 1}({term}) :- a{n}(X)." for n in range(2000)]
    with pytest.raises(InputError, match=r"facts.pl: line \d+: made a term of over"):
        load(tmp_path, ["a0(x).", *rules])
    goals = [f"member(X{n + 1}, [{term.replace('X', f'X{n}')}])" for n in range(110)]
    with pytest.raises(QueryError, match="made a term of over"):
        database.answer(f"answer(X110, (state(X0), {', '.join(goals)}))", "prolog")


def test_numbers_cannot_grow_without_bound(tmp_path):
    squares = [f"a{n + 1}(Y) :- a{n}(X), Y is X * X." for n in range(99)]
    database = load(tmp_path, ["a0(10).", *squares])
    assert (database.answer("a8(all)"), database.answer("a99(all)")) == (
        (pytest.approx(1e256),),
        (),
    )
    with pytest.raises(InputError, match=r"line 2: stopped at the limit of .* steps"):
        load(tmp_path, ["a(1).", "a(N) :- a(X), sum(Y, Y is X + 1, N)."])


def test_no_parse_is_no_query(database):
    with pytest.raises(QueryError, match="no query"):
        database.answer(None)
    with pytest.raises(InputError, match="expected one query as text"):
        database.answer(["state(all)"])


def test_geography_is_an_ordinary_declaration(tmp_path):
    demo = load_demo()
    (tmp_path / "renamed.pl").write_text(demo.database.read_text().replace("\nstate(", "\nland("))
    rules = (
        files("groundmt.query").joinpath("geobase.pl").read_text().replace("state/10", "land/10")
    )
    (tmp_path / "rules.pl").write_text(re.sub(r"state(\((\w+, ){9})", r"land\1", rules))
    renamed = Database.load(tmp_path / "renamed.pl", tmp_path / "rules.pl")
    assert list(map(renamed.answer, demo.queries)) == list(
        map(Database.load(demo.database).answer, demo.queries)
    )


def test_command_takes_prolog_and_a_declaration(cli, tmp_path):
    (tmp_path / "films.pl").write_text("film('Dawn', 1999). film('Dusk', 2004).")
    (tmp_path / "rules.pl").write_text(
        "film(filmid(T)) :- film(T, _). year(filmid(T), Y) :- film(T, Y).\n"
        ":- superlative(latest, max, year)."
    )
    options = ["--language", "prolog", "--declaration", tmp_path / "rules.pl"]
    result = cli("query", tmp_path / "films.pl", *options, input="answer(A, latest(A, film(A))).\n")
    assert result.stdout == '["Dusk"]\n'
