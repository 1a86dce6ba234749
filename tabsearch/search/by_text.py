"""Tables for a text."""

from functools import cache
from pathlib import Path

import numpy as np
import orjson

from tabsearch.indexer.stores import View
from tabsearch.search.cells import best_cells
from tabsearch.search.hits import CellMatch, Evidence, Ranked
from tabsearch.search.matches import Matches, rarities
from tabsearch.search.scope import Scope
from tabsearch.search.searcher import (
    Features,
    Ranking,
    best_first,
    cosines_of,
    weighted,
    word_candidates,
)
from tabsearch.search.text_features import text_features
from tabsearch.store.records import Entry, block_key, split_key, table_of
from tabsearch.table.blocks import Block
from tabsearch.table.words import terms

RANKER = Path(__file__).with_name("ranker.json")

# The ranker is fitted mostly to sentences that cite a table. Users also ask for one cell, or type
# a few keywords, and then these count for more.
_EMPHASIS = {"cosine": 0.15, "one_cell": 0.07, "whole_headers": 0.055, "whole_caption": -0.04}
_MAX_TERMS = 100
# A hit is weak if it has less of the query's words than this, and its meaning is no closer.
_WEAK_SHARE, _WEAK_COSINE = 0.4, 0.16


@cache
def _weights() -> dict[str, float]:
    fitted = orjson.loads(RANKER.read_bytes())
    return {name: weight + _EMPHASIS.get(name, 0) for name, weight in fitted.items()}


class TextSearch:
    def __init__(self, view: View, scope: Scope, text: str) -> None:
        self._view, self._scope = view, scope
        places: dict[str, int] = {}
        self._query = [places.setdefault(term, len(places)) for term in terms(text)[:_MAX_TERMS]]
        self._terms = list(places)
        self._rarity = rarities(view.catalog, "text", self._terms)
        self._vector = view.toolkit.encoder.encode_texts([text])[0]
        self._sketches: dict[str, bytes] = {}

    def candidates(self, depth: int) -> tuple[list[str], Features, bool]:
        """Blocks from both stores, their features, and whether that is all there are."""
        view, among = self._view, self._scope.tables
        cosines = view.vectors.search("tables", self._vector, depth, among)
        is_complete = len(cosines) < depth
        by_words = word_candidates(view, self._terms, depth, among)
        missing = {table_of(key) for key in by_words} - cosines.keys()
        cosines |= cosines_of(view, "tables", self._vector, missing)
        visible = view.catalog.visible(cosines)
        keys = {key for key in by_words if table_of(key) in visible}
        self._sketches = view.catalog.sketches(keys | {block_key(table, 0) for table in visible})
        blocks = sorted(self._sketches)
        if not blocks:
            return [], {}, is_complete
        matches = Matches([self._sketches[key] for key in blocks], self._terms)
        is_number = np.array([term[0].isdigit() for term in self._terms], bool)
        cosine = np.array([cosines[table_of(key)] for key in blocks])
        features = text_features(matches, self._query, self._rarity, is_number, cosine)
        return blocks, features, is_complete

    def rank(self, depth: int) -> Ranking:
        blocks, features, is_complete = self.candidates(depth)
        if not blocks:
            return Ranking([], is_complete)
        scores = weighted(features, _weights()).tolist()
        weak = ((features["found"] < _WEAK_SHARE) & (features["cosine"] < _WEAK_COSINE)).tolist()
        results = [
            Ranked(table, score, is_weak, number)
            for (table, number), score, is_weak in zip(
                map(split_key, blocks), scores, weak, strict=True
            )
        ]
        best: dict[str, Ranked] = {}
        for result in best_first(results):
            best.setdefault(result.table, result)
        return Ranking(list(best.values()), is_complete)

    def explain(self, result: Ranked, entry: Entry, block: Block) -> Evidence:
        matches = Matches([self._sketches[block_key(entry.key, result.block)]], self._terms)
        slots = best_cells(block.table, matches, self._rarity)
        return Evidence(cells=[CellMatch.at(block, *slot) for slot in slots])
