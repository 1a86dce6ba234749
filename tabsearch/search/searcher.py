"""What every kind of search has in common."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from tabsearch.indexer.sketches import AGAIN
from tabsearch.indexer.stores import View
from tabsearch.models.tabbin.vectors import unit
from tabsearch.search.hits import Evidence, Ranked
from tabsearch.store import records
from tabsearch.store.records import Entry, table_of
from tabsearch.table.blocks import Block

Features = dict[str, np.ndarray]  # Each has a value for each candidate.

_BLOCKS_FOR_A_TABLE = 3
_MAX_BLOCKS_SEEN = 20_000


class Ranking(NamedTuple):
    results: list[Ranked]  # Best first.
    is_complete: bool  # Looking deeper would find no more.


class Searcher(Protocol):
    def rank(self, depth: int) -> Ranking:
        """Retrieves about `depth` candidates from each store, and orders the visible ones."""

    def explain(self, result: Ranked, entry: Entry, block: Block) -> Evidence: ...


def weighted(features: Features, weights: Mapping[str, float]) -> np.ndarray:
    return np.sum([weight * features[name] for name, weight in weights.items()], axis=0)


def mean_direction(vectors: Sequence[np.ndarray]) -> np.ndarray:
    return unit(np.sum(vectors, axis=0))


def best_first(results: Iterable[Ranked]) -> list[Ranked]:
    """Ties go by key, which follows from the table's id, so the order is the same in any index."""
    return sorted(results, key=lambda r: (-r.score, r.table, r.column or 0, r.block))


def cosines_of(
    view: View, collection: records.Collection, vector: np.ndarray, keys: Collection[str]
) -> dict[str, float]:
    return view.vectors.search(collection, vector, len(keys), keys)


def visible(view: View, keys: Collection[str]) -> list[str]:
    """Those of some tables or columns that queries may show. The stores also hold others."""
    tables = view.catalog.visible({table_of(key) for key in keys})
    return [key for key in keys if table_of(key) in tables]


def word_candidates(view: View, terms: list[str], depth: int, among: set[str] | None) -> list[str]:
    """The best blocks of `depth` tables. One long table cannot crowd the others out."""
    terms = terms + [AGAIN + term for term in terms]
    limit = depth
    while True:
        keys = view.catalog.search("text", terms, limit, among)
        tables: dict[str, list[str]] = {}
        for key in keys:
            tables.setdefault(table_of(key), []).append(key)
        if len(keys) < limit or 2 * len(tables) >= depth or limit >= _MAX_BLOCKS_SEEN:
            best = list(tables.values())[:depth]
            return [key for blocks in best for key in blocks[:_BLOCKS_FOR_A_TABLE]]
        limit *= 4
