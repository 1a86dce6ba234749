"""From files to raw tables: everything that is seen, with headers not yet told from data."""

from tabsearch.indexer.readers.containers import is_supported, split_file
from tabsearch.indexer.readers.formats import read_part
from tabsearch.indexer.readers.part import Part

# Raise it when any reader's result changes: files are then read again.
READER_VERSION = 1

__all__ = ["READER_VERSION", "Part", "is_supported", "read_part", "split_file"]
