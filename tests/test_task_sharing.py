"""Parsers, databases and tasks travel to other processes by value."""

import pickle

import pytest

import groundmt as gmt
from tiny_world import demo_task

DEMO = gmt.load_demo()


def copied(thing):
    return pickle.loads(pickle.dumps(thing))


def test_a_task_travels_with_its_parser_and_its_facts():
    task = demo_task()
    responses = task.respond(DEMO.references)
    assert sum(bool(response.answer) for response in responses) > len(responses) / 2
    assert copied(task).respond(DEMO.references) == responses
    assert copied(task).runs_anywhere


def test_a_template_parser_travels():
    towns = ["Ulm", "Bonn", "Kiel", "Jena", "Gera", "Hof"]
    queries = [f"query(area(keyval('name','{town}')))" for town in towns]
    task = gmt.MatchTask(gmt.train_parser([f"where is {town}" for town in towns], queries))
    assert copied(task).respond(["where is Trier"])[0].query == queries[0].replace("Ulm", "Trier")


@pytest.mark.parametrize("task", [gmt.MatchTask(str), gmt.QueryTask(str, None)])
def test_a_users_function_is_called_at_home(task):
    assert not task.runs_anywhere
