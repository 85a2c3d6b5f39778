"""An invented library of any size, with questions about it. Model-written."""

import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import groundmt as gmt

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_BOOKS_PER_AUTHOR = 5


class Book(NamedTuple):
    title: str
    author: str
    pages: int
    year: int


@dataclass(frozen=True)
class Question:
    german: str
    english: str
    funql: str
    prolog: str
    sql: str


_PATTERNS = (
    (
        "Wer schrieb {title}?",
        "Who wrote {title}?",
        "wrote_2(bookid('{title}'))",
        "wrote(A, B), const(B, bookid('{title}'))",
        "author FROM book WHERE title = '{title}'",
    ),
    (
        "Wie viele Seiten hat {title}?",
        "How many pages does {title} have?",
        "pages_1(bookid('{title}'))",
        "pages(B, A), const(B, bookid('{title}'))",
        "pages FROM book WHERE title = '{title}'",
    ),
    (
        "Wann erschien {title}?",
        "When did {title} appear?",
        "year_1(bookid('{title}'))",
        "year(B, A), const(B, bookid('{title}'))",
        "year FROM book WHERE title = '{title}'",
    ),
    (
        "Welche Bücher schrieb {author}?",
        "Which books did {author} write?",
        "book(wrote_1(authorid('{author}')))",
        "book(A), wrote(B, A), const(B, authorid('{author}'))",
        "title FROM book WHERE author = '{author}'",
    ),
    (
        "Wie viele Bücher schrieb {author}?",
        "How many books did {author} write?",
        "count(book(wrote_1(authorid('{author}'))))",
        "count(B, (book(B), wrote(C, B), const(C, authorid('{author}'))), A)",
        "COUNT(*) FROM book WHERE author = '{author}'",
    ),
    (
        "Was ist das längste Buch von {author}?",
        "What is the longest book by {author}?",
        "longest(book(wrote_1(authorid('{author}'))))",
        "longest(A, (book(A), wrote(B, A), const(B, authorid('{author}'))))",
        "title FROM book WHERE author = '{author}' ORDER BY pages DESC LIMIT 1",
    ),
)


def books(count: int) -> list[Book]:
    draw = random.Random(0)
    codes = draw.sample(range(len(_SYLLABLES) ** 4), count + count // _BOOKS_PER_AUTHOR)
    titles, authors = map(_name, codes[:count]), list(map(_name, codes[count:]))
    return [
        Book(title, draw.choice(authors), draw.randint(40, 900), draw.randint(1800, 2020))
        for title in titles
    ]


def questions(shelf: list[Book], count: int) -> Iterator[Question]:
    draw = random.Random(1)
    for _ in range(count):
        book = draw.choice(shelf)._asdict()
        german, english, funql, prolog, sql = (t.format(**book) for t in draw.choice(_PATTERNS))
        yield Question(
            german, english, f"answer({funql})", f"answer(A, ({prolog}))", f"SELECT {sql}"
        )


def facts(shelf: list[Book]) -> Iterator[str]:
    yield from (f"entry({', '.join(map(repr, book))})." for book in shelf)
    yield "book(bookid(T)) :- entry(T, _, _, _)."
    yield "author(authorid(A)) :- entry(_, A, _, _)."
    yield "wrote(authorid(A), bookid(T)) :- entry(T, A, _, _)."
    yield "pages(bookid(T), P) :- entry(T, _, P, _)."
    yield "year(bookid(T), Y) :- entry(T, _, _, Y)."
    yield ":- superlative(longest, max, pages)."


def write_sqlite(path: Path, shelf: list[Book]) -> None:
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE book (title TEXT, author TEXT, pages INT, year INT)")
        database.executemany("INSERT INTO book VALUES (?, ?, ?, ?)", shelf)
        database.commit()
        database.execute("VACUUM INTO ?", [str(path)])


def is_short(example: gmt.Example, translation: str) -> bool:
    """Feedback that costs nothing, so that the learner's own time shows."""
    return len(translation) < len(example.source)


def _name(code: int) -> str:
    base = len(_SYLLABLES)
    return "".join(_SYLLABLES[code // base**place % base] for place in range(4))
