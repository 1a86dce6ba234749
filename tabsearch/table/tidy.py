"""A table as tidy data: one row for each value, with everything needed to understand it."""

from __future__ import annotations

from collections.abc import Iterator

from tabsearch.table.quantity import Quantity
from tabsearch.table.table import Table

PATH_SEPARATOR = " › "
_NUMBER_FIELDS = ("value", "spread", "low", "high", "percent", "denominator", "unit", "scale")
TIDY_FIELDS = (
    *("row_path", "column_path", "text", *_NUMBER_FIELDS, "marks"),
    *("row", "col", "table", "source", "sheet", "source_row", "source_col"),
)

TidyRow = dict[str, str | float | None]
_Path = tuple[str, ...]


def tidy_rows(table: Table) -> Iterator[TidyRow]:
    """A dict with the `TIDY_FIELDS` for each body cell that holds anything.

    A nested table's values stand at the cell that holds it, whose paths come before their own.
    """
    for row, col, value in _values(table, (), ()):
        yield value | {
            "row": row,
            "col": col,
            "table": table.id,
            "source": table.source,
            "sheet": table.context.sheet,
            "source_row": table.origin_rows[row],
            "source_col": table.origin_cols[col],
        }


def _values(table: Table, above: _Path, beside: _Path) -> Iterator[tuple[int, int, TidyRow]]:
    grid, group_rows = table.grid, set(table.group_rows)
    column_paths = [(*above, *table.column_path(col)) for col in range(grid.width)]
    for row in table.body_rows:
        row_path = (*beside, *table.row_path(row))
        for col, column_path in enumerate(column_paths):
            if not grid.starts_at(row, col):
                continue
            cell = grid.cell(row, col)
            if cell.text and col >= table.header_cols and row not in group_rows:
                value: TidyRow = {
                    "row_path": PATH_SEPARATOR.join(row_path),
                    "column_path": PATH_SEPARATOR.join(column_path),
                    "text": cell.text,
                }
                yield row, col, value | _numbers(table.quantity(row, col)) | {"marks": cell.marks}
            for nested in cell.nested:
                for _, _, value in _values(nested, column_path, row_path):
                    yield row, col, value


def _numbers(quantity: Quantity | None) -> TidyRow:
    return {name: getattr(quantity, name, None) for name in _NUMBER_FIELDS}
