"""Brings an index's files into the system's cache."""

from contextlib import suppress
from pathlib import Path

from tabsearch.store.records import CATALOG_FILE

_MOST_BYTES = 4_000_000_000


def preload(folder: Path) -> None:
    """A query touches a thousand scattered pages, and takes twice as long if they are on disk."""
    files = [*folder.glob("words/*"), *folder.glob("vectors/*/*/segments/**/*")]
    buffer, done = bytearray(1 << 20), 0
    for file in [*files, folder / CATALOG_FILE]:
        # A writer may delete a file at any time, and some of these are folders.
        with suppress(OSError), file.open("rb", buffering=0) as stream:
            while done < _MOST_BYTES and (size := stream.readinto(buffer)):
                done += size
