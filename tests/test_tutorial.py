import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMANDS = 'set -e; python() { "$PYTHON" "$@"; }; groundmt() { python -m groundmt "$@"; }\n'


def run(arguments, folder):
    result = subprocess.run(
        arguments,
        cwd=folder,
        env=os.environ | {"PYTHON": sys.executable},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="the page's commands are for a POSIX shell")
def test_the_tutorial_does_what_it_says(tmp_path):
    folder, printed = shutil.copytree(ROOT / "examples/food-hall", tmp_path / "hall"), []
    for kind, name, text in BLOCK.findall((ROOT / "docs/tutorial.md").read_text("utf-8")):
        if name:
            (folder / name).write_text(text, "utf-8")
        elif kind == "python":
            run([sys.executable, "-c", text], folder)
        elif kind == "sh":
            printed.append(run(["sh", "-c", COMMANDS + text], folder))
        else:
            assert kind == "console"
            for command, output in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                assert run(["sh", "-c", COMMANDS + command], folder) == output

    _, reply, _ = printed
    assert json.loads(reply)["answer"] == [3.2]
    for experiment in "run", "search-run":
        _, *adapted = json.loads((folder / experiment / "results.json").read_text("utf-8"))[
            "systems"
        ]
        assert adapted and all("baseline" in row["better_than"] for row in adapted)
