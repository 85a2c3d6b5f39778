"""The parts of a model as files in a folder."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from groundmt.data.files import PathLike, iter_lines, read_text, write_lines, write_text
from groundmt.data.folders import MANIFEST, FolderFormat
from groundmt.data.tokenizer import Tokenizer
from groundmt.errors import InputError, ModelError
from groundmt.translation.decoder import Decoder, SearchSettings
from groundmt.translation.extraction import Extractor
from groundmt.translation.glossary import Glossary
from groundmt.translation.grammar import Grammar
from groundmt.translation.language_model import LanguageModel
from groundmt.translation.restoration.restorer import Restorer
from groundmt.translation.rule_features import RuleFunction
from groundmt.translation.source_syntax import SourceSyntax
from groundmt.translation.weights import Weights

if TYPE_CHECKING:
    from groundmt.translation.model import Model

_WEIGHTS = "weights.txt"
_GLOSSARY = "glossary.json"
_LEARNED = "learned.tsv"
_RESTORATION = "restoration.json"
# Users may edit the weights, so these lines show a cut where a checksum cannot.
_FIRST_LINE, _LAST_LINE = "# The weights may be edited, but keep the last line.", "# End."

MODEL_FOLDER = FolderFormat(
    "translation model", 1, unchecked=("*.bin", "*.index", _WEIGHTS, MANIFEST)
)

# Where each mapped part came from. An adapted model links to these files and so takes no space.
_origins: WeakKeyDictionary[object, tuple[Path, os.stat_result]] = WeakKeyDictionary()


def save(model: "Model", path: PathLike) -> None:
    settings: dict[str, object] = {"tokenizer": asdict(model.tokenizer)}
    # The manifest is written last, and so gets what is added to the settings here.
    with MODEL_FOLDER.writing(path, settings) as folder:
        settings |= _save_decoder(model.decoder, folder)
        if model.learned:
            write_lines(folder / _LEARNED, map("\t".join, model.learned))
        if model.restorer:
            (folder / _RESTORATION).write_bytes(model.restorer.content)
        if model.syntax:
            settings["syntax"] = model.syntax.save(folder)


def load_fields(path: PathLike, rule_features: Mapping[str, RuleFunction]) -> dict[str, Any]:
    """The arguments of `Model`."""
    with MODEL_FOLDER.reading(path) as manifest:
        folder, files = Path(path), manifest["files"]
        fields: dict[str, Any] = {
            "decoder": _load_decoder(folder, manifest, rule_features),
            "tokenizer": Tokenizer(**manifest["tokenizer"]),
        }
        if _LEARNED in files:
            lines = iter_lines(folder / _LEARNED)
            fields["learned"] = tuple(line.partition("\t")[::2] for line in lines)
        if _RESTORATION in files:
            fields["restorer"] = Restorer((folder / _RESTORATION).read_bytes())
        if "syntax" in manifest:
            fields["syntax"] = SourceSyntax.load(folder, manifest["syntax"])
        return fields


def _save_decoder(decoder: Decoder, folder: Path) -> dict[str, object]:
    """Gives what the manifest must say for `_load_decoder`."""
    rules = [
        _save_mapped(part, folder / f"rules-{n}.{'bin' if isinstance(part, Grammar) else 'index'}")
        for n, part in enumerate(decoder.rules, start=1)
    ]
    language_models = {
        feature: _save_mapped(part, folder / f"lm-{n}.bin")
        for n, (feature, part) in enumerate(decoder.language_models.items(), start=1)
    }
    write_lines(folder / _WEIGHTS, chain([_FIRST_LINE], decoder.weights.lines(), [_LAST_LINE]))
    if glossary := decoder.glossary:
        fields = {
            "terms": glossary.pairs,
            "spellings": dict(glossary.spellings),
            "characters": glossary.characters,
        }
        write_text(folder / _GLOSSARY, [json.dumps(fields, ensure_ascii=False)])
    return {
        "rules": rules,
        "language_models": language_models,
        "search": asdict(decoder.settings),
        "rule_features": list(decoder.rule_features),
    }


def _load_decoder(
    folder: Path, manifest: dict[str, Any], rule_features: Mapping[str, RuleFunction]
) -> Decoder:
    # A folder names no code to run: opening a stranger's model must be safe.
    if missing := [name for name in manifest["rule_features"] if name not in rule_features]:
        raise ModelError(
            f"{folder} needs the function of its rule feature {missing[0]}: give "
            f"--rule-feature {missing[0]}=module:function, or rule_features= in Python"
        )
    for name in [*manifest["rules"], *manifest["language_models"].values()]:
        if name not in manifest["files"]:
            raise InputError(f"{name} is not among the files that the manifest lists")
    rules = [
        _load_mapped(Extractor if name.endswith(".index") else Grammar, folder / name)
        for name in manifest["rules"]
    ]
    language_models = {
        feature: _load_mapped(LanguageModel, folder / name)
        for feature, name in manifest["language_models"].items()
    }
    settings, weights = SearchSettings(**manifest["search"]), _load_weights(folder / _WEIGHTS)
    glossary = None
    if _GLOSSARY in manifest["files"]:
        glossary = Glossary(**json.loads(read_text(folder / _GLOSSARY)))
    return Decoder(
        rules, language_models, weights, settings, rule_features=rule_features, glossary=glossary
    )


def _load_weights(path: Path) -> Weights:
    text = read_text(path)
    if _FIRST_LINE.startswith(text[: len(_FIRST_LINE)]) and _LAST_LINE not in text:
        raise InputError(f"{path.name} is cut short: it lacks the line `{_LAST_LINE}`")
    return Weights.load(path)


def _load_mapped(kind: type[Grammar | Extractor | LanguageModel], path: Path) -> Any:
    part = kind.load(path)
    _origins[part] = path.absolute(), path.stat()
    return part


def _save_mapped(part: Grammar | Extractor | LanguageModel, path: Path) -> str:
    # The origin may have been replaced since, or lie on another file system.
    with suppress(KeyError, OSError):
        origin, status = _origins[part]
        if origin.suffix == path.suffix and os.path.samestat(status, origin.stat()):
            path.hardlink_to(origin)
            return path.name
    part.save(path)
    return path.name
