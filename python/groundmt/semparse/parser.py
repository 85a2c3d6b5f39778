"""Questions to queries."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias, overload

from groundmt.data.arguments import several
from groundmt.data.files import PathLike
from groundmt.data.folders import FolderFormat
from groundmt.data.tokenizer import checked_sentence
from groundmt.semparse.grammar.engine import GrammarEngine
from groundmt.semparse.stems import MAX_CHARACTERS, check_language
from groundmt.semparse.stored import read_json, write_json
from groundmt.semparse.syntaxes import find_syntax
from groundmt.semparse.teaching import Teaching
from groundmt.semparse.templates.engine import TemplateEngine

PARSER_FOLDER = FolderFormat("parser", version=2)

Engine: TypeAlias = GrammarEngine | TemplateEngine

_ENGINES: dict[str, type[Engine]] = {"grammar": GrammarEngine, "templates": TemplateEngine}


class Parser:
    """Translates questions into queries. It never changes, so threads can share it.

    Make one with `train_parser` or `load_parser`.
    """

    def __init__(self, engine: Engine, teaching: Teaching) -> None:
        self.engine, self.teaching = engine, teaching
        self.language, self.syntax = teaching.language, teaching.syntax
        self.method = teaching.method

    @overload
    def parse(self, question: str, *, threads: int | None = None) -> str | None: ...  # type: ignore[overload-overlap]
    @overload
    def parse(self, question: Iterable[str], *, threads: int | None = None) -> list[str | None]: ...
    def parse(
        self, question: str | Iterable[str], *, threads: int | None = None
    ) -> str | list[str | None] | None:
        """The query of a raw question, or of each of several; None where there is no parse."""
        if isinstance(question, str) or not isinstance(question, Iterable):
            return self.parse([question], threads=threads)[0]
        texts = map(checked_sentence, several(question, "questions"))
        return self.engine.parse([t if len(t) <= MAX_CHARACTERS else "" for t in texts], threads)

    def save(self, path: PathLike) -> None:
        """Write a parser folder. An earlier parser there is replaced; anything else is refused."""
        settings = {"method": self.method, "language": self.language, "syntax": self.syntax}
        with PARSER_FOLDER.writing(path, settings | self.engine.settings()) as folder:
            self.engine.save(folder)
            write_json(folder / "examples.json", [self.teaching.pairs, self.teaching.entities])


def load_parser(path: PathLike) -> Parser:
    """Open a parser folder."""
    with PARSER_FOLDER.reading(path) as manifest:
        language, syntax, method = manifest["language"], manifest["syntax"], manifest["method"]
        check_language(language)
        pairs, entities = (
            [(checked_sentence(text), checked_sentence(term)) for text, term in rows]
            for rows in read_json(Path(path, "examples.json"))
        )
        for query in manifest["memory"].values():
            checked_sentence(query)
        engine = _ENGINES[method].load(Path(path), manifest)
        return Parser(engine, Teaching(pairs, entities, language, find_syntax(syntax).name, method))
