"""The roles of a raw table's rows, and the finished table that follows from them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

from tabsearch.table.grid import Grid
from tabsearch.table.table import Table


class Role(IntEnum):
    TITLE = 0
    HEADER = 1
    UNITS = 2
    GROUP = 3
    DATA = 4
    NOTE = 5


@dataclass(slots=True)
class Layout:
    """One table within a raw grid. Rows and columns are the raw grid's, in ascending order."""

    cols: Sequence[int] = ()
    titles: list[int] = field(default_factory=list)
    headers: list[int] = field(default_factory=list)  # With the rows of units.
    body: list[int] = field(default_factory=list)
    groups: list[int] = field(default_factory=list)  # These are in the body too.
    notes: list[int] = field(default_factory=list)
    header_cols: int = 0

    @property
    def rows(self) -> list[int]:
        return sorted(self.titles + self.headers + self.body + self.notes)


def filled_rows(grid: Grid) -> list[int]:
    """The rows that say something of their own, and do not only continue merged cells."""
    filled = list(map(any, grid.rows))
    for row in {row for (row, _), cell in grid.rich.items() if cell.row < row}:
        texts = enumerate(grid.rows[row])
        filled[row] = any(text and grid.starts_at(row, col) for col, text in texts)
    for cell in grid.rich.values():
        if cell.nested or cell.marks:
            filled[cell.row] = True
    return [row for row, is_filled in enumerate(filled) if is_filled]


def finish(raw: Table, layout: Layout) -> Table:
    """The table that a layout describes, with its titles in the caption and its notes apart."""
    rows = layout.headers + layout.body
    origin_rows = [raw.origin_rows[row] for row in rows]
    origin_cols = [raw.origin_cols[col] for col in layout.cols]
    titles = [row_text(raw.grid, row) for row in layout.titles]
    context = raw.context
    if raw.is_sheet:
        corners = _a1(origin_rows[0], origin_cols[0]), _a1(origin_rows[-1], origin_cols[-1])
        context = replace(context, range=":".join(corners))
    return replace(
        raw,
        grid=raw.grid.select(rows, layout.cols),
        caption=" ".join(filter(None, [raw.caption, *(t for t in titles if t != raw.caption)])),
        notes=[*(row_text(raw.grid, row) for row in layout.notes), *raw.notes],
        context=context,
        header_rows=len(layout.headers),
        header_cols=layout.header_cols,
        group_rows=[bisect_left(rows, row) for row in layout.groups],
        origin_rows=origin_rows,
        origin_cols=origin_cols,
        is_sheet=False,
    )


def row_text(grid: Grid, row: int) -> str:
    """A title or note row as one line."""
    cells = (grid.cell(row, col) for col in range(grid.width) if grid.starts_at(row, col))
    return " ".join(part for cell in cells for part in (cell.text, cell.marks) if part)


def _a1(row: int, col: int) -> str:
    letters = ""
    while col >= 0:
        col, letter = divmod(col, 26)
        letters, col = chr(ord("A") + letter) + letters, col - 1
    return f"{letters}{row + 1}"
