"""Records of {"id", "html"}, one a line."""

import orjson

from tabsearch.errors import UnreadableError
from tabsearch.indexer.readers.html import page_tables, parse_page
from tabsearch.indexer.readers.part import Part
from tabsearch.table import Table


def read(part: Part) -> list[Table]:
    record = orjson.loads(part.data)
    tables = page_tables(parse_page(record["html"]))
    if not tables:
        raise UnreadableError('the record\'s "html" holds no table')
    tables[0].id = str(record["id"])
    return tables[:1]
