"""The grid of a <table> element, laid out as a browser does."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.display import collapse, make_cell
from tabsearch.indexer.readers.element_text import Content, is_hidden, text_of
from tabsearch.indexer.readers.xml_tree import count_in
from tabsearch.table import Cell, Grid, Markup, Table

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

# Arithmetic on flags is slow, so cells add plain ints and look the result up.
_MARKUPS = [Markup(bits) for bits in range(2 * Markup.ITALIC)]
_TH, _BOLD, _ITALIC = int(Markup.TH), int(Markup.BOLD), int(Markup.ITALIC)
_GROUPS = {"thead": int(Markup.THEAD), "tbody": 0, "tfoot": int(Markup.TFOOT)}
_SCOPES = {
    **dict.fromkeys(("row", "rowgroup"), int(Markup.SCOPE_ROW)),
    **dict.fromkeys(("col", "colgroup"), int(Markup.SCOPE_COL)),
}
_SOURCE_SPACE = " \t\r\n"  # It lays out the markup, not the page.
_WIDEST_SPAN = 1000  # As in the HTML standard.


def read_table(element: Element, allowance: limits.Allowance, depth: int = 0) -> Table:
    limits.require_within(depth, limits.MAX_TABLE_NESTING, "tables inside each other")
    layout = _Layout(allowance, depth)
    origin_rows, start = [], 0
    for markup, rows in _row_groups(element):
        shown = [n for n, row in enumerate(rows) if not (row.keys() and is_hidden(row))]
        for place, n in enumerate(shown):
            layout.add_row(rows[n], markup, rows_left=len(shown) - place)
        origin_rows += [start + n for n in shown]
        start += len(rows)
    caption = text_of(next(element.iterchildren("caption"), None))
    return Table(layout.grid(), caption, origin_rows=origin_rows)


def own_rows(parent: Element) -> Iterator[Element]:
    """The rows of a table or row group, also where a form or font element wraps them."""
    for child in parent:
        if child.tag == "tr":
            yield child
        elif child.tag not in ("table", "caption", "template"):
            yield from own_rows(child)


def own_cells(row: Element) -> Iterator[Element]:
    limits.require_within(len(row), limits.MAX_COLUMNS, "columns")
    for child in row:
        if child.tag in ("td", "th"):
            yield child
        elif child.tag not in ("table", "tr", "template"):
            yield from own_cells(child)


def _row_groups(table: Element) -> list[tuple[int, list[Element]]]:
    """A footer shows last wherever it is written, and no span leaves its group."""
    groups: list[tuple[int, list[Element]]] = [(0, [])]
    for child in table:
        if child.tag == "tr":
            groups[-1][1].append(child)
        elif child.tag == "thead" and next(child.iterchildren("th", "td"), None) is not None:
            groups += [(_GROUPS["thead"], [child]), (0, [])]  # Browsers supply the missing <tr>.
        elif child.tag in _GROUPS:
            groups += [(_GROUPS[child.tag], list(own_rows(child))), (0, [])]
        elif child.tag not in ("table", "caption", "template"):
            groups[-1][1].extend(own_rows(child))
    return sorted(groups, key=lambda group: group[0] == _GROUPS["tfoot"])


class _Layout:
    def __init__(self, allowance: limits.Allowance, depth: int) -> None:
        self._allowance = allowance
        self._depth = depth
        self._rows: list[list[str]] = []
        self._rich: list[Cell] = []
        self._taken: set[tuple[int, int]] = set()  # By cells from the rows above.
        self._width = 0
        self._banners: list[Cell] = []  # Cells alone in their row, often spanning "enough" columns.

    def add_row(self, element: Element, group: int, rows_left: int) -> None:
        row, taken = len(self._rows), self._taken
        texts: list[str] = []
        for source in own_cells(element):
            while taken and (row, len(texts)) in taken:
                texts.append("")
            text = source.text or ""
            is_bare = not (group or len(source) or source.keys()) and source.tag == "td"
            if is_bare and text.isprintable():  # Most cells, so this saves every call that it can.
                texts.append(" ".join(text.split()) if " " in text else text)
            else:
                self._add_cell(source, texts, group, rows_left)
        self._rows.append(texts)
        last = self._rich[-1] if self._rich else None
        if last and last.row == row and last.col_span == len(texts) > 1:
            self._banners.append(last)
        else:
            self._width = max(self._width, len(texts))

    def _add_cell(self, source: Element, texts: list[str], markup: int, rows_left: int) -> None:
        attributes = source.keys()
        if attributes:
            if is_hidden(source):
                return
            markup |= _SCOPES.get(source.get("scope", "").lower(), 0)
        if source.tag == "th":
            markup |= _TH
        if len(source) or "style" in attributes:
            cell = self._formatted_cell(source, len(texts), markup)
        else:
            raw = (source.text or "").lstrip(_SOURCE_SPACE)
            cell = make_cell(len(self._rows), len(texts), raw, _MARKUPS[markup])
        if attributes:
            self._span(cell, source, rows_left)
        texts += [cell.text] * cell.col_span
        if not cell.is_plain:
            self._rich.append(cell)

    def _formatted_cell(self, source: Element, col: int, markup: int) -> Cell:
        content = Content(source)
        raw = content.raw.lstrip(_SOURCE_SPACE)
        if raw and not raw.isspace():
            markup |= content.bold * _BOLD | content.italic * _ITALIC
        cell = make_cell(len(self._rows), col, raw, _MARKUPS[markup], content.indent if raw else 0)
        for element in content.tables:
            inner = read_table(element, self._allowance, self._depth + 1)
            if inner.grid.height > 1 or any(inner.nested()):
                cell.nested += (inner,)
            else:  # One row only lines up a few words or icons.
                words = (part.text for part in inner.grid.cells())
                cell.text = collapse(" ".join([cell.text, inner.caption, *words]))
        return cell

    def _span(self, cell: Cell, source: Element, rows_left: int) -> None:
        cell.row_span = min(count_in(source.get("rowspan"), 1) or rows_left, rows_left)
        cell.col_span = min(count_in(source.get("colspan"), 1) or 1, _WIDEST_SPAN)
        if cell.row_span == cell.col_span == 1:
            return
        cols = range(cell.col, cell.col + cell.col_span)
        if self._taken:  # A span stops short of a cell that it would overlap.
            blocked = next((col for col in cols if (cell.row, col) in self._taken), cols.stop)
            cols = range(cell.col, blocked)
            cell.col_span = len(cols)
        self._allowance.take_span(cell.row_span * cell.col_span, cell.text)
        for row in range(cell.row + 1, cell.row + cell.row_span):
            self._taken.update((row, col) for col in cols)

    def grid(self) -> Grid:
        if self._width > 1:
            for cell in self._banners:
                cell.col_span = min(cell.col_span, self._width)
                del self._rows[cell.row][cell.col_span :]
        self._allowance.take_grid(len(self._rows), max(map(len, self._rows), default=0))
        return Grid.from_rows(self._rows, self._rich)
