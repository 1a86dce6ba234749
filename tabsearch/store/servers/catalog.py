"""The catalog in Elasticsearch or OpenSearch.

A read by key is always current, while a search sees only what a refresh has shown it. The small
indices are refreshed with each write, and the large one, `documents`, before sources change.
"""

from base64 import b64decode, b64encode
from collections.abc import Collection as Many
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import islice

from tabsearch.identity import digest
from tabsearch.settings import Settings
from tabsearch.store.chunking import chunks, slices
from tabsearch.store.protocols import MAX_HOLDERS, MAX_QUERY_TERMS
from tabsearch.store.records import Document, Entry, Outcome, Source, StoredTable, WordField
from tabsearch.store.servers.clients import Json
from tabsearch.store.servers.elastic import PAGE, Action, Elastic
from tabsearch.store.servers.lock import WriteLock
from tabsearch.store.servers.mappings import open_indices

_FILE_PIECE_BYTES = 4_000_000
_MAX_LISTED = 60_000  # A `terms` query takes at most 65,536.
_KEYS_ONLY = {"_source": False, "stored_fields": "_none_", "sort": ["key"]}


class ServerCatalog:
    def __init__(self, settings: Settings, create: bool) -> None:
        self._elastic = Elastic(settings)
        self._lock = WriteLock(self._elastic)
        open_indices(self._elastic, create)

    def writing(self) -> AbstractContextManager[None]:
        return self._lock.hold()

    def _confirm_the_right_to_write(self) -> None:
        self._lock.confirm(self._elastic.settings.retry_seconds)

    def read_file(self, name: str) -> bytes | None:
        head = self._elastic.get("files", [_piece(name, 0)]).get(_piece(name, 0))
        if head is None:
            return None
        ids = [_piece(name, number) for number in range(1, head["pieces"])]
        pieces = [
            head,
            *(piece for id in ids for piece in self._elastic.get("files", [id]).values()),
        ]
        if len(pieces) < head["pieces"]:
            return None  # It is being deleted.
        return b"".join(b64decode(piece["data"]) for piece in pieces)

    def write_file(self, name: str, data: bytes | None) -> None:
        """The first piece makes the file exist, so it is written last and deleted first."""
        self._confirm_the_right_to_write()
        old = self._elastic.get("files", [_piece(name, 0)], "pieces").get(_piece(name, 0), {})
        pieces = [] if data is None else slices(data, _FILE_PIECE_BYTES)
        for number in reversed(range(len(pieces))):
            record = {"pieces": len(pieces), "data": b64encode(pieces[number]).decode()}
            self._elastic.bulk("files", [("index", _piece(name, number), record)])
        surplus = range(len(pieces), old.get("pieces", 0))
        self._elastic.bulk("files", [("delete", _piece(name, number), None) for number in surplus])

    def sources(self, names: Many[tuple[str, str]] | None = None) -> list[Source]:
        if names is None:
            hits = self._elastic.hits("sources", {"sort": ["key"]})
            records: Iterable[Json] = (hit["_source"] for hit in hits)
        else:
            records = self._elastic.get("sources", {_source_key(*name) for name in names}).values()
        return sorted(map(Source.model_validate, records), key=lambda s: (s.root, s.path))

    def put_sources(self, sources: Sequence[Source]) -> None:
        self._elastic.refresh("documents")
        for some in chunks(sources):
            self._confirm_the_right_to_write()
            self._elastic.bulk("sources", map(_source_action, some))
        # Even with no sources, since the last writer may have died before its refresh.
        self._elastic.refresh("sources")

    def add(self, tables: Sequence[StoredTable]) -> None:
        entries: list[Action] = [("create", t.entry.key, t.entry._asdict()) for t in tables]
        self._elastic.bulk("tables", entries, refresh=True)
        self._elastic.bulk(
            "documents", (_document_action(t.entry, d) for t in tables for d in t.documents)
        )

    def finish(self, outcomes: Sequence[Outcome]) -> None:
        keyed = {f"{outcome.revision}/{outcome.part}": outcome for outcome in outcomes}
        actions: list[Action] = [("index", k, {"key": k, **o._asdict()}) for k, o in keyed.items()]
        self._elastic.bulk("outcomes", actions, refresh=True)

    def outcomes(self, revision: str) -> list[Outcome]:
        body = {"query": _any("revision", [revision]), "sort": ["key"]}
        records = (hit["_source"] for hit in self._elastic.hits("outcomes", body))
        return sorted(Outcome(*(record[name] for name in Outcome._fields)) for record in records)

    def drop(self, revisions: Many[str]) -> None:
        """Not with `_delete_by_query`, which on a large revision outlasts any timeout."""
        self._elastic.refresh("documents tables outcomes")
        for index in ("outcomes", "documents", "tables"):
            for keys in chunks(self._keys(index, _any("revision", revisions))):
                self._elastic.bulk(index, [("delete", key, None) for key in keys])
        self._elastic.refresh("documents tables outcomes")

    def scan(self, revisions: Many[str]) -> Iterator[Entry]:
        return self._tables(_any("revision", revisions))

    def claimants(self, ids: Many[str]) -> list[Entry]:
        entries = list(self._tables(_any("id", ids)))
        sources = self.sources({(entry.root, entry.path) for entry in entries})
        current = {revision for source in sources for revision in source.current}
        return [entry for entry in entries if entry.revision in current]

    def entries(self, keys: Many[str]) -> dict[str, Entry]:
        entries = [Entry(**record) for record in self._elastic.get("tables", keys).values()]
        return {entry.key: entry for entry in self._visible(entries)}

    def visible(self, keys: Many[str]) -> set[str]:
        return set(self.entries(keys))

    def find(self, id_prefix: str, limit: int) -> list[Entry]:
        query = {"range": {"id": {"gte": id_prefix, "lte": id_prefix + "\U0010ffff"}}}
        pages = chunks(self._tables(query, order=["id", "key"]), PAGE)
        return list(islice((entry for page in pages for entry in self._visible(page)), limit))

    def _tables(self, query: Json, order: Sequence[str] = ("key",)) -> Iterator[Entry]:
        hits = self._elastic.hits("tables", {"query": query, "sort": list(order)})
        return (Entry(**hit["_source"]) for hit in hits)

    def _visible(self, entries: list[Entry]) -> list[Entry]:
        live = self._live({_source_key(entry.root, entry.path) for entry in entries})
        return [entry for entry in entries if entry.revision in live]

    def _live(self, source_keys: Many[str]) -> set[str]:
        records = self._elastic.get("sources", source_keys, "key", "live.id").values()
        return {record["live"]["id"] for record in records if record.get("live")}

    def sketches(self, keys: Many[str]) -> dict[str, bytes]:
        return self._bytes("sketch", keys)

    def bodies(self, keys: Many[str]) -> dict[str, bytes]:
        return self._bytes("body", keys)

    def _bytes(self, field: str, keys: Many[str]) -> dict[str, bytes]:
        records = self._elastic.get("documents", keys, field)
        return {key: b64decode(record[field]) for key, record in records.items()}

    def entities(self, keys: Many[str]) -> dict[str, list[str]]:
        records = self._elastic.get("documents", keys, "entities")
        return {key: record.get("entities", []) for key, record in records.items()}

    def holders(self, entities: Many[str]) -> dict[str, list[str]]:
        """Walks the columns in key order, and drops an entity from the query once it has enough.

        So one that stands in a million columns costs no more than any other.
        """
        found: dict[str, list[str]] = {entity: [] for entity in entities}
        wanted = set(found)
        body = {**_KEYS_ONLY, "size": PAGE, "docvalue_fields": ["source", "revision", "entities"]}
        while wanted:
            page = self._elastic.search("documents", body | {"query": _any("entities", wanted)})
            live = self._live({hit["fields"]["source"][0] for hit in page})
            for hit in page:
                if hit["fields"]["revision"][0] in live:
                    for entity in wanted.intersection(hit["fields"]["entities"]):
                        found[entity].append(hit["sort"][0])
                        if len(found[entity]) == MAX_HOLDERS:
                            wanted.remove(entity)
            if len(page) < PAGE:
                break
            body["search_after"] = page[-1]["sort"]
        return found

    def search(
        self, field: WordField, terms: Sequence[str], limit: int, among: Many[str] | None = None
    ) -> list[str]:
        return list(self._best([_term(field, term) for term in terms], limit, among))

    def overlap(
        self, field: WordField, terms: Many[str], limit: int, among: Many[str] | None = None
    ) -> dict[str, int]:
        ones = [{"constant_score": {"filter": _term(field, term)}} for term in terms]
        return {key: round(score) for key, score in self._best(ones, limit, among).items()}

    def _best(self, clauses: list[Json], limit: int, among: Many[str] | None) -> dict[str, float]:
        if not clauses:
            return {}
        query = {
            "should": clauses[:MAX_QUERY_TERMS],
            "minimum_should_match": 1,
            "filter": [] if among is None else [_any("table", among)],
        }
        body = {**_KEYS_ONLY, "query": {"bool": query}, "sort": ["_score", "key"]}
        hits = self._elastic.hits("documents", body, limit)
        return {hit["sort"][1]: hit["sort"][0] for hit in hits}

    def select(self, field: WordField, groups: Sequence[Many[str]]) -> list[str]:
        query = {"bool": {"filter": [_any(field, group) for group in groups]}}
        return list(self._keys("documents", query)) if groups else []

    def _keys(self, index: str, query: Json) -> Iterator[str]:
        return (hit["sort"][0] for hit in self._elastic.hits(index, {**_KEYS_ONLY, "query": query}))

    def frequencies(self, field: WordField, terms: Sequence[str]) -> list[int]:
        return self._elastic.counts("documents", [_term(field, term) for term in terms])

    def close(self) -> None:
        self._elastic.close()


def _term(field: str, term: str) -> Json:
    return {"term": {field: term}}


def _any(field: str, values: Iterable[str]) -> Json:
    lists = list(chunks(values, _MAX_LISTED)) or [[]]
    return {"bool": {"should": [{"terms": {field: some}} for some in lists]}}


def _piece(file: str, number: int) -> str:
    return f"{file}#{number}"


def _source_key(root: str, path: str) -> str:
    """A record's id is at most 512 bytes, and a path may be longer."""
    return digest(root, path, size=12)


def _source_action(source: Source) -> Action:
    key = _source_key(source.root, source.path)
    if source.is_gone:
        return "delete", key, None
    return "index", key, {"key": key, **source.model_dump()}


def _document_action(entry: Entry, document: Document) -> Action:
    record: Json = {
        "key": document.key,
        "table": entry.key,
        "source": _source_key(entry.root, entry.path),
        "revision": entry.revision,
        "entities": document.entities,
        "sketch": b64encode(document.sketch).decode(),
        "body": b64encode(document.body).decode(),
    }
    record.update(document.terms.items())
    return "create", document.key, record
