"""A table as tidy data: one row for each value, with everything needed to understand it."""

from __future__ import annotations

from collections.abc import Iterator
from operator import attrgetter

from tabsearch.table.table import Table

PATH_SEPARATOR = " › "
_NUMBER_FIELDS = ("value", "spread", "low", "high", "percent", "denominator", "unit", "scale")
TIDY_FIELDS = (
    *("row_path", "column_path", "text", *_NUMBER_FIELDS, "marks"),
    *("row", "col", "table", "source", "sheet", "source_row", "source_col"),
)

TidyRow = dict[str, str | float | None]
_Fields = tuple[str | float | None, ...]
_Path = tuple[str, ...]
_numbers_of = attrgetter(*_NUMBER_FIELDS)
_NO_NUMBERS = (None,) * len(_NUMBER_FIELDS)


def tidy_rows(table: Table) -> Iterator[TidyRow]:
    """A dict with the `TIDY_FIELDS` for each body cell that holds anything."""
    return (dict(zip(TIDY_FIELDS, fields, strict=True)) for fields in tidy_tuples(table))


def tidy_tuples(table: Table) -> Iterator[_Fields]:
    """A nested table's values stand at the cell that holds it, whose paths precede their own."""
    source = table.id, table.source, table.context.sheet
    for row, col, fields in _values(table, (), ()):
        yield *fields, row, col, *source, table.origin_rows[row], table.origin_cols[col]


def _values(table: Table, above: _Path, beside: _Path) -> Iterator[tuple[int, int, _Fields]]:
    grid, group_rows = table.grid, set(table.group_rows)
    column_paths = [(*above, *table.column_path(col)) for col in range(grid.width)]
    column_names = list(map(PATH_SEPARATOR.join, column_paths))
    for row in table.body_rows:
        row_path = (*beside, *table.row_path(row))
        row_name = PATH_SEPARATOR.join(row_path)
        for col, column_name in enumerate(column_names):
            cell = grid.cell(row, col)
            if cell.row != row or cell.col != col:
                continue
            if cell.text and col >= table.header_cols and row not in group_rows:
                quantity = table.quantity(row, col)
                numbers = _numbers_of(quantity) if quantity else _NO_NUMBERS
                yield row, col, (row_name, column_name, cell.text, *numbers, cell.marks)
            for nested in cell.nested:
                for _, _, fields in _values(nested, column_paths[col], row_path):
                    yield row, col, fields
