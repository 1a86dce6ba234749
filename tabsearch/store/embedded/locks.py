"""Locks between processes. The system frees them when a process dies."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock, Timeout

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.02
_PATIENCE_SECONDS = 1.0

Resource = TypeVar("Resource")


def file_lock(path: Path) -> FileLock:
    """A lock that one thread may take and another give back."""
    return FileLock(path, thread_local=False)


def wait_for(lock: FileLock) -> None:
    try:
        lock.acquire(timeout=_PATIENCE_SECONDS, poll_interval=_POLL_SECONDS)
    except Timeout:
        logger.info("Waiting for another command that is using the index")
        lock.acquire(poll_interval=_POLL_SECONDS)


class Lease(Generic[Resource]):
    """Shares something that only one process may have open, and that is slow to open.

    A process keeps it open between uses, until another takes the queue lock and raises a flag.
    Since it must take that lock too before opening again, the one that asked goes first.
    """

    def __init__(
        self, path: Path, open_: Callable[[], Resource], close: Callable[[Resource], None]
    ) -> None:
        self._open, self._close = open_, close
        self._owner = file_lock(path.with_suffix(".lock"))
        self._queue = file_lock(path.with_suffix(".queue"))
        self._flag = path.with_suffix(".wanted")  # Far cheaper to watch than a lock.
        self._in_use = threading.RLock()
        self._resource: Resource | None = None
        self._released = threading.Event()

    @contextmanager
    def use(self) -> Iterator[Resource]:
        with self._in_use:
            if self._resource is None:
                self._resource = self._acquire()
            yield self._resource

    def release(self) -> None:
        with self._in_use:
            if self._resource is not None:
                resource, self._resource = self._resource, None
                self._released.set()
                try:
                    self._close(resource)
                finally:
                    self._owner.release()

    def _acquire(self) -> Resource:
        wait_for(self._queue)
        try:
            self._flag.touch()
            wait_for(self._owner)
            self._flag.unlink(missing_ok=True)
        finally:
            self._queue.release()
        try:
            resource = self._open()
        except BaseException:
            self._owner.release()
            raise
        self._released = threading.Event()
        threading.Thread(target=self._watch, args=(self._released,), daemon=True).start()
        return resource

    def _watch(self, released: threading.Event) -> None:
        while not released.wait(_POLL_SECONDS):
            if self._is_wanted():
                with self._in_use:
                    if not released.is_set():
                        self.release()

    def _is_wanted(self) -> bool:
        return os.path.exists(self._flag) or not os.path.exists(self._flag.parent)
