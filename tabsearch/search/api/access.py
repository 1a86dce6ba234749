"""Who may ask, and how much they may send."""

import hmac
import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import SecretStr
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tabsearch.errors import UsageError
from tabsearch.indexer.readers.limits import MB
from tabsearch.search.api import limits
from tabsearch.search.api.replies import error_reply

_REPLY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types tables"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_AUTHORITY = re.compile(r"(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d*)?")


@dataclass(frozen=True)
class Access:
    address: str  # Where the server listens.
    key: SecretStr | None = None
    names: Sequence[str] = ()  # Host names that a proxy or a network gives it.

    def __post_init__(self) -> None:
        if self.key is None and (self.names or not _is_loopback(self.address)):
            raise UsageError(
                "Other machines could reach this server, so it needs a key. Set TABSEARCH_API_KEY."
            )
        if self.key is not None and not re.fullmatch("[!-~]+", self.key.get_secret_value()):
            raise UsageError("TABSEARCH_API_KEY must be printable ASCII, without spaces.")
        if not all(map(_host_name, self.names)):
            raise UsageError("--allow-host takes a name such as tables.example.org, not a URL.")

    def check(self, path: str, headers: Headers) -> None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._knows(host):
            raise HTTPException(403, "This Host is not allowed. See `serve --allow-host`.")
        if origin is not None:
            site = origin.lower().partition("://")[2]
            if not site or not (site == host or self._is_named(site)):
                raise HTTPException(403, "Requests from pages of other sites are refused.")
        if path.startswith("/v1/") and not self._accepts(headers.get("authorization", "")):
            message = 'Send the server\'s key as "Authorization: Bearer KEY".'
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    def _knows(self, host: str) -> bool:
        """A web page can point its own name at loopback, but cannot hide that name."""
        has_any_name = not self.names and not _is_loopback(self.address)
        return has_any_name or _is_loopback(_host_name(host)) or self._is_named(host)

    def _is_named(self, authority: str) -> bool:
        return _host_name(authority) in map(_host_name, self.names)

    def _accepts(self, authorization: str) -> bool:
        if self.key is None:
            return True
        scheme, _, given = authorization.partition(" ")
        is_same = hmac.compare_digest(given.strip().encode(), self.key.get_secret_value().encode())
        return is_same and scheme.lower() == "bearer"


def _host_name(authority: str) -> str:
    found = _AUTHORITY.fullmatch(authority.lower())
    return found[1] or found[2] if found else ""


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    """Middleware that refuses a request before its body is read."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, received = Headers(scope=scope), 0
        limit = limits.MAX_UPLOAD_BYTES if scope["method"] == "PUT" else limits.MAX_BODY_BYTES

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(received, limit)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_REPLY_HEADERS)
            await send(message)

        app = self._app
        try:
            self._access.check(scope["path"], headers)
            _check_size(int(headers.get("content-length", 0)), limit)
        except HTTPException as refusal:
            app = error_reply(refusal.status_code, refusal.detail, refusal.headers)
        return await app(scope, receive_within_limit, send_with_headers)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"The body is larger than the limit of {limit // MB} MB.")
