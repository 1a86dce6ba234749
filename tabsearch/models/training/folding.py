"""Nested tables made from hierarchical ones, because real corpora hold almost none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from tabsearch.table import Cell, Grid, Table


def fold(table: Table) -> Table | None:
    """The same data with one level of a header tree moved into cells. None for a flat table."""
    return _fold_columns(table) or _fold_rows(table)


def _fold_columns(table: Table) -> Table | None:
    """The columns under one top heading become one column of small tables."""
    if table.header_rows < 2:
        return None
    rows, labels = table.grid.rows, table.header_cols
    runs = groupby(range(labels, table.grid.width), key=lambda col: rows[0][col] or col)
    blocks = [[col] for col in range(labels)] + [list(cols) for _, cols in runs]
    if len(blocks) == table.grid.width:
        return None
    cells = []
    for place, cols in enumerate(blocks):
        path = table.column_path(cols[0])
        cells.append(Cell(0, place, " ".join(path if len(cols) == 1 else path[:1])))
        for number, row in enumerate(table.body_rows, 1):
            if len(cols) == 1:
                cells.append(Cell(number, place, rows[row][cols[0]]))
            elif row not in table.group_rows:
                inner = _part(table, range(1, table.header_rows), [row], cols, header_cols=0)
                cells.append(Cell(number, place, "", nested=(inner,)))
    groups = [row - table.header_rows + 1 for row in table.group_rows]
    return _with_cells(table, cells, header_rows=1, header_cols=labels, group_rows=groups)


def _fold_rows(table: Table) -> Table | None:
    """The rows under one group label become a table beside that label."""
    if not table.group_rows:
        return None
    starts = sorted({table.header_rows, *table.group_rows})
    cells = []
    for number, (start, end) in enumerate(pairwise([*starts, table.grid.height])):
        labelled = start in table.group_rows
        label = next(filter(None, table.grid.rows[start]), "") if labelled else ""
        body, cols = range(start + labelled, end), range(table.grid.width)
        inner = _part(table, range(table.header_rows), body, cols, table.header_cols)
        cells += [Cell(number, 0, label), Cell(number, 1, "", nested=(inner,) if body else ())]
    return _with_cells(table, cells, header_rows=0, header_cols=1, group_rows=[])


def _part(
    table: Table, header: range, body: Sequence[int], cols: Sequence[int], header_cols: int
) -> Table:
    grid = table.grid.select([*header, *body], cols)
    return Table(grid, header_rows=len(header), header_cols=header_cols)


def _with_cells(
    table: Table, cells: list[Cell], header_rows: int, header_cols: int, group_rows: list[int]
) -> Table:
    return replace(
        table,
        grid=Grid.from_cells(cells),
        header_rows=header_rows,
        header_cols=header_cols,
        group_rows=group_rows,
        origin_rows=(),
        origin_cols=(),
    )
