"""The manual's pages, their code blocks, and the commands that those may name."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

import click

from groundmt.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

BLOCK = re.compile(
    r"^(?:<!-- (?P<marker>[^\n]*) -->\n)?"
    r"```(?P<language>\w*)(?: file=(?P<file>\S+))?\n(?P<text>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
PROMPTED = re.compile(r"^\$ ((?:.*[\\|]\n)*.*\n)", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    marker: str | None
    language: str
    file: str | None
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    @property
    def script(self):
        return "".join(PROMPTED.findall(self.text)) if self.language == "console" else self.text

    @property
    def output(self):
        """What a `console` block shows its commands to print."""
        return PROMPTED.sub("", self.text)


def blocks_of(page):
    text = page.read_text("utf-8")
    return [
        Block(page, text.count("\n", 0, found.start("text")), **found.groupdict())
        for found in BLOCK.finditer(text)
    ]


def all_commands(command=app, name="groundmt"):
    """Every command and group, by its full name."""
    commands = {name: command}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            commands |= all_commands(command.get_command(context, child), f"{name} {child}")
    return commands


def options_of(command):
    options = (parameter for parameter in command.params if isinstance(parameter, click.Option))
    return {name: option for option in options for name in [*option.opts, *option.secondary_opts]}


def checked_calls(script):
    """The commands that a shell script calls. Their options and choices must exist."""
    commands, called = all_commands(), []
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        name = None
        for word, following in zip(words := list(lexer), [*words[1:], None], strict=False):
            if word == "groundmt":
                called.append(name := word)
            elif word in {"|", "&&", ";"}:
                name = None
            elif name and word.startswith("--") and word != "--help":
                option = options_of(commands[name]).get(word)
                assert option, f"{name} has no option {word}"
                if isinstance(option.type, click.Choice):
                    assert following in option.type.choices, f"{name} has no {word} {following}"
            elif name and isinstance(commands[name], click.Group) and word != "--help":
                called[-1] = name = f"{name} {word}"
                assert name in commands, f"there is no command {name}"
    return called
