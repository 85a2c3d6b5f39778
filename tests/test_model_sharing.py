"""Models in other processes and threads."""

import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import groundmt as gmt
from test_model_kinds import KINDS, SENTENCES, UNSEEN, sides, trained


def length(rule):
    return len(rule.target)


def steered(kind):
    model = trained(kind).with_rule_features({"Length": length}).with_glossary({"has": "besitzt"})
    return model.with_weights(model.weights | {"Length": 0.01})


def listing(model, sentence):
    return model.kbest(sentence, 20).cdec_lines(0)


def test_a_spawned_process_gets_every_kind_of_model_whole():
    models, sentences = list(map(steered, KINDS)), [sides(kind)[0](*UNSEEN) for kind in KINDS]
    expected = list(map(listing, models, sentences))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(listing, models, sentences)) == expected


def test_a_pickle_needs_no_folder_and_can_be_saved_again(tmp_path):
    trained("phrase").save(tmp_path / "first")
    saved = {path.name: path.read_bytes() for path in (tmp_path / "first").iterdir()}
    sent = pickle.dumps(gmt.load(tmp_path / "first"))
    shutil.rmtree(tmp_path / "first")
    pickle.loads(sent).save(tmp_path / "second")
    assert {path.name: path.read_bytes() for path in (tmp_path / "second").iterdir()} == saved


def test_threads_share_a_model_under_different_weights():
    def listings(model, apply):
        models = [model.with_weights(model.weights | {"Length": n % 3}) for n in range(30)]
        return list(apply(listing, models, [sides("hiero")[0](*each) for each in SENTENCES]))

    for kind in "hiero", "phrase", "tree-to-string":
        with ThreadPoolExecutor(4) as pool:
            assert listings(steered(kind), pool.map) == listings(steered(kind), map)
