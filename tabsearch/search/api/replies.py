"""JSON replies, and the one shape that every error takes."""

import logging
from collections.abc import Mapping
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from tabsearch import errors

logger = logging.getLogger(__name__)

# Python's own names for these differ between its versions.
_CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    415: "unsupported_format",
    422: "invalid",
    429: "queue_full",
    500: "internal",
    503: "unavailable",
}
_STATUSES = {
    errors.UnsupportedError: 415,
    errors.UnreadableError: 422,
    errors.UsageError: 422,
    errors.NotFoundError: 404,
}
_MAX_MESSAGE_LENGTH = 2000
_MISTAKES_NAMED = 5


def json_reply(value: object) -> Response:
    return Response(orjson.dumps(value), media_type="application/json")


def error_reply(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    # A message may quote the request, and JSON can carry halves of characters.
    message = message[:_MAX_MESSAGE_LENGTH].encode(errors="replace").decode()
    body = orjson.dumps({"error": {"code": _CODES.get(status, "error"), "message": message}})
    return Response(body, status, headers, "application/json")


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(errors.TabsearchError)
    @app.exception_handler(OSError)
    async def ours(request: Request, error: Exception) -> Response:
        for kind, status in _STATUSES.items():
            if isinstance(error, kind):
                return error_reply(status, str(error))
        logger.error("%s", error)
        return error_reply(503, str(error))

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        message = error.detail
        if error.status_code in (404, 405):  # From the router. Our own 404s are NotFoundErrors.
            message = f"There is no route {request.method} {request.url.path}. See /openapi.json."
        return error_reply(error.status_code, message, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return error_reply(422, " ".join(map(_explain, error.errors()[:_MISTAKES_NAMED])))

    @app.exception_handler(ClientDisconnect)
    async def cut_short(request: Request, error: ClientDisconnect) -> Response:
        return error_reply(400, "The body was cut short.")

    @app.exception_handler(Exception)
    async def unforeseen(request: Request, error: Exception) -> Response:
        return error_reply(500, "Something went wrong. The server's log has the details.")


def _explain(mistake: Mapping[str, Any]) -> str:
    _, *place = mistake["loc"]
    if mistake["type"] == "json_invalid":
        return f"The body is not valid JSON: {mistake['ctx']['error']} at character {place[0]}."
    if mistake["type"] == "string_unicode":
        return "The body holds text that is not valid Unicode."
    if not place:
        return 'The body must be a JSON object, sent with "Content-Type: application/json".'
    if mistake["type"] == "extra_forbidden":
        return f'There is no field "{place[0]}"; /openapi.json lists them.'
    return f"{place[0]}: {mistake['msg'].removeprefix('Value error, ')}."
