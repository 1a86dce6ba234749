"""A search engine for tables."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tabsearch.errors import TabsearchError
    from tabsearch.indexer.reading import read_tables
    from tabsearch.search.hits import Hit
    from tabsearch.search.index import Index
    from tabsearch.table import Table

__all__ = ["Hit", "Index", "Table", "TabsearchError", "read_tables"]

_HOMES = {
    "Hit": "search.hits",
    "Index": "search.index",
    "Table": "table",
    "TabsearchError": "errors",
    "read_tables": "indexer.reading",
}


def __getattr__(name: str) -> object:
    """Imports on first use, so that the command line starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'tabsearch' has no attribute {name!r}")
    return getattr(import_module(f"tabsearch.{_HOMES[name]}"), name)
