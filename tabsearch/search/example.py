"""The table that a query gives as its example."""

from dataclasses import dataclass

import numpy as np

from tabsearch.errors import NotFoundError, OutdatedError, UsageError
from tabsearch.indexer.stores import View
from tabsearch.store.records import Entry
from tabsearch.table import Table


def find_entry(view: View, id_prefix: str) -> Entry:
    """A whole id wins over the longer ids that start with it."""
    found = view.catalog.find(id_prefix, 5) if id_prefix.isprintable() and id_prefix else []
    if not found:
        no_file = " No file has that name either." if {"/", "."} & set(id_prefix) else ""
        raise NotFoundError(f'No table has an id that starts with "{id_prefix}".{no_file}')
    if len(found) > 1 and found[0].id != id_prefix:
        ids = ", ".join(entry.id for entry in found)
        raise UsageError(
            f'Several tables have an id that starts with "{id_prefix}", such as {ids}.'
        )
    return found[0]


@dataclass(slots=True)
class Example:
    table: Table  # Of a long table in the index, the first block, unless the whole was asked for.
    vector: np.ndarray
    columns: np.ndarray  # (columns, dimensions)
    key: str | None = None  # If it is in the index.

    @classmethod
    def of(cls, view: View, table: Table | str, whole: bool = False) -> "Example":
        if isinstance(table, Table):
            (vectors,) = view.toolkit.encoder.encode_tables([table])
            return cls(table, vectors.table, vectors.columns)
        entry = find_entry(view, table)
        vector = view.vectors.get("tables", [entry.key])
        columns = view.vectors.get("columns", entry.column_keys)
        if not vector or len(columns) < entry.width:
            raise OutdatedError
        stacked = np.stack([columns[key] for key in entry.column_keys])
        loaded = view.table(entry) if whole else view.blocks(entry, entry.block_keys[:1])[0].table
        return cls(loaded, vector[entry.key], stacked, entry.key)
