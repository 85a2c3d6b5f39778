import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def folder_from(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def public_data():
    """The mirror of the public data sets."""
    return folder_from("GROUNDMT_DATA")


@pytest.fixture(scope="session")
def reference():
    """What cdec, KenLM and SWI-Prolog print for fixed inputs."""
    return folder_from("GROUNDMT_REFERENCE")


@pytest.fixture(scope="session")
def cli():
    """Runs the command, and checks its exit status and that it printed no traceback."""

    def run(*arguments, input="", status=0):
        result = subprocess.run(
            [sys.executable, "-m", "groundmt", *map(str, arguments)],
            input=input if isinstance(input, bytes) else input.encode(),
            capture_output=True,
        )
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run


def pytest_make_parametrize_id(val, argname):
    """xdist's workers must agree on ids, and gzip's bytes hold the time."""
    return argname if isinstance(val, bytes) else None
