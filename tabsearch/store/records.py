"""What the stores hold. These shapes are the index format: change them with FORMAT_VERSION."""

import os
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import BaseModel

from tabsearch.identity import digest

FORMAT_VERSION = 1
CATALOG_FILE = "catalog.sqlite"

Collection = Literal["tables", "columns", "entities"]
COLLECTIONS: tuple[Collection, ...] = ("tables", "columns", "entities")

# The fields of the word index. A block has `text` and `quantities`; a column has the other two.
WordField = Literal["text", "quantities", "column", "members"]
WORD_FIELDS: tuple[WordField, ...] = ("text", "quantities", "column", "members")


class Generation(BaseModel):
    """One set of vectors, and the model that made them all."""

    name: str
    model: str  # Its fingerprint.
    files: list[str]  # The model's files. The catalog keeps a copy of each.
    backbone: str  # Its name and revision.


class Manifest(BaseModel):
    """What made an index, and where its corpora are now."""

    format: int = FORMAT_VERSION
    generation: Generation | None = None  # None only while the index is being made.
    spare: Generation | None = None  # Being built, or waiting to be swept away.
    typer: str = ""
    roots: dict[str, str] = {}  # Name to folder.

    def locate(self, root: str, path: str) -> str:
        return os.path.join(self.roots[root], path)


class Revision(BaseModel):
    """One reading of one state of a file."""

    id: str
    digest: str  # Of the file's bytes.
    reading: str  # The versions of the readers, the classifier and the typer.
    stamp: str  # Size and times, which spare an unchanged file from being hashed.
    tables: int = 0
    problems: list[str] = []


class Source(BaseModel):
    """A file, as a named root and a path under it.

    Queries see the tables of `live` and no others. All of a source's state is in this one record,
    so that one write swaps the old tables for the new.
    """

    root: str
    path: str
    live: Revision | None = None
    pending: Revision | None = None  # Being written, or left by an interrupted run.
    retired: list[str] = []  # Revisions whose tables have yet to be swept away.
    stale: bool = False  # The vectors of the entities in `live` have yet to be recomputed.

    @property
    def current(self) -> list[str]:
        """The revisions that are live or pending."""
        return [revision.id for revision in (self.live, self.pending) if revision]

    @property
    def is_gone(self) -> bool:
        return not (self.live or self.pending or self.retired)


class Entry(NamedTuple):
    """A stored table, without its cells."""

    key: str  # Of this revision of the table. The stores know it by this; users by `id`.
    id: str
    root: str
    path: str
    revision: str
    caption: str
    height: int
    width: int
    blocks: int

    @property
    def block_keys(self) -> list[str]:
        return [block_key(self.key, number) for number in range(self.blocks)]

    @property
    def column_keys(self) -> list[str]:
        return [column_key(self.key, col) for col in range(self.width)]


@dataclass(slots=True)
class Document:
    """A block of a table's rows, or one of its columns."""

    key: str
    terms: dict[WordField, str]  # Split at spaces and indexed as they are.
    sketch: bytes  # What ranking reads.
    body: bytes  # What is shown.
    entities: list[str] = field(default_factory=list)  # Case-folded.


@dataclass(slots=True)
class StoredTable:
    entry: Entry
    documents: list[Document]


class Outcome(NamedTuple):
    """A part of a file whose writes are all done."""

    revision: str
    part: int
    tables: int
    problems: list[str]


def block_key(table: str, number: int) -> str:
    return f"{table}/{number}"


def column_key(table: str, col: int) -> str:
    return f"{table}#{col}"


def table_of(key: str) -> str:
    """The table's key, from its own, a block's or a column's."""
    return key.replace("#", "/").partition("/")[0]


def split_key(key: str) -> tuple[str, int]:
    """The table's key, and the number of the block or column."""
    table, _, number = key.replace("#", "/").partition("/")
    return table, int(number)


def point_id(key: str) -> int:
    """Qdrant knows a point by a 64-bit number."""
    return int(digest(key, size=8), 16)
