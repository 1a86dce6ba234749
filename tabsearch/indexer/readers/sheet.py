"""Collects the cells of a workbook's sheet, whatever its file format."""

from bisect import bisect_left
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import NamedTuple

from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.display import collapse, make_cell
from tabsearch.indexer.readers.number_format import Formatter, general
from tabsearch.table import Cell, Context, Grid, Markup, Table

# Bold and indents are evidence of headers. Past this many cells they only cost memory.
_MOST_STYLED_CELLS = 200_000
# Longer stretches of empty rows are shortened, so that one stray cell far below costs nothing.
_MOST_EMPTY_ROWS = 100
_LONGEST_OVERHANG = 20


class CellStyle(NamedTuple):
    show: Formatter = general
    markup: Markup = Markup.NONE
    indent: int = 0


PLAIN = CellStyle()


@dataclass(slots=True)
class Sheet:
    name: str
    allowance: limits.Allowance
    hidden_rows: set[int] = field(default_factory=set)
    hidden_cols: set[int] = field(default_factory=set)
    _rows: dict[int, list[str]] = field(default_factory=dict)
    _rich: dict[tuple[int, int], Cell] = field(default_factory=dict)
    _merges: list[tuple[int, int, int, int]] = field(default_factory=list)
    _width: int = 0

    def add_row(self, row: int, texts: list[str]) -> None:
        """Takes over `texts`, which are as displayed."""
        while texts and not texts[-1]:
            texts.pop()
        if earlier := self._rows.get(row):  # Some programs write a row in pieces.
            texts = [new or old for new, old in zip_longest(texts, earlier, fillvalue="")]
        if texts:
            self._rows[row] = texts
            self._width = max(self._width, len(texts))
            self.allowance.check_grid(len(self._rows), self._width)

    def display(self, row: int, col: int, raw: str, markup: Markup, indent: int) -> str:
        """The text of a cell, whose marks and style are kept for the grid."""
        self.allowance.take_text(len(raw))
        if not (markup or indent) and raw.isprintable() and not raw.startswith(" "):
            return collapse(raw) if " " in raw else raw
        cell = make_cell(row, col, raw, markup, 4 * indent)
        is_styled = cell.text and (cell.markup or cell.indent)
        if cell.marks or (is_styled and len(self._rich) < _MOST_STYLED_CELLS):
            self._rich[row, col] = cell
        return cell.text

    def merge(self, row: int, col: int, row_span: int, col_span: int) -> None:
        if min(row_span, col_span) > 0 and row_span * col_span > 1:
            self._merges.append((row, col, row_span, col_span))

    def tables(self, title: str) -> list[Table]:
        """The sheet as one table, or as none if it shows nothing."""
        if not self._rows:
            return []
        merged = self._merged_cells()
        width = max([self._width, *(cell.col + cell.col_span for cell in merged)])
        numbers = self._row_numbers(merged)
        self.allowance.take_grid(len(numbers), width)
        cells = [*self._rich.values(), *merged]
        for cell in cells:
            cell.row = bisect_left(numbers, cell.row)
        texts = [self._rows.get(row) or [] for row in numbers]
        texts[0] += [""] * (width - len(texts[0]))
        grid = Grid.from_rows(texts, cells)
        rows = [n for n, row in enumerate(numbers) if row not in self.hidden_rows]
        cols = [col for col in range(width) if col not in self.hidden_cols]
        if not rows or not cols:
            return []
        table = Table(
            grid.select(rows, cols),
            context=Context(title=title, sheet=self.name),
            origin_rows=[numbers[n] for n in rows],
            origin_cols=cols,
            is_sheet=True,
        )
        return [table]

    def _row_numbers(self, merged: list[Cell]) -> list[int]:
        spanned = (row for cell in merged for row in range(cell.row, cell.row + cell.row_span))
        numbers: list[int] = []
        for row in sorted({*self._rows, *spanned}):
            start = numbers[-1] + 1 if numbers else 0
            numbers += range(max(start, row - _MOST_EMPTY_ROWS), row + 1)
            self.allowance.check_grid(len(numbers), self._width)
        return numbers

    def _merged_cells(self) -> list[Cell]:
        height, cells = max(self._rows) + 1, []
        taken: set[tuple[int, int]] = set()
        for row, col, row_span, col_span in self._merges:
            if row >= height or col >= self._width:
                continue
            rows, cols = _within(row, row_span, height), _within(col, col_span, self._width)
            texts = self._rows.get(row, [])
            text = texts[col] if col < len(texts) else ""
            self.allowance.take_span(len(rows) * len(cols), text)
            slots = [(r, c) for r in rows for c in cols]
            if not taken.isdisjoint(slots):
                continue
            taken.update(slots)
            covered = [self._rich.pop(slot, None) for slot in slots]
            first = covered[0] or Cell(row, col, text)
            cells.append(replace(first, row_span=len(rows), col_span=len(cols)))
        return cells


def _within(start: int, span: int, used: int) -> range:
    """A merge over a whole row or column is cut back to the part of the sheet in use."""
    return range(start, used if start + span > used + _LONGEST_OVERHANG else start + span)
