"""From files to raw tables: everything that is seen, with headers not yet told from data.

Importing this loads no reader and no format library.
"""

from tabsearch.indexer.readers.dispatch import read_part, split_file
from tabsearch.indexer.readers.formats import is_supported
from tabsearch.indexer.readers.part import Part

# Raise it when any reader's result changes: files are then read again.
READER_VERSION = 2

__all__ = ["READER_VERSION", "Part", "is_supported", "read_part", "split_file"]
