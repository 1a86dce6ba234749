"""Keeps something that lapses by itself alive, for as long as this process is."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tabsearch.errors import StoreError

_RENEWALS_IN_A_LEASE = 4


@contextmanager
def renewing(renew: Callable[[], object], lease_seconds: float) -> Iterator[None]:
    is_over = threading.Event()

    def run() -> None:
        while not is_over.wait(lease_seconds / _RENEWALS_IN_A_LEASE):
            with suppress(StoreError):  # The server may be back in time for the next renewal.
                renew()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
