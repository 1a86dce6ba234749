"""Example tables that come as the bytes of a request."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

import anyio

from tabsearch.errors import UnreadableError, UsageError
from tabsearch.indexer.readers import is_supported
from tabsearch.indexer.readers.formats import unsupported
from tabsearch.indexer.reading import read_tables
from tabsearch.search.api import limits
from tabsearch.search.api.children import in_child
from tabsearch.settings import Settings
from tabsearch.table import Table

_READING_PROCESSES = 2
_SAMPLE = b"<table><tr><th>Drug<th>Time<tr><td>Aspirin<td>2 months</table>"


class Example(NamedTuple):
    table: Table
    tables: int = 1  # In its document.


class ExampleReader:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._lane = settings, anyio.CapacityLimiter(_READING_PROCESSES)

    async def start(self) -> None:
        """Leaves an idle process with the classifier loaded, which any reader then takes up."""
        with suppress(UnreadableError, OSError):  # Other queries need no such process.
            await self.read("sample.html", _SAMPLE, 1)

    async def read(self, name: str, data: bytes, number: int) -> Example:
        with TemporaryDirectory() as scratch:  # Made here, since the child may be killed.
            work = partial(read_example, name, data, number, self._settings, Path(scratch))
            return await in_child(work, self._lane, limits.MAX_EXAMPLE_SECONDS)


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
