"""Word documents. Each is rewritten as HTML, whose reader then finds tables and captions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from lxml import etree

from tabsearch.indexer.readers.display import footnote
from tabsearch.indexer.readers.element_table import own_cells, own_rows
from tabsearch.indexer.readers.element_text import text_of
from tabsearch.indexer.readers.flow import tables_in_flow
from tabsearch.indexer.readers.part import Part
from tabsearch.indexer.readers.symbol_font import from_symbol_font
from tabsearch.indexer.readers.xml_tree import Package, attribute
from tabsearch.table import Context, Table

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "tblPr", "tcPr", "trPr", "sdtPr"}
_CHARACTERS = {"tab": "\u2003", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_TWIPS_PER_POINT = 20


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


@dataclass(frozen=True, slots=True)
class _Look:
    tag: str = "p"
    is_caption: bool = False
    indent: int = 0
    bold: bool = False
    italic: bool = False
    raised: bool = False
    hidden: bool = False

    def with_run(self, properties: Element | None) -> _Look:
        if properties is None:
            return self
        switches = {"bold": "b", "italic": "i", "hidden": "vanish"}
        found = {name: properties.find(tag) for name, tag in switches.items()}
        changes = {name: _is_on(switch) for name, switch in found.items() if switch is not None}
        if alignment := _value(properties, "vertAlign"):
            changes["raised"] = alignment == "superscript"
        return replace(self, **changes)  # type: ignore[arg-type]

    def with_paragraph(self, properties: Element | None) -> _Look:
        indent = None if properties is None else properties.find("ind")
        if indent is None:
            return self
        lengths = (attribute(indent, side) for side in ("left", "start", "firstLine"))
        return replace(self, indent=sum(int(length) for length in lengths if length.isdigit()))


class _Rewriter:
    def __init__(self, styles: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in styles.iter("style")}

    def add_blocks(self, source: Element, parent: Element) -> None:
        for block in _descend(source, "p", "tbl"):
            if block.tag == "tbl":
                self._add_table(block, etree.SubElement(parent, "table"))
                continue
            self._add_paragraph(block, parent)
            for box in _descend(block, "txbxContent"):
                self.add_blocks(box, parent)

    def _styled(self, look: _Look, style_id: str, depth: int = 0) -> _Look:
        style = self._styles.get(style_id)
        name = (_value(style, "name") or style_id).lower()
        if style is not None and depth < 10:  # A style may be based on itself.
            look = self._styled(look, _value(style, "basedOn"), depth + 1)
            look = look.with_paragraph(style.find("pPr")).with_run(style.find("rPr"))
        if name == "title" or name.startswith("heading"):
            return replace(look, tag="h1" if name == "title" else "h2")
        return replace(look, is_caption=True) if "caption" in name else look

    def _add_paragraph(self, source: Element, parent: Element) -> None:
        look = self._styled(_Look(), _value(source, "pPr/pStyle"))
        look = look.with_paragraph(source.find("pPr"))
        paragraph = etree.SubElement(parent, look.tag)
        if look.indent:
            paragraph.set("style", f"margin-left:{look.indent // _TWIPS_PER_POINT}pt")
        for run in _descend(source, "r"):
            run_look = self._styled(look, _value(run, "rPr/rStyle")).with_run(run.find("rPr"))
            if not run_look.hidden:
                _add_run(run, run_look, paragraph)
        if look.is_caption and not text_of(paragraph).lower().startswith("fig"):
            paragraph.set("class", "caption")

    def _add_table(self, source: Element, table: Element) -> None:
        head, body = etree.SubElement(table, "thead"), etree.SubElement(table, "tbody")
        open_cells: dict[int, Element] = {}  # By column: cells that the next row may continue.
        for row in _descend(source, "tr"):
            if row.find("trPr/del") is not None:
                continue
            continues = any(_continues(cell, "vMerge") for cell in _descend(row, "tc"))
            is_header = _is_on(row.find("trPr/tblHeader")) or (len(head) and continues)
            target = etree.SubElement(head if is_header and not len(body) else body, "tr")
            open_cells = self._add_row(row, target, open_cells)

    def _add_row(
        self, row: Element, target: Element, above: dict[int, Element]
    ) -> dict[int, Element]:
        cells: dict[int, Element] = {}
        col = int(_value(row, "trPr/gridBefore") or 0)
        if col:
            etree.SubElement(target, "td", colspan=str(col))
        for source in _descend(row, "tc"):
            span = int(_value(source, "tcPr/gridSpan") or 1)
            if _continues(source, "vMerge") and col in above:
                cells[col] = _extend(above[col], "rowspan", 1)
            elif _continues(source, "hMerge") and len(target):
                _extend(target[-1], "colspan", span)
            else:
                cells[col] = etree.SubElement(target, "td", colspan=str(span))
                self.add_blocks(source, cells[col])
            col += span
        return cells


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
        return from_symbol_font(chr(0xF000 | int(attribute(piece, "char"), 16)))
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


def _value(parent: Element | None, path: str) -> str:
    return "" if parent is None else attribute(parent.find(path), "val")


def _is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")


def _continues(cell: Element, merge: str) -> bool:
    found = cell.find(f"tcPr/{merge}")
    return found is not None and attribute(found, "val") != "restart"


def _extend(cell: Element, span: str, amount: int) -> Element:
    cell.set(span, str(int(cell.get(span, "1")) + amount))
    return cell
