"""Excel workbooks, streamed row by row.

No library gives number formats, merged cells and superscripts without holding the whole sheet as
objects, at many times the time and memory.
"""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from tabsearch.errors import UnreadableError
from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.display import collapse, markup_of, superscript
from tabsearch.indexer.readers.number_format import BUILT_IN_CODES, formatter
from tabsearch.indexer.readers.package import Package
from tabsearch.indexer.readers.part import Part
from tabsearch.indexer.readers.sheet import PLAIN, CellStyle, Sheet
from tabsearch.indexer.readers.xml_tree import attribute, count_in, local_name
from tabsearch.table import Table

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_RANGE = re.compile(r"([A-Z]{1,3})([1-9]\d{0,8}):([A-Z]{1,3})(\d{1,9})")
_COLUMN = re.compile("[A-Za-z]{1,6}")
_TRUE = ("1", "true")


def read(part: Part) -> list[Table]:
    package = Package(part.data)
    book = package.tree("xl/workbook.xml")
    links = list(package.tree("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): _path_of(link) for link in links}
    by_kind = {link.get("Type", "").rpartition("/")[2]: _path_of(link) for link in links}
    from_1904 = attribute(book.find("workbookPr"), "date1904") in _TRUE
    styles = _styles_of(package.optional_tree(by_kind.get("styles", "")), from_1904)
    strings = []
    if by_kind.get("sharedStrings", "") in package:
        package.require_few(by_kind["sharedStrings"], b"</si>", limits.MAX_CELLS, "cells")
        strings = [_rich_text(item) for item in package.stream(by_kind["sharedStrings"], "si")]

    tables, allowance, title = [], limits.Allowance(), package.title("docProps/core.xml")
    # By path, since a small file could name one large part as thousands of sheets.
    entries = {paths.get(attribute(entry, "id")): entry for entry in book.iter("sheet")}
    for path, entry in entries.items():
        if path and entry.get("state", "visible") == "visible":
            sheet = Sheet(collapse(entry.get("name", "")), allowance)
            _SheetReader(sheet, styles, strings).read(package, path)
            tables += sheet.tables(title)
    return tables


def _path_of(link: Element) -> str:
    return posixpath.normpath(posixpath.join("xl", link.get("Target", ""))).lstrip("/")


def _styles_of(root: Element, from_1904: bool) -> dict[str | None, CellStyle]:
    stated = {_number(f, "numFmtId"): f.get("formatCode", "") for f in root.findall("numFmts/*")}
    codes = BUILT_IN_CODES | stated
    fonts = dict(enumerate(root.findall("fonts/*")))
    styles: dict[str | None, CellStyle] = {}
    for number, style in enumerate(root.findall("cellXfs/xf")):
        font = fonts.get(_number(style, "fontId"))
        styles[str(number)] = CellStyle(
            formatter(codes.get(_number(style, "numFmtId"), ""), from_1904),
            markup_of(_has_switch(font, "b"), _has_switch(font, "i")),
            _number(style.find("alignment"), "indent"),
        )
    return styles


def _number(element: Element | None, name: str) -> int:
    return 0 if element is None else count_in(element.get(name), 0)


def _has_switch(font: Element | None, tag: str) -> bool:
    switch = None if font is None else font.find(tag)
    return switch is not None and switch.get("val", "1") in _TRUE


def _rich_text(item: Element) -> str:
    text = ""
    for piece in item:
        if piece.tag.endswith("}t"):
            text += piece.text or ""
        elif piece.tag.endswith("}r"):
            run = piece.findtext("{*}t") or ""
            is_raised = attribute(piece.find("{*}rPr/{*}vertAlign"), "val") == "superscript"
            text += superscript(run) if is_raised else run
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


@lru_cache(limits.MAX_COLUMNS)
def _column_of(letters: str) -> int:
    if not _COLUMN.fullmatch(letters):
        raise UnreadableError("damaged: a cell's address is not one such as B7")
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    limits.require_within(number, limits.MAX_COLUMNS, "columns")
    return number - 1


class _SheetReader:
    def __init__(
        self, sheet: Sheet, styles: dict[str | None, CellStyle], strings: list[str]
    ) -> None:
        self._sheet, self._styles, self._strings = sheet, styles, strings
        self._row = -1

    def read(self, package: Package, path: str) -> None:
        package.require_few(path, b"</c>", limits.MAX_CELLS, "cells")
        package.require_few(path, b"</row>", limits.MAX_ROWS, "rows")
        sheet = self._sheet
        # Links are asked for only so that they are forgotten, as there may be one in every row.
        for element in package.stream(path, "row", "col", "mergeCell", "filterColumn", "hyperlink"):
            tag = local_name(element.tag)
            if tag == "row":
                self._add_row(element)
            elif tag == "filterColumn":
                sheet.hidden_rows.clear()  # A filter is a passing view of rows that all count.
            elif tag == "col" and _is_hidden(element):
                last = min(_number(element, "max"), limits.MAX_COLUMNS)
                sheet.hidden_cols.update(range(max(_number(element, "min"), 1) - 1, last))
            elif tag == "mergeCell" and (found := _RANGE.fullmatch(element.get("ref", ""))):
                row, col = int(found[2]) - 1, _column_of(found[1])
                sheet.merge(row, col, int(found[4]) - row, _column_of(found[3]) - col + 1)

    def _add_row(self, element: Element) -> None:
        row = self._row = (_number(element, "r") or self._row + 2) - 1
        if _is_hidden(element):
            self._sheet.hidden_rows.add(row)
        texts: list[str] = []
        col = -1
        for cell in element:
            place = cell.get("r")
            col = _column_of(place.rstrip("0123456789")) if place else col + 1
            if not len(cell):
                continue
            if col == len(texts):
                texts.append(self._text_of(cell, row, col))
            else:
                texts += [""] * (col + 1 - len(texts))
                texts[col] = self._text_of(cell, row, col)
        self._sheet.add_row(row, texts)

    def _text_of(self, cell: Element, row: int, col: int) -> str:
        kind, content = cell.get("t"), cell[-1]
        show, markup, indent = self._styles.get(cell.get("s"), PLAIN)
        if kind == "inlineStr":
            raw = _rich_text(content)
        elif not (raw := content.text or "") or not content.tag.endswith("}v"):
            return ""  # A formula that was never calculated.
        elif kind is None or kind == "n":
            raw, indent = show(float(raw)).strip(), 0
        elif kind == "s":
            if not 0 <= (number := int(raw)) < len(self._strings):
                raise UnreadableError("damaged: a cell's text is missing from the workbook")
            raw = self._strings[number]
        elif kind == "b":
            raw = "TRUE" if raw in _TRUE else "FALSE"
        elif kind == "d":
            raw = raw.partition("T00:00:00")[0]
        return self._sheet.display(row, col, raw, markup, indent)


def _is_hidden(line: Element) -> bool:
    """A collapsed group is one click away, not hidden."""
    return line.get("hidden") in _TRUE and line.get("outlineLevel", "0") == "0"
