"""Options for the fields of `LearningSettings`, whose defaults depend on `--grow`."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from groundmt.learning.settings import PAPER, LearningSettings

Command = TypeVar("Command", bound=Callable[..., None])

_OPTIONS = (
    ("--epochs", "epochs", int, "Passes over the examples."),
    ("--kbest", "k", int, "The length of the lists of translations."),
    ("--learning-rate", "learning_rate", float, "The step size for sparse features."),
    ("--dense-rate", "dense_rate", float, "The step size for dense features."),
    ("--shards", "shards", int, "Learn on this many parts at once, and mix their weights."),
    ("--max-features", "max_features", int, "Keep this many sparse features after each epoch."),
)


def learning_options(command: Command) -> Command:
    for flag, field, kind, meaning in reversed(_OPTIONS):
        ours, papers = getattr(LearningSettings(), field), getattr(PAPER, field)
        defaults = str(ours or "all") if ours == papers else f"{ours}; without growing, {papers}"
        command = click.option(flag, field, type=kind, show_default=defaults, help=meaning)(command)
    return command


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
