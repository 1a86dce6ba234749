"""Tables, columns and entities as plain text, which is how the baselines and LLMs see them."""

import re
from collections.abc import Iterator, Mapping

from tabsearch.search.evaluation.suite import Kind
from tabsearch.table import Table

_COLUMN_VALUES = 20
_MAX_ENTITY_LENGTH = 80
_has_word = re.compile(r"[^\W\d]{2}").search


def table_lines(table: Table) -> Iterator[str]:
    """What stands above the table, its tuples, and its notes."""
    if above := " ".join(filter(None, [table.context.title, table.context.section, table.caption])):
        yield above
    yield from (" | ".join(row) for row in table.grid.rows)
    for _, inner in table.nested():
        yield from table_lines(inner)
    yield from table.notes


def column_text(table: Table, col: int) -> str:
    values = dict.fromkeys(filter(None, (row[col] for row in table.grid.rows[table.header_rows :])))
    parts = [" ".join(table.column_path(col)), ", ".join(list(values)[:_COLUMN_VALUES])]
    return ": ".join(filter(None, parts))


def flatten(tables: Mapping[str, Table], kind: Kind) -> dict[str, str]:
    """The text of every target that a query of this kind can find."""
    if kind == "column":
        return {
            f"{name}#{col}": column_text(table, col)
            for name, table in tables.items()
            for col in range(table.grid.width)
        }
    if kind == "entity":
        cells = (cell for table in tables.values() for row in table.grid.rows for cell in row)
        return {c.casefold(): c for c in cells if len(c) <= _MAX_ENTITY_LENGTH and _has_word(c)}
    return {name: "\n".join(table_lines(table)) for name, table in tables.items()}
