import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from manual_pages import PAGES, ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
# These come with pydantic and distributed, which pin them exactly.
PINNED = {"pydantic_core", "dask"}


def names_of(requirements):
    return {re.split(r"[<>=]", name)[0].lower().replace("_", "-") for name in requirements}


def imported_libraries():
    modules = set()
    for path in ROOT.glob("python/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    packages = {module.partition(".")[0] for module in modules}
    libraries, distributions = packages - sys.stdlib_module_names, packages_distributions()
    return names_of(distributions[name][0] for name in libraries - {"groundmt", *PINNED})


def test_the_declared_libraries_are_those_that_are_imported():
    optional = [*EXTRAS["cluster"], *EXTRAS["plot"], *EXTRAS["testing"]]
    assert names_of([*PROJECT["dependencies"], *optional]) == imported_libraries()
    assert set(optional) <= set(EXTRAS["test"])


def test_the_manual_asks_for_the_rust_that_cargo_does():
    cargo = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))
    text = "".join(page.read_text("utf-8") for page in PAGES)
    asked = set(re.findall(r"rustup\.rs\)\s([\d.]+)", text))
    assert asked == {cargo["workspace"]["package"]["rust-version"]}
