"""What can go wrong with a server, and trying again."""

import logging
from collections.abc import Callable
from http import HTTPStatus
from typing import TypeVar

import tenacity

from tabsearch.errors import StoreError

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

# How long a read goes on trying. Someone is waiting for it, and would rather have the error.
BRIEFLY = 1.0

_PASSING = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS}
_MAX_DETAIL = 300
_QUIET_ATTEMPTS = 5


class UnavailableError(StoreError):
    """The server is away or overloaded, so the same request may succeed later."""


class RejectedError(StoreError):
    """The server will never take this request."""


def failure(server: str, status: int | None, detail: object) -> StoreError:
    """The error for an HTTP status, or for no reply at all."""
    detail = " ".join(str(detail).split())[:_MAX_DETAIL]
    if status is None:
        return UnavailableError(f"Cannot reach {server}: {detail}")
    server = server[0].upper() + server[1:]
    if status in _PASSING or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return UnavailableError(f"{server} is not ready (status {status}): {detail}")
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return StoreError(f"{server} denies access. Check its key or password: {detail}")
    if status == HTTPStatus.NOT_FOUND:
        return StoreError(f"{server} lacks a part of the index: {detail}")
    return RejectedError(f"{server} rejected a request (status {status}): {detail}")


def persist(action: Callable[[], Result], seconds: float) -> Result:
    """Repeats an action, at growing intervals, for as long as its server is unavailable."""

    def tell(state: tenacity.RetryCallState) -> None:
        if seconds > BRIEFLY and state.attempt_number == _QUIET_ATTEMPTS and state.outcome:
            logger.warning("%s. Trying for up to %g s", state.outcome.exception(), seconds)

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(UnavailableError),
        wait=tenacity.wait_random_exponential(multiplier=0.1, max=5),
        stop=tenacity.stop_before_delay(seconds),
        before_sleep=tell,
        reraise=True,
    )(action)
