"""The catalog in one folder: records in SQLite, words in tantivy."""

from collections.abc import Collection as Many
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from tabsearch.errors import NotFoundError
from tabsearch.store.embedded.database import EACH, Database, values
from tabsearch.store.embedded.failures import failures, require_room, require_writable
from tabsearch.store.embedded.locks import file_lock, wait_for
from tabsearch.store.embedded.words import WordIndex
from tabsearch.store.protocols import MAX_HOLDERS
from tabsearch.store.records import CATALOG_FILE, Entry, Outcome, Source, StoredTable, WordField

_IS_VISIBLE = "EXISTS (SELECT 1 FROM sources WHERE live = revision)"
_SCAN_PAGE = 1000


class EmbeddedCatalog:
    def __init__(self, folder: Path, create: bool) -> None:
        self._folder = folder
        if not create and not (folder / CATALOG_FILE).exists():
            raise NotFoundError(f"No index at {folder}. Make one with `tabsearch index PATH`.")
        with failures(folder):
            folder.mkdir(parents=True, exist_ok=True)
            require_writable(folder)
            # An index is whole before the file that marks it as one appears.
            with file_lock(folder / "create.lock"):
                is_new = not (folder / CATALOG_FILE).exists()
                if is_new:
                    require_room(folder)
                self._words = WordIndex(folder / "words", create=is_new)
                self._database = Database(folder / CATALOG_FILE)

    @contextmanager
    def writing(self) -> Iterator[None]:
        lock = file_lock(self._folder / "write.lock")
        with failures(self._folder):
            wait_for(lock)
        try:
            yield
            with failures(self._folder):
                self._words.finish_merging()
        finally:
            self._words.stop_writing()
            lock.release()

    def read_file(self, name: str) -> bytes | None:
        rows = self._database.rows("SELECT data FROM files WHERE name = ?", name)
        return rows[0][0] if rows else None

    def write_file(self, name: str, data: bytes | None) -> None:
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM files WHERE name = ?", (name,))
            if data is not None:
                sql.execute("INSERT INTO files VALUES (?, ?)", (name, data))

    def sources(self, names: Many[tuple[str, str]] | None = None) -> list[Source]:
        if names is None:
            rows = self._database.rows("SELECT record FROM sources ORDER BY root, path")
        else:
            sql = "SELECT record FROM sources WHERE root = ? AND path = ?"
            rows = [row for name in sorted(set(names)) for row in self._database.rows(sql, *name)]
        return [Source.model_validate_json(record) for (record,) in rows]

    def put_sources(self, sources: Sequence[Source]) -> None:
        with self._database.transaction() as sql:
            for source in sources:
                name = (source.root, source.path)
                sql.execute("DELETE FROM sources WHERE root = ? AND path = ?", name)
                if not source.is_gone:
                    revisions = [each and each.id for each in (source.live, source.pending)]
                    row = (*name, *revisions, source.model_dump_json())
                    sql.execute("INSERT INTO sources VALUES (?, ?, ?, ?, ?)", row)

    def add(self, tables: Sequence[StoredTable]) -> None:
        documents = [(table.entry, document) for table in tables for document in table.documents]
        require_room(self._folder, 2 * sum(len(d.sketch) + len(d.body) for _, d in documents))
        keys = values(table.entry.key for table in tables)
        repeats = self._database.rows(f"SELECT key FROM tables WHERE key IN {EACH}", keys)
        with self._database.transaction() as sql:
            sql.executemany(
                "INSERT OR IGNORE INTO tables VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (table.entry for table in tables),
            )
            sql.executemany(
                "INSERT OR IGNORE INTO documents VALUES (NULL, ?, ?, ?, ?, ?)",
                ((d.key, e.revision, d.sketch, values(d.entities), d.body) for e, d in documents),
            )
            sql.executemany(
                "INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)",
                sorted((name, d.key, e.revision) for e, d in documents for name in d.entities),
            )
        numbers = self._documents("number", [document.key for _, document in documents])
        with failures(self._folder):
            numbered = ((numbers[document.key], entry, document) for entry, document in documents)
            self._words.add(numbered, replacing=[key for (key,) in repeats])

    def finish(self, outcomes: Sequence[Outcome]) -> None:
        with self._database.transaction() as sql:
            sql.executemany(
                "INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?)",
                ((*outcome[:3], values(outcome.problems)) for outcome in outcomes),
            )

    def outcomes(self, revision: str) -> list[Outcome]:
        sql = "SELECT part, tables, problems FROM outcomes WHERE revision = ? ORDER BY part"
        rows = self._database.rows(sql, revision)
        return [Outcome(revision, part, tables, orjson.loads(text)) for part, tables, text in rows]

    def drop(self, revisions: Many[str]) -> None:
        with failures(self._folder):
            self._words.drop(revisions)
        with self._database.transaction() as sql:
            sql.execute(
                f"""DELETE FROM mentions WHERE (entity, column_key) IN (
                    SELECT name.value, documents.key FROM documents, json_each(entities) AS name
                    WHERE revision IN {EACH})""",
                (values(revisions),),
            )
            for name in ("documents", "tables", "outcomes"):
                sql.execute(f"DELETE FROM {name} WHERE revision IN {EACH}", (values(revisions),))

    def scan(self, revisions: Many[str]) -> Iterator[Entry]:
        sql = f"SELECT rowid FROM tables WHERE revision IN {EACH}"
        numbers = [number for (number,) in self._database.rows(sql, values(revisions))]
        for start in range(0, len(numbers), _SCAN_PAGE):
            yield from self._entries(
                f"rowid IN {EACH}", values(numbers[start : start + _SCAN_PAGE])
            )

    def claimants(self, ids: Many[str]) -> list[Entry]:
        is_current = """EXISTS (SELECT 1 FROM sources WHERE sources.root = tables.root
            AND sources.path = tables.path AND revision IN (live, pending))"""
        return self._entries(f"id IN {EACH} AND {is_current}", values(ids))

    def entries(self, keys: Many[str]) -> dict[str, Entry]:
        found = self._entries(f"key IN {EACH} AND {_IS_VISIBLE}", values(keys))
        return {entry.key: entry for entry in found}

    def visible(self, keys: Many[str]) -> set[str]:
        sql = f"""SELECT json_group_array(key) FROM tables INDEXED BY revisions_by_key
                  WHERE key IN {EACH} AND {_IS_VISIBLE}"""
        return set(orjson.loads(self._database.rows(sql, values(keys))[0][0]))

    def find(self, id_prefix: str, limit: int) -> list[Entry]:
        condition = f"id BETWEEN ? AND ? AND {_IS_VISIBLE} ORDER BY id LIMIT ?"
        return self._entries(condition, id_prefix, id_prefix + "\U0010ffff", limit)

    def _entries(self, condition: str, *parameters: object) -> list[Entry]:
        rows = self._database.rows(f"SELECT * FROM tables WHERE {condition}", *parameters)
        return [Entry(*row) for row in rows]

    def sketches(self, keys: Many[str]) -> dict[str, bytes]:
        return self._documents("sketch", keys)

    def bodies(self, keys: Many[str]) -> dict[str, bytes]:
        return self._documents("body", keys)

    def entities(self, keys: Many[str]) -> dict[str, list[str]]:
        return {key: orjson.loads(text) for key, text in self._documents("entities", keys).items()}

    def _documents(self, column: str, keys: Many[str]) -> dict[str, Any]:
        sql = f"SELECT key, {column} FROM documents WHERE key IN {EACH}"
        return dict(self._database.rows(sql, values(keys)))

    def holders(self, entities: Many[str]) -> dict[str, list[str]]:
        sql = f"""SELECT name.value, (SELECT group_concat(column_key) FROM (
                      SELECT column_key FROM mentions WHERE entity = name.value AND {_IS_VISIBLE}
                      ORDER BY column_key LIMIT {MAX_HOLDERS}))
                  FROM json_each(?) AS name"""
        rows = self._database.rows(sql, values(entities))
        return {entity: sorted(keys.split(",")) if keys else [] for entity, keys in rows}

    def search(
        self, field: WordField, terms: Sequence[str], limit: int, among: Many[str] | None = None
    ) -> list[str]:
        with failures(self._folder):
            return list(self._keys(self._words.search(field, terms, limit, among)).values())

    def overlap(
        self, field: WordField, terms: Many[str], limit: int, among: Many[str] | None = None
    ) -> dict[str, int]:
        with failures(self._folder):
            counts = self._words.overlap(field, terms, limit, among)
        return {key: round(counts[number]) for number, key in self._keys(counts).items()}

    def select(self, field: WordField, groups: Sequence[Many[str]]) -> list[str]:
        with failures(self._folder):
            return list(self._keys(self._words.select(field, groups)).values())

    def _keys(self, numbers: Many[int]) -> dict[int, str]:
        # The index is small, while the table has a page for each row or two.
        sql = f"SELECT number, key FROM documents INDEXED BY keys_by_number WHERE number IN {EACH}"
        keys = dict(self._database.rows(sql, values(numbers)))
        return {number: keys[number] for number in numbers if number in keys}

    def frequencies(self, field: WordField, terms: Sequence[str]) -> list[int]:
        with failures(self._folder):
            return self._words.frequencies(field, terms)

    def close(self) -> None:
        self._database.close()
