"""A table's grid as lines of a terminal. rich's own tables cannot merge cells."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from tabsearch.cli.terminal import console, defused
from tabsearch.table import Cell, Table

ROLE_STYLES = {
    "title": "bold",
    "header row": "bold cyan",
    "header column": "green",
    "group label": "magenta",
    "note": "dim italic",
}
_MATCH = "bold black on yellow"
_CELL_WIDTH = 32
_RULE = Segment(" │ ", Style(dim=True))
_GAP = len(_RULE.text)

Slot = tuple[int, int]
Line = list[Segment]


class _Box(NamedTuple):
    """What is drawn of a cell in one row."""

    col: int
    text: str
    style: str


class GridDrawing:
    """The first `height` rows. A text too long for its cell is wrapped, or else cut."""

    def __init__(
        self, table: Table, height: int, *, wrap: bool, marked: Collection[Slot] = ()
    ) -> None:
        self._table, self._wrap = table, wrap
        self._marked = {(cell.row, cell.col) for cell in (table.grid.cell(*at) for at in marked)}
        self._group_rows = set(table.group_rows)
        # For each column, the width that its cells need, by the columns that they span.
        self._needs: dict[int, dict[range, int]] = defaultdict(dict)
        self._rows = [
            [self._box(row, col) for col in range(table.grid.width)] for row in range(height)
        ]

    def fitting(self, columns: Sequence[int], room: int) -> list[int]:
        """As many of the first columns as fit, and at least one, in the table's order."""
        count = 1
        while count < len(columns) and _joined(self._widths(columns[: count + 1]).values()) <= room:
            count += 1
        return sorted(columns[:count])

    def lines(self, columns: Sequence[int]) -> Iterator[Line]:
        widths = self._widths(columns)
        for row, boxes in enumerate(self._rows):
            runs = groupby(columns, boxes.__getitem__)
            cells = [self._fill(box, _joined([widths[col] for col in run])) for box, run in runs]
            for pieces in zip_longest(*(lines for lines, _ in cells)):
                filled = (piece or blank for piece, (_, blank) in zip(pieces, cells, strict=True))
                yield [segment for piece in filled for segment in (_RULE, piece)][1:]
            if row == self._table.header_rows - 1:
                yield [Segment("─┼─".join("─" * widths[col] for col in columns), _RULE.style)]

    def _box(self, row: int, col: int) -> _Box:
        cell = self._table.grid.cell(row, col)
        text = self._text(cell) if cell.row == row else ""
        span, needs = range(cell.col, cell.col + cell.col_span), self._needs[col]
        need = min(max(map(cell_len, text.split("\n"))), _CELL_WIDTH)
        needs[span] = max(need, needs.get(span, 0))
        return _Box(cell.col, text, self._style(cell))

    def _text(self, cell: Cell) -> str:
        table = self._table
        depth = len(table.row_path(cell.row)) - table.header_cols if cell.col == 0 else 0
        own = "  " * depth + cell.text + (f"^{cell.marks}" if cell.marks else "")
        inner = [" | ".join(row) for nested in cell.nested for row in nested.grid.rows]
        text = defused("\n".join(filter(None, [own, *inner]))).replace("\t", " ")
        return text if self._wrap else text.replace("\n", " / ")

    def _style(self, cell: Cell) -> str:
        if (cell.row, cell.col) in self._marked:
            return _MATCH
        if cell.row < self._table.header_rows:
            return ROLE_STYLES["header row"]
        if cell.row in self._group_rows:
            return ROLE_STYLES["group label"]
        return ROLE_STYLES["header column"] if cell.col < self._table.header_cols else "none"

    def _widths(self, columns: Sequence[int]) -> dict[int, int]:
        """A merged cell widens the last of its columns, if together they are too narrow."""
        widths = dict.fromkeys(columns, 1)
        needs = {span: need for col in columns for span, need in self._needs[col].items()}
        for span in sorted(needs, key=len):
            covered = [col for col in columns if col in span]
            widths[max(covered)] += max(needs[span] - _joined([widths[c] for c in covered]), 0)
        return widths

    def _fill(self, box: _Box, width: int) -> tuple[list[Segment], Segment]:
        """The lines of a cell, and a blank one to go under them."""
        lines = [box.text]
        if cell_len(box.text) > width or "\n" in box.text:
            text = Text(box.text, overflow="fold" if self._wrap else "ellipsis")
            lines = [line.plain for line in text.wrap(console(), width, no_wrap=not self._wrap)]
        style = Style.parse(box.style)
        return [Segment(set_cell_size(line, width), style) for line in lines], Segment(" " * width)


def _joined(widths: Collection[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)
