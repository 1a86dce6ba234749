"""A worker's job on one parcel. It may be delivered late or twice, or have killed other workers."""

import logging
from collections.abc import Collection, Sequence

from tabsearch.errors import TabsearchError
from tabsearch.identity import digest
from tabsearch.indexer.batches import Prepared, Task, failed, prepare, write
from tabsearch.indexer.cluster.broker import Broker
from tabsearch.indexer.cluster.jobs import Parcel
from tabsearch.indexer.cluster.ledger import History, JobLedger, Ledger
from tabsearch.indexer.entities import refresh_entities
from tabsearch.indexer.reading import locate
from tabsearch.indexer.stores import Stores
from tabsearch.indexer.sweeping import delete_vectors, erase
from tabsearch.store.protocols import Catalog
from tabsearch.store.servers.failures import RejectedError

logger = logging.getLogger(__name__)

MAX_CRASHES = 3  # Of one part alone. Machines also die for reasons of their own.


def work_on(stores: Stores, broker: Broker, job_id: str, name: str) -> None:
    """A parcel that this leaves unfinished stays in the ledger, and is sent again."""
    job = Ledger(broker).job(job_id)
    if job is None:
        return
    with job.working_on(name) as is_mine:
        if is_mine and (found := job.load(name)):
            _Attempt(stores, broker, job, *found).run()


class _Attempt:
    def __init__(
        self, stores: Stores, broker: Broker, job: JobLedger, parcel: Parcel, history: History
    ) -> None:
        self._stores, self._broker, self._job = stores, broker, job
        self._parcel, self._history = parcel, history

    def run(self) -> None:
        parcel, crashes = self._parcel, self._history.crashes
        if crashes and len(parcel.tasks) > 1:
            self._job.split(parcel, self._history)  # So that the blame falls on one part.
            return
        # A dead process can note nothing, so it counts as a crash until it turns out otherwise.
        self._note(self._history._replace(crashes=crashes + 1))
        try:
            doomed = self._set_aside() if crashes >= MAX_CRASHES else self._index()
        except TabsearchError as error:
            logger.warning(
                "Parcel %s of job %s must wait: %s", parcel.name, self._job.job.id, error
            )
            self._job.complain(error)
            if not isinstance(error, RejectedError):
                self._note(self._history._replace(crashes=crashes))
        else:
            self._job.finish(parcel, doomed)

    def _note(self, history: History) -> None:
        self._history = history
        self._job.note(self._parcel.name, history)

    def _index(self) -> dict[str, str]:
        view, tasks = self._stores.view(), self._parcel.tasks
        # What an earlier attempt wrote for a retired revision is only found by making it again.
        if not self._history.has_written:
            retired = _retired(view.catalog, tasks)
            tasks = [task for task in tasks if task.revision not in retired]
        results = prepare(view.toolkit, tasks)
        self._note(self._history._replace(has_written=True))
        self._write(tasks, results)
        return {}

    def _set_aside(self) -> dict[str, str]:
        """Skips a part. If half of it may be written, its whole file must not be published."""
        cause = f"set aside, since workers failed on it {MAX_CRASHES} times"
        tasks = self._parcel.tasks
        if self._history.has_written:
            self._take_back(tasks, [])
            return {task.revision: locate(task.part, cause) for task in tasks}
        self._write(tasks, [failed(task, cause) for task in tasks])
        return {}

    def _write(self, tasks: Sequence[Task], results: Sequence[Prepared]) -> None:
        # Two workers that bring the same id must not both find it free.
        ids = {table.stored.entry.id for result in results for table in result.tables}
        with self._broker.lease([f"id/{digest(id)}" for id in ids], wait=True):
            write(self._stores.view(), results)
        self._take_back(tasks, results)

    def _take_back(self, tasks: Sequence[Task], results: Sequence[Prepared]) -> None:
        """A revision that was retired meanwhile may have been swept before these writes landed."""
        catalog = self._stores.catalog()
        if not (retired := _retired(catalog, tasks)):
            return
        late = [result for result in results if result.revision in retired]
        with catalog.writing():
            view = self._stores.view()
            refresh_entities(view, retired)
            delete_vectors(view, [table.stored.entry for result in late for table in result.tables])
            erase(view, retired)


def _retired(catalog: Catalog, tasks: Collection[Task]) -> set[str]:
    sources = catalog.sources({(task.root, task.path) for task in tasks})
    current = {revision for source in sources for revision in source.current}
    return {task.revision for task in tasks} - current
