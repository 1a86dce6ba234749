"""The right to write, as one record in the catalog. It frees itself when its holder dies."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tabsearch.errors import StoreError
from tabsearch.store.servers.clients import Json
from tabsearch.store.servers.elastic import Elastic
from tabsearch.store.servers.failures import BRIEFLY
from tabsearch.store.servers.leases import renewing

logger = logging.getLogger(__name__)

_ID = "write.lock"
_POLL_SECONDS = 0.2
_PATIENCE_SECONDS = 2.0


class WriteLock:
    """The holder keeps rewriting the record, and whoever sees it lie still for a lease takes it.

    Every write is conditional on the version that was read, and no two clocks are ever compared.
    """

    def __init__(self, elastic: Elastic) -> None:
        self._elastic = elastic
        self._in_this_process = threading.Lock()
        self._renewal = threading.Lock()
        self._holder: str | None = None

    @contextmanager
    def hold(self) -> Iterator[None]:
        with self._in_this_process:
            holder = secrets.token_hex(8)
            self._acquire(holder)
            self._holder = holder
            try:
                with renewing(lambda: self.confirm(0), self._elastic.settings.lease_seconds):
                    yield
            finally:
                self._holder = None
                with suppress(StoreError):  # Then it lapses.
                    self._release(holder)

    def confirm(self, seconds: float) -> None:
        """Renews the lock if we took it. Raises if we were silent so long that another has it."""
        with self._renewal:
            while holder := self._holder:
                record = self._read(seconds)
                if not record or record["_source"]["holder"] != holder:
                    raise StoreError(
                        "This command lost touch with the catalog for so long that another has "
                        "changed the index. Run it again."
                    )
                if self._replace(record, holder):
                    return

    def _acquire(self, holder: str) -> None:
        started = changed = time.monotonic()
        previous, has_told = None, False
        while True:
            record, now = self._read(BRIEFLY), time.monotonic()
            if record != previous:
                previous, changed = record, now
            if record and record["_source"]["holder"] == holder:
                return  # Our write went through, though its reply was lost.
            is_free = not record or now - changed > record["_source"]["lease_seconds"]
            if is_free and self._replace(record, holder):
                return
            if now - started > _PATIENCE_SECONDS and not has_told:
                logger.info("Waiting for another command that is changing the index")
                has_told = True
            time.sleep(_POLL_SECONDS)

    def _release(self, holder: str) -> None:
        record = self._read(BRIEFLY)
        if record and record["_source"]["holder"] == holder:
            self._elastic.request("DELETE", self._path, params=_unless_changed(record))

    @property
    def _path(self) -> str:
        return self._elastic.path("files", f"/_doc/{_ID}")

    def _read(self, seconds: float) -> Json | None:
        return self._elastic.request("GET", self._path, tolerate=[404], seconds=seconds)

    def _replace(self, record: Json | None, holder: str) -> bool:
        mine = {"holder": holder, "lease_seconds": self._elastic.settings.lease_seconds}
        params = _unless_changed(record) if record else {"op_type": "create"}
        return bool(self._elastic.request("PUT", self._path, mine, params=params, tolerate=[409]))


def _unless_changed(record: Json) -> dict[str, str]:
    return {"if_seq_no": str(record["_seq_no"]), "if_primary_term": str(record["_primary_term"])}
