"""Runs each page's code blocks in order, in one folder. docs/development.md has the rules."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir

import pytest

import groundmt as gmt
from manual_files import copy_food_hall, write_demo_files, write_food_hall
from manual_pages import PAGES, ROOT, blocks_of, checked_calls

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the pages use a POSIX shell")

TUTORIAL = ROOT / "docs/tutorial.md"
CODE = {"sh", "console", "python"}
SHELL = """set -eo pipefail
python() { "$PYTHON" "$@"; }
groundmt() { python -m groundmt "$@"; }
"""
REACHES_OUT = re.compile(r"\bpip |\bdask |scheduler|://")


def to_run(page, marker=None):
    blocks = (block for block in blocks_of(page) if block.file or block.language in CODE)
    return [block for block in blocks if block.marker == marker]


def pages_with(marker):
    pages = [page for page in PAGES if to_run(page, marker) and page != TUTORIAL]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def run_blocks(blocks, folder, assumed):
    """Gives what each shell script printed. Each Python block gets the `assumed` names anew."""
    printed, names = [], {"gmt": gmt}
    with chdir(folder):
        for block in blocks:
            assert not REACHES_OUT.search(block.text), f"{block} must be marked `not run`"
            if block.file:
                (folder / block.file).write_text(block.text, "utf-8")
            elif block.language == "python":
                names.update(assumed)
                run_python(block, names)
            else:
                printed.append(run_shell(block))
    return printed


def run_shell(block):
    result = subprocess.run(
        ["bash", "-c", SHELL + block.script],
        env=os.environ | {"PYTHON": sys.executable},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, f"{block}: {result.stderr}"
    if block.language == "console":
        pattern = ".*".join(map(re.escape, block.output.split("…")))
        assert re.fullmatch(pattern, result.stdout), f"{block} printed {result.stdout}"
    return result.stdout


def run_python(block, names):
    source = "\n" * block.line + block.text
    for statement in ast.parse(source).body:
        expected = value_in_comment(source.split("\n")[statement.end_lineno - 1])
        if isinstance(statement, ast.Expr) and expected:
            value = eval(compile(ast.Expression(statement.value), block.page, "eval"), names)
            assert [value] == expected, f"{block.page.name}:{statement.lineno}"
        else:
            exec(compile(ast.Module([statement], []), block.page, "exec"), names)


def value_in_comment(line):
    """A list of the literal that a comment starts with, as in `f(x)  # [1, 2]: the two heads`."""
    try:
        return [ast.literal_eval(line.partition("  # ")[2].partition(": ")[0])]
    except (SyntaxError, ValueError):
        return []


@pytest.fixture(autouse=True)
def offline(tmp_path_factory, monkeypatch):
    """With an empty cache and an empty mirror, a snippet that wants public data fails."""
    for variable in "XDG_CACHE_HOME", "GROUNDMT_DATA":
        monkeypatch.setenv(variable, str(tmp_path_factory.mktemp("empty")))


@pytest.fixture(scope="module")
def demo_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    return folder, write_demo_files(folder)


@pages_with(None)
def test_a_page_runs(page, demo_files, tmp_path):
    files, names = demo_files
    if page.name == "tasks.md":
        write_food_hall(tmp_path)
    elif page.name == "moses.md":
        names = write_demo_files(tmp_path, kind="phrase")
    else:
        shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    run_blocks(to_run(page), tmp_path, names)


@pages_with("downloads")
def test_a_page_runs_on_public_data(page, public_data, tmp_path, monkeypatch):
    monkeypatch.setenv("GROUNDMT_DATA", str(public_data))
    shutil.copy(gmt.load_geoquery().database, tmp_path / "geobase")
    run_blocks(to_run(page, "downloads"), tmp_path, {})


def test_the_tutorial_does_what_it_says(tmp_path):
    copy_food_hall(tmp_path)
    printed = run_blocks(to_run(TUTORIAL), tmp_path, {})

    [reply] = [json.loads(output) for output in printed if output.startswith('{"question"')]
    assert reply["answer"] == [3.2]
    for experiment in "run", "search-run":
        results = json.loads((tmp_path / experiment / "results.json").read_text("utf-8"))
        _, *adapted = results["systems"]
        assert adapted and all("baseline" in row["better_than"] for row in adapted)


@pytest.mark.parametrize(
    "block", [block for page in PAGES for block in blocks_of(page) if block.marker], ids=str
)
def test_a_marked_block_names_only_what_exists(block):
    assert re.fullmatch("downloads|not run: .+", block.marker)
    if block.language == "python":
        ast.parse(block.text)
        assert set(re.findall(r"\bgmt\.(\w+)", block.text)) <= set(gmt.__all__)
    else:
        checked_calls(block.script)
