"""A fact base that answers queries."""

from functools import partial
from importlib.resources import files
from operator import itemgetter
from unicodedata import normalize

from groundmt.data.files import PathLike, read_text
from groundmt.data.garbage import without_garbage_collection
from groundmt.errors import InputError
from groundmt.query.answers import Answer
from groundmt.query.funql import FunQL
from groundmt.query.limits import MAX_STEPS, Budget, QueryError, check_text
from groundmt.query.programs import Program
from groundmt.query.prolog import run_prolog
from groundmt.query.relations import Number, Relation
from groundmt.query.schema import Schema
from groundmt.query.terms import LIST, Compound, Term, read_term, write_term

__all__ = ["LANGUAGES", "Answer", "Database", "QueryError"]

LANGUAGES = ("funql", "prolog")

_STEPS_PER_FACT = 50


class Database:
    """Never changes once loaded, so threads can share it."""

    def __init__(self, schema: Schema, steps: int) -> None:
        """Each query may take so many `steps`."""
        self._schema, self._steps = schema, steps
        self._funql = FunQL(schema)
        self._labels = {entity: _show(entity) for entity in schema.entities}
        self._labels.update(self._words("label", ", "))

    @classmethod
    @without_garbage_collection()
    def load(cls, path: PathLike, declaration: PathLike | None = None) -> "Database":
        """Read Prolog facts, and the rules that derive types, relations and measures from them.

        Facts in the schema of GeoQuery's geobase need no `declaration`.
        """
        program = Program()
        program.read(normalize("NFC", read_text(path)), path)
        if not program.facts:
            raise InputError(f"{path}: expected Prolog facts, found none")
        if declaration is not None:
            program.read(normalize("NFC", read_text(declaration)), declaration)
        elif ("state", 10) in program.facts:
            rules = files(__package__).joinpath("geobase.pl").read_text(encoding="utf-8")
            program.read(rules, f"{path}, read by the rules of geobase.pl")
        return cls(program.derive(), max(MAX_STEPS, _STEPS_PER_FACT * program.fact_count))

    def answer(self, query: str, language: str = "funql") -> Answer:
        """Run a query. Raises QueryError if it cannot run; an empty tuple is an answer."""
        if language not in LANGUAGES:
            raise InputError(f"unknown language {language!r}; expected {' or '.join(LANGUAGES)}")
        check_text(query)
        try:
            term = read_term(normalize("NFC", query))
        except InputError as error:
            raise QueryError(str(error)) from None
        run = self._funql.run if language == "funql" else partial(run_prolog, self._schema)
        found = run(term, Budget(self._steps))
        values = {self._labels.get(thing) or _show(thing) for thing in found}
        names = {value for value in values if isinstance(value, str)}
        return (*sorted(values - names), *sorted(names))

    @without_garbage_collection()
    def entities(self) -> list[tuple[str, str]]:
        """Each name as a user would type it, with its FunQL term: `austin`, `cityid(austin, _)`."""
        named = {(name, term) for term, name in self._words("called", " ")}
        things = self._schema.entities | self._schema.values
        named = named or {(_label(thing).replace("_", " "), thing) for thing in things}
        return sorted((name, write_term(term)) for name, term in named)

    def _words(self, name: str, separator: str) -> list[tuple[Term, str]]:
        """The rows of `label` or `called`, sorted, so that a thing with two always shows one."""
        relation = self._schema.relations.get((name, 2), Relation(()))
        texts = [(thing, _join(words, separator)) for thing, words in relation.rows]
        return sorted(texts, key=itemgetter(1))


def _label(thing: Term) -> str:
    """An identifier goes by its first argument."""
    if isinstance(thing, Compound) and thing.name.isidentifier():
        return _label(thing.arguments[0])
    return thing if isinstance(thing, str) else write_term(thing)


def _join(words: Term, separator: str) -> str:
    parts = words.arguments if isinstance(words, Compound) and words.name == LIST else [words]
    return separator.join(map(_label, parts))


def _show(thing: Term) -> Number | str:
    if not isinstance(thing, Number):
        return _label(thing)
    # 3894.0e+3 people are 3894000.
    return int(thing) if abs(thing) < 2**53 and thing == int(thing) else thing
