"""The routes that search."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import anyio
import fastapi
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from tabsearch.errors import UsageError
from tabsearch.search.api import limits
from tabsearch.search.api.bodies import FILE_BODY, refuse_forms
from tabsearch.search.api.children import in_child
from tabsearch.search.api.examples import Example, read_example
from tabsearch.search.api.models import FileSearchRequest, SearchReply, SearchRequest
from tabsearch.search.api.rendering import load_block, render_example, render_hits
from tabsearch.search.api.replies import json_reply
from tabsearch.search.example import find_entry
from tabsearch.search.index import Index
from tabsearch.search.query import Query

_READING_PROCESSES = 2


def search_routes(index: Index) -> APIRouter:
    router, lane = APIRouter(), anyio.CapacityLimiter(_READING_PROCESSES)

    async def read(name: str, data: bytes, number: int) -> Example:
        with TemporaryDirectory() as scratch:  # Made here, since the child may be killed.
            work = partial(read_example, name, data, number, index.settings, Path(scratch))
            return await in_child(work, lane, limits.MAX_EXAMPLE_SECONDS)

    @router.post("/search", response_model=SearchReply)
    async def search(asked: SearchRequest) -> Response:
        """Find tables, columns or entities."""
        example = None
        if asked.html is not None:
            if (asked.text, asked.table, asked.entity) != (None, None, None):
                raise UsageError("Give only one of text, table, html and entity.")
            # The byte-order mark overrules a charset that the document names.
            data = asked.html.encode("utf-8-sig", errors="replace")
            example = await read("example.html", data, asked.number)
        query = asked.query(example.table if example else asked.table)
        return await run_in_threadpool(_answer, index, query, example, asked.render)

    @router.post("/search/file", response_model=SearchReply, openapi_extra=FILE_BODY)
    async def search_by_file(
        request: Request, asked: Annotated[FileSearchRequest, fastapi.Query()]
    ) -> Response:
        """Find tables or columns like those of a file. The file is not kept."""
        refuse_forms(request)
        example = await read(asked.name, await request.body(), asked.number)
        query = asked.query(example.table)
        return await run_in_threadpool(_answer, index, query, example, asked.render)

    return router


def _answer(index: Index, query: Query, example: Example | None, render: bool) -> Response:
    hits = index.run(query)
    if not render:
        return json_reply({"hits": [hit.to_dict() for hit in hits]})
    view, shown = index.stores.view(), None
    if example:
        shown = render_example(example, example.table.grid.height)
    elif isinstance(query.table, str):
        entry = find_entry(view, query.table)
        shown = render_example(Example(load_block(view, entry, 0).table), entry.height)
    return json_reply({"hits": render_hits(view, hits), "example": shown})
