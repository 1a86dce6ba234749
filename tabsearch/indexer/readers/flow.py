"""A page as a sequence of headings, paragraphs and tables, and what each table takes from it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TYPE_CHECKING, Literal

from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.captions import is_caption, is_note, label_of
from tabsearch.indexer.readers.display import prose
from tabsearch.indexer.readers.element_table import read_table
from tabsearch.indexer.readers.element_text import BLOCKS, Content, is_hidden
from tabsearch.indexer.readers.page_furniture import is_layout, is_navigation
from tabsearch.table import Context, Table

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

Role = Literal["text", "emphasis", "heading", "caption", "note", "table"]

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_CONTAINERS = BLOCKS - {"br"} | {"table", "article", "main", "header", "footer", "aside"}
_CAPTION_CLASS = re.compile(r"(?<!thumb)caption|(?:table|tbl)[-_]?title", re.I)
_NOTE_CLASS = re.compile(r"(?:table|tbl|tw)[-\w]{0,40}(?:foot|note|legend)|\bfn\b", re.I)
_PANDOC_CAPTION = re.compile(r"(?:[Tt]able)?: +")
_PANDOC_ATTRIBUTES = re.compile(r"\s*\{#[^{}]*\}")
_FIGURE = re.compile(r"Fig(?:ure|\.) ?\d")
_LONGEST_TITLE = 200


@dataclass(slots=True)
class _Block:
    role: Role
    text: str = ""
    table: Table | None = None
    is_taken: bool = False

    @property
    def is_caption(self) -> bool:
        if self.role == "caption" or _PANDOC_CAPTION.match(self.text):
            return not self.is_taken
        return is_caption(self.text) and not self.is_taken


def tables_in_flow(
    body: Element, context: Context, is_data: Callable[[Element], bool] | None = None
) -> list[Table]:
    """The data tables under an element, with their sections, captions and notes."""
    blocks = _Flow(body, is_data or (lambda table: not is_layout(table))).blocks
    places = [n for n, block in enumerate(blocks) if block.table]
    sides = [
        (blocks[start + 1 : place][::-1], blocks[place + 1 : stop])
        for start, place, stop in zip([-1, *places], places, [*places[1:], None], strict=False)
    ]
    # Between two tables a caption could belong to either, so the document's habit decides.
    above = sum(bool(_caption_above(before)) for before, _ in sides)
    below = sum(bool(_caption_below(after)) for _, after in sides)
    tables, section = [], ""
    for place, (before, after) in zip(places, sides, strict=True):
        table = blocks[place].table
        assert table is not None
        if not table.caption:
            may_take_below = below > above or place == places[-1] or not _ends_in_caption(after)
            table.caption = _take_caption(before, after if may_take_below else [])
        headings = (b.text for b in before if _is_section_title(b))
        section = next(headings, section)
        is_whole_page = len(places) == 1 and all(b.role != "text" or b.is_taken for b in before)
        table.notes = _take_notes(after, is_whole_page)
        table.context = replace(context, section=section)
        tables.append(table)
    return tables


def _is_section_title(block: _Block) -> bool:
    return block.role == "heading" and not block.is_taken and not _FIGURE.match(block.text)


def _caption_above(before: Sequence[_Block]) -> Sequence[_Block]:
    """A caption may be a label, a title and a line of units, each a paragraph of its own."""
    labels = (n for n, block in enumerate(before[:3]) if block.is_caption and label_of(block.text))
    start = next(labels, 0 if before and before[0].is_caption else None)
    if start is None:
        return ()
    between = before[:start]
    if any(len(block.text) > _LONGEST_TITLE and block.role != "caption" for block in between):
        return ()
    return before[start::-1]


def _caption_below(after: Sequence[_Block]) -> Sequence[_Block]:
    if not (after and after[0].is_caption and after[0].role != "heading"):
        return ()
    return after[:2] if after[0].text.rstrip(".:") == label_of(after[0].text) else after[:1]


def _ends_in_caption(after: Sequence[_Block]) -> bool:
    """Whether the caption below a table is also right above the next."""
    return bool(after) and any(block is after[0] for block in _caption_above(after[::-1]))


def _take_caption(before: Sequence[_Block], after: Sequence[_Block]) -> str:
    titles = [b for b in before[:1] if b.role == "emphasis" and not b.is_taken]
    blocks = _caption_above(before) or _caption_below(after) or titles
    for block in blocks:
        block.is_taken = True
    caption = " ".join(block.text for block in blocks)
    if prefix := _PANDOC_CAPTION.match(caption):
        return _PANDOC_ATTRIBUTES.sub("", caption[prefix.end() :])
    return caption


def _take_notes(after: Sequence[_Block], is_whole_page: bool) -> list[str]:
    free = [block for block in after if not block.is_taken]
    if len(free) > 1 and free[0].role == "text" and free[1].role == "note":
        free = free[not is_note(free[0].text) :]  # A link such as "Open in a new tab".
    if is_whole_page and all(block.role != "heading" for block in free):
        notes = free
    else:
        notes = list(takewhile(_is_note, free))
    for block in notes:
        block.is_taken = True
    return [block.text for block in notes]


def _is_note(block: _Block) -> bool:
    return block.role == "note" or (block.role != "heading" and is_note(block.text))


class _Flow(Content):
    """Cuts content into blocks, and reads on through the tables that only lay out the page."""

    def __init__(self, body: Element, is_data: Callable[[Element], bool]) -> None:
        self.blocks: list[_Block] = []
        self._is_data = is_data
        self._role: Role = "text"
        self._allowance = limits.Allowance()
        super().__init__(body)
        self._end_block()

    def _visit(self, element: Element, bold: bool, italic: bool) -> None:
        tag = element.tag
        if tag in ("head", "nav") or (element.keys() and _is_passed_over(element)):
            return
        if tag not in _CONTAINERS:
            super()._visit(element, bold, italic)
            return
        self._end_block(unless_only_a_mark=tag == "p")
        if tag == "table" and self._is_data(element):
            table = read_table(element, self._allowance)
            if any(map(any, table.grid.rows)) or any(table.nested()):
                self.blocks.append(_Block("table", table=table))
            return
        outer = self._role
        self._role = _role_of(element) or outer
        self._enter(element, bold, italic)
        self._end_block()
        self._role = outer

    def _end_block(self, unless_only_a_mark: bool = False) -> None:
        text = prose(self.raw)
        if unless_only_a_mark and len(text) == 1:
            return
        if text:
            stands_out = self._role == "text" and self.bold and len(text) <= _LONGEST_TITLE
            self.blocks.append(_Block("emphasis" if stands_out else self._role, text))
        self._pieces.clear()
        self.bold = True


def _is_passed_over(element: Element) -> bool:
    if element.get("role") == "tabpanel":  # One click away, not hidden.
        element.attrib.clear()
    return is_hidden(element) or is_navigation(element)


def _role_of(element: Element) -> Role | None:
    names = element.get("class", "")
    if element.tag == "figcaption":
        figure = element.getparent()
        return "caption" if figure is not None and figure.find(".//table") is not None else None
    if names and _CAPTION_CLASS.search(names):
        return "caption"
    if names and _NOTE_CLASS.search(names) and element.find(".//table") is None:
        return "note"
    return "heading" if element.tag in _HEADINGS else None
