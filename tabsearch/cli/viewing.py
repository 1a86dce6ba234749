"""The commands that print tables."""

from __future__ import annotations

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tabsearch.cli.options import AsJson, IndexFolder, Paths, Strict, TableName
from tabsearch.cli.terminal import console, defused, print_json, say

if TYPE_CHECKING:
    from tabsearch.indexer.files import Problem
    from tabsearch.table import Table

Rows = Annotated[int, typer.Option("--rows", min=0, help="Body rows to draw; 0 for all.")]


class Format(StrEnum):
    TIDY = "tidy"
    CSV = "csv"
    HTML = "html"
    MARKDOWN = "markdown"


def inspect(paths: Paths, rows: Rows = 8, as_json: AsJson = False, strict: Strict = False) -> None:
    """Show how files are read: their tables, headers and quantities. It needs no index."""
    from tabsearch.indexer.reading import scan_tables

    problems: list[Problem] = []

    def report(problem: Problem) -> None:
        problems.append(problem)
        say(f"Skipped {problem}", "yellow")

    count = 0
    for path in paths:
        for table in scan_tables(path, report):
            _print(table, rows, as_json)
            count += 1
    if not count:
        say("No table found")
    elif not as_json and console().is_terminal:
        from tabsearch.cli.drawing import draw_legend

        console().print(draw_legend())
    if problems and (strict or not count):
        raise typer.Exit(1)


def show(
    table: TableName, rows: Rows = 200, as_json: AsJson = False, folder: IndexFolder = None
) -> None:
    """Print one table."""
    _print(load_table(table, folder), rows, as_json)


def export(
    table: TableName,
    form: Annotated[
        Format, typer.Option("--format", "-f", help="tidy is CSV with one row for each value.")
    ] = Format.CSV,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file. [default: standard output]")
    ] = None,
    folder: IndexFolder = None,
) -> None:
    """Write one table as it looks, or as tidy data."""
    from tabsearch.table.export import FORMATS

    text = FORMATS[form](load_table(table, folder))
    if output:
        output.write_bytes(text.encode())
    elif sys.stdout.isatty():
        sys.stdout.write(defused(text.replace("\r\n", "\n")))
    else:
        sys.stdout.buffer.write(text.encode())


def load_table(name: str, folder: Path | None) -> Table:
    from tabsearch import Index

    with Index(folder) as opened:
        found = opened.example(name)
        return opened.table(found) if isinstance(found, str) else found


def _print(table: Table, rows: int, as_json: bool) -> None:
    if as_json:
        from tabsearch.table.record import describe

        print_json(describe(table))
    else:
        from tabsearch.cli.drawing import draw_table

        console().print(draw_table(table, rows))
