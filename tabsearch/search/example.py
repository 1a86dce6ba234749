"""The table that a query gives as its example."""

from dataclasses import dataclass, replace

import numpy as np

from tabsearch.errors import NotFoundError, UsageError
from tabsearch.indexer.stores import View
from tabsearch.store.records import Entry
from tabsearch.table import Table


def find_entry(view: View, id_prefix: str) -> Entry:
    """A whole id wins over the longer ids that start with it."""
    found = view.catalog.find(id_prefix, 5) if id_prefix.isprintable() and id_prefix else []
    if not found:
        raise NotFoundError(f'No table has an id that starts with "{id_prefix}".')
    if len(found) > 1 and found[0].id != id_prefix:
        ids = ", ".join(entry.id for entry in found)
        raise UsageError(
            f'Several tables have an id that starts with "{id_prefix}", such as {ids}.'
        )
    return found[0]


@dataclass(slots=True)
class Example:
    table: Table
    vector: np.ndarray
    columns: np.ndarray  # (columns, dimensions)
    key: str | None = None  # If it is in the index.

    @classmethod
    def of(cls, view: View, table: Table | str) -> "Example":
        return cls._load(view, table) if isinstance(table, str) else cls._encode(view, table)

    @classmethod
    def _encode(cls, view: View, table: Table) -> "Example":
        (vectors,) = view.toolkit.encoder.encode_tables([table])
        return cls(table, vectors.table, vectors.columns)

    @classmethod
    def _load(cls, view: View, id_prefix: str) -> "Example":
        entry = find_entry(view, id_prefix)
        vector = view.vectors.get("tables", [entry.key])
        columns = view.vectors.get("columns", entry.column_keys)
        # Read last: it raises if the table, and so its vectors, went in the meantime.
        table = view.table(entry)
        if not vector or len(columns) < entry.width:
            return replace(cls._encode(view, table), key=entry.key)
        stacked = np.stack([columns[key] for key in entry.column_keys])
        return cls(table, vector[entry.key], stacked, entry.key)
