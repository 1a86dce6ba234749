"""The commands that print tables."""

from __future__ import annotations

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tabsearch.cli.options import AsJson, IndexFolder, Paths, Strict, TableName
from tabsearch.cli.terminal import console, defused, print_json, say
from tabsearch.errors import UsageError

if TYPE_CHECKING:
    from tabsearch.indexer.files import Problem
    from tabsearch.table import Table

Rows = Annotated[int, typer.Option("--rows", min=0, help="Body rows to draw; 0 for whole tables.")]


class Format(StrEnum):
    TIDY = "tidy"
    CSV = "csv"
    HTML = "html"
    MARKDOWN = "markdown"


_FORMAT_OF_SUFFIX = {".html": Format.HTML, ".htm": Format.HTML, ".md": Format.MARKDOWN}
# A CSV under one of these names would not open, or would open as one column.
_NOT_WRITTEN = {".xlsx", ".xls", ".ods", ".docx", ".pdf", ".json", ".jsonl", ".parquet", ".tsv"}
_PARTS_INSPECTED = 2


def inspect(paths: Paths, rows: Rows = 8, as_json: AsJson = False, strict: Strict = False) -> None:
    """Show the tables and headers that files hold.

    It needs no index. With --json it also gives each cell's quantity.
    """
    from tabsearch.indexer.reading import scan_tables

    problems: list[Problem] = []

    def report(problem: Problem) -> None:
        problems.append(problem)
        say(f"Skipped {problem}", "yellow")

    count = 0
    for path in paths:
        for table in scan_tables(path, report):
            _print(table, rows, as_json, most_parts=_PARTS_INSPECTED if rows else 0)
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
    from tabsearch import Index
    from tabsearch.search.paging import PagedTable

    with Index(folder) as opened:
        found, height = opened.example(table), None
        if isinstance(found, str) and rows and not as_json:
            stored = PagedTable(opened.stores.view(), found)
            found, height = stored.start(rows), stored.entry.height
        elif isinstance(found, str):
            found = opened.table(found)
    _print(found, rows, as_json, height=height)


def export(
    table: TableName,
    form: Annotated[
        Format | None,
        typer.Option(
            "--format",
            "-f",
            help="tidy is CSV with one row for each value. [default: csv, or as --output ends]",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file. [default: standard output]")
    ] = None,
    folder: IndexFolder = None,
) -> None:
    """Write one table as it looks, or as tidy data."""
    from tabsearch.table.export import FORMATS

    suffix = output.suffix.lower() if output else ""
    if suffix in _NOT_WRITTEN:
        raise UsageError(f"A {suffix} file cannot be written. Name a .csv, .html or .md file.")
    text = FORMATS[form or _FORMAT_OF_SUFFIX.get(suffix, Format.CSV)](load_table(table, folder))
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


def _print(
    table: Table, rows: int, as_json: bool, most_parts: int = 0, height: int | None = None
) -> None:
    if as_json:
        from tabsearch.table.record import describe

        print_json(describe(table))
    else:
        from tabsearch.cli.drawing import draw_table

        console().print(draw_table(table, rows, most_parts, height))
