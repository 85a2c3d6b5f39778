"""Compares the stubs in python/groundmt/_native with the installed native module."""

import sys
from inspect import getmembers, ismodule
from pathlib import Path

from mypy import stubtest

from groundmt import _native

# stubtest imports each submodule by name, but an extension's submodules are only attributes.
modules = {f"{_native.__name__}.{name}": module for name, module in getmembers(_native, ismodule)}
sys.modules.update(modules)
# PyO3 lists every name in __all__. Without it, stubtest compares them all and wants no such list.
for module in (_native, *modules.values()):
    del module.__all__

allowlist = str(Path(__file__).with_name("stub-only-names.txt"))
options = stubtest.parse_options([_native.__name__, "--concise", "--allowlist", allowlist])
sys.exit(stubtest.test_stubs(options))
