"""The routes that show what the index holds."""

from functools import partial
from typing import Annotated, Literal

import anyio
import orjson
from fastapi import APIRouter, Query, Response
from fastapi.concurrency import run_in_threadpool

from tabsearch.errors import NotFoundError, UsageError
from tabsearch.search.api.children import in_child
from tabsearch.search.api.models import SourceReply, SourcesReply, TableReply
from tabsearch.search.api.rendering import describe_page
from tabsearch.search.api.replies import json_reply
from tabsearch.search.index import Index, Status
from tabsearch.search.paging import PagedTable
from tabsearch.settings import Settings
from tabsearch.store.records import COLLECTIONS, FORMAT_VERSION
from tabsearch.table.export import FORMATS
from tabsearch.table.record import describe

Format = Literal["json", "html", "csv", "markdown", "tidy"]

_MEDIA_TYPES = {
    "json": "application/json",
    "html": "text/html",
    "csv": "text/csv",
    "markdown": "text/markdown",
    "tidy": "text/csv",
}
_BLOCKS_WRITTEN_IN_PROCESS = 5
_MAX_SOURCES_LISTED = 10_000


def view_routes(index: Index) -> APIRouter:
    router, lane = APIRouter(), anyio.CapacityLimiter(1)

    @router.get(
        "/tables/{id:path}",
        response_model=TableReply,
        responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
    )
    async def get_table(
        id: str,
        format: Format = "json",
        row: Annotated[int | None, Query(ge=0, description="Only the page of this row.")] = None,
    ) -> Response:
        """A table, by its id or the start of it."""
        table = await run_in_threadpool(lambda: PagedTable(index.stores.view(), id))
        if row is not None:
            if format != "json":
                raise UsageError("Only JSON comes in pages: leave out `row` or `format`.")
            return json_reply(await run_in_threadpool(describe_page, table, row))
        entry = table.entry
        if entry.blocks <= _BLOCKS_WRITTEN_IN_PROCESS:
            body = await run_in_threadpool(_write, index, entry.id, format)
        else:
            body = await in_child(partial(_open_and_write, index.settings, entry.id, format), lane)
        return Response(body, media_type=_MEDIA_TYPES[format])

    @router.get("/sources")
    def list_sources(
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Annotated[int, Query(ge=1, le=_MAX_SOURCES_LISTED)] = 1000,
    ) -> SourcesReply:
        """The indexed files."""
        sources = live_sources(index)
        return SourcesReply(total=len(sources), sources=sources[offset : offset + limit])

    @router.get("/status")
    def get_status() -> Status:
        """What the index holds, and what made it."""
        try:
            return index.status()
        except NotFoundError:
            return Status(
                0, 0, dict.fromkeys(COLLECTIONS, 0), [], [], {}, FORMAT_VERSION, "", "", ""
            )

    return router


def live_sources(index: Index) -> list[SourceReply]:
    try:
        # Sources come first, since a root is saved before any source under it.
        sources, manifest = index.stores.catalog().sources(), index.stores.manifest()
    except NotFoundError:
        return []
    return [
        SourceReply(
            source=manifest.locate(source.root, source.path),
            tables=source.live.tables,
            problems=source.live.problems,
        )
        for source in sources
        if source.live and source.root in manifest.roots
    ]


def _write(index: Index, id: str, format: Format) -> bytes:
    table = index.table(id)
    return orjson.dumps(describe(table)) if format == "json" else FORMATS[format](table).encode()


def _open_and_write(settings: Settings, id: str, format: Format) -> bytes:
    with Index(settings=settings) as index:
        return _write(index, id, format)
