"""Runs the app on a socket."""

import gc
import logging
import os
import signal
import socket
from contextlib import suppress
from errno import EADDRINUSE

import anyio
import uvicorn

from tabsearch.errors import NotFoundError, StoreError, TabsearchError
from tabsearch.search.api.access import Access
from tabsearch.search.api.app import create_app
from tabsearch.search.api.examples import ExampleReader
from tabsearch.search.index import Index
from tabsearch.search.query import Query
from tabsearch.table import Grid, Table

logger = logging.getLogger(__name__)

_GRACE_SECONDS = 5
# Longer than clients and proxies keep an idle connection, so that none sends on one as it closes.
_KEEP_ALIVE_SECONDS = 75


def run_server(index: Index, access: Access, port: int) -> None:
    """Returns on Ctrl-C or SIGTERM."""
    # Child processes must not import modules from the folder that the server was started in.
    os.environ["PYTHONSAFEPATH"] = "1"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _listen(access.address, port) as listener, suppress(KeyboardInterrupt):
        _warm_up(index)  # Outside the event loop, which would hold Ctrl-C back.
        anyio.run(_serve, index, access, listener)


async def _serve(index: Index, access: Access, listener: socket.socket) -> None:
    config = uvicorn.Config(
        create_app(index, access),
        log_level="warning",
        access_log=False,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    await ExampleReader(index.settings).start()
    # A full collection would otherwise walk through every library and model, in mid-query.
    gc.freeze()
    host = f"[{access.address}]" if ":" in access.address else access.address
    logger.info("Serving on http://%s:%d", host, listener.getsockname()[1])
    await uvicorn.Server(config).serve([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = "it is in use. Choose another with --port." if error.errno == EADDRINUSE else error
        raise TabsearchError(f"Cannot listen on port {port}: {cause}") from error
    # Without this, the second packet of each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up(index: Index) -> None:
    """Loads the index, the models and the grammars, which a user would have to wait for."""
    example = Table(Grid.from_rows([["Drug", "Time"], ["Aspirin", "2 months"]]), header_rows=1)
    try:
        index.preload()
        index.run(Query(text="survival time"))
        index.run(Query(table=example))
        index.run(Query(table=example, column=0))
        index.run(Query(entity="no such name"))
        index.run(Query(where=["warming time > 1 year"], k=1))
    except NotFoundError:
        logger.info("The index is empty. Fill it from the page, or with `tabsearch index PATH`.")
    except StoreError as error:  # A cluster's stores may come up later.
        logger.warning("%s", error)
