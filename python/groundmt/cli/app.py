"""The `groundmt` command."""

import logging
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import click

from groundmt import progress
from groundmt.cli.display import terminal_display
from groundmt.errors import GroundmtError

# Each is `command` in the module of its name, imported on use to keep start-up short.
COMMANDS = (
    "demo",
    "experiment",
    "data",
    "train",
    "translate",
    "tune",
    "adapt",
    "rerank",
    "score",
    "parser",
    "parse",
    "query",
    "ask",
    "align",
    "lm",
    "extract",
    "grammar",
    "syntax",
    "decode",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"groundmt.cli.{cmd_name}").command
        return command


@click.group(
    cls=_Commands, context_settings={"show_default": True, "help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="groundmt")
def app() -> None:
    """Machine translation that learns from what happens when its output is used.

    Example: groundmt demo
    """


def main() -> None:
    logging.basicConfig(format="groundmt: %(message)s")
    # Python has None for a stream that the shell has closed.
    sys.stdin = sys.stdin or Path(os.devnull).open()  # noqa: SIM115
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115
    # A file's name is printed as it was given, even if the locale cannot decode it.
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")  # type: ignore[union-attr]
    try:
        with progress.showing(terminal_display):
            app(prog_name="groundmt")
    except (GroundmtError, OSError, UnicodeEncodeError) as error:
        click.echo(f"groundmt: {_describe(error)}", err=True)
        # On a full disk, the interpreter's own last flush would fail again.
        with suppress(OSError):
            sys.stdout.close()
        sys.exit(2)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, UnicodeEncodeError):
        return f"{error.object!a:.60} is not UTF-8 text"
    return str(error)
