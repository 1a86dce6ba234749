"""`index` when workers do the work."""

import logging
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from tabsearch.errors import StoreError
from tabsearch.indexer.batching import batches
from tabsearch.indexer.cluster.broker import Broker
from tabsearch.indexer.cluster.jobs import Job, Parcel, Recipe, SentFile
from tabsearch.indexer.cluster.ledger import JobLedger, Ledger
from tabsearch.indexer.files import absolute, printable
from tabsearch.indexer.pipeline import begin
from tabsearch.indexer.planning import Change
from tabsearch.indexer.report import Progress, Report
from tabsearch.indexer.stores import Stores
from tabsearch.indexer.sweeping import sweep
from tabsearch.store.protocols import Catalog

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
_CHECK_SECONDS = 5.0  # Between looks at what holds a job up.
_MAX_ROUNDS = 3


def submit(
    stores: Stores,
    paths: Sequence[Path],
    prune: bool,
    model: Path | None,
    progress: Progress,
    wait: bool,
) -> Report:
    """Holds the write lock only to plan. What has been sent needs nothing more of this process."""
    report, settings = Report(), stores.settings
    with closing(Broker(settings)) as broker:
        broker.call(lambda redis: redis.ping())
        broker.patience = settings.retry_seconds
        with stores.catalog(create=True).writing():
            view, changes = begin(stores, paths, prune, model, report)
            if not changes:
                sweep(view)
                return report
        assert view.manifest.generation
        recipe = Recipe(view.manifest.generation.model, view.toolkit.reading)
        places = [printable(absolute(path)) for path in paths]
        for _ in range(_MAX_ROUNDS):
            id = time.strftime("%Y%m%d-%H%M%S-", time.gmtime()) + secrets.token_hex(2)
            job = JobLedger(broker, Job(id, places, len(changes), recipe))
            submission = _Submission(broker, job, changes, progress)
            submission.send(view.catalog)
            if not wait:
                report.queued = len(changes)
                return report
            submission.wait_for_the_end()
            if not (changes := _count(job, changes, report)):
                return report
            logger.warning("Redis lost some of the job, so what is missing is sent again")
    raise StoreError("Redis keeps losing the job. Check that its maxmemory-policy is noeviction.")


def _count(job: JobLedger, changes: Sequence[Change], report: Report) -> list[Change]:
    """Adds the job's verdicts to the report, and returns the files that got none."""
    verdicts = job.verdicts()
    report.count(verdicts[c.revision.id] for c in changes if c.revision.id in verdicts)
    return [replace(c, is_resumed=True) for c in changes if c.revision.id not in verdicts]


class _Submission:
    def __init__(
        self, broker: Broker, job: JobLedger, changes: Sequence[Change], progress: Progress
    ) -> None:
        self._broker, self._job, self._changes, self._progress = broker, job, changes, progress
        self._total = sum(change.size for change in changes)
        self._position = 0  # In the bytes of the files, which may be compressed.
        self._sent = 0  # In the bytes of parts.
        self._checked = time.monotonic()
        self._hindrance: str | None = None

    def send(self, catalog: Catalog) -> None:
        room = self._broker.settings.queue_megabytes * 2**20
        firsts: dict[str, int] = {}
        with self._job.sending():
            for number, batch in enumerate(batches(catalog, self._changes)):
                self._wait_until(lambda waiting: waiting < room)
                for task in batch.tasks:
                    firsts.setdefault(task.revision, number)
                files = [SentFile(e, firsts.pop(e.revision, number), number) for e in batch.endings]
                self._job.add(Parcel(str(number), batch.tasks, files))
                self._position, self._sent = batch.position, self._sent + batch.size

    def wait_for_the_end(self) -> None:
        self._wait_until(lambda _: not self._job.is_open())

    def _wait_until(self, is_enough: Callable[[int], bool]) -> None:
        """The test is given the bytes that workers have yet to finish."""
        while True:
            waiting = sum(self._job.parcels().values())
            self._progress(round(self._position * (1 - waiting / max(self._sent, 1))), self._total)
            if is_enough(waiting):
                return
            self._tell_hindrance()
            time.sleep(_POLL_SECONDS)

    def _tell_hindrance(self) -> None:
        if time.monotonic() - self._checked < _CHECK_SECONDS:
            return
        earlier, self._hindrance = self._hindrance, hindrance(Ledger(self._broker), self._job)
        self._checked = time.monotonic()
        if self._hindrance and self._hindrance != earlier:
            logger.warning("Waiting. %s", self._hindrance)


def hindrance(ledger: Ledger, job: JobLedger) -> str | None:
    """What keeps an open job from going on."""
    workers = ledger.workers()
    if not workers:
        return "No worker is running. Start one with `tabsearch worker`."
    if all(job.job.id in worker.refused for worker in workers):
        return f"Every worker refuses the job, which needs {job.job.recipe}."
    return job.complaint()
