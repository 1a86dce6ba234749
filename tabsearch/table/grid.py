"""Cells with spans, and the rectangle of text derived from them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntFlag
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tabsearch.table.table import Table


class Markup(IntFlag):
    """What the source says about a cell. It is evidence of a role, not the role itself."""

    NONE = 0
    TH = 1
    THEAD = 2
    TFOOT = 4
    SCOPE_ROW = 8
    SCOPE_COL = 16
    BOLD = 32
    ITALIC = 64


@dataclass(slots=True)
class Cell:
    row: int
    col: int
    text: str
    row_span: int = 1
    col_span: int = 1
    marks: str = ""  # Footnote marks, kept apart so that 12ᵃ stays the number 12.
    indent: int = 0  # In no fixed unit: only the order of indents within a column matters.
    markup: Markup = Markup.NONE
    nested: tuple[Table, ...] = ()

    @property
    def is_plain(self) -> bool:
        spans = self.row_span > 1 or self.col_span > 1
        return not (spans or self.marks or self.indent or self.markup or self.nested)


@dataclass(slots=True)
class Grid:
    """A rectangle of cells.

    Most cells are only a text, and a long table has millions, so those exist as strings in `rows`
    alone. Every other cell is also in `rich`, under each slot that it covers.
    """

    rows: list[list[str]]  # A merged cell's text repeats in each of its slots.
    rich: dict[tuple[int, int], Cell] = field(default_factory=dict)

    @classmethod
    def from_rows(cls, rows: list[list[str]], rich: Iterable[Cell] = ()) -> Grid:
        """Takes over `rows`, pads short ones, and lays the `rich` cells over them."""
        width = max(map(len, rows), default=0)
        for row in rows:
            if len(row) < width:
                row.extend([""] * (width - len(row)))
        grid = cls(rows)
        for cell in rich:
            grid._place(cell)
        return grid

    @classmethod
    def from_cells(cls, cells: Sequence[Cell]) -> Grid:
        """Cells must not overlap. Slots that none covers are empty."""
        height = max((cell.row + cell.row_span for cell in cells), default=0)
        width = max((cell.col + cell.col_span for cell in cells), default=0)
        return cls.from_rows([[""] * width for _ in range(height)], cells)

    def _place(self, cell: Cell) -> None:
        if cell.row_span == cell.col_span == 1:
            self.rows[cell.row][cell.col] = cell.text
            if not cell.is_plain:
                self.rich[cell.row, cell.col] = cell
            return
        for row in range(cell.row, cell.row + cell.row_span):
            for col in range(cell.col, cell.col + cell.col_span):
                self.rows[row][col] = cell.text
                self.rich[row, col] = cell

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0

    def cell(self, row: int, col: int) -> Cell:
        """The cell that covers a slot."""
        return self.rich.get((row, col)) or Cell(row, col, self.rows[row][col])

    def starts_at(self, row: int, col: int) -> bool:
        """Whether a slot is the top left of its cell."""
        cell = self.rich.get((row, col))
        return cell is None or (cell.row == row and cell.col == col)

    def cells(self) -> Iterator[Cell]:
        """Every cell once, in reading order."""
        for row in range(self.height):
            for col in range(self.width):
                if self.starts_at(row, col):
                    yield self.cell(row, col)

    def rich_cells(self) -> list[Cell]:
        """Every cell that is more than a text, once, in reading order."""
        return [self.rich[slot] for slot in sorted({(c.row, c.col) for c in self.rich.values()})]

    def nesting_cells(self) -> list[Cell]:
        """The cells that hold tables, in reading order."""
        slots = {(cell.row, cell.col) for cell in self.rich.values() if cell.nested}
        return [self.rich[slot] for slot in sorted(slots)]

    def select(self, rows: Sequence[int], cols: Sequence[int] | None = None) -> Grid:
        """The grid of some rows and columns, each ascending. Spans shrink to what is kept.

        Whole rows are shared with this grid, not copied.
        """
        cols = range(self.width) if cols is None else cols
        if len(cols) == self.width:
            if len(rows) == self.height:
                return self
            texts = [self.rows[row] for row in rows]
        else:
            texts = [[self.rows[row][col] for col in cols] for row in rows]
        slots = ((row, col) for row in rows for col in cols) if self.rich else ()
        kept = {id(cell): cell for cell in map(self.rich.get, slots) if cell}
        return Grid.from_rows(texts, (_renumber(cell, rows, cols) for cell in kept.values()))


def _renumber(cell: Cell, rows: Sequence[int], cols: Sequence[int]) -> Cell:
    row, col = bisect_left(rows, cell.row), bisect_left(cols, cell.col)
    row_span = bisect_left(rows, cell.row + cell.row_span) - row
    col_span = bisect_left(cols, cell.col + cell.col_span) - col
    style = cell.marks, cell.indent, cell.markup
    return Cell(row, col, cell.text, row_span, col_span, *style, cell.nested)
