import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundmt.errors import InputError
from groundmt.semparse.syntaxes import SYNTAXES, canonical_query, recognise_syntax, same_query
from groundmt.semparse.syntaxes.nodes import Constant, flattened

AROUND_A_STRING = {"prolog": "f({}, 1)", "nlmaps": "f({},1)", "lisp": "(f {} 1)", "sql": "{} = 1"}


@pytest.mark.parametrize(
    ("syntax", "first", "second"),
    [
        ("prolog", "answer(X,(state(X),next_to(X,Y)))", "answer(B, (state(B), next_to(B, A)))."),
        ("prolog", "select(city('austin',_))", "select(city(austin, _))"),
        (
            "nlmaps",
            "nwr(keyval('name','King's Close'))",
            "nwr( keyval( 'name' , 'King's Close' ) )",
        ),
        ("lisp", "((lambda x (r (var x))) a)", "( (lambda y (r (var y) ))  a)"),
        ("lisp", "(argmax $1 (city $1) (size $1))", "(argmax $7 (city $7) (size $7))"),
        (
            "sql",
            "select C.Name from City c where c.n!=-1;",
            "SELECT x.name FROM city AS x WHERE x.n <> -1",
        ),
        ("sql", 'SELECT a FROM t WHERE b IN ("x")', "SELECT a -- why\nFROM t WHERE b IN ('x')"),
    ],
)
def test_spacing_and_names_of_variables_do_not_count(syntax, first, second):
    assert recognise_syntax([first, second]) == syntax
    assert same_query(first, second)
    assert canonical_query(canonical_query(first)) == canonical_query(first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("f(A, B, A)", "f(A, B, B)"),
        ("nwr(keyval('a','b'),maxdist(NEAR))", "nwr(keyval('a','b'),maxdist(FAR))"),
        ("nwr(keyval('name','Paris'))", "nwr(keyval('name','paris'))"),
        ("(lambda x (lambda y (r x y)))", "(lambda x (lambda y (r y x)))"),
        ("(lambda y (r y x))", "(lambda y (r y y))"),
        ("SELECT a.x FROM t a, t b", "SELECT b.x FROM t a, t b"),
        ("SELECT 'a  b'", "SELECT 'a b'"),
    ],
)
def test_other_meanings_differ(first, second):
    assert not same_query(first, second)


@pytest.mark.parametrize(
    "query",
    [
        "select name from staff e where e.pay > (select avg(pay) from staff where dept = e.dept)",
        "SELECT t1.name FROM staff t2 JOIN staff t1 ON t2.pay < t1.pay WHERE t2.name = 'O''Hara'",
        "select t1.id from t1, staff s where s.pay between 1 and 25 and t1.id = s.pay - -1",
        'SELECT "name", [pay] * 2.5e0 AS `x y` FROM main.staff WHERE "pay" > "dept" OR pay=.5',
        "with rich as (select * from staff s where s.pay>=20) select r.name||'!' from rich r",
        "select s.dept from staff s union select s.id from t1 s order by 1 desc limit 3",
        "select d.n from (select count(*) n from staff s group by s.dept) d /**/ order by d.n;",
        "select staff.name from staff where exists (select 1 from t1 x where x.id > staff.pay)",
        "select case when pay > 10 and dept = 'a' then x'41' else cast(pay as text) end from staff",
    ],
)
def test_canonical_sql_finds_the_same_rows(query):
    database = sqlite3.connect(":memory:")
    database.executescript("""
        CREATE TABLE staff(name, dept, pay); CREATE TABLE t1(id); INSERT INTO t1 VALUES (11), (21);
        INSERT INTO staff VALUES ('O''Hara', 'a', 10), ('Li', 'a', 20), ('B', 'b', 30), ('A', 1, 2)
    """)
    canonical = canonical_query(query, "sql")
    assert database.execute(canonical).fetchall() == database.execute(query).fetchall() != []
    assert canonical_query(canonical, "sql") == canonical
    database.close()


@given(st.sampled_from(list(AROUND_A_STRING)), st.text("ab'\"\\,() ;-é"))
def test_a_string_stays_one_string(name, text):
    syntax, constant = SYNTAXES[name], Constant(text, "string")
    query = syntax.read(AROUND_A_STRING[name].format(syntax.write_constant(constant)))
    constants = [piece for piece in flattened([query]) if isinstance(piece, Constant)]
    assert constants == [constant, Constant("1", "number")]


PIECES = ["(", ")", "(", ")", ",", ".", "'", '"', "a", "x", "$0", "lambda", "-", "1", "=", ";"]
PIECES += ["SELECT", "FROM", "WHERE", "AND", "AS", "JOIN", "IN", "*"]


@given(st.sampled_from(list(SYNTAXES)), st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_text_is_refused_or_has_a_stable_form(syntax, pieces):
    for text in " ".join(pieces), " ".join(["SELECT a FROM", *pieces]):
        try:
            canonical = canonical_query(text, syntax)
        except InputError:
            continue
        # The reader lets much through that is not SQL, and leaves it to SQLite to refuse.
        assert syntax == "sql" or canonical_query(canonical, syntax) == canonical


@pytest.mark.parametrize("syntax", ["nlmaps", "lisp", "sql"])
@pytest.mark.parametrize(
    ("query", "message"),
    [("f(a", "closing bracket"), ("f(a))", "never opened"), ("f(" * 4999, "over 50 levels")],
    ids=lambda text: text[:20],
)
def test_brackets_must_match(syntax, query, message):
    with pytest.raises(InputError, match=message):
        canonical_query(query, syntax)
