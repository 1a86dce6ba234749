"""JSON files: a CORD-19 article, or Web Data Commons tables alone, in a list or one a line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tabsearch.errors import UnsupportedError
from tabsearch.indexer.readers import limits, wdc
from tabsearch.indexer.readers.decoding import decode
from tabsearch.indexer.readers.part import Part
from tabsearch.table import Table

_VALUE_START = re.compile(r"[^\s\x1a]")


def read(part: Part) -> list[Table]:
    limits.require_size(len(part.data), limits.MAX_MARKUP_BYTES, "JSON")
    tables = []
    for record in _records(decode(part.data)):
        if isinstance(record, dict) and "ref_entries" in record:
            from tabsearch.indexer.readers.cord19 import read_article  # It loads pydantic.

            tables += read_article(record)
        elif wdc.is_table(record):
            tables += wdc.read_record(record)
        else:
            raise UnsupportedError("this JSON is neither a CORD-19 article nor a WDC table")
    return tables


def _records(text: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(strict=False), 0
    while start := _VALUE_START.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        yield from value if isinstance(value, list) else [value]
