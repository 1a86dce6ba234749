"""Copies an index into other stores, with its vectors as they are."""

from collections.abc import Sequence

import numpy as np

from tabsearch.errors import UsageError
from tabsearch.indexer.documents import stored_table
from tabsearch.indexer.report import Progress
from tabsearch.indexer.stores import Stores, View
from tabsearch.indexer.sweeping import sweep
from tabsearch.store.chunking import chunks
from tabsearch.store.records import Collection, Entry, Source, StoredTable

_BATCH = 200


def move(origin: Stores, target: Stores, progress: Progress) -> int:
    """Returns how many tables. The origin is left as it is.

    The sources stay pending until the end, so an interrupted move shows no part of a file, and can
    be run again.
    """
    if origin.settings == target.settings:
        raise UsageError("An index cannot be moved onto itself.")
    with origin.catalog().writing(), target.catalog(create=True).writing():
        old, catalog = origin.view(), target.catalog()
        assert old.manifest.generation
        live = {(s.root, s.path): s.live for s in old.catalog.sources() if s.live}
        revisions = [revision.id for revision in live.values()]
        total, done = sum(revision.tables for revision in live.values()), 0
        _make_room(target, set(revisions))
        with target.new_generation(origin.model_folder(old.manifest.generation)) as new:
            new.manifest.roots, new.manifest.typer = old.manifest.roots, old.manifest.typer
            target.save(new.manifest)
            catalog.put_sources([Source(root=r, path=p, pending=live[r, p]) for r, p in live])
            for entries in chunks(old.catalog.scan(revisions), _BATCH):
                catalog.add([_stored(old, entry) for entry in entries])
                _copy_vectors(old, new, "tables", [entry.key for entry in entries])
                _copy_vectors(old, new, "columns", [k for e in entries for k in e.column_keys])
                done += len(entries)
                progress(done, total)
        catalog.put_sources([Source(root=r, path=p, live=live[r, p], stale=True) for r, p in live])
        sweep(target.view())
    return done


def _make_room(target: Stores, revisions: set[str]) -> None:
    """The target may hold nothing but what an interrupted move left."""
    catalog = target.catalog()
    sources = catalog.sources()
    others = {revision for s in sources for revision in s.current + s.retired} - revisions
    is_unfinished = any(source.pending or source.stale for source in sources)
    if sources and target.manifest().generation and (others or not is_unfinished):
        raise UsageError("The target holds an index already. Set another TABSEARCH_NAMESPACE.")
    catalog.drop(others)
    catalog.put_sources([Source(root=source.root, path=source.path) for source in sources])


def _stored(view: View, entry: Entry) -> StoredTable:
    """A word index cannot give its terms back, so they are made again from the table."""
    table = view.table(entry)
    table.source = ""
    return stored_table(entry, table, view.toolkit.typer)


def _copy_vectors(old: View, new: View, collection: Collection, keys: Sequence[str]) -> None:
    new.vectors.upsert(collection, keys, np.stack(old.every_vector(collection, keys)))
