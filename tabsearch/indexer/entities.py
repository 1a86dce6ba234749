"""The vectors of entities. Each is the mean of the vectors of the columns that hold it."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from tabsearch.indexer.stores import View
from tabsearch.models.tabbin.vectors import unit
from tabsearch.store.chunking import chunks
from tabsearch.store.protocols import MIN_HOLDERS

_MAX_REMEMBERED = 2_000_000  # An entity that is forgotten is only computed twice.
_SUMMED_AT_ONCE = 40_000  # 120 MB. The more there are, the fewer times a column is fetched.


def refresh_entities(view: View, revisions: Collection[str], only_added: bool = False) -> None:
    """Recomputes the entities that these revisions' tables hold, from the visible tables.

    If they were `only_added`, no entity has become too rare for a point.
    """
    for group in chunks(_common_entities(view, revisions, only_added), _SUMMED_AT_ONCE):
        entities, holders = zip(*group, strict=True)
        view.vectors.upsert("entities", entities, unit(_sums(view, holders)))


def _common_entities(
    view: View, revisions: Collection[str], only_added: bool
) -> Iterator[tuple[str, list[str]]]:
    """Those that deserve a point, with their columns. The others lose theirs."""
    for entities in chunks(_entities_in(view, revisions)):
        holders = view.catalog.holders(entities)
        common = {entity: keys for entity, keys in holders.items() if len(keys) >= MIN_HOLDERS}
        if not only_added:
            view.vectors.delete("entities", [e for e in entities if e not in common])
        yield from common.items()


def _entities_in(view: View, revisions: Collection[str]) -> Iterator[str]:
    seen: set[int] = set()  # Hashes, which take half the memory.
    for entries in chunks(view.catalog.scan(revisions)):
        columns = view.catalog.entities([key for entry in entries for key in entry.column_keys])
        if len(seen) > _MAX_REMEMBERED:
            seen.clear()
        fresh = {e for entities in columns.values() for e in entities if hash(e) not in seen}
        seen.update(map(hash, fresh))
        yield from sorted(fresh)


def _sums(view: View, holders: Collection[list[str]]) -> np.ndarray:
    """Of each list of columns' vectors, added in the order of their keys."""
    rows_of = defaultdict(list)
    for row, keys in enumerate(holders):
        for key in keys:
            rows_of[key].append(row)
    sums = np.zeros((len(holders), view.toolkit.encoder.dimensions["columns"]), np.float32)
    for keys in chunks(sorted(rows_of)):
        for key, vector in zip(keys, view.every_vector("columns", keys), strict=True):
            sums[rows_of[key]] += vector
    return sums
