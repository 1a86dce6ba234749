"""Errors that name the index, and checks for the two that its engines do not survive well."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tabsearch.errors import StoreError, TabsearchError

_MEGABYTE = 1_000_000
_RESERVE = 100 * _MEGABYTE  # For the engines' logs and merges, and so that `remove` still works.


@contextmanager
def failures(folder: Path, advice: str = "") -> Iterator[None]:
    try:
        yield
    except (TabsearchError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    # Qdrant Edge raises a bare Exception, tantivy a ValueError, and a panic in either is neither.
    except BaseException as error:
        with suppress(OSError):
            require_room(folder)  # On a full disk, SQLite may say only "disk I/O error".
        raise StoreError(f"Cannot use the index at {folder}: {error}. {advice}".strip()) from error


def require_room(folder: Path, size: int = 0) -> None:
    """A shard is a mapped sparse file, so on a full disk a write to it would kill the process."""
    free, needed = shutil.disk_usage(folder).free, size + _RESERVE
    if free < needed:
        raise StoreError(
            f"The disk that holds {folder} is full: {free // _MEGABYTE:,} MB are free, and "
            f"{needed // _MEGABYTE:,} MB are needed. Make room, and run the command again."
        )


def require_writable(folder: Path) -> None:
    if not os.access(folder, os.W_OK):
        raise StoreError(
            f"The index at {folder} is read-only. Even a query writes locks and logs there, "
            "so get the right to write, or use a copy."
        )
