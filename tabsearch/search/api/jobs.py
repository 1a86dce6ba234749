"""Changes to the index, made one at a time in the order asked.

A job is on disk from when it is accepted until it ends, so a restart takes it up again.
"""

import asyncio
import logging
import secrets
import time
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import anyio
from fastapi import HTTPException
from filelock import FileLock, Timeout

from tabsearch.errors import NotFoundError, TabsearchError, UnreadableError
from tabsearch.indexer.files import printable
from tabsearch.indexer.report import Report
from tabsearch.search.api import limits
from tabsearch.search.api.children import in_child
from tabsearch.search.api.models import Job
from tabsearch.search.api.uploads import Uploads
from tabsearch.search.api.viewing import live_sources
from tabsearch.search.index import Index
from tabsearch.settings import Settings

logger = logging.getLogger(__name__)

_ENDED_JOBS_KEPT = 1000


class _Hold(NamedTuple):
    ending: asyncio.Event
    lock: FileLock  # Keeps another server that starts on this folder from taking the job.


class Jobs:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._uploads = Uploads(settings.index)
        self._folder = self._uploads.folder / ".jobs"
        self._jobs: dict[str, Job] = {}
        self._open: dict[str, _Hold] = {}
        self._ended: deque[str] = deque()
        self._queue: asyncio.Queue[Job] = asyncio.Queue()
        self._lane = anyio.CapacityLimiter(1)

    async def add(self, name: str, data: AsyncIterator[bytes]) -> Job:
        with self._accepting("add", self._uploads.source_for(name)) as job:
            async with await anyio.open_file(self._file(job.id, "data"), "wb") as file:
                async for piece in data:
                    await file.write(piece)
        return job

    def remove(self, source: str) -> Job:
        with self._accepting("remove", source) as job:
            return job

    async def get(self, id: str, wait: float = 0) -> Job:
        job = self._jobs.get(id)
        if job is None:
            raise NotFoundError("There is no such job. A restart forgets the jobs that have ended.")
        if hold := self._open.get(id):
            with anyio.move_on_after(wait):
                await hold.ending.wait()
        return job

    def resume(self) -> None:
        for id in sorted({file.stem for file in self._folder.glob("*.*")}):
            try:
                self._hold(id)
                self._enqueue(Job.model_validate_json(self._file(id, "job").read_bytes()))
            except Timeout:
                continue
            except (FileNotFoundError, ValueError):  # It was cut short before it was accepted.
                self._close(id)

    def release(self) -> None:
        for hold in self._open.values():
            hold.lock.release()

    async def work(self) -> None:
        while True:
            job = await self._queue.get()
            job.state = "running"
            try:
                await (self._add(job) if job.action == "add" else self._remove(job))
                job.state = "done"
            except Exception as error:  # The jobs behind this one must still run.
                if not isinstance(error, TabsearchError):
                    logger.exception("Job %s failed: %r", job.id, error)
                job.state, job.problems = "failed", job.problems or [str(error)]
            self._close(job.id)
            self._ended.append(job.id)
            if len(self._ended) > _ENDED_JOBS_KEPT:
                del self._jobs[self._ended.popleft()]

    @contextmanager
    def _accepting(self, action: Literal["add", "remove"], source: str) -> Iterator[Job]:
        """Holds a place in the queue while the body receives the job's data."""
        if len(self._open) >= limits.MAX_OPEN_JOBS:
            message = f"{limits.MAX_OPEN_JOBS} jobs are waiting. Try again when some have ended."
            raise HTTPException(429, message, {"Retry-After": "5"})
        job = Job(id=f"{time.time_ns():x}{secrets.token_hex(2)}", action=action, source=source)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._hold(job.id)
        try:
            yield job
            self._file(job.id, "job").write_bytes(job.model_dump_json().encode())
        except BaseException:
            self._close(job.id)
            raise
        self._enqueue(job)

    def _enqueue(self, job: Job) -> None:
        self._jobs[job.id] = job
        self._queue.put_nowait(job)

    def _hold(self, id: str) -> None:
        lock = FileLock(self._file(id, "lock"), thread_local=False)
        lock.acquire(blocking=False)
        self._open[id] = _Hold(asyncio.Event(), lock)

    def _close(self, id: str) -> None:
        hold = self._open.pop(id)
        for kind in ("job", "data", "earlier", "lock"):
            with suppress(OSError):
                self._file(id, kind).unlink()
        hold.lock.release()
        hold.ending.set()

    def _file(self, id: str, kind: str) -> Path:
        return self._folder / f"{id}.{kind}"

    async def _add(self, job: Job) -> None:
        """A failure leaves the earlier tables in the index, so the earlier file comes back too."""
        file = self._uploads.folder / Path(job.source).name
        data, earlier = self._file(job.id, "data"), self._file(job.id, "earlier")
        if data.exists():  # Else it was moved before a restart.
            if file.exists():
                file.rename(earlier)
            data.rename(file)
        try:
            report = await in_child(partial(_index_file, self._settings, file), self._lane)
            job.problems = [problem.cause for problem in report.problems]
            if report.failed:
                raise UnreadableError
        except Exception:
            file.unlink(missing_ok=True)
            if earlier.exists():
                earlier.rename(file)
            raise
        job.tables, job.replaced = report.tables, earlier.exists()

    async def _remove(self, job: Job) -> None:
        await in_child(partial(_drop_source, self._settings, job.source), self._lane)
        if file := self._uploads.file_of(job.source):
            file.unlink(missing_ok=True)


def _index_file(settings: Settings, file: Path) -> Report:
    with Index(settings=settings) as index:
        report = index.add(file)
        if report.unchanged:  # Nothing was read, but the client still asks what the file holds.
            report.tables = sum(
                s.tables for s in live_sources(index) if s.source == printable(file)
            )
        return report


def _drop_source(settings: Settings, source: str) -> None:
    # It may have gone since the job was accepted, which is what was asked.
    with Index(settings=settings) as index, suppress(NotFoundError):
        index.remove(source)
