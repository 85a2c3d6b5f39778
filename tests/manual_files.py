"""Small files under the names that the manual's snippets use. All text is model-written."""

import json
import shutil
import sqlite3
from contextlib import closing

import groundmt as gmt
from groundmt.data.files import write_lines
from groundmt.translation.initial_weights import PHRASE_WEIGHTS
from manual_pages import ROOT

FOOD_HALL = ROOT / "examples/food-hall"
TREES = [
    "(ROOT (S (NP (PRP he)) (VP (VBD visited) (NP (DT the) (JJ white) (NN house)))))",
    "(ROOT (S (NP (DT the) (NN river)) (VP (VBZ is) (ADJP (JJ long)))))",
    "(ROOT (SBARQ (WHNP (WP what)) (SQ (VBZ is) (NP (NP (DT the) (NN capital)) "
    "(PP (IN of) (NP (NNP texas)))))))",
]
CONLLU = ["1\the\t_\tPRON\t_\t_\t2\tnsubj\t_\t_", "2\tsleeps\t_\tVERB\t_\t_\t0\troot\t_\t_", ""]
TASK = """
def finds_it(example, translation):
    return "capital" in translation
"""


def copy_food_hall(folder):
    shutil.copytree(FOOD_HALL, folder, dirs_exist_ok=True)


def write_menu(folder):
    with closing(sqlite3.connect(folder / "menu.db")) as database:
        database.executescript((FOOD_HALL / "menu.sql").read_text("utf-8"))


def write_food_hall(folder):
    """With its database, a model and a parser."""
    copy_food_hall(folder)
    write_menu(folder)
    corpus = gmt.read_parallel(folder / "corpus.de", folder / "corpus.en")
    gmt.train(corpus).save(folder / "model")
    rows = gmt.read_questions(folder / "questions.csv")
    parser = gmt.train_parser([row.reference for row in rows], [row.query for row in rows])
    parser.save(folder / "parser")


def write_demo_files(folder, kind="hiero"):
    """Files made of the demo's questions. It gives the names that Python snippets assume."""
    demo, tokenizer = gmt.load_demo(), gmt.Tokenizer()
    german, english = (tokenizer.batch(side[::12]) for side in (demo.sources, demo.references))
    queries = demo.queries[::12]
    database = gmt.Database.load(demo.database)
    answers = list(map(database.answer, queries))
    # Only the order of its words is like Japanese.
    japanese = [" ".join(reversed(line.split())) for line in english]
    links = gmt.align(german, english)

    def spelled(alignments):
        return [" ".join(f"{i}-{j}" for i, j in line) for line in alignments]

    model = gmt.train(zip(german, english, strict=True), model=kind)
    lists = model.kbest_all(german, 5)
    files = {
        "train.de dev.de test.de corpus.de questions.de input.de input": german,
        "train.en dev.en test.en corpus.en questions.en more.en input.en": english,
        "system.en base.en adapted.en train.modern": english,
        "train.ja test.ja": japanese,
        "train.old": [line.replace("s", "ſ") for line in english],
        "train.funql": queries,
        "train.links": spelled(gmt.align(english, japanese)),
        "corpus.links": spelled(links),
        "corpus.de-en": map(" ||| ".join, zip(german, english, strict=True)),
        "input.sgm": [f'<seg grammar="rules.gz" id="0"> {german[0]} </seg>'],
        "questions.csv": ["question", *german],
        "answers.jsonl more.jsonl": map(json.dumps, answers),
        "train.nbest test.nbest": "".join(
            gmt.moses_lines(kbest, number, []) for number, kbest in enumerate(lists)
        ).splitlines(),
        "weights": [f"{name} {weight}" for name, weight in PHRASE_WEIGHTS.items()],
        "terms.csv": ["term,translation", "Hauptstadt,capital"],
        "treebank.ptb": TREES * 5,
        "test.conllu": CONLLU,
        "mytask.py": [TASK],
    }
    for names, lines in files.items():
        content = list(lines)
        for name in names.split():
            write_lines(folder / name, content)
    for name in "geobase", "facts.pl":
        shutil.copy(demo.database, folder / name)
    write_menu(folder)

    model.save(folder / "model")
    gmt.train_parser(english, queries, entities=demo.entities).save(folder / "parser")
    gmt.LanguageModel.train(english, 3).save(folder / "lm.arpa")
    gmt.Extractor(german, english, links).rules_for(german).save(folder / "rules.gz")
    gmt.write_phrase_table(
        gmt.Extractor.of_phrases(german, english, links),
        folder / "phrase-table.gz",
        reordering=folder / "reordering-table.gz",
    )
    pcfg = gmt.Pcfg.train(gmt.read_trees(folder / "treebank.ptb"))
    pcfg.save(folder / "english.pcfg")

    def feedback(example, translation):
        return "capital" in translation

    return {
        "model": model,
        "kbest": lists[0],
        "pcfg": pcfg,
        "database": database,
        "examples": list(map(gmt.Example, german, answers, english)),
        "my_search_engine": len,
        "queries": queries,
        "japanese": japanese,
        "translations": model.translate(german),
        "other_translations": german,
        "sources": german,
        **dict.fromkeys(["feedback", "finds_it"], feedback),
        **dict.fromkeys(["english", "questions", "sentences"], english),
        **dict.fromkeys(["references", "more_references"], english),
    }
