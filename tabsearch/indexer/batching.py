"""Cuts the files of a plan into batches of parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tabsearch.errors import UnreadableError
from tabsearch.indexer.batches import Task
from tabsearch.indexer.files import printable
from tabsearch.indexer.planning import Change
from tabsearch.indexer.publishing import Ending
from tabsearch.indexer.reading import parts_of
from tabsearch.store.protocols import Catalog

_BATCH_BYTES = 512_000
_LEAST_BATCH_BYTES = 48_000


@dataclass(slots=True)
class Batch:
    tasks: list[Task] = field(default_factory=list)
    size: int = 0
    endings: list[Ending] = field(default_factory=list)  # Of the files whose last part is here.
    position: int = 0  # Bytes of all files up to here.


def batches(catalog: Catalog, changes: Sequence[Change]) -> Iterator[Batch]:
    """Leaves out the parts that an earlier run finished."""
    batch, position, total = Batch(), 0, sum(change.size for change in changes)
    for change in changes:
        name = (change.source.root, change.source.path, change.revision.id)
        ending, read = Ending(*name, printable(change.file)), 0
        outcomes = catalog.outcomes(change.revision.id) if change.is_resumed else []
        done = {outcome.part for outcome in outcomes}
        try:
            for number, part in enumerate(parts_of(change.file)):
                if batch.size >= _batch_bytes(total, position + read):
                    yield batch
                    batch = Batch()
                read += len(part.data)
                ending.parts += 1
                batch.position = position + min(read, change.size)
                if number not in done:
                    batch.tasks.append(Task(*name, number, part))
                    batch.size += len(part.data)
        except UnreadableError as error:
            ending.cause = str(error)
        batch.endings.append(ending)
        position = batch.position = position + change.size
    if batch.endings:
        yield batch


def _batch_bytes(total: int, done: int) -> int:
    """The last batches are smaller, so that no worker waits long for another to finish.

    A little work stays whole, for one process. A compressed file runs on to an unknown end.
    """
    if total <= _BATCH_BYTES or done > total:
        return _BATCH_BYTES
    return min(max((total - done) // 4, _LEAST_BATCH_BYTES), _BATCH_BYTES)
