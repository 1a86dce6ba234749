import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tabsearch import Index

EXAMPLES = Path(__file__).parents[1] / "examples"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The developer's own settings must not reach the tests.
for name in list(os.environ):
    if name.startswith("TABSEARCH_") and not name.startswith(("TABSEARCH_CACHE", "TABSEARCH_TEST")):
        del os.environ[name]


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def example_index(tmp_path_factory):
    """The example corpus, indexed once. Tests must not change it."""
    with Index(tmp_path_factory.mktemp("example") / "index") as index:
        index.add(EXAMPLES / "corpus")
        yield index


@pytest.fixture
def corpus(tmp_path):
    """A copy of the example corpus, to change."""
    return Path(shutil.copytree(EXAMPLES / "corpus", tmp_path / "corpus"))


@pytest.fixture
def index(tmp_path):
    with Index(tmp_path / "index") as index:
        yield index


@pytest.fixture(scope="session")
def cli():
    """Runs the real command. The result's `lines` are its JSON output."""

    def run(*arguments, code=0, env=None, cwd=None):
        command = [sys.executable, "-m", "tabsearch", *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | (env or {}), cwd=cwd
        )
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        done.lines = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
        return done

    return run
