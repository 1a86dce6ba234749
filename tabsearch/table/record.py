"""A table as plain JSON values, and back."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from tabsearch.table.grid import Cell, Grid, Markup
from tabsearch.table.table import Context, Table

Record = dict[str, Any]

_markup = cache(Markup)  # Calling a flag's class is slow.


def to_record(table: Table) -> Record:
    """All but the id and the source, which say where a table is kept and not what it is."""
    return {
        "rows": table.grid.rows,
        "rich": [_cell_to_list(cell) for cell in table.grid.rich_cells()],
        "caption": table.caption,
        "notes": table.notes,
        "context": context_record(table.context),
        "header_rows": table.header_rows,
        "header_cols": table.header_cols,
        "group_rows": list(table.group_rows),
        "origin_rows": list(table.origin_rows),
        "origin_cols": list(table.origin_cols),
        "decimal_commas": list(table.decimal_comma_columns()),
    }


def from_record(record: Record) -> Table:
    fields = dict(record)
    grid = Grid.from_rows(fields.pop("rows"), map(_cell_from_list, fields.pop("rich")))
    return Table(grid, context=Context(**fields.pop("context")), **fields)


def context_record(context: Context) -> Record:
    """The fields that are known."""
    return {name: value for name in Context.__slots__ if (value := getattr(context, name))}


def describe(table: Table) -> Record:
    """A table as users get it: the output of `inspect --json`."""
    return {
        "id": table.id,
        "source": table.source,
        "caption": table.caption,
        "notes": table.notes,
        "context": context_record(table.context),
        "grid": table.grid.rows,
        "header_rows": table.header_rows,
        "header_cols": table.header_cols,
        "group_rows": list(table.group_rows),
        "origin": {"rows": list(table.origin_rows), "columns": list(table.origin_cols)},
        "cells": [_describe_cell(cell) for cell in table.grid.rich_cells() if _shows(cell)],
        "quantities": [
            {"row": row, "col": col}
            | {name: getattr(quantity, name) for name in quantity.__slots__}
            for (row, col), quantity in table.quantities.items()
        ],
    }


def _shows(cell: Cell) -> bool:
    return bool(cell.row_span > 1 or cell.col_span > 1 or cell.marks or cell.nested)


def _describe_cell(cell: Cell) -> Record:
    return {
        "row": cell.row,
        "col": cell.col,
        "row_span": cell.row_span,
        "col_span": cell.col_span,
        "marks": cell.marks,
        "nested": [describe(table) for table in cell.nested],
    }


def _cell_to_list(cell: Cell) -> list[Any]:
    fields = [cell.row, cell.col, cell.text, cell.row_span, cell.col_span, cell.marks, cell.indent]
    return [*fields, int(cell.markup), list(map(to_record, cell.nested)) if cell.nested else ()]


def _cell_from_list(fields: Sequence[Any]) -> Cell:
    row, col, text, row_span, col_span, marks, indent, markup, records = fields
    nested = tuple(map(from_record, records)) if records else ()
    return Cell(row, col, text, row_span, col_span, marks, indent, _markup(markup), nested)
