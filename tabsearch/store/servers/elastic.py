"""Requests to Elasticsearch or OpenSearch. None gives a partial answer without raising."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

import orjson

from tabsearch.settings import Settings
from tabsearch.store.chunking import chunks, chunks_by_size
from tabsearch.store.servers.clients import Json, connect, server_name
from tabsearch.store.servers.failures import BRIEFLY, failure, persist

PAGE = 2000  # A search gives at most 10,000 hits.

_BULK_BYTES = 8_000_000
_GET_BATCH = 500
_ALREADY_SO = {"create": 409, "delete": 404}

Action = tuple[Literal["create", "index", "delete"], str, Json | None]  # With an id and a record.


class Elastic:
    """Indices go by their short names, to which it adds the namespace."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.name = settings, server_name(settings)
        self._client = persist(lambda: connect(settings), BRIEFLY)

    def path(self, indices: str, rest: str = "") -> str:
        names = (f"{self.settings.namespace}-{index}" for index in indices.split())
        return f"/{','.join(names)}{rest}"

    def request(
        self,
        method: str,
        path: str,
        body: Json | bytes | None = None,
        *,
        params: dict[str, str] | None = None,
        tolerate: Sequence[int] = (),
        seconds: float = BRIEFLY,
    ) -> Any:
        """The reply, or None if its status is one to tolerate."""

        def attempt() -> Any:
            status, reply = self._client.send(method, path, params or {}, body)
            if status in tolerate:
                return None
            self._check(reply, status)
            return reply

        return persist(attempt, seconds)

    def _check(self, reply: Any, status: int = 200) -> None:
        """A reply is 200 even when shards, or the searches or reads within it, have failed."""
        if status >= 300 or "error" in reply:
            raise failure(self.name, status if status >= 300 else 503, _reason(reply))
        shards = reply.get("_shards", {})
        # A search does not count a shard that is away as failed.
        is_partial = "hits" in reply and shards["successful"] < shards["total"]
        if is_partial or shards.get("failed") or reply.get("timed_out"):
            raise failure(self.name, 503, f"some shards did not answer: {shards}")
        for inner in reply.get("responses") or reply.get("docs") or ():
            self._check(inner, inner.get("status", 200))

    def get(self, index: str, ids: Iterable[str], *fields: str) -> dict[str, Json]:
        """The records that exist, or some of their fields. It needs no refresh."""
        params = {"_source_includes": ",".join(fields)} if fields else {}
        found = {}
        for some in chunks(ids, _GET_BATCH):
            reply = self.request("POST", self.path(index, "/_mget"), {"ids": some}, params=params)
            found.update({doc["_id"]: doc["_source"] for doc in reply["docs"] if doc["found"]})
        return found

    def search(self, index: str, body: Json) -> list[Json]:
        body = {"track_total_hits": False, **body}
        params = {"allow_partial_search_results": "false"}
        reply = self.request("POST", self.path(index, "/_search"), body, params=params)
        return reply["hits"]["hits"]

    def hits(self, index: str, body: Json, limit: int | None = None) -> Iterator[Json]:
        """Any number of them, a page at a time. No two records may be equal in the body's sort."""
        body = dict(body)
        while size := PAGE if limit is None else min(PAGE, limit):
            page = self.search(index, body | {"size": size})
            yield from page
            if len(page) < size:
                return
            body["search_after"] = page[-1]["sort"]
            limit = limit and limit - size

    def counts(self, index: str, queries: Sequence[Json]) -> list[int]:
        """In one round trip. The server caches each count until the index changes."""
        if not queries:
            return []
        searches = ({"size": 0, "track_total_hits": True, "query": query} for query in queries)
        body = b"".join(_line({}) + _line(search) for search in searches)
        reply = self.request("POST", self.path(index, "/_msearch"), body)
        return [each["hits"]["total"]["value"] for each in reply["responses"]]

    def bulk(self, index: str, actions: Iterable[Action], refresh: bool = False) -> None:
        """With `refresh`, searches see the writes when it returns."""
        lines = (
            _line({verb: {"_id": id}}) + (b"" if record is None else _line(record))
            for verb, id, record in actions
        )
        is_written = False
        for batch in chunks_by_size(lines, len, _BULK_BYTES):
            self._write(index, batch)
            is_written = True
        if refresh and is_written:
            self.refresh(index)

    def _write(self, index: str, lines: list[bytes]) -> None:
        def attempt() -> None:
            """Leaves only the items that failed for the next attempt."""
            reply = self.request("POST", self.path(index, "/_bulk"), b"".join(lines), seconds=0)
            failed = [
                (line, result)
                for line, item in zip(lines, reply["items"], strict=True)
                for verb, result in item.items()
                if result["status"] >= 300 and result["status"] != _ALREADY_SO.get(verb)
            ]
            lines[:] = [line for line, _ in failed]
            if failed:
                first = failed[0][1]
                raise failure(self.name, first["status"], _reason(first))

        persist(attempt, self.settings.retry_seconds)

    def refresh(self, indices: str) -> None:
        self.request("POST", self.path(indices, "/_refresh"), seconds=self.settings.retry_seconds)

    def close(self) -> None:
        self._client.close()


def _line(value: Json) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)


def _reason(reply: Any) -> object:
    error = reply.get("error", reply) if isinstance(reply, dict) else reply
    if not isinstance(error, dict) or "type" not in error:
        return error
    cause = (error.get("root_cause") or [error])[0]
    return f"{cause['type']}: {cause.get('reason')}"
