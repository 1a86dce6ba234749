"""Columns like an example's, or that hold its values."""

import numpy as np

from tabsearch.identity import digest
from tabsearch.indexer.sketches import Zone, column_sketch, column_values, member_term
from tabsearch.indexer.stores import View
from tabsearch.search.example import Example
from tabsearch.search.hits import CellMatch, ColumnMatch, Evidence, Ranked
from tabsearch.search.neighbours import WORD_POOL, Neighbourhood, Profile, explore, ordered, smooth
from tabsearch.search.query import column_label
from tabsearch.search.scope import Scope
from tabsearch.search.searcher import Ranking, best_first, visible, weighted
from tabsearch.store.records import Entry, column_key, split_key, table_of
from tabsearch.table.blocks import Block

_WEIGHTS = {
    "cosine": 0.35,
    "widened": 0.45,
    "hmd": 0.04,
    "cell": 0.09,
    "shape": 0.02,
    "unit": 0.02,
    "magnitude": 0.03,
    "crowding": -0.07,
    "sibling": -0.3,  # The user has the example's own table already.
}
_SMOOTHING = 1.5
# The columns of a table this wide differ in a word or two, which smoothing would blur.
_WIDE = 40
_WEAK = 0.3
_WEAK_CONTAINMENT = 0.2
_MAX_MEMBERS = 1000  # Containment is estimated from a sample of a longer column.
_SHARED_VALUES_SHOWN = 3


class _ColumnSearch:
    def __init__(self, view: View, scope: Scope, example: Example, col: int) -> None:
        self._view, self._scope, self._example, self._col = view, scope, example, col
        self._own = example.key and column_key(example.key, col)
        self._values = column_values(example.table, col)
        self._members = set(map(member_term, self._values))

    def explain(self, result: Ranked, entry: Entry, block: Block) -> Evidence:
        """The two headers, and some values that both columns have."""
        col = result.column or 0
        mine, theirs = column_label(self._example.table, self._col), column_label(block.table, col)
        values = column_values(block.table, col).items()
        rows = [row for text, row in values if member_term(text) in self._members]
        return Evidence(
            cells=[CellMatch.at(block, row, col) for row in rows[:_SHARED_VALUES_SHOWN]],
            columns=[ColumnMatch(self._col, mine, col, theirs, round(result.score, 4))],
        )


class SimilarColumnSearch(_ColumnSearch):
    def candidates(self, depth: int) -> Neighbourhood:
        view, example = self._view, self._example
        sketch = column_sketch(example.table, self._col, self._values)
        zones = (Zone.HMD, Zone.CELL, Zone.SHAPE, Zone.UNIT, Zone.MAGNITUDE)
        profile = Profile(view, "column", sketch, zones)
        by_words = view.catalog.search("column", profile.terms, WORD_POOL, self._scope.tables)
        vector, among = example.columns[self._col], self._scope.columns
        found = explore(view, "columns", vector, by_words, depth, among, self._own)
        sketches = view.catalog.sketches(found.pool)
        found.features |= profile.overlaps([sketches.get(key, b"") for key in found.pool])
        found.features["sibling"] = np.array([table_of(key) == example.key for key in found.pool])
        return found

    def rank(self, depth: int) -> Ranking:
        found = self.candidates(depth)
        smoothing = _SMOOTHING if self._example.table.grid.width <= _WIDE else 0
        scores = smooth(weighted(found.features, _WEIGHTS), found, smoothing)
        return Ranking(_results(ordered(found, scores), _WEAK), found.is_complete)


class JoinableColumnSearch(_ColumnSearch):
    """The score is containment: the share of the example's distinct values that a column holds."""

    def rank(self, depth: int) -> Ranking:
        sample = sorted(self._members, key=digest)[:_MAX_MEMBERS]
        counts = self._view.catalog.overlap("members", sample, depth, self._scope.tables)
        keys = [key for key in visible(self._view, counts) if key != self._own]
        shares = {key: counts[key] / len(sample) for key in keys}
        return Ranking(_results(shares, _WEAK_CONTAINMENT), len(counts) < depth)


def _results(scores: dict[str, float], weak: float) -> list[Ranked]:
    places = zip(map(split_key, scores), scores.values(), strict=True)
    return best_first(Ranked(table, s, s < weak, column=col) for (table, col), s in places)
