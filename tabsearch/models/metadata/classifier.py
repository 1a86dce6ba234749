"""From a reader's raw table to finished tables."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from tabsearch.table import Grid, Markup, Table
from tabsearch.table.layout import Layout, filled_rows, finish

_NUMBER = re.compile(r"[\W_]*\d[\d\W]*$")


class Classifier:
    def __init__(self, weights: Path | None = None) -> None:
        self.version = "rules-1"

    def classify(self, raw: Table) -> list[Table]:
        rows = filled_rows(raw.grid)
        if not rows:
            return []
        nested = [
            replace(cell, nested=tuple(t for inner in cell.nested for t in self.classify(inner)))
            for cell in raw.grid.rich.values()
            if cell.nested
        ]
        if nested:
            cells = [cell for cell in raw.grid.rich_cells() if not cell.nested] + nested
            raw = replace(raw, grid=Grid.from_rows([row.copy() for row in raw.grid.rows], cells))
        return [finish(raw, _layout(raw, rows))]


def _layout(raw: Table, rows: list[int]) -> Layout:
    grid = raw.grid
    cols = [c for c in range(grid.width) if not raw.is_sheet or any(r[c] for r in grid.rows)]
    layout = Layout(cols)

    def lone(row: int) -> bool:
        holds_table = any(grid.cell(row, col).nested for col in cols) if grid.rich else False
        return len(cols) > 1 and len(set(grid.rows[row]) - {""}) == 1 and not holds_table

    def numeric(row: int) -> bool:
        values = [grid.rows[row][col] for col in cols[1:] if grid.rows[row][col]]
        return 2 * sum(bool(_NUMBER.match(text)) for text in values) > len(values)

    def marked(row: int) -> bool:
        cells = [grid.cell(row, col) for col in cols if grid.rows[row][col]]
        return all(cell.markup & (Markup.TH | Markup.THEAD) for cell in cells)

    while len(rows) > 2 and lone(rows[0]) and grid.rows[rows[0]][cols[0]]:
        layout.titles.append(rows.pop(0))
    while len(rows) > 2 and lone(rows[-1]) and (raw.is_sheet or all(grid.rows[rows[-1]])):
        layout.notes.insert(0, rows.pop())
    depth = 0
    while depth < len(rows) - 1 and marked(rows[depth]):
        depth += 1
    if not depth and len(rows) > 1 and (raw.is_sheet or not numeric(rows[0])):
        depth = 1
    while (
        0 < depth < min(len(rows) - 1, 4)
        and any(grid.cell(rows[depth - 1], col).col_span > 1 for col in cols[1:])
        and not marked(rows[0])
    ):
        depth += 1
    layout.headers, layout.body = rows[:depth], rows[depth:]
    layout.groups = [row for row in layout.body[:-1] if lone(row) and grid.rows[row][cols[0]]]
    sample = [grid.rows[row] for row in layout.body[:50]]

    def wordy(col: int) -> bool:
        texts = [row[col] for row in sample if row[col]]
        return 2 * sum(bool(re.match(r"\W*[^\W\d]{2}|.*[^\W\d]{4}", t)) for t in texts) > len(texts)

    if len(cols) > 1 and wordy(cols[0]):
        stub = [row[cols[0]] for row in sample]
        repeats = len(set(stub) - {""}) < 0.6 * len(stub)
        layout.header_cols = 2 if len(cols) > 2 and repeats and wordy(cols[1]) else 1
    return layout
