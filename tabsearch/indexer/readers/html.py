"""Web pages."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lxml import etree

from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.element_table import read_table
from tabsearch.indexer.readers.element_text import text_of
from tabsearch.indexer.readers.part import Part
from tabsearch.table import Context, Table

if TYPE_CHECKING:
    from lxml.etree import _Element as Element


def read(part: Part) -> list[Table]:
    from tabsearch.indexer.readers.decoding import decode

    return page_tables(parse_page(decode(part.data)))


def parse_page(text: str) -> Element:
    limits.require_size(len(text), limits.MAX_MARKUP_BYTES, "HTML")
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    return etree.fromstring(text.encode(errors="replace"), parser)


def page_tables(page: Element) -> list[Table]:
    tables = []
    for element in page.xpath("//table[not(ancestor::table)]"):  # type: ignore[union-attr]
        table = read_table(element)  # type: ignore[arg-type]
        table.context = Context(text_of(page.find(".//title")), text_of(page.find(".//h2")))
        table.notes = [text_of(p) for p in element.itersiblings("p")]  # type: ignore[union-attr]
        tables.append(table)
    return tables
