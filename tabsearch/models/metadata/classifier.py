"""From a reader's raw table to finished tables."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from tabsearch.models.metadata import network
from tabsearch.models.metadata.cells import Cells, Kind, styles_of
from tabsearch.models.metadata.decode import (
    DATA,
    GROUP,
    HEADER,
    NOTE,
    ONE_TABLE,
    TITLE,
    best_roles,
    sheet_moves,
)
from tabsearch.models.metadata.lines import column_lines, row_lines, viewed_columns
from tabsearch.models.metadata.rows import (
    count_texts,
    is_label,
    lay_out,
    lift_stray_title,
    rows_to_read,
)
from tabsearch.models.metadata.sheets import (
    is_contents,
    is_prose,
    side_by_side,
    with_sparse_rows_as_data,
)
from tabsearch.table import Grid, Table
from tabsearch.table.layout import Layout, filled_rows, finish

_RULES_VERSION = 4  # Raise it when a change to the code changes a result.
_MOST_TEXTS_IN_PROSE = 4  # A fuller row is never folded into a caption or a note.


class Classifier:
    """Tells titles, headers, group labels and notes from data. Weights load on first use."""

    def __init__(self, weights: Path | None = None) -> None:
        self._path = weights or network.SHIPPED_WEIGHTS

    @cached_property
    def version(self) -> str:
        """Differs whenever the results may."""
        return f"{_RULES_VERSION}-{network.fingerprint(self._path)}"

    @cached_property
    def model(self) -> network.Model:
        return network.Model.load(self._path)

    def classify(self, raw: Table) -> list[Table]:
        """The tables of a sheet, or the one table of any other grid that has text."""
        rows = filled_rows(raw.grid)
        if not rows:
            return []
        raw = self._with_nested_classified(raw)
        if not raw.is_sheet:
            return [finish(raw, layout) for layout in self._layouts(raw, rows)]
        return [] if is_prose(raw, rows) or is_contents(raw, rows) else self._cut(raw, rows)

    def _cut(self, sheet: Table, rows: list[int]) -> list[Table]:
        """Cuts between columns where that runs through the sheet, and else between rows first."""
        if len(panels := side_by_side(sheet, rows)) > 1:
            parts = [_crop(sheet, range(sheet.grid.height), cols) for cols in panels]
            return [table for part in parts for table in self._cut(part, filled_rows(part.grid))]
        layouts = self._layouts(sheet, rows)
        tables = []
        for layout in layouts:
            if len(layouts) > 1 and len(side_by_side(sheet, layout.rows)) > 1:
                band = range(layout.rows[0], layout.rows[-1] + 1)
                part = _crop(sheet, band, range(sheet.grid.width))
                tables += self._cut(part, filled_rows(part.grid))
            else:
                tables.append(finish(sheet, layout))
        return tables

    def _layouts(self, raw: Table, rows: list[int]) -> list[Layout]:
        grid = raw.grid
        places = rows_to_read(grid, rows, raw.is_sheet)
        read = [rows[n] for n in places]
        texts = [grid.rows[row] for row in read]
        cols = viewed_columns(texts)
        if len(cols) < grid.width:
            texts = [[row[col] for col in cols] for row in texts]
        cells = Cells.encode(texts, styles_of(grid, read, cols))
        gaps = [n > 0 and rows[n] - rows[n - 1] > 1 for n in places]
        layouts = lay_out(grid, rows, places, self._roles(raw, read, cells, gaps))
        line_of = {row: line for line, row in enumerate(read)}
        for layout in layouts:
            layout.cols = _used_columns(grid, layout) if raw.is_sheet else range(grid.width)
            headers = [line_of[row] for row in layout.headers]
            groups = set(layout.groups)
            data = [line_of[row] for row in layout.body if row in line_of and row not in groups]
            stub = [cols[n] for n in self._header_columns(cells, headers, data)]
            layout.header_cols = bisect_right(layout.cols[:-1], stub[-1]) if stub else 0
            if raw.is_sheet:
                lift_stray_title(grid, layout)
        return layouts

    def _roles(self, raw: Table, rows: list[int], cells: Cells, gaps: list[bool]) -> list[int]:
        lines = row_lines(cells, np.array(gaps), raw.is_sheet)
        scores = network.logits(self.model.rows, lines).tolist()
        _rule_out(scores, raw.grid, rows)
        if not raw.is_sheet:
            return best_roles(scores, [ONE_TABLE] * len(rows))
        if _opens_with_title(raw.grid, rows):
            scores[0][HEADER] = -np.inf
        is_list = cells.identity.shape[1] == 1
        values = (cells.traits[..., Kind.INTEGER : Kind.DATE + 1].sum(axis=(1, 2)) > 0).tolist()
        moves = [sheet_moves(*row, is_list) for row in zip(gaps, values, strict=True)]
        return with_sparse_rows_as_data(raw, rows, best_roles(scores, moves))

    def _header_columns(self, cells: Cells, headers: list[int], data: list[int]) -> list[int]:
        """The likeliest run of leading columns, which leaves at least one for values."""
        if not data or np.count_nonzero(cells.identity[data].any(axis=0)) < 2:
            return []
        lines, cols = column_lines(cells, headers, data)
        scores = network.logits(self.model.columns, lines)[:-1]
        totals = np.cumsum(scores[:, 1] - scores[:, 0])
        return cols[: totals.argmax() + 1].tolist() if totals.max(initial=0) > 0 else []

    def _with_nested_classified(self, raw: Table) -> Table:
        finished = {
            id(cell): replace(cell, nested=tuple(t for n in cell.nested for t in self.classify(n)))
            for cell in raw.grid.nesting_cells()
        }
        if not finished:
            return raw
        rich = {slot: finished.get(id(cell), cell) for slot, cell in raw.grid.rich.items()}
        return replace(raw, grid=Grid(raw.grid.rows, rich))


def _rule_out(scores: list[list[float]], grid: Grid, rows: list[int]) -> None:
    """Forbids the roles that would hide a row's values or its nested tables."""
    holds_tables = {cell.row for cell in grid.nesting_cells()}
    for row, score in zip(rows, scores, strict=True):
        texts = grid.rows[row]
        if row in holds_tables or not is_label(texts):
            score[DATA], score[GROUP] = max(score[DATA], score[GROUP]), -np.inf
            if row in holds_tables or count_texts(texts) > _MOST_TEXTS_IN_PROSE:
                score[TITLE] = score[NOTE] = -np.inf


def _opens_with_title(grid: Grid, rows: list[int]) -> bool:
    """A lone text in a sheet's corner heads no columns, unless it is merged right above them."""
    lines = [grid.rows[row] for row in rows[:2]]
    if grid.width < 3 or len(lines) < 2 or not (lines[0][0] and is_label(lines[0])):
        return False
    is_one_column = not any(any(grid.rows[row][1:]) for row in rows)
    return not is_one_column and (not lines[0][1] or is_label(lines[1]))


def _used_columns(grid: Grid, layout: Layout) -> list[int]:
    """A spacer is no column, even where a merged cell runs across it."""
    rows = layout.headers + layout.body
    used = [
        col
        for col in range(grid.width)
        if any(grid.starts_at(row, col) for row in rows if grid.rows[row][col])
    ]
    return used or list(range(grid.width))  # Its cells hold only marks or tables.


def _crop(sheet: Table, rows: Sequence[int], cols: Sequence[int]) -> Table:
    return replace(
        sheet,
        grid=sheet.grid.select(rows, cols),
        origin_rows=[sheet.origin_rows[row] for row in rows],
        origin_cols=[sheet.origin_cols[col] for col in cols],
    )
