"""A decoder's rules, language models, weights and settings as files in a folder."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from groundmt.data.files import read_text, write_text
from groundmt.errors import InputError, ModelError
from groundmt.translation.decoder import Decoder, SearchSettings
from groundmt.translation.extraction import Extractor
from groundmt.translation.glossary import Glossary
from groundmt.translation.grammar import Grammar
from groundmt.translation.language_model import LanguageModel
from groundmt.translation.rule_features import RuleFunction
from groundmt.translation.weights import Weights

_WEIGHTS = "weights.txt"
_GLOSSARY = "glossary.json"

# Where each mapped part came from. An adapted model links to these files and so takes no space.
_origins: WeakKeyDictionary[object, tuple[Path, os.stat_result]] = WeakKeyDictionary()


def describe(decoder: Decoder) -> dict[str, Any]:
    """What a manifest must say for `load_decoder`."""
    return {
        "rules": [
            f"rules-{number}.{'index' if isinstance(rules, Extractor) else 'bin'}"
            for number, rules in enumerate(decoder.rules, start=1)
        ],
        "language_models": {
            name: f"lm-{number}.bin" for number, name in enumerate(decoder.language_models, start=1)
        },
        "search": asdict(decoder.settings),
        "rule_features": list(decoder.rule_features),
    }


def save_decoder(decoder: Decoder, folder: Path) -> None:
    description = describe(decoder)
    names = [*description["rules"], *description["language_models"].values()]
    parts: list[Grammar | Extractor | LanguageModel]
    parts = [*decoder.rules, *decoder.language_models.values()]
    for name, part in zip(names, parts, strict=True):
        if not _link_to_origin(part, folder / name):
            part.save(folder / name)
    decoder.weights.save(folder / _WEIGHTS)
    if glossary := decoder.glossary:
        stored = glossary.pairs, dict(glossary.spellings), glossary.characters
        fields = dict(zip(("terms", "spellings", "characters"), stored, strict=True))
        write_text(folder / _GLOSSARY, [json.dumps(fields, ensure_ascii=False)])


def load_decoder(
    folder: Path, description: dict[str, Any], rule_features: Mapping[str, RuleFunction]
) -> Decoder:
    # A folder names no code to run: opening a stranger's model must be safe.
    if missing := [name for name in description["rule_features"] if name not in rule_features]:
        raise ModelError(
            f"{folder} needs the function of its rule feature {missing[0]}: give "
            f"--rule-feature {missing[0]}=module:function, or rule_features= in Python"
        )
    for name in [*description["rules"], *description["language_models"].values()]:
        if Path(name).name != name:
            raise InputError(f"{name} lies outside the folder")
    rules = [
        _mapped(Extractor, folder / name)
        if name.endswith(".index")
        else Grammar.load(folder / name)
        for name in description["rules"]
    ]
    language_models = {
        feature: _mapped(LanguageModel, folder / name)
        for feature, name in description["language_models"].items()
    }
    settings = SearchSettings(**description["search"])
    weights = Weights.load(folder / _WEIGHTS)
    glossary = _load_glossary(folder / _GLOSSARY) if _GLOSSARY in description["files"] else None
    return Decoder(
        rules, language_models, weights, settings, rule_features=rule_features, glossary=glossary
    )


def _load_glossary(path: Path) -> Glossary:
    try:
        return Glossary(**json.loads(read_text(path)))
    except ValueError as error:
        raise InputError(f"{path.name}: {error}") from None


def _mapped(kind: type[Extractor] | type[LanguageModel], path: Path) -> Any:
    part = kind.load(path)
    _origins[part] = path.absolute(), path.stat()
    return part


def _link_to_origin(part: object, path: Path) -> bool:
    # The file may have been replaced since, or lie on another file system.
    with suppress(KeyError, OSError):
        origin, status = _origins[part]
        if os.path.samestat(status, origin.stat()):
            path.hardlink_to(origin)
            return True
    return False
