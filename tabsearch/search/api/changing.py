"""The routes that change the index."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from tabsearch.errors import NotFoundError
from tabsearch.search.api import limits
from tabsearch.search.api.bodies import FILE_BODY, refuse_forms
from tabsearch.search.api.jobs import Jobs
from tabsearch.search.api.models import Job
from tabsearch.search.api.viewing import live_sources
from tabsearch.search.index import Index

Wait = Annotated[
    float, Query(ge=0, le=limits.MAX_WAIT_SECONDS, description="Seconds to wait for the job's end.")
]


def change_routes(index: Index, jobs: Jobs) -> APIRouter:
    router = APIRouter()

    @router.put("/documents/{name:path}", status_code=202, openapi_extra=FILE_BODY)
    async def add_document(name: str, request: Request, wait: Wait = 0) -> Job:
        """Keep a file and index it. Sending a name again replaces its tables."""
        refuse_forms(request)
        job = await jobs.add(name, request.stream())
        return await jobs.get(job.id, wait)

    @router.delete("/sources", status_code=202)
    async def remove_source(source: str, wait: Wait = 0) -> Job:
        """Drop one file's tables. The file itself is deleted only if it was uploaded."""
        # Only a known source will do: `Index.remove` also takes folders, and looks at the disk.
        if all(known.source != source for known in await run_in_threadpool(live_sources, index)):
            raise NotFoundError("There is no such source. Give it as a hit or /v1/sources does.")
        return await jobs.get(jobs.remove(source).id, wait)

    @router.get("/jobs/{id}")
    async def get_job(id: str, wait: Wait = 0) -> Job:
        """How a job stands."""
        return await jobs.get(id, wait)

    return router
