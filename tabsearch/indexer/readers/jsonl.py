"""One record of a JSON Lines file: {"id", "html"}, or a Web Data Commons table."""

import json
from dataclasses import replace

from tabsearch.errors import UnreadableError
from tabsearch.indexer.readers import limits, wdc
from tabsearch.indexer.readers.display import collapse
from tabsearch.indexer.readers.element_table import read_table
from tabsearch.indexer.readers.flow import tables_in_flow
from tabsearch.indexer.readers.html import context_of, parse_page
from tabsearch.indexer.readers.page_furniture import is_layout
from tabsearch.indexer.readers.part import Part
from tabsearch.table import Table


def read(part: Part) -> list[Table]:
    limits.require_size(len(part.data), limits.MAX_MARKUP_BYTES, "JSON")
    record = json.loads(part.data)
    if wdc.is_table(record):
        return wdc.read_record(record)
    if not (isinstance(record, dict) and isinstance(record.get("html"), str)):
        raise UnreadableError('the record has no "html" text')
    if not isinstance(record.get("id"), str | int) or not collapse(str(record["id"])):
        raise UnreadableError('the record has no "id"')
    table = main_table(record["html"])
    if table is None:
        raise UnreadableError('the record\'s "html" holds no table')
    table.id = str(record["id"]).encode(errors="replace").decode()
    return [table]


def main_table(html: str) -> Table | None:
    """The largest data table of a page that is known to be about one table."""
    page = parse_page(html)
    elements = list(page.iter("table"))
    data = {table for table in elements if len(elements) > 1 and not is_layout(table)}
    wanted = data or set(elements)
    tables = tables_in_flow(page, context_of(page), is_data=wanted.__contains__)
    if not tables and elements:  # It is empty, hidden or marked as navigation.
        elements[0].attrib.clear()
        table = read_table(elements[0], limits.Allowance())
        return replace(table, context=context_of(page))
    return max(tables, key=lambda table: table.grid.height * table.grid.width, default=None)
