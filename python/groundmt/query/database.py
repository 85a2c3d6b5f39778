"""A fact base that answers queries."""

from importlib.resources import files
from unicodedata import normalize

from groundmt.data.files import PathLike, read_text
from groundmt.errors import InputError
from groundmt.query.answers import Answer
from groundmt.query.funql import FunQL
from groundmt.query.limits import QueryError, check_length
from groundmt.query.programs import Program
from groundmt.query.prolog import run_prolog
from groundmt.query.relations import Number
from groundmt.query.schema import Schema
from groundmt.query.terms import LIST, Compound, Term, read_term, write_term

__all__ = ["LANGUAGES", "Answer", "Database", "QueryError"]

LANGUAGES = ("funql", "prolog")


class Database:
    """Never changes once loaded, so threads can share it."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._funql = FunQL(schema)
        self._labels = {entity: _show(entity) for entity in schema.entities}
        self._labels |= {entity: _join(words, ", ") for entity, words in self._rows("label")}

    @classmethod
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
        return cls(program.derive())

    def answer(self, query: str, language: str = "funql") -> Answer:
        """Run a query. Raises QueryError if it cannot run; an empty tuple is an answer."""
        if language not in LANGUAGES:
            raise InputError(f"unknown language {language!r}; expected {' or '.join(LANGUAGES)}")
        check_length(query)
        try:
            term = read_term(normalize("NFC", query))
        except InputError as error:
            raise QueryError(str(error)) from None
        found = self._funql.run(term) if language == "funql" else run_prolog(term, self._schema)
        values = {self._labels.get(thing) or _show(thing) for thing in found}
        names = {value for value in values if isinstance(value, str)}
        return (*sorted(values - names), *sorted(names))

    def entities(self) -> list[tuple[str, str]]:
        """Each name as a user would type it, with its FunQL term: `austin`, `cityid(austin, _)`."""
        named = {(_join(words, " "), term) for term, words in self._rows("called")}
        things = self._schema.entities | self._schema.values
        named = named or {(_label(thing).replace("_", " "), thing) for thing in things}
        return sorted((name, write_term(term)) for name, term in named)

    def _rows(self, name: str) -> list[tuple[Term, ...]]:
        relation = self._schema.relations.get((name, 2))
        return sorted(relation.rows, key=repr) if relation else []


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
