"""Turns the engines' exceptions into one that names the index."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tabsearch.errors import StoreError, TabsearchError


@contextmanager
def failures(folder: Path, advice: str = "") -> Iterator[None]:
    try:
        yield
    except TabsearchError:
        raise
    except Exception as error:  # Qdrant Edge raises a bare Exception, and tantivy a ValueError.
        raise StoreError(f"Cannot use the index at {folder}: {error}. {advice}".strip()) from error
