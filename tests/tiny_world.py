"""Small models and tasks that the tests of learning share."""

from functools import cache

import groundmt as gmt
from groundmt.translation.training import train

NOUNS = {"fluss": "river", "see": "lake", "berg": "mountain", "wald": "forest", "turm": "tower"}
ADJECTIVES = {"groß": "big", "schön": "pretty", "alt": "old", "neu": "new", "fern": "far"}


def pair(nomen, noun, adjektiv):
    return f"der {nomen} ist {adjektiv}", f"the {noun} is {ADJECTIVES[adjektiv]}"


@cache
def general_model():
    """It knows `Erhebung` as a survey and, less well, as an elevation. It lacks `Gipfel`."""
    pairs = [pair(*nouns, adjektiv) for nouns in NOUNS.items() for adjektiv in ADJECTIVES]
    pairs += [pair("erhebung", "survey", adjektiv) for adjektiv in ADJECTIVES]
    return train([*pairs, *(pair("erhebung", "elevation", a) for a in ("alt", "neu", "fern"))])


def examples_with(nomen, noun, adjectives=ADJECTIVES):
    pairs = [pair(nomen, noun, adjektiv) for adjektiv in adjectives]
    return [gmt.Example(source, answer=target, reference=target) for source, target in pairs]


def exact_match(example, translation):
    return translation == example.answer


@cache
def demo_model():
    return train(gmt.load_demo_corpus())


@cache
def demo_task():
    demo = gmt.load_demo()
    parser = gmt.train_parser(
        [demo.references[i] for i in demo.train_ids],
        [demo.queries[i] for i in demo.train_ids],
        entities=demo.entities,
    )
    return gmt.QueryTask(parser, gmt.Database.load(demo.database))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
