import json

import pytest

import groundmt as gmt
from groundmt.data.demo import load_demo
from groundmt.errors import InputError
from groundmt.query.database import Database
from groundmt.semparse.adaptation import adapt_parser
from groundmt.semparse.syntaxes import canonical_query
from groundmt.tasks.answers import answer_feedback
from groundmt.tasks.queries import QueryTask

DEMO = load_demo()
DATABASE = Database.load(DEMO.database)
GIVEN, ANSWERED = DEMO.train_ids[::6], DEMO.train_ids[1::2]
EXAMPLES = [gmt.Example(DEMO.references[i], DATABASE.answer(DEMO.queries[i])) for i in ANSWERED]


def train(**options):
    pairs = [DEMO.references[i] for i in GIVEN], [DEMO.queries[i] for i in GIVEN]
    return gmt.train_parser(*pairs, entities=DEMO.entities, threads=1, **options)


def right_answers(parser):
    task = QueryTask(parser, DATABASE)
    golds = [gmt.Example("", task.gold(DEMO.queries[i])) for i in DEMO.test_ids]
    return sum(task(gold, DEMO.references[i]) for gold, i in zip(golds, DEMO.test_ids, strict=True))


@pytest.fixture(scope="module")
def parser():
    return train()


@pytest.mark.parametrize("method", ["grammar", "templates"])
def test_answers_improve_a_parser(method):
    parser = train(method=method)
    adapted = adapt_parser(parser, EXAMPLES, answer_feedback(DATABASE), epochs=2, k=50, threads=1)
    assert right_answers(adapted) > right_answers(parser) + 2
    assert len(parser.teaching.pairs) == len(GIVEN)
    answers = {example.source: example.answer for example in EXAMPLES}
    for question, query in adapted.teaching.pairs[len(GIVEN) :]:
        assert DATABASE.answer(query) == answers[question]


def test_an_empty_answer_teaches_nothing_and_a_given_query_is_kept(parser):
    query = "answer(state(next_to_2(stateid('galtria'))))"
    examples = [gmt.Example(example.source, []) for example in EXAMPLES[:8]]
    examples += [gmt.Example("who lives next door to galtria", [], query), gmt.Example("", [1])]
    adapted = adapt_parser(parser, examples, answer_feedback(DATABASE), epochs=1, k=20)
    learned = adapted.teaching.pairs[len(GIVEN) :]
    assert learned == [("who lives next door to galtria", canonical_query(query))]


def test_mistakes_are_explained(parser):
    with pytest.raises(InputError, match="use answer_feedback"):
        adapt_parser(parser, EXAMPLES, QueryTask(parser, DATABASE))
    with pytest.raises(InputError, match="needs grow=True"):
        adapt_parser(parser, EXAMPLES, answer_feedback(DATABASE), grow=False)
    with pytest.raises(InputError, match="no example"):
        adapt_parser(parser, [], answer_feedback(DATABASE))


def test_command(cli, parser, tmp_path):
    parser.save(tmp_path / "parser")
    examples = EXAMPLES[:12]
    (tmp_path / "questions").write_text("\n".join(example.source for example in examples))
    (tmp_path / "answers").write_text("\n".join(json.dumps(one.answer) for one in examples))
    rows = [json.dumps({"question": one.source, "answer": one.answer}) for one in examples]
    (tmp_path / "both.jsonl").write_text("\n".join(rows))
    command = ["parser", "adapt", tmp_path / "parser", "--database", DEMO.database, "--epochs", "1"]
    by_line = ["--questions", tmp_path / "questions", "--answers", tmp_path / "answers"]
    assert "of 12 questions" in cli(*command, *by_line, "--out", tmp_path / "a").stderr
    cli(*command, "--questions", tmp_path / "both.jsonl", "--out", tmp_path / "b")
    first, second = (gmt.load_parser(tmp_path / name).teaching.pairs for name in "ab")
    assert first == second
    assert len(first) > len(GIVEN)
    (tmp_path / "answers").write_text("texas\n" * 12)
    assert "answers: line 1" in cli(*command, *by_line, "--out", tmp_path / "c", status=2).stderr
