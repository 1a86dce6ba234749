"""OpenDocument spreadsheets, streamed row by row. They store each cell's text as displayed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from tabsearch.errors import UnreadableError
from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.display import collapse, markup_of, superscript
from tabsearch.indexer.readers.package import Package
from tabsearch.indexer.readers.part import Part
from tabsearch.indexer.readers.sheet import Sheet
from tabsearch.indexer.readers.signatures import PROTECTED
from tabsearch.indexer.readers.xml_tree import attribute, count_in, local_name
from tabsearch.table import Markup, Table

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_STORED_VALUES = [_OFFICE + name for name in ("value", "date-value", "string-value")]
_SPANS = {_TABLE + "number-rows-spanned", _TABLE + "number-columns-spanned"}
_POINTS = {"pt": 1, "mm": 2.83, "cm": 28.3, "in": 72}
_LENGTH = re.compile(rf"(\d{{1,4}}(?:\.\d*)?)({'|'.join(_POINTS)})")
_POINTS_PER_INDENT = 7
_LONGEST_SPACE = 100


class _Style(NamedTuple):
    markup: Markup = Markup.NONE
    indent: int = 0
    is_raised: bool = False
    is_hidden: bool = False


_PLAIN = _Style()


def read(part: Part) -> list[Table]:
    package = Package(part.data)
    if package.optional_tree("META-INF/manifest.xml").find(".//encryption-data") is not None:
        raise UnreadableError(PROTECTED)
    reader = _Reader(package.title("meta.xml"))
    for style in package.optional_tree("styles.xml").iter("style"):
        reader.add_style(style)
    package.require_few("content.xml", b"</table:table-cell>", limits.MAX_CELLS, "cells")
    package.require_few("content.xml", b"</table:table-row>", limits.MAX_ROWS, "rows")
    steps = {
        "style": reader.add_style,
        "table-column": reader.add_columns,
        "table-row": reader.add_rows,
        "table": reader.end_sheet,
    }
    for element in package.stream("content.xml", *steps):
        steps[local_name(element.tag)](element)
    return reader.tables


class _Reader:
    def __init__(self, title: str) -> None:
        self.tables: list[Table] = []
        self._allowance = limits.Allowance()
        self._title = title
        self._styles: dict[str | None, _Style] = {}
        self._start_sheet()

    def _start_sheet(self) -> None:
        self._sheet = Sheet("", self._allowance)
        self._column_styles: list[str | None] = []
        self._row = 0

    def add_style(self, element: Element) -> None:
        parent = self._styles.get(attribute(element, "parent-style-name"), _PLAIN)
        text = element.find("{*}text-properties")
        weight, slant = attribute(text, "font-weight"), attribute(text, "font-style")
        margin = _LENGTH.fullmatch(
            attribute(element.find("{*}paragraph-properties"), "margin-left")
        )
        points = float(margin[1]) * _POINTS[margin[2]] if margin else 0
        position = attribute(text, "text-position", "0")
        self._styles[attribute(element, "name")] = _Style(
            markup_of(weight == "bold", slant == "italic") if weight or slant else parent.markup,
            round(points / _POINTS_PER_INDENT),
            is_raised=not position.startswith(("0", "-", "sub")),
            is_hidden=attribute(element.find("{*}table-properties"), "display") == "false",
        )

    def add_columns(self, element: Element) -> None:
        start = len(self._column_styles)
        count = min(_count(element, "number-columns-repeated"), limits.MAX_COLUMNS - start)
        self._column_styles += [element.get(_TABLE + "default-cell-style-name")] * count
        if _is_hidden(element):
            self._sheet.hidden_cols.update(range(start, start + count))

    def add_rows(self, element: Element) -> None:
        rows = range(self._row, self._row + _count(element, "number-rows-repeated"))
        self._row = rows.stop
        cells = list(self._filled_cells(element, rows))
        for row in rows if cells else ():
            texts = [""] * cells[-1][0].stop
            for cols, raw, style in cells:
                for col in cols:
                    texts[col] = self._sheet.display(row, col, raw, style.markup, style.indent)
            self._sheet.add_row(row, texts)
            if _is_hidden(element):
                self._sheet.hidden_rows.add(row)

    def _filled_cells(self, line: Element, rows: range) -> Iterator[tuple[range, str, _Style]]:
        """Each with the columns that repeat it. Merges go straight to the sheet."""
        cols = range(0)
        for cell in line:
            cols = range(cols.stop, cols.stop + _count(cell, "number-columns-repeated"))
            if not _SPANS.isdisjoint(cell.keys()):
                spans = _count(cell, "number-rows-spanned"), _count(cell, "number-columns-spanned")
                self._sheet.merge(rows.start, cols.start, *spans)
            if raw := self._text_of(cell):
                self._allowance.check_grid(len(rows), cols.stop)
                self._allowance.take_copies(len(rows) * len(cols) - 1, raw)
                if len(rows) > 1:  # Its copies of the text are counted above.
                    self._allowance.take_span((len(rows) - 1) * len(cols), text="")
                yield cols, raw, self._style_of(cell, cols.start)

    def end_sheet(self, element: Element) -> None:
        self._sheet.name = collapse(element.get(_TABLE + "name", ""))
        if not self._styles.get(element.get(_TABLE + "style-name"), _PLAIN).is_hidden:
            self.tables += self._sheet.tables(self._title)
        self._start_sheet()

    def _style_of(self, cell: Element, col: int) -> _Style:
        name = cell.get(_TABLE + "style-name")
        if not name and col < len(self._column_styles):
            name = self._column_styles[col]
        style = self._styles.get(name, _PLAIN)
        return style._replace(indent=0) if style.indent and cell.get(_OFFICE + "value") else style

    def _text_of(self, cell: Element) -> str:
        if not len(cell):  # Some programs leave the display to whoever opens the file.
            return next(filter(None, map(cell.get, _STORED_VALUES)), "")
        raw = "\n".join([self._inline(line) for line in cell if line.tag == _TEXT + "p"])
        return raw.strip() if raw[:1].isspace() and cell.get(_OFFICE + "value") else raw

    def _inline(self, element: Element) -> str:
        raw = element.text or ""
        for child in element:
            if child.tag == _TEXT + "s":
                raw += " " * min(count_in(child.get(_TEXT + "c"), 1), _LONGEST_SPACE)
            elif child.tag in (_TEXT + "tab", _TEXT + "line-break"):
                raw += " "
            elif self._styles.get(child.get(_TEXT + "style-name"), _PLAIN).is_raised:
                raw += superscript(self._inline(child))
            else:
                raw += self._inline(child)
            raw += child.tail or ""
        return raw


def _count(element: Element, name: str) -> int:
    return count_in(element.get(_TABLE + name), 1) or 1


def _is_hidden(line: Element) -> bool:
    """Not of a line that is filtered out or in a collapsed group, which is one click away."""
    parent = line.getparent()
    is_grouped = parent is not None and parent.tag.endswith("-group")
    return line.get(_TABLE + "visibility") == "collapse" and not is_grouped
