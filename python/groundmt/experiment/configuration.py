"""The keys of an experiment's TOML file, and their types."""

import tomllib
from collections.abc import Iterable
from dataclasses import fields
from difflib import get_close_matches
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic_core import ErrorDetails

from groundmt.data.files import PathLike, read_text
from groundmt.errors import InputError
from groundmt.learning.settings import LearningSettings


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Baseline(_Section):
    source: str | None = None
    target: str | None = None
    kind: Literal["hiero", "phrase"] = "hiero"
    tokenizer: Literal["words", "none", "characters"] = "words"
    tune: bool = True
    model: str | None = None


class Columns(_Section):
    source: str | None = None
    answer: str | None = None
    reference: str | None = None
    query: str | None = None
    split: str | None = None


class Questions(_Section):
    file: str
    test_file: str | None = None
    test_share: float = Field(0.25, gt=0, lt=1)
    decimal: Literal[".", ","] | None = None
    columns: Columns = Columns()


class Task(_Section):
    kind: Literal["query", "sql", "match", "function"]
    database: str | None = None
    declaration: str | None = None
    language: Literal["funql", "prolog", "sql", "nlmaps", "lisp"] | None = None
    parser: str | None = None
    parser_language: str = "english"
    entities: str | None = None
    seconds: float | None = Field(None, gt=0)
    rows: int | None = Field(None, gt=0)
    megabytes: int | None = Field(None, gt=0)
    function: str | None = None
    budget: int | None = Field(None, gt=0)
    calls_per_example: int | None = Field(None, gt=0)
    cache: str | None = None
    name: str | None = None


# Whether a learner grows is part of its name.
_SETTINGS: dict[str, Any] = {
    field.name: (field.type, field.default)
    for field in fields(LearningSettings)
    if field.name != "grow"
}
Learning: Any = create_model("Learning", __base__=_Section, **_SETTINGS)


class Configuration(_Section):
    name: str | None = None
    systems: list[str] | None = None
    baseline: Baseline
    questions: Questions
    task: Task
    learning: Learning = Learning()


def read_configuration(path: PathLike) -> Configuration:
    text = read_text(path)
    try:
        return Configuration.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise mistakes_in(path, map(_describe, error.errors())) from None
    except (ValueError, RecursionError) as error:
        hint = "; write a path with / or in 'single quotes'" if "\\" in str(error) else ""
        raise InputError(f"{path}: not valid TOML: {error}{hint}") from None


def mistakes_in(path: PathLike, mistakes: Iterable[str]) -> InputError:
    lines = list(mistakes)
    if len(lines) == 1:
        return InputError(f"{path}: {lines[0]}")
    return InputError("\n  ".join([f"{path} has {len(lines)} mistakes:", *lines]))


def _describe(error: ErrorDetails) -> str:
    *sections, last = place = [str(part) for part in error["loc"]]
    if error["type"] == "missing":
        problem = "is missing"
    elif error["type"] == "extra_forbidden":
        section: Any = Configuration
        for name in sections:
            section = section.model_fields[name].annotation
        close = get_close_matches(last.lower(), section.model_fields, n=1)
        problem = "unknown key; " + (
            f"did you mean {close[0]}?" if close else f"expected {', '.join(section.model_fields)}"
        )
    elif error["type"] == "model_type":
        problem = f"expected a section, which starts with [{'.'.join(place)}]"
    else:
        expected = error["msg"].replace("Input should be", "expected").replace("valid ", "")
        problem = f"{expected.replace('a integer', 'an integer')}, not {error['input']!r:.60}"
    return f"{'.'.join(place)}: {problem}"
