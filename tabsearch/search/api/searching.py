"""The routes that search."""

from typing import Annotated

import fastapi
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from tabsearch.errors import UsageError
from tabsearch.search.api.bodies import FILE_BODY, refuse_forms
from tabsearch.search.api.examples import Example, ExampleReader
from tabsearch.search.api.models import FileSearchRequest, SearchReply, SearchRequest
from tabsearch.search.api.rendering import render_example, render_hits
from tabsearch.search.api.replies import json_reply
from tabsearch.search.index import Index
from tabsearch.search.paging import PagedTable
from tabsearch.search.query import Query


def search_routes(index: Index) -> APIRouter:
    router, reader = APIRouter(), ExampleReader(index.settings)

    @router.post("/search", response_model=SearchReply)
    async def search(asked: SearchRequest) -> Response:
        """Find tables, columns or entities."""
        example = None
        if asked.html is not None:
            if (asked.text, asked.table, asked.entity) != (None, None, None):
                raise UsageError("Give only one of text, table, html and entity.")
            # The byte-order mark overrules a charset that the document names.
            data = asked.html.encode("utf-8-sig", errors="replace")
            example = await reader.read("example.html", data, asked.number)
        query = asked.query(example.table if example else asked.table)
        return await run_in_threadpool(_answer, index, query, example, asked.render)

    @router.post("/search/file", response_model=SearchReply, openapi_extra=FILE_BODY)
    async def search_by_file(
        request: Request, asked: Annotated[FileSearchRequest, fastapi.Query()]
    ) -> Response:
        """Find tables or columns like those of a file. The file is not kept."""
        refuse_forms(request)
        example = await reader.read(asked.name, await request.body(), asked.number)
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
        stored = PagedTable(view, query.table)
        shown = render_example(Example(stored.block(0).table), stored.entry.height)
    return json_reply({"hits": render_hits(view, hits), "example": shown})
