"""Example tables that come as the bytes of a request."""

from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tabsearch.errors import UnreadableError, UsageError
from tabsearch.indexer.readers import is_supported
from tabsearch.indexer.readers.formats import unsupported
from tabsearch.indexer.reading import read_tables
from tabsearch.search.api import limits
from tabsearch.settings import Settings
from tabsearch.table import Table


class Example(NamedTuple):
    table: Table
    tables: int = 1  # In its document.


def read_example(name: str, data: bytes, number: int, settings: Settings, scratch: Path) -> Example:
    """Reads it as the command line reads a file. Only the name's extensions are used."""
    if not is_supported(name):
        raise unsupported(name)
    path = PurePosixPath(name)
    inner = PurePosixPath(path.stem).suffix if is_supported(path.stem) else ""
    file = scratch.resolve() / f"example{inner}{path.suffix}"
    file.write_bytes(data)
    try:
        tables = read_tables(file, settings)
    except UnreadableError as error:
        raise UnreadableError(f"{name}{str(error).removeprefix(str(file))}") from None
    if not tables:
        raise UnreadableError(f"{name}: no table found")
    if number > len(tables):
        raise UsageError(f"{name} has tables 1 to {len(tables)}.")
    table = tables[number - 1]
    if table.grid.height * table.grid.width > limits.MAX_EXAMPLE_CELLS:
        raise UnreadableError(
            f"{name}: past the limit of {limits.MAX_EXAMPLE_CELLS:,} cells for an example"
        )
    return Example(replace(table, id="", source=name), len(tables))
