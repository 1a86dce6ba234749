"""The two stores. Every method raises StoreError when the store fails, and is safe in threads."""

from collections.abc import Collection as Many
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

import numpy as np

from tabsearch.store.records import Collection, Entry, Outcome, Source, StoredTable, WordField

# An entity's vector is the mean of at most this many of its columns.
MAX_HOLDERS = 16
# An entity in fewer columns than this, as nearly all are, has no point: its columns stand for it.
MIN_HOLDERS = 4
# The most terms for `search` and `overlap`. Lucene refuses a query of more than 1,024 clauses.
MAX_QUERY_TERMS = 1000


class Catalog(Protocol):
    """The source of truth: sources, whole tables and their words.

    A table is *visible* while its revision is its source's live one. A search by words finds it
    by then at the latest; every other method sees a write at once.
    """

    def writing(self) -> AbstractContextManager[None]:
        """Waits for, and holds, the right to change sources and files."""

    def read_file(self, name: str) -> bytes | None: ...

    def write_file(self, name: str, data: bytes | None) -> None:
        """None deletes it."""

    def sources(self, names: Many[tuple[str, str]] | None = None) -> list[Source]:
        """All of them or those with these roots and paths, in the order of root and path."""

    def put_sources(self, sources: Sequence[Source]) -> None:
        """Replaces each record whole, and deletes those that are gone."""

    def add(self, tables: Sequence[StoredTable]) -> None:
        """Adding a key again changes nothing."""

    def finish(self, outcomes: Sequence[Outcome]) -> None: ...

    def outcomes(self, revision: str) -> list[Outcome]:
        """In the order of the parts."""

    def drop(self, revisions: Many[str]) -> None:
        """Deletes their tables and outcomes."""

    def scan(self, revisions: Many[str]) -> Iterator[Entry]:
        """Their tables, visible or not."""

    def claimants(self, ids: Many[str]) -> list[Entry]:
        """The tables with these ids, of live or pending revisions."""

    def entries(self, keys: Many[str]) -> dict[str, Entry]:
        """The visible tables among these."""

    def visible(self, keys: Many[str]) -> set[str]:
        """The keys of `entries`, for less work."""

    def find(self, id_prefix: str, limit: int) -> list[Entry]:
        """Visible tables, in the order of their ids."""

    def sketches(self, keys: Many[str]) -> dict[str, bytes]:
        """Of those documents that exist."""

    def bodies(self, keys: Many[str]) -> dict[str, bytes]: ...

    def entities(self, keys: Many[str]) -> dict[str, list[str]]:
        """The entities of those columns that exist."""

    def holders(self, entities: Many[str]) -> dict[str, list[str]]:
        """For each entity, its first MAX_HOLDERS visible columns in the order of their keys."""

    def search(
        self, field: WordField, terms: Sequence[str], limit: int, among: Many[str] | None = None
    ) -> list[str]:
        """The best documents by BM25, visible or not, optionally of some tables only.

        These are only candidates: scores come from sketches, so that every store ranks alike.
        """

    def overlap(
        self, field: WordField, terms: Many[str], limit: int, among: Many[str] | None = None
    ) -> dict[str, int]:
        """The documents that hold the most of these terms, with how many."""

    def select(self, field: WordField, groups: Sequence[Many[str]]) -> list[str]:
        """Every document that holds a term of each group."""

    def frequencies(self, field: WordField, terms: Sequence[str]) -> list[int]:
        """For each term, how many documents hold it. Deleted ones never count."""

    def close(self) -> None: ...


class Vectors(Protocol):
    """One generation of unit vectors, in three collections, which the catalog can rebuild."""

    def create(self, dimensions: Mapping[Collection, int]) -> None: ...

    def upsert(self, collection: Collection, keys: Sequence[str], vectors: np.ndarray) -> None: ...

    def delete(self, collection: Collection, keys: Sequence[str]) -> None: ...

    def get(self, collection: Collection, keys: Many[str]) -> dict[str, np.ndarray]:
        """Those that exist."""

    def search(
        self,
        collection: Collection,
        vector: np.ndarray,
        limit: int,
        among: Many[str] | None = None,
        exact: bool = False,
    ) -> dict[str, float]:
        """The nearest keys with their cosines, best first, optionally of some keys only.

        It may miss a few, unless it is `exact`, which compares every vector and is slow.
        """

    def count(self, collection: Collection) -> int: ...

    def flush(self) -> None:
        """Makes the writes so far outlast a power cut."""

    def optimize(self) -> None:
        """Gets ready for searching after many writes. Call it while holding `Catalog.writing`."""

    def destroy(self) -> None: ...

    def close(self) -> None: ...
