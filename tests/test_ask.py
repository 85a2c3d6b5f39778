import json

import groundmt as gmt
from tiny_world import demo_model, demo_task

QUESTION = "Was ist die Hauptstadt von Galtria?"


def test_each_line_gives_its_translation_query_and_answer(cli, tmp_path):
    demo_model().save(tmp_path / "model")
    demo_task().parser.save(tmp_path / "parser")
    options = ["--parser", tmp_path / "parser", "--database", gmt.load_demo().database]
    lines = cli("ask", tmp_path / "model", *options, input=f"{QUESTION}\n\nxyzzy\n").stdout
    answered, *others = map(json.loads, lines.splitlines())
    assert answered["translation"] == demo_model().translate(QUESTION)
    assert answered["query"] == "answer(capital(loc_2(stateid(galtria))))"
    assert (answered["answer"], answered["error"]) == (["sundvale, ga"], None)
    assert [(reply["answer"], reply["error"]) for reply in others] == [(None, "no parse")] * 2


def test_a_function_can_stand_in_for_the_parser():
    database = demo_task().database
    counting = "answer(N, count(A, state(A), N))"
    reply = gmt.ask(demo_model(), QUESTION, lambda _: counting, database, language="prolog")
    assert (reply.question, reply.answer) == (QUESTION, (12,))
    (reply,) = gmt.ask(demo_model(), [QUESTION], lambda _: "answer(planet(all))", database)
    assert (reply.answer, reply.error) == (None, "unknown predicate planet/1")
