"""Entities of the same kind as a name. An entity is described by the columns that hold it."""

from collections.abc import Collection as Many

import numpy as np
import orjson

from tabsearch.indexer.sketches import member_term
from tabsearch.indexer.stores import View
from tabsearch.search.hits import CellMatch, Evidence, Occurrence, Ranked
from tabsearch.search.scope import Scope
from tabsearch.search.searcher import Ranking, cosines_of, mean_direction, visible
from tabsearch.store.chunking import chunks
from tabsearch.store.protocols import MAX_HOLDERS, MIN_HOLDERS
from tabsearch.store.records import Collection, Entry, column_key, split_key, table_of
from tabsearch.table.blocks import Block
from tabsearch.table.words import terms

_NAME_WEIGHT = 0.4  # Of the name's own vector, beside its columns'.
_CONTEXT_SHARE = 0.4  # Of a score, for how alike the two entities' tables are.
_WORD_COLUMNS = 10
_ENTITIES_FOR_A_PLACE = 3  # Context reorders them, so more are looked at than are needed.
_WEAK = 0.3
_OCCURRENCES_SHOWN = 5


class EntitySearch:
    def __init__(self, view: View, scope: Scope, name: str) -> None:
        self._view, self._scope = view, scope
        self._entity = " ".join(name.split()).casefold()
        self._holders: dict[str, list[str]] = {}
        # The word index also knows values past a column's cap on entities.
        own = view.catalog.holders([self._entity])[self._entity] or visible(
            view, view.catalog.overlap("members", [member_term(name)], MAX_HOLDERS)
        )
        self._vector = view.toolkit.encoder.encode_names([name])[0]
        if (columns := self._mean("columns", own)) is not None:
            self._vector = mean_direction([columns, _NAME_WEIGHT * self._vector])
        self._context = self._mean("tables", _tables_of(own))

    def rank(self, depth: int) -> Ranking:
        view, among = self._view, self._scope.columns
        columns = view.vectors.search("columns", self._vector, depth, among)
        shared = view.vectors.search("entities", self._vector, depth) if among is None else {}
        nearest = sorted(columns, key=lambda key: (-columns[key], key))
        nearby, is_all = self._entities_of(nearest, _ENTITIES_FOR_A_PLACE * depth)
        namesakes = self._namesakes()
        entities = list(dict.fromkeys([self._entity, *namesakes, *nearby, *sorted(shared)]))
        self._holders = view.catalog.holders(entities)
        scores = self._with_context(self._cosines(shared, columns))
        # The name itself comes first, then the names that contain it.
        scores |= {entity: (2 + scores.get(entity, 0)) / 3 for entity in namesakes}
        scores[self._entity] = 1
        results = []
        for entity in entities:
            if holders := self._allowed(self._holders[entity]):
                table, col = split_key(max(holders, key=lambda key: columns.get(key, -1)))
                score = scores.get(entity, 0)
                results.append(Ranked(table, score, score < _WEAK, column=col, entity=entity))
        return Ranking(sorted(results, key=lambda r: -r.score), len(columns) < depth and is_all)

    def _mean(self, collection: Collection, keys: Many[str]) -> np.ndarray | None:
        found = self._view.vectors.get(collection, keys)
        return mean_direction([found[key] for key in sorted(found)]) if found else None

    def _with_context(self, cosines: dict[str, float]) -> dict[str, float]:
        """Names of people look alike, and only their tables tell the saints from the wrestlers."""
        if self._context is None:
            return cosines
        homes = {entity: _tables_of(self._holders[entity]) for entity in cosines}
        tables = {table for found in homes.values() for table in found}
        likeness = cosines_of(self._view, "tables", self._context, tables)
        return {
            entity: (1 - _CONTEXT_SHARE) * cosines[entity]
            + _CONTEXT_SHARE * _mean_of(likeness, found)
            for entity, found in homes.items()
            if found
        }

    def _entities_of(self, columns: list[str], enough: int) -> tuple[list[str], bool]:
        found: dict[str, None] = {}
        for keys in chunks(columns, 8):
            if len(found) >= enough:
                return list(found), False
            entities = self._view.catalog.entities(keys)
            found.update((entity, None) for key in keys for entity in entities.get(key, []))
        return list(found), True

    def _namesakes(self) -> dict[str, None]:
        """Entities whose text has all the words of the name."""
        wanted, catalog = set(terms(self._entity)), self._view.catalog
        keys = catalog.search("column", sorted(wanted), _WORD_COLUMNS, self._scope.tables)
        columns = catalog.entities(keys)
        entities = (entity for key in sorted(columns) for entity in columns[key])
        return {entity: None for entity in entities if wanted.issubset(terms(entity))}

    def _cosines(self, shared: dict[str, float], columns: dict[str, float]) -> dict[str, float]:
        """An entity without a point of its own gets the mean of its columns' cosines."""
        view, vector = self._view, self._vector
        common = {entity for entity, keys in self._holders.items() if len(keys) >= MIN_HOLDERS}
        points = shared | cosines_of(view, "entities", vector, common - shared.keys())
        others = {e: keys for e, keys in self._holders.items() if keys and e not in points}
        holders = {key for keys in others.values() for key in keys}
        columns = columns | cosines_of(view, "columns", vector, holders - columns.keys())
        return points | {entity: _mean_of(columns, keys) for entity, keys in others.items()}

    def _allowed(self, columns: list[str]) -> list[str]:
        tables = self._scope.tables
        return columns if tables is None else [k for k in columns if table_of(k) in tables]

    def explain(self, result: Ranked, entry: Entry, block: Block) -> Evidence:
        view, entity = self._view, result.entity or ""
        own = column_key(entry.key, result.column or 0)
        keys = list(dict.fromkeys([own, *self._allowed(self._holders[entity])]))
        keys = keys[:_OCCURRENCES_SHOWN]
        bodies = view.catalog.bodies(keys)
        entries = view.catalog.entries({table_of(key) for key in keys})
        evidence = Evidence()
        for key in keys:
            table, col = split_key(key)
            if table in entries and key in bodies:
                names = orjson.loads(bodies[key])
                text, row = next(name for name in names if name[0].casefold() == entity)
                other = entries[table]
                place = Occurrence(other.id, view.source_of(other), other.caption, row, col, text)
                evidence.occurrences.append(place)
                if key == own and row in block.rows:
                    evidence.cells.append(CellMatch.at(block, block.rows.index(row), col))
        return evidence


def _mean_of(cosines: dict[str, float], keys: list[str]) -> float:
    return sum([cosines.get(key, 0) for key in keys]) / len(keys)


def _tables_of(columns: list[str]) -> list[str]:
    return [table_of(key) for key in columns]
