"""The tables that a query's filters allow."""

from __future__ import annotations

from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING

from tabsearch.errors import OutdatedError
from tabsearch.indexer.roots import is_under
from tabsearch.indexer.stores import View
from tabsearch.search.hits import CellMatch
from tabsearch.search.query import Query
from tabsearch.store.records import Entry, split_key, table_of

if TYPE_CHECKING:
    from tabsearch.table.conditions import Condition

_CELLS_FOR_A_CONDITION = 3


class Scope:
    """Narrows the whole index by the word index first, and checks a table's cells when asked."""

    def __init__(self, view: View, query: Query) -> None:
        self._view = view
        self._conditions = [_parsed(text) for text in query.where]
        self._blocks = [self._candidate_blocks(condition) for condition in self._conditions]
        self._proofs: dict[str, list[tuple[int, CellMatch]] | None] = {}
        sets = [set(blocks) for blocks in self._blocks]
        if query.source:
            sets.append(self._tables_from(query.source))
        self.tables = view.catalog.visible(set.intersection(*sets)) if sets else None

    @cached_property
    def columns(self) -> list[str] | None:
        if self.tables is None:
            return None
        entries = self._view.catalog.entries(self.tables).values()
        return [key for entry in entries for key in entry.column_keys]

    def is_outdated(self) -> bool:
        return bool(self.tables and self._view.catalog.visible(self.tables) != self.tables)

    def proof(self, entry: Entry) -> list[tuple[int, CellMatch]] | None:
        """Cells that meet each condition, with their blocks' numbers. None if one is not met."""
        if entry.key not in self._proofs:
            pairs = zip(self._conditions, self._blocks, strict=True)
            found = [self._cells(entry, each, blocks.get(entry.key, [])) for each, blocks in pairs]
            cells = [cell for cells in found for cell in cells]
            self._proofs[entry.key] = cells if all(found) else None
        return self._proofs[entry.key]

    def _cells(
        self, entry: Entry, condition: Condition, keys: list[str]
    ) -> list[tuple[int, CellMatch]]:
        for key in sorted(keys, key=split_key):
            (block,) = self._view.blocks(entry, [key])
            if slots := condition.cells(block.table)[:_CELLS_FOR_A_CONDITION]:
                return [(split_key(key)[1], CellMatch.at(block, *slot)) for slot in slots]
        return []

    def _candidate_blocks(self, condition: Condition) -> dict[str, list[str]]:
        blocks = defaultdict(list)
        for key in self._view.catalog.select("quantities", condition.term_groups()):
            blocks[table_of(key)].append(key)
        return blocks

    def _tables_from(self, pattern: str) -> set[str]:
        """A pattern is a file's or folder's whole path, or a glob that fits whole parts of one."""
        catalog = self._view.catalog
        globs = [f"{start}{pattern.rstrip('/')}{end}" for start in ("", "*/") for end in ("", "/*")]
        revisions = []
        for source in catalog.sources():
            if source.root not in self._view.manifest.roots:
                raise OutdatedError
            path = self._view.manifest.locate(source.root, source.path)
            fits = is_under(path, pattern) or any(fnmatchcase(path, glob) for glob in globs)
            if source.live and fits:
                revisions.append(source.live)
        keys = {entry.key for entry in catalog.scan([revision.id for revision in revisions])}
        if len(catalog.visible(keys)) < sum(revision.tables for revision in revisions):
            raise OutdatedError
        return keys


def _parsed(text: str) -> Condition:
    from tabsearch.table.conditions import parse_condition  # Its grammar is slow to load.

    return parse_condition(text)
