"""The SQLite file: its tables, and a connection that threads share."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from tabsearch.store.embedded.failures import failures

_BUSY_SECONDS = 600
_SCHEMA = """
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE files (name TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE sources (
    root TEXT, path TEXT, live TEXT, pending TEXT, record TEXT NOT NULL, PRIMARY KEY (root, path)
);
CREATE INDEX sources_by_live ON sources (live);
CREATE TABLE outcomes (
    revision TEXT, part INTEGER, tables INTEGER, problems TEXT, PRIMARY KEY (revision, part)
) WITHOUT ROWID;
CREATE TABLE tables (
    key TEXT UNIQUE, id TEXT, root TEXT, path TEXT, revision TEXT, caption TEXT,
    height INTEGER, width INTEGER, blocks INTEGER
);
CREATE INDEX revisions_by_key ON tables (key, revision);
CREATE INDEX tables_by_id ON tables (id);
CREATE INDEX tables_by_revision ON tables (revision);
CREATE TABLE documents (
    number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, revision TEXT,
    sketch BLOB, entities TEXT, body BLOB
);
CREATE INDEX keys_by_number ON documents (number, key);
CREATE INDEX documents_by_revision ON documents (revision);
CREATE TABLE mentions (
    entity TEXT, column_key TEXT, revision TEXT, PRIMARY KEY (entity, column_key)
) WITHOUT ROWID;
COMMIT;
"""

# Stands for a list of values of any length, passed with `values`.
EACH = "(SELECT value FROM json_each(?))"


def values(items: Iterable[str | int]) -> str:
    return orjson.dumps(list(items)).decode()


class Database:
    def __init__(self, path: Path) -> None:
        self._folder = path.parent
        # Readers have a connection of their own, so that they never wait for a write.
        self._reader, self._writer = _connect(path), _connect(path)
        self._reading, self._writing = threading.Lock(), threading.Lock()
        if not self._reader.execute("SELECT 1 FROM sqlite_master").fetchone():
            self._writer.executescript(_SCHEMA)

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        with failures(self._folder), self._reading:
            return self._reader.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with failures(self._folder), self._writing, self._writer:
            yield self._writer

    def close(self) -> None:
        self._reader.close()
        self._writer.close()


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, check_same_thread=False)
    connection.execute("PRAGMA cache_size = -65536")  # 64 MB
    return connection
