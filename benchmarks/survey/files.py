"""The survey's files. Each is made on first use, and kept in the work folder."""

import csv
import io
import json
import random
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

import groundmt as gmt
from benchmarks.inputs import cached, cached_lines
from benchmarks.survey import library
from groundmt.data import sets
from groundmt.data.files import read_lines
from groundmt.data.general import PARTS, load_general_part
from groundmt.translation.alignment import write_alignments
from groundmt.translation.training import INITIAL_WEIGHTS

# How many of each an input of size 1 has.
PAIRS, SENTENCES, TREES, BOOKS, QUESTIONS, LISTS, TERMS = 1000, 5, 150, 1000, 25, 25, 500
LIST_LENGTH = 50


def _lines(method: Callable[["Files"], Iterable[str]]) -> property:
    """A file, named as the method, of the lines that it gives."""
    return property(lambda self: cached_lines(self.folder / method.__name__, lambda: method(self)))


def _saved(method: Callable[["Files", Path], object]) -> property:
    """A file or folder, named as the method, which writes it."""
    return property(lambda self: cached(self.folder / method.__name__, lambda to: method(self, to)))


class Files:
    """Inputs of one size. Models that translate them are those of `base`, whatever the size."""

    def __init__(self, work: Path, size: float, base_size: float) -> None:
        self.size, self.folder = size, work / f"size-{size:g}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.base = self if size == base_size else Files(work, base_size, base_size)

    def count(self, unit: int) -> int:
        return max(3, round(unit * self.size))

    @cached_property
    def _news(self) -> list[tuple[str, str]]:
        parts = (load_general_part(name) for name in PARTS if name.startswith("news"))
        pairs = list(dict.fromkeys(pair for part in parts for pair in part))
        random.Random(0).shuffle(pairs)
        return pairs

    @_lines
    def english_file(self) -> Iterable[str]:
        return (english for _, english in self._news[: self.count(PAIRS)])

    @_lines
    def german_file(self) -> Iterable[str]:
        return (german for german, _ in self._news[: self.count(PAIRS)])

    @_lines
    def sentence_file(self) -> Iterable[str]:
        return (english for _, english in self._news[-self.count(SENTENCES) :])

    @_lines
    def reference_file(self) -> Iterable[str]:
        return (german for german, _ in self._news[-self.count(SENTENCES) :])

    @_lines
    def source_file(self) -> Iterable[str]:
        return _tokenised(self.english_file)

    @_lines
    def target_file(self) -> Iterable[str]:
        return _tokenised(self.german_file)

    @_lines
    def token_file(self) -> Iterable[str]:
        return _tokenised(self.sentence_file)

    @_lines
    def garbled_file(self) -> Iterable[str]:
        draw = random.Random(0)
        return (_garbled(line, draw) for line in read_lines(self.german_file))

    @_lines
    def bitext_file(self) -> Iterable[str]:
        return map("{} ||| {}".format, read_lines(self.source_file), read_lines(self.target_file))

    @_saved
    def links_file(self, path: Path) -> None:
        write_alignments(path, gmt.align(*gmt.read_bitext(self.bitext_file)))

    @_saved
    def lm_file(self, path: Path) -> None:
        gmt.LanguageModel.train_file(self.target_file).save(path)

    @property
    def arpa_file(self) -> Path:
        return cached(
            self.folder / "lm.arpa", lambda to: gmt.LanguageModel.load(self.lm_file).save(to)
        )

    @_saved
    def index_file(self, path: Path) -> None:
        links = gmt.read_alignments(self.links_file)
        gmt.Extractor(*gmt.read_bitext(self.bitext_file), links).save(path)

    @_saved
    def grammar_file(self, path: Path) -> None:
        gmt.Extractor.load(self.base.index_file).rules_for(read_lines(self.token_file)).save(path)

    @_saved
    def table_file(self, path: Path) -> None:
        links = gmt.read_alignments(self.base.links_file)
        phrases = gmt.Extractor.of_phrases(*gmt.read_bitext(self.base.bitext_file), links)
        gmt.write_phrase_table(phrases.rules_for(read_lines(self.token_file)), path)

    @_saved
    def weights_file(self, path: Path) -> None:
        words = dict.fromkeys(self.target_file.read_text("utf-8").split())
        gmt.Weights({f"Word{number}": 0.1 for number in range(len(words))} | INITIAL_WEIGHTS).save(
            path
        )

    @_saved
    def model_folder(self, path: Path) -> None:
        gmt.train(gmt.read_parallel(self.english_file, self.german_file), tune=False).save(path)

    @_saved
    def phrase_folder(self, path: Path) -> None:
        text = gmt.read_parallel(self.english_file, self.german_file)
        gmt.train(text, model="phrase", tune=False).save(path)

    @_saved
    def german_model_folder(self, path: Path) -> None:
        gmt.train(gmt.read_parallel(self.german_file, self.english_file), tune=False).save(path)

    @_lines
    def glossary_file(self) -> Iterable[str]:
        words = dict.fromkeys(filter(str.isalpha, self.source_file.read_text("utf-8").split()))
        yield "source\ttarget"
        yield from (f"{word}\t{word}ung" for word in islice(reversed(words), self.count(TERMS)))

    @_lines
    def list_source_file(self) -> Iterable[str]:
        return read_lines(self.english_file)[: self.count(LISTS)]

    @_lines
    def list_reference_file(self) -> Iterable[str]:
        return read_lines(self.german_file)[: self.count(LISTS)]

    @_lines
    def nbest_file(self) -> Iterator[str]:
        draw = random.Random(0)
        for number, reference in enumerate(read_lines(self.list_reference_file)):
            for rank in range(LIST_LENGTH):
                values = " ".join(f"{draw.gauss(0, 1):.4f}" for _ in range(8))
                yield f"{number} ||| {_garbled(reference, draw)} ||| TM0= {values} ||| {-rank}"

    @_saved
    def reranker_folder(self, path: Path) -> None:
        pairs = gmt.read_parallel(self.list_source_file, self.list_reference_file)
        examples = [gmt.Example(source, reference=reference) for source, reference in pairs]
        gmt.train_reranker(gmt.read_nbest(self.nbest_file), examples).save(path)

    @_saved
    def tree_file(self, path: Path) -> None:
        documents = sorted(sets.get("gum").glob("*.ptb"))
        trees = (tree for each in documents for tree in gmt.read_trees(each, function_tags=True))
        gmt.write_trees(path, islice(trees, self.count(TREES)))

    @_saved
    def pcfg_file(self, path: Path) -> None:
        gmt.Pcfg.train(gmt.read_trees(self.tree_file, function_tags=True)).save(path)

    @cached_property
    def _books(self) -> list[library.Book]:
        return library.books(self.count(BOOKS))

    @cached_property
    def _questions(self) -> list[library.Question]:
        return list(library.questions(self._books, self.count(QUESTIONS)))

    @_lines
    def facts_file(self) -> Iterable[str]:
        return library.facts(self._books)

    @_saved
    def sqlite_file(self, path: Path) -> None:
        library.write_sqlite(path, self._books)

    @_lines
    def german_question_file(self) -> Iterable[str]:
        return (question.german for question in self._questions)

    @_lines
    def question_file(self) -> Iterable[str]:
        return (question.english for question in self._questions)

    @_lines
    def funql_file(self) -> Iterable[str]:
        return (question.funql for question in self._questions)

    @_lines
    def prolog_file(self) -> Iterable[str]:
        return (question.prolog for question in self._questions)

    @_lines
    def sql_file(self) -> Iterable[str]:
        return (question.sql for question in self._questions)

    @_lines
    def answer_file(self) -> Iterable[str]:
        database = gmt.Database.load(self.facts_file)
        return (json.dumps(database.answer(question.funql)) for question in self._questions)

    @_lines
    def csv_file(self) -> Iterable[str]:
        rows = ((question.german, question.english, question.funql) for question in self._questions)
        csv.writer(table := io.StringIO()).writerows([("question", "reference", "query"), *rows])
        return table.getvalue().splitlines()

    @_saved
    def parser_folder(self, path: Path) -> None:
        text = map(read_lines, (self.question_file, self.funql_file))
        gmt.train_parser(*text, entities=gmt.Database.load(self.facts_file).entities()).save(path)

    @_saved
    def sql_parser_folder(self, path: Path) -> None:
        text = map(read_lines, (self.question_file, self.sql_file))
        gmt.train_parser(*text, entities=gmt.sqlite_entities(self.sqlite_file)).save(path)

    @property
    def experiment_file(self) -> Path:
        def lines() -> Iterable[str]:
            return [
                'systems = ["rebol+grow"]',
                f"baseline.model = '{self.base.german_model_folder}'",
                f"questions.file = '{self.csv_file}'",
                f"task = {{kind = 'query', database = '{self.facts_file}'}}",
                "learning.epochs = 1",
            ]

        return cached_lines(self.folder / "experiment.toml", lines)


def _tokenised(path: Path) -> list[str]:
    return gmt.Tokenizer().batch(read_lines(path))


def _garbled(line: str, draw: random.Random) -> str:
    return " ".join(word for word in line.split() if draw.random() > 0.2)
