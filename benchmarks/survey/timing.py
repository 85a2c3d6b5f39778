"""Runs one call: `python -m benchmarks.survey.timing WORK SIZE BASE_SIZE CALL OUT`."""

import ast
import json
import shlex
import sys
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from string import Formatter

import groundmt as gmt
from benchmarks.jobs import clock, times
from benchmarks.survey.files import Files
from benchmarks.survey.library import is_short
from benchmarks.survey.values import VALUES


def script(command: str, files: Files, out: Path) -> str:
    fields = {field for _, field, _, _ in Formatter().parse(command) if field}
    for field in fields:
        path = out if field == "out" else attrgetter(field)(files)
        command = command.replace(f"{{{field}}}", shlex.quote(str(path)))
    return f"{shlex.quote(sys.executable)} -m groundmt {command}"


def prepared(call: str, files: Files, out: Path) -> Callable[[], object]:
    scope = {"gmt": gmt, "out": out, "is_short": is_short}
    for node in ast.walk(ast.parse(call)):
        match node:
            case ast.Attribute(ast.Name("gmt"), name):
                getattr(gmt, name)
            case ast.Name(name) if name in VALUES and name not in scope:
                scope[name] = VALUES[name](files)
            case ast.Name(name) if hasattr(Files, name):
                scope[name] = getattr(files, name)
    return lambda: eval(call, scope)


if __name__ == "__main__":
    work, size, base_size, call, out = sys.argv[1:]
    run = prepared(call, Files(Path(work), float(size), float(base_size)), Path(out))
    with clock():
        run()
    json.dump(times, sys.stdout)
