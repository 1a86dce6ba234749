"""Catches up after sources change. It can be interrupted anywhere and run again."""

from collections.abc import Collection

from tabsearch.indexer.entities import refresh_entities
from tabsearch.indexer.stores import View
from tabsearch.store.chunking import chunks, chunks_by_size
from tabsearch.store.records import Entry

_STEP_TABLES = 200_000  # A sweep of millions takes hours, so it records its progress.


def sweep(view: View) -> None:
    """Recomputes stale entities, and deletes the tables of retired revisions."""
    unswept = [source for source in view.catalog.sources() if source.retired or source.stale]
    steps = list(chunks_by_size(unswept, lambda s: s.live.tables if s.live else 1, _STEP_TABLES))
    for sources in steps:
        retired = [revision for source in sources for revision in source.retired]
        stale = [source.live.id for source in sources if source.stale and source.live]
        refresh_entities(view, retired + stale, only_added=not retired)
        erase(view, retired)
        if sources is steps[-1]:
            view.vectors.optimize()
        for source in sources:
            source.retired, source.stale = [], False
        view.catalog.put_sources(sources)


def erase(view: View, revisions: Collection[str]) -> None:
    """Deletes the vectors first, since it is through the catalog that they are found."""
    for entries in chunks(view.catalog.scan(revisions)):
        delete_vectors(view, entries)
    view.vectors.flush()
    if revisions:
        view.catalog.drop(revisions)


def delete_vectors(view: View, entries: Collection[Entry]) -> None:
    view.vectors.delete("tables", [entry.key for entry in entries])
    view.vectors.delete("columns", [key for entry in entries for key in entry.column_keys])
