import pytest

import groundmt as gmt
from groundmt.experiment.worlds import without_sentences


@pytest.mark.parametrize(
    ("load", "train", "test"),
    [("load_nlmaps", 1500, 880), ("load_free917", 620, 264), ("load_geoquery_sql", 591, 274)],
)
def test_a_set_has_its_published_split(public_data, load, train, test):
    questions = getattr(gmt, load)()
    assert (len(questions.train_ids), len(questions.test_ids)) == (train, test)
    assert sorted(i for fold in questions.folds for i in fold) == questions.train_ids
    for i in questions.train_ids + questions.test_ids:
        for text in questions.sources[i], questions.references[i], questions.queries[i]:
            assert text and "\r" not in text and "&apos;" not in text


def test_geoquerys_sql_runs_and_keeps_the_questions_ids(public_data):
    questions = gmt.load_geoquery_sql()
    database = gmt.SqlDatabase(questions.database)
    answers = {i: database.answer(questions.queries[i]) for i in questions.train_ids}
    assert answers[questions.references.index("what is the capital of texas")] == ("austin",)
    assert set(questions.test_ids) < set(gmt.load_geoquery().test_ids)


def test_a_corpus_loses_a_sets_questions_however_they_are_typed():
    corpus = gmt.ParallelText(["Wo ist Paris?", "Hallo", "Wo?"], ["a", "b", "WHERE IS  IT"])
    assert list(without_sentences(corpus, ["wo ist paris", "Where is it?", ""])) == [("Hallo", "b")]
