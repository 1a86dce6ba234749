"""Tells data tables from the tables that lay out a page or lead to other pages."""

from __future__ import annotations

import re
from itertools import islice
from typing import TYPE_CHECKING

from tabsearch.indexer.readers.element_table import own_cells, own_rows
from tabsearch.indexer.readers.element_text import text_of

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_NAVIGATION_CLASSES = {"navbox", "navbox-inner", "vertical-navbox", "toc", "pagination"}
# On a <div> or <body> these name parts of a page that may well hold data.
_NAVIGATION_TABLE = re.compile(
    r"(?<![\w-])(?:nav\w*|menu\w*|sidebar|[a-z]?mbox\S*|succession-box|pager)(?![\w-])", re.I
)
_PAGE_PARTS = ("h1", "h2", "h3", "nav", "form", "iframe")
_SAMPLED_ROWS = 30
_LONGEST_VALUE = 120


def is_navigation(element: Element) -> bool:
    names = element.get("class", "")
    return (
        element.get("role") == "navigation"
        or not _NAVIGATION_CLASSES.isdisjoint(names.split())
        or (element.tag == "table" and bool(_NAVIGATION_TABLE.search(names)))
    )


def is_layout(table: Element) -> bool:
    if table.get("role") in ("presentation", "none"):
        return True
    if next(table.iterchildren("caption", "thead"), None) is not None:
        return False
    rows = [cells for row in islice(own_rows(table), _SAMPLED_ROWS) if (cells := [*own_cells(row)])]
    cells = [cell for row in rows for cell in row]
    holders = {cell for cell in cells if cell.find(".//table") is not None}
    if len(rows) > 1 and any(cell.tag == "th" and cell not in holders for cell in cells):
        return False
    texts = {cell: text for cell in cells if cell not in holders and (text := text_of(cell))}
    values = {cell for cell, text in texts.items() if _is_value(cell, text)}
    if holders:
        return len(values) < 3 * len(holders) or not any(_count(row, values) > 1 for row in rows)
    if _only_leads_elsewhere(texts):
        return True
    if max(map(len, rows), default=0) == 1:
        return len(values) < 3 or len(values) < len(texts)
    pairs = sum(_count(row, set(texts)) > 1 for row in rows)
    return pairs == 0 or len(rows) < 2 or (pairs < 3 and any(map(_holds_page_part, cells)))


def _count(row: list[Element], wanted: set[Element]) -> int:
    return sum(cell in wanted for cell in row)


def _is_value(cell: Element, text: str) -> bool:
    is_menu = len(cell.findall(".//a")) > 2
    return len(text) <= _LONGEST_VALUE and not is_menu and not _holds_page_part(cell)


def _holds_page_part(cell: Element) -> bool:
    return next(cell.iter(*_PAGE_PARTS), None) is not None


def _only_leads_elsewhere(texts: dict[Element, str]) -> bool:
    """Whether nearly every cell is nothing but links."""
    links = sum(
        sum(len(text_of(link)) for link in cell.iter("a") if link.get("href")) >= 0.7 * len(text)
        for cell, text in texts.items()
    )
    return links >= 0.85 * len(texts)
