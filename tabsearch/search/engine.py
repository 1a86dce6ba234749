"""From a query to its hits: retrieve, rerank, filter, explain."""

from collections.abc import Iterator
from itertools import islice

from tabsearch.errors import OutdatedError
from tabsearch.indexer.stores import View
from tabsearch.search.by_column import JoinableColumnSearch, SimilarColumnSearch
from tabsearch.search.by_entity import EntitySearch
from tabsearch.search.by_table import TableSearch
from tabsearch.search.by_text import TextSearch
from tabsearch.search.example import Example
from tabsearch.search.hits import Hit, Ranked, excerpt_of
from tabsearch.search.query import Query, find_column
from tabsearch.search.scope import Scope
from tabsearch.search.searcher import Searcher
from tabsearch.store.chunking import chunks
from tabsearch.store.records import Entry, block_key

MIN_DEPTH = 50


class Search:
    def __init__(self, view: View, query: Query) -> None:
        self._view, self._query = view, query
        self._scope = Scope(view, query)
        self._searcher = self._choose_searcher()

    def _choose_searcher(self) -> Searcher:
        view, scope, query = self._view, self._scope, self._query
        if query.entity is not None:
            return EntitySearch(view, scope, query.entity)
        if query.table is None:
            return TextSearch(view, scope, query.text or " ".join(query.where))
        example = Example.of(view, query.table, whole=query.joinable)
        if query.column is None:
            return TableSearch(view, scope, example)
        kind = JoinableColumnSearch if query.joinable else SimilarColumnSearch
        return kind(view, scope, example, find_column(example.table, query.column))

    def targets(self) -> list[str]:
        """Only the names of the hits: a table's id, ID#COLUMN, or a case-folded entity."""
        return [
            result.entity or (entry.id if result.column is None else f"{entry.id}#{result.column}")
            for result, entry in self._results()
        ]

    def hits(self) -> list[Hit]:
        return [self._hit(result, entry) for result, entry in self._results()]

    def _results(self) -> list[tuple[Ranked, Entry]]:
        """Looks deeper until k results are left after the filters, or there are no more."""
        k = self._query.k
        depth = max(MIN_DEPTH, k + 1)
        while True:
            ranking = self._searcher.rank(depth)
            results = list(islice(self._admitted(ranking.results), k))
            if len(results) == k:
                return results
            if self._scope.is_outdated():
                raise OutdatedError
            if ranking.is_complete:
                return results
            depth *= 4

    def _admitted(self, results: list[Ranked]) -> Iterator[tuple[Ranked, Entry]]:
        for some in chunks(results, self._query.k):
            entries = self._view.catalog.entries({result.table for result in some})
            for result in some:
                if result.table not in entries:
                    raise OutdatedError
                if self._scope.proof(entries[result.table]) is not None:
                    yield result, entries[result.table]

    def _hit(self, result: Ranked, entry: Entry) -> Hit:
        proof = self._scope.proof(entry) or []
        (block,) = self._view.blocks(entry, [block_key(entry.key, result.block)])
        evidence = self._searcher.explain(result, entry, block)
        if proof:
            # The cells that meet the conditions are the answer, so they lead.
            cells = [cell for _, cell in proof]
            others = [c for c in evidence.cells if c not in cells] if self._query.text else []
            evidence.cells = cells + others
            if proof[0][0] != result.block:
                (block,) = self._view.blocks(entry, [block_key(entry.key, proof[0][0])])
        excerpt = excerpt_of(block, [cell.row for cell in evidence.cells])
        is_only_a_filter = bool(proof) and not (self._query.text or self._query.table)
        return Hit(
            id=entry.id,
            score=round(result.score, 4),
            source=block.table.source,
            caption=entry.caption,
            weak=result.weak and not is_only_a_filter,
            excerpt=excerpt.table,
            excerpt_rows=excerpt.rows,
            evidence=evidence,
            column=result.column,
            text=evidence.occurrences[0].text if evidence.occurrences else result.entity,
        )
