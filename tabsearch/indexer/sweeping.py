"""Catches up after sources change. It can be interrupted anywhere and run again."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from tabsearch.indexer.stores import View
from tabsearch.store.chunking import chunks, chunks_by_size
from tabsearch.store.records import Entry

_STEP_TABLES = 200_000  # A sweep of millions takes hours, so it records its progress.
_MAX_ENTITIES_REMEMBERED = 2_000_000  # One that is forgotten is only computed twice.


def sweep(view: View) -> None:
    """Recomputes stale entities, and deletes the tables of retired revisions."""
    unswept = [source for source in view.catalog.sources() if source.retired or source.stale]
    steps = list(chunks_by_size(unswept, lambda s: s.live.tables if s.live else 1, _STEP_TABLES))
    for sources in steps:
        retired = [revision for source in sources for revision in source.retired]
        stale = [source.live.id for source in sources if source.stale and source.live]
        refresh_entities(view, retired + stale)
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


def refresh_entities(view: View, revisions: Collection[str]) -> None:
    """An entity's vector is the mean of its columns' vectors.

    Most entities stand in one column only. Their vector is that column's, so they get no point.
    """
    for entities in chunks(_entities_in(view, revisions)):
        shared = {e: keys for e, keys in view.catalog.holders(entities).items() if len(keys) > 1}
        view.vectors.delete("entities", [entity for entity in entities if entity not in shared])
        if shared:
            columns = view.vectors.get("columns", {key for keys in shared.values() for key in keys})
            means = [mean_direction([columns[key] for key in keys]) for keys in shared.values()]
            view.vectors.upsert("entities", list(shared), np.stack(means))


def _entities_in(view: View, revisions: Collection[str]) -> Iterator[str]:
    seen: set[str] = set()
    for entries in chunks(view.catalog.scan(revisions)):
        columns = view.catalog.entities([key for entry in entries for key in entry.column_keys])
        fresh = {entity for entities in columns.values() for entity in entities} - seen
        if len(seen) > _MAX_ENTITIES_REMEMBERED:
            seen.clear()
        seen |= fresh
        yield from sorted(fresh)


def mean_direction(vectors: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    total = np.sum(vectors, axis=0)
    return total / max(float(np.linalg.norm(total)), 1e-9)
