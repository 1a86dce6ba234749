"""The docs name every command and setting, and their links lead somewhere."""

import re
from pathlib import Path

import pytest
import typer

from tabsearch.cli.app import app
from tabsearch.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/README.md")]


def command_names(group, prefix="tabsearch"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from command_names(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}"


def test_every_command_is_in_the_list_of_commands():
    page = (ROOT / "docs/cli.md").read_text()
    names = list(command_names(typer.main.get_command(app)))
    assert "tabsearch train encoder" in names
    assert [name for name in names if f"| `{name}" not in page] == []


def test_every_setting_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    names = set(Settings.model_fields)
    for file in ROOT.glob("tabsearch/**/*.py"):
        names.update(map(str.lower, re.findall(r"TABSEARCH_([A-Z_]*[A-Z])\b", file.read_text())))
    missing = [n for n in names if f"TABSEARCH_{n.upper()}" not in text and f"`{n}`" not in text]
    assert missing == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
