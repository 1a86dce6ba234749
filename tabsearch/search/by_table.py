"""Tables like an example."""

import numpy as np

from tabsearch.indexer.sketches import Zone, block_sketch
from tabsearch.indexer.stores import View
from tabsearch.search.example import Example
from tabsearch.search.hits import ColumnMatch, Evidence, Ranked
from tabsearch.search.neighbours import WORD_POOL, Neighbourhood, Profile, explore, ordered, smooth
from tabsearch.search.query import column_label
from tabsearch.search.scope import Scope
from tabsearch.search.searcher import Ranking, best_first, weighted, word_candidates
from tabsearch.store.records import Entry, block_key, table_of
from tabsearch.table.blocks import Block, split_blocks

_WEIGHTS = {
    "widened": 0.6,
    "caption": 0.27,
    "hmd": 0.06,
    "vmd": 0.02,
    "cell": 0.08,
    "crowding": -0.1,
}
_SMOOTHING = 3.0
_ALIGNMENT_WEIGHT = 0.1
_ALIGNED_TABLES = 30
_WEAK = 0.25
_ALIGNED_COLUMNS = 30  # Of each table.
_LEAST_COLUMN_MATCH = 0.4


class TableSearch:
    def __init__(self, view: View, scope: Scope, example: Example) -> None:
        self._view, self._scope, self._example = view, scope, example
        head = next(split_blocks(example.table)).table
        sketch = block_sketch(head, view.toolkit.typer.abbreviations(head))
        zones = (Zone.CAPTION, Zone.HMD, Zone.VMD, Zone.CELL)
        self._profile = Profile(view, "text", sketch, zones)
        self._alignments: dict[str, list[tuple[int, int, float]]] = {}

    def candidates(self, depth: int) -> Neighbourhood:
        view, among, example = self._view, self._scope.tables, self._example
        blocks = word_candidates(view, self._profile.terms, WORD_POOL, among)
        by_words = [table_of(key) for key in blocks]
        found = explore(view, "tables", example.vector, by_words, depth, among, example.key)
        sketches = view.catalog.sketches([block_key(key, 0) for key in found.pool])
        found.features |= self._profile.overlaps(
            [sketches.get(block_key(key, 0), b"") for key in found.pool]
        )
        return found

    def rank(self, depth: int) -> Ranking:
        found = self.candidates(depth)
        scores = smooth(weighted(found.features, _WEIGHTS), found, _SMOOTHING)
        leaders = np.argsort(-scores, kind="stable")[:_ALIGNED_TABLES]
        entries = self._view.catalog.entries([found.pool[place] for place in leaders])
        self._align(list(entries.values()))
        for place in leaders:
            scores[place] += _ALIGNMENT_WEIGHT * self._fit(entries.get(found.pool[place]))
        results = (Ranked(key, s, s < _WEAK) for key, s in ordered(found, scores).items())
        return Ranking(best_first(results), found.is_complete)

    def explain(self, result: Ranked, entry: Entry, block: Block) -> Evidence:
        self._align([entry])
        mine, theirs = self._example.table, block.table
        return Evidence(
            columns=[
                ColumnMatch(a, column_label(mine, a), b, column_label(theirs, b), round(cosine, 4))
                for a, b, cosine in sorted(self._alignments[entry.key])
                if cosine >= _LEAST_COLUMN_MATCH
            ]
        )

    def _align(self, entries: list[Entry]) -> None:
        keys = {
            e.key: e.column_keys[:_ALIGNED_COLUMNS]
            for e in entries
            if e.key not in self._alignments
        }
        vectors = self._view.vectors.get("columns", [key for each in keys.values() for key in each])
        mine = self._example.columns[:_ALIGNED_COLUMNS]
        for table, columns in keys.items():
            theirs = np.stack([vectors.get(key, 0 * mine[0]) for key in columns])
            self._alignments[table] = align(mine @ theirs.T)

    def _fit(self, entry: Entry | None) -> float:
        if entry is None:
            return 0
        widths = np.minimum([entry.width, len(self._example.columns)], _ALIGNED_COLUMNS)
        total = sum(max(cosine, 0) for _, _, cosine in self._alignments[entry.key])
        return total / np.sqrt(widths.prod())


def align(cosines: np.ndarray) -> list[tuple[int, int, float]]:
    """Pairs rows with columns one to one, the closest first."""
    cosines = cosines.copy()
    pairs = []
    for _ in range(min(cosines.shape)):
        row, col = divmod(int(cosines.argmax()), cosines.shape[1])
        pairs.append((row, col, float(cosines[row, col])))
        cosines[row, :] = cosines[:, col] = -np.inf
    return pairs
