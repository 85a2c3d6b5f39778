"""The manual's links, its indexes, and the commands' help."""

import re

import click
import pytest

import groundmt as gmt
from manual_pages import BLOCK, PAGES, ROOT, all_commands, checked_calls, options_of

COMMANDS = all_commands()


def prose_of(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def links_of(page):
    links = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    return [link for link in links if not link.startswith("https://")]


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("examples/*/*.md")], ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    def is_broken(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return not target.exists() or (anchor and anchor not in anchors_of(target))

    assert list(filter(is_broken, links_of(page))) == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links_of(ROOT / "README.md")}
    assert set(PAGES[1:]) - linked == set()


def test_the_command_reference_has_every_command_and_option():
    rows = re.findall(r"^\| \[`([a-z ]+)[^`]*`\](.*)", prose_of(ROOT / "docs/commands.md"), re.M)
    listed = {f"groundmt {name.strip()}": set(re.findall(r"--[\w-]+", row)) for name, row in rows}
    assert listed == {
        name: set(options_of(command))
        for name, command in COMMANDS.items()
        if not isinstance(command, click.Group)
    }


def test_the_python_reference_has_every_public_name():
    cells = re.findall(r"^\| ([^|]*) \|", prose_of(ROOT / "docs/python.md"), re.MULTILINE)
    assert set(re.findall(r"`(\w+)`", " ".join(cells))) == set(gmt.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_names_and_options_in_prose_exist(page):
    prose = prose_of(page)
    assert set(re.findall(r"\bgmt\.(\w+)", prose)) - set(gmt.__all__) == set()
    for call in re.findall(r"`(groundmt [a-z][^`]*)`", prose):
        checked_calls(call)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_shows_an_example_that_parses(name):
    command = COMMANDS[name]
    assert "Example: " in command.get_help(click.Context(command))
    example = command.help.partition("Example: ")[2]
    assert any(f"{called} ".startswith(f"{name} ") for called in checked_calls(example))
    required = {flag for flag, option in options_of(command).items() if option.required}
    assert required <= set(example.split())


@pytest.mark.parametrize(
    "script",
    ["groundmt lm fit", "cat a | groundmt lm train --ordre 3", "groundmt train --model neural"],
)
def test_a_wrong_call_is_noticed(script):
    with pytest.raises(AssertionError, match=r"has no|is no"):
        checked_calls(script)
