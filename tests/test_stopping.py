"""Ctrl-C in alignment, language models and scoring, as it reaches a thread: by cancellation."""

import threading
from contextvars import copy_context

import pytest

import groundmt as gmt
from groundmt import progress
from groundmt.evaluation.chrf import sentence_chrf

TEXT = ["a b c", "b c d"]
LM = gmt.LanguageModel.train(TEXT, 2)
LISTS = [[[0, 1], [1, 0]]], [[0, 1]]

CALLS = {
    "align": lambda: gmt.align(TEXT, TEXT),
    "train": lambda: gmt.LanguageModel.train(TEXT),
    "read ARPA": lambda: gmt.LanguageModel.from_ngrams({"a": -1}),
    "prepare ARPA": lambda: LM.native.arpa(None),
    "score": lambda: LM.score(TEXT),
    "BLEU": lambda: gmt.corpus_bleu(TEXT, TEXT),
    "chrF": lambda: sentence_chrf(TEXT, "a"),
    "line search": lambda: gmt.line_search(*LISTS, [1, 1], [1, 0]),
    "MERT": lambda: gmt.optimize_weights(*LISTS, [1, 1]),
}


@pytest.mark.parametrize("name", CALLS)
def test_even_a_short_job_stops_so_that_many_in_a_row_do(name):
    stop, context = threading.Event(), copy_context()
    context.run(progress.cancel_on, stop)
    context.run(CALLS[name])
    stop.set()
    with pytest.raises(KeyboardInterrupt):
        context.run(CALLS[name])


def test_a_job_stops_in_the_middle():
    stop, context = threading.Event(), copy_context()
    context.run(progress.cancel_on, stop)
    threading.Timer(0.1, stop.set).start()
    endless = {"restarts": 10**6, "random_directions": 10**6}
    with pytest.raises(KeyboardInterrupt):
        context.run(gmt.optimize_weights, *LISTS, [1, 1], **endless)
