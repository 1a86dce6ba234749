"""The work on a batch of parts, the same on a laptop and in a cluster: `prepare`, then `write`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tabsearch.errors import UnreadableError
from tabsearch.identity import digest
from tabsearch.indexer.documents import stored_table
from tabsearch.indexer.readers import Part
from tabsearch.indexer.reading import locate, place_id, tables_in
from tabsearch.indexer.stores import View
from tabsearch.indexer.toolkit import Toolkit
from tabsearch.models.tabbin import TableVectors
from tabsearch.store.protocols import Catalog, Vectors
from tabsearch.store.records import Entry, Outcome, StoredTable
from tabsearch.table import Table


@dataclass(frozen=True, slots=True)
class Task:
    """One part of one revision of a source."""

    root: str
    path: str
    revision: str
    number: int
    part: Part


@dataclass(slots=True)
class PreparedTable:
    stored: StoredTable
    vectors: TableVectors
    place_id: str  # Its id if the one that it brings is taken.


@dataclass(slots=True)
class Prepared:
    """All that is to be written for a task."""

    revision: str
    number: int
    tables: list[PreparedTable] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def prepare(toolkit: Toolkit, tasks: Sequence[Task]) -> list[Prepared]:
    """Reads, classifies and encodes. It touches no store."""
    results = [Prepared(task.revision, task.number) for task in tasks]
    found: list[tuple[Task, Prepared, Table]] = []
    for task, result in zip(tasks, results, strict=True):
        try:
            found.extend((task, result, t) for t in tables_in(task.part, toolkit.classifier))
        except UnreadableError as error:
            result.problems.append(str(error))
    encoded = toolkit.encoder.encode_tables([table for _, _, table in found])
    for (task, result, table), vectors in zip(found, encoded, strict=True):
        number = len(result.tables)
        place = place_id(task.root, task.path, task.part, number)
        table.id = table.id or place
        result.tables.append(PreparedTable(_store(toolkit, task, number, table), vectors, place))
    return results


def failed(task: Task, cause: str) -> Prepared:
    return Prepared(task.revision, task.number, problems=[locate(task.part, cause)])


def _store(toolkit: Toolkit, task: Task, number: int, table: Table) -> StoredTable:
    # Keys sort as their ids' digests do, so the first columns of an entity are the same in any run.
    key = digest(table.id, size=6) + digest(task.revision, task.number, number, size=6)
    shape = (table.grid.height, table.grid.width)
    entry = Entry(
        key, table.id, task.root, task.path, task.revision, table.caption, *shape, blocks=0
    )
    return stored_table(entry, table, toolkit.typer)


def write(view: View, results: Sequence[Prepared]) -> None:
    """Writing again changes nothing. Queries see none of it until the source is published.

    The catalog comes first, so that whatever a crash leaves in the vectors can be found and swept.
    """
    _settle_ids(view.catalog, results)
    tables = [table for result in results for table in result.tables]
    if tables:
        view.catalog.add([table.stored for table in tables])
        write_vectors(view.vectors, [t.stored.entry for t in tables], [t.vectors for t in tables])
    view.catalog.finish([Outcome(r.revision, r.number, len(r.tables), r.problems) for r in results])


def write_vectors(
    vectors: Vectors, entries: Sequence[Entry], encoded: Sequence[TableVectors]
) -> None:
    vectors.upsert("tables", [e.key for e in entries], np.stack([each.table for each in encoded]))
    keys = [key for entry in entries for key in entry.column_keys]
    vectors.upsert("columns", keys, np.concatenate([each.columns for each in encoded]))


def _settle_ids(catalog: Catalog, results: Sequence[Prepared]) -> None:
    """A table whose own id is in use is reported, and kept under the id of its place."""
    claims: dict[str, list[Entry]] = {}
    ids = [table.stored.entry.id for result in results for table in result.tables]
    for entry in catalog.claimants(ids):
        claims.setdefault(entry.id, []).append(entry)
    for result in results:
        for table in result.tables:
            entry = table.stored.entry
            rivals = [other for other in claims.get(entry.id, []) if _are_rivals(entry, other)]
            if rivals:
                result.problems.append(
                    f"the id {entry.id} is already used in {rivals[0].root}/{rivals[0].path}; "
                    f"this table is kept as {table.place_id}"
                )
                table.stored.entry = entry._replace(id=table.place_id)
            else:
                claims.setdefault(entry.id, []).append(entry)


def _are_rivals(entry: Entry, other: Entry) -> bool:
    if (entry.root, entry.path) != (other.root, other.path):
        return True
    return entry.revision == other.revision and entry.key != other.key
