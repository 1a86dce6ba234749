"""Word documents. Each is rewritten as HTML, whose reader then finds tables and captions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from lxml import etree

from tabsearch.indexer.readers.display import footnote
from tabsearch.indexer.readers.element_table import own_cells, own_rows
from tabsearch.indexer.readers.element_text import text_of
from tabsearch.indexer.readers.flow import tables_in_flow
from tabsearch.indexer.readers.package import Package
from tabsearch.indexer.readers.part import Part
from tabsearch.indexer.readers.symbol_font import from_symbol_font
from tabsearch.indexer.readers.xml_tree import attribute, count_in
from tabsearch.table import Context, Table

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "tblPr", "tcPr", "trPr", "sdtPr", "rPr"}
_CHARACTERS = {"tab": "\u2003", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SWITCHES = {"b": "bold", "i": "italic", "vanish": "hidden"}
_SYMBOL_CODE = re.compile("[0-9A-Fa-f]{1,4}")
_TWIPS_PER_POINT = 20
_DEEPEST_STYLE = 10  # A style may be based on itself.


def read(part: Part) -> list[Table]:
    package = Package(part.data)
    main = "word/document2.xml" if "word/document2.xml" in package else "word/document.xml"
    body = etree.Element("body")
    _Rewriter(package.optional_tree("word/styles.xml")).add_blocks(package.tree(main), body)
    title = text_of(body.find("h1")) or package.title("docProps/core.xml")
    return tables_in_flow(body, Context(title=title), is_data=_is_data)


def _is_data(table: Element) -> bool:
    """A table of one cell, or of one row around other tables, is a frame."""
    rows = [list(own_cells(row)) for row in own_rows(table)]
    return len(rows) > 1 or (sum(map(len, rows)) > 1 and table.find(".//table") is None)


def _properties(element: Element, tag: str) -> dict[str, Element]:
    """Those of a style, row, cell, paragraph or run. `find` would take most of the reading time."""
    for child in element:
        if child.tag == tag:
            return {setting.tag: setting for setting in child}
    return {}


class _Look(NamedTuple):
    tag: str = "p"
    is_caption: bool = False
    indent: int = 0
    bold: bool = False
    italic: bool = False
    raised: bool = False
    hidden: bool = False

    def with_run(self, properties: dict[str, Element]) -> _Look:
        changes = {
            _SWITCHES[tag]: _is_on(properties[tag]) for tag in properties if tag in _SWITCHES
        }
        if "vertAlign" in properties:
            changes["raised"] = _value(properties["vertAlign"]) == "superscript"
        return self._replace(**changes) if changes else self  # type: ignore[arg-type]

    def with_paragraph(self, properties: dict[str, Element]) -> _Look:
        if "ind" not in properties:
            return self
        lengths = (attribute(properties["ind"], side) for side in ("left", "start", "firstLine"))
        return self._replace(indent=sum(count_in(length, 0) for length in lengths))


class _Rewriter:
    def __init__(self, styles: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in styles.iter("style")}
        self._styled = cache(self._apply_style)

    def add_blocks(self, source: Element, parent: Element) -> None:
        for block in _descend(source, "p", "tbl"):
            if block.tag == "tbl":
                self._add_table(block, etree.SubElement(parent, "table"))
                continue
            self._add_paragraph(block, parent)
            for box in _descend(block, "txbxContent"):
                self.add_blocks(box, parent)

    def _apply_style(self, look: _Look, style_id: str, depth: int = 0) -> _Look:
        style, name = self._styles.get(style_id), style_id.lower()
        if style is not None and depth < _DEEPEST_STYLE:
            name = _value(style.find("name")).lower() or name
            look = self._styled(look, _value(style.find("basedOn")), depth + 1)
            look = look.with_paragraph(_properties(style, "pPr"))
            look = look.with_run(_properties(style, "rPr"))
        if name == "title" or name.startswith("heading"):
            return look._replace(tag="h1" if name == "title" else "h2")
        return look._replace(is_caption=True) if "caption" in name else look

    def _add_paragraph(self, source: Element, parent: Element) -> None:
        properties = _properties(source, "pPr")
        look = self._styled(_Look(), _value(properties.get("pStyle"))).with_paragraph(properties)
        paragraph = etree.SubElement(parent, look.tag)
        if look.indent:
            paragraph.set("style", f"margin-left:{look.indent // _TWIPS_PER_POINT}pt")
        for run in _descend(source, "r"):
            properties = _properties(run, "rPr")
            run_look = self._styled(look, _value(properties.get("rStyle"))).with_run(properties)
            if not run_look.hidden:
                _add_run(run, run_look, paragraph)
        if look.is_caption and not text_of(paragraph).lower().startswith("fig"):
            paragraph.set("class", "caption")

    def _add_table(self, source: Element, table: Element) -> None:
        head, body = etree.SubElement(table, "thead"), etree.SubElement(table, "tbody")
        group = head
        open_cells: dict[int, Element] = {}  # By column: cells that the next row may continue.
        for row in _descend(source, "tr"):
            properties = _properties(row, "trPr")
            if "del" in properties:
                continue
            if group is head and not _is_on(properties.get("tblHeader")):
                merges = (_properties(cell, "tcPr").get("vMerge") for cell in _descend(row, "tc"))
                group = head if open_cells and any(map(_continues, merges)) else body
            start = count_in(_value(properties.get("gridBefore")), 0)
            open_cells = self._add_row(row, etree.SubElement(group, "tr"), start, open_cells)

    def _add_row(
        self, row: Element, target: Element, col: int, above: dict[int, Element]
    ) -> dict[int, Element]:
        cells: dict[int, Element] = {}
        last = _add_cell(target, col) if col else None
        for source in _descend(row, "tc"):
            properties = _properties(source, "tcPr")
            span = count_in(_value(properties.get("gridSpan")), 1)
            if _continues(properties.get("vMerge")) and col in above:
                cells[col] = _extend(above[col], "rowspan", 1)
            elif _continues(properties.get("hMerge")) and last is not None:
                _extend(last, "colspan", span)
            else:
                cells[col] = last = _add_cell(target, span)
                self.add_blocks(source, last)
            col += span
        return cells


def _add_cell(row: Element, span: int) -> Element:
    return etree.SubElement(row, "td", {"colspan": str(span)} if span > 1 else None)


def _add_run(run: Element, look: _Look, parent: Element) -> None:
    for tag, is_set in (("sup", look.raised), ("b", look.bold), ("i", look.italic)):
        if is_set:
            parent = etree.SubElement(parent, tag)
    text = "".join(map(_text_of, run))
    # Unlike those of HTML, spaces that open a Word paragraph show.
    indent = len(text) - len(text.lstrip(" "))
    etree.SubElement(parent, "span").text = "\u00a0" * indent + text[indent:]


def _text_of(piece: Element) -> str:
    if piece.tag == "t":
        return from_symbol_font(piece.text or "")
    if piece.tag == "sym" and attribute(piece, "font") == "Symbol":
        code = _SYMBOL_CODE.fullmatch(attribute(piece, "char"))
        return from_symbol_font(chr(0xF000 | int(code[0], 16) % 256)) if code else ""
    if piece.tag in ("footnoteReference", "endnoteReference"):
        return footnote(attribute(piece, "id"))
    return _CHARACTERS.get(piece.tag, "")


def _descend(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements of some tags, through links, content controls and tracked changes."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_SHOWN:
            yield from _descend(child, *tags)


def _value(setting: Element | None) -> str:
    return "" if setting is None else attribute(setting, "val")


def _is_on(switch: Element | None) -> bool:
    return switch is not None and _value(switch) not in ("0", "false", "off")


def _continues(merge: Element | None) -> bool:
    return merge is not None and _value(merge) != "restart"


def _extend(cell: Element, span: str, amount: int) -> Element:
    cell.set(span, str(int(cell.get(span, "1")) + amount))
    return cell
