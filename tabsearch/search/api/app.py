"""Puts the routes, the page and the guard together."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
from fastapi import APIRouter, FastAPI, Response

from tabsearch.errors import NotFoundError, StoreError
from tabsearch.search.api.access import Access, Guard
from tabsearch.search.api.changing import change_routes
from tabsearch.search.api.jobs import Jobs
from tabsearch.search.api.models import ErrorReply, Health
from tabsearch.search.api.replies import error_reply, handle_errors
from tabsearch.search.api.searching import search_routes
from tabsearch.search.api.viewing import view_routes
from tabsearch.search.index import Index

logger = logging.getLogger(__name__)

_STATIC = Path(__file__).with_name("static")
# The system's own list is often wrong about scripts, which browsers then refuse to run.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorReply, "description": "The request was refused."},
    503: {"model": ErrorReply, "description": "A store or the model is out of reach."},
}


def create_app(index: Index, access: Access) -> FastAPI:
    jobs = Jobs(index.settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        jobs.resume()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(jobs.work)
            yield
            tasks.cancel_scope.cancel()
        jobs.release()

    app = FastAPI(
        title="tabsearch",
        version=version("tabsearch"),
        lifespan=lifespan,
        docs_url=None,  # Both of these pages load scripts from other sites.
        redoc_url=None,
        redirect_slashes=False,
        responses=_ERRORS,
        generate_unique_id_function=lambda route: route.name,
    )
    for router in (search_routes(index), view_routes(index), change_routes(index, jobs)):
        app.include_router(router, prefix="/v1")
    app.include_router(_open_routes(index))
    if access.key:
        _declare_key(app.openapi())
    app.add_middleware(Guard, access=access)
    handle_errors(app)
    return app


def _declare_key(schema: dict[str, Any]) -> None:
    schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"key": []}]


def _open_routes(index: Index) -> APIRouter:
    """Those that need no key, and so tell nothing of the index."""
    router = APIRouter()

    @router.get("/healthz", response_model=Health, openapi_extra={"security": []})
    def get_health() -> Health | Response:
        """Whether the server can reach its catalog."""
        try:
            with suppress(NotFoundError):
                index.stores.manifest()
        except StoreError as error:
            logger.error("%s", error)
            return error_reply(503, "The index is out of reach.")
        return Health()

    for file in _STATIC.iterdir():
        if file.suffix in _MEDIA_TYPES:
            path = "/" if file.name == "index.html" else f"/static/{file.name}"
            router.add_api_route(path, _sender(file), include_in_schema=False)
    return router


def _sender(file: Path) -> Callable[[], Response]:
    return lambda: Response(file.read_bytes(), media_type=_MEDIA_TYPES[file.suffix])
