import pytest

import groundmt as gmt
from tiny_world import demo_task

CAPITAL = "answer(capital(loc_2(stateid('galtria'))))"
NOTHING = "answer(river(capital(all)))"
PARSES = {
    "capital": CAPITAL,
    "another way": "answer(intersection(capital(all), loc_2(stateid('galtria'))))",
    "wrong": "answer(capital(all))",
    "nothing": NOTHING,
    "nothing else": "answer(lake(capital(all)))",
    "broken": "answer(unheard_of(all))",
    "salad": None,
}


class ListedParses:
    def parse(self, questions, threads=None):
        return [PARSES[question] for question in questions]


@pytest.fixture(scope="module")
def task():
    return gmt.QueryTask(ListedParses(), gmt.Database.load(gmt.load_demo().database))


def approved(task, answer):
    example = gmt.Example("", answer)
    verdicts = task.approve_all(example, list(PARSES))
    assert verdicts == [task(example, text) for text in PARSES]
    return [text for text, verdict in zip(PARSES, verdicts, strict=True) if verdict]


def test_no_parse_an_error_and_an_empty_answer_stay_apart(task):
    salad, broken, nothing = task.respond(["salad", "broken", "nothing"])
    assert (salad.query, salad.answer, salad.error) == (None, None, None)
    assert (broken.query, broken.answer) == (PARSES["broken"], None)
    assert "unheard_of" in broken.error
    assert (nothing.query, nothing.answer, nothing.error) == (NOTHING, (), None)


def test_a_string_is_not_read_as_a_list_of_letters(task):
    with pytest.raises(gmt.InputError, match="list of questions"):
        task.respond("capital")


def test_any_query_that_finds_the_answer_is_approved(task):
    (name,) = task.gold(CAPITAL).answer
    for answer in task.gold(CAPITAL), name, [name, name], {name}:
        assert approved(task, answer) == ["capital", "another way"]


def test_case_and_spacing_of_a_typed_answer_do_not_matter(task):
    (name,) = task.gold(CAPITAL).answer
    for typed in name.title(), f" {name} ", name.replace(" ", "\N{NO-BREAK SPACE}"):
        assert approved(task, [typed]) == ["capital", "another way"]


def test_an_empty_gold_answer_rewards_only_the_gold_query(task):
    assert approved(task, task.gold(NOTHING)) == ["nothing"]
    assert approved(task, task.gold(NOTHING.replace("(all", "( all "))) == ["nothing"]
    assert approved(task, []) == []


def test_the_order_of_an_answer_does_not_matter(task):
    assert approved(task, task.gold(PARSES["wrong"]).answer[::-1]) == ["wrong"]
    assert gmt.Gold.from_json('[1, 2.0, "a", 1, "b"]') == gmt.Gold.of({"b", 1, 2, "a"})


@pytest.mark.parametrize("line", ["", "texas", "null", '{"error": "x"}', "[[[1]]]", "[" * 10**5])
def test_other_json_is_no_answer(line):
    with pytest.raises(gmt.InputError, match="list"):
        gmt.Gold.from_json(line)


def test_a_trained_parser_approves_the_question_and_nothing_like_it():
    task = demo_task()
    texts = ["What is the capital of Galtria?", "what is the capital of morvania", "xyzzy", ""]
    example = gmt.Example("", task.gold(CAPITAL))
    assert task.approve_all(example, texts) == [True, False, False, False]
