"""Runs the examples in the docs. A `text` block after an example is what it must print."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import tabsearch
from tabsearch.cli.app import app

ROOT = Path(__file__).parents[1]


def examples_in(page, language):
    pattern = rf"^```{language}\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
    found = re.findall(pattern, (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)
    assert found, f"{page} has no {language} example"
    return found


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch, examples):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def address():
    """Of a server that was started as the page on REST says."""
    with tabsearch.Index() as index:
        index.add("examples/corpus")
    command = [sys.executable, "-m", "tabsearch", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield next(line for line in server.stderr if "http://" in line).split()[-1]
        server.terminate()


def without_scores(text):
    """They change with every new model."""
    return re.sub(r"(?m)^(\d+\. .*)  \d\.\d\d$", r"\1", text).strip()


def test_the_readmes_commands_print_what_it_shows():
    session = "".join(code for code, _ in examples_in("README.md", "console"))
    for step in re.split(r"(?m)^\$ tabsearch ", session)[1:]:
        command, _, expected = step.partition("\n")
        done = CliRunner().invoke(app, shlex.split(command.partition(" # ")[0]))
        assert done.exit_code == 0, command
        assert without_scores(done.stdout) == without_scores(expected) or not expected


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_print_what_the_page_says(page, capsys):
    names = {}
    for code, expected in examples_in(page, "python"):
        exec(compile(code, page, "exec"), names)
        printed = capsys.readouterr().out
        assert printed == expected or not expected


@pytest.mark.skipif(
    not all(map(shutil.which, ["bash", "curl", "jq"])) and os.environ.get("CI") != "true",
    reason="The examples need bash, curl and jq.",
)
def test_the_rest_examples_print_what_the_page_says(address):
    for code, expected in examples_in("docs/rest.md", "sh"):
        command = ["bash", "-eo", "pipefail", "-c", code.replace("localhost:8000", address)]
        env = os.environ | {"no_proxy": "127.0.0.1"}
        printed = subprocess.check_output(command, encoding="utf-8", env=env)
        assert printed.strip() == expected.strip()


def test_every_public_name_is_importable_and_in_the_page():
    page = (ROOT / "docs/python.md").read_text("utf-8")
    for name in tabsearch.__all__:
        assert getattr(tabsearch, name).__name__ == name
        assert f"`{name}`" in page
