"""The word index, in tantivy. It knows a document by its row number in SQLite."""

from collections.abc import Collection as Many
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path

import orjson
import tantivy
from tantivy import Occur, Query

from tabsearch.store.records import WORD_FIELDS, Document, Entry, WordField

_WRITER_BYTES = 128_000_000
_COUNTS_KEPT = 20_000  # Common terms are the slow ones to count, and the ones that come again.


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("number", fast=True)
    for name in ("table", "revision"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in WORD_FIELDS:
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    return builder.build()


class WordIndex:
    """Queries are built from terms, never parsed, so no text of a user's is taken for syntax."""

    def __init__(self, folder: Path, create: bool) -> None:
        self._folder = folder
        self._schema = _schema()
        if create:
            folder.mkdir(exist_ok=True)
        self._index = (
            tantivy.Index(self._schema, str(folder)) if create else tantivy.Index.open(str(folder))
        )
        self._index.config_reader(reload_policy="manual")
        self._loaded = b""

    @cached_property
    def _writer(self) -> tantivy.IndexWriter:
        # A killed writer leaves files under the names that the next would choose. Only an index
        # that is opened afresh knows of those that another process made.
        writer = tantivy.Index.open(str(self._folder)).writer(_WRITER_BYTES, num_threads=1)
        writer.garbage_collect_files()
        return writer

    def add(self, documents: Iterable[tuple[int, Entry, Document]], replacing: Many[str]) -> None:
        for table in replacing:
            self._writer.delete_documents_by_term("table", table)
        for number, entry, document in documents:
            fields = tantivy.Document(table=entry.key, revision=entry.revision)
            fields.add_integer("number", number)
            for name, terms in document.terms.items():
                fields.add_text(name, terms)
            self._writer.add_document(fields)
        self._writer.commit()

    def drop(self, revisions: Many[str]) -> None:
        for revision in revisions:
            self._writer.delete_documents_by_term("revision", revision)
        self._writer.commit()

    def finish_merging(self) -> None:
        if writer := self.__dict__.pop("_writer", None):
            writer.wait_merging_threads()

    def stop_writing(self) -> None:
        """At once, as after Ctrl-C. The next writer merges what is left."""
        self.__dict__.pop("_writer", None)

    def search(
        self, field: WordField, terms: Sequence[str], limit: int, among: Many[str] | None
    ) -> dict[int, float]:
        return self._best([self._term(field, term) for term in terms], limit, among)

    def overlap(
        self, field: WordField, terms: Many[str], limit: int, among: Many[str] | None
    ) -> dict[int, float]:
        ones = [Query.const_score_query(self._term(field, term), 1) for term in terms]
        return self._best(ones, limit, among)

    def select(self, field: WordField, groups: Sequence[Many[str]]) -> list[int]:
        query = Query.boolean_query([(Occur.Must, self._any(field, group)) for group in groups])
        return list(self._run(query, _count(self._searcher(), query)))

    def frequencies(self, field: WordField, terms: Sequence[str]) -> list[int]:
        searcher = self._searcher()
        counts = [searcher.doc_freq(field, term) for term in terms]
        if not self._has_deletions:
            return counts
        # Deleted documents count until their segment is merged, so the others must be counted.
        return [count and self._count(field, t) for t, count in zip(terms, counts, strict=True)]

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, index_option="freq")

    def _any(self, field: str, terms: Many[str]) -> Query:
        return Query.const_score_query(Query.term_set_query(self._schema, field, list(terms)), 0)

    def _best(self, clauses: list[Query], limit: int, among: Many[str] | None) -> dict[int, float]:
        query = Query.boolean_query([(Occur.Should, clause) for clause in clauses])
        if among is not None:
            query = query.and_must_match(self._any("table", among))
        return self._run(query, limit)

    def _run(self, query: Query, limit: int) -> dict[int, float]:
        searcher = self._searcher()
        hits = searcher.search(query, max(1, min(limit, searcher.num_docs)), count=False).hits
        numbers = searcher.fast_field_values("number", [address for _, address in hits])
        return {int(number or 0): hit[0] for number, hit in zip(numbers, hits, strict=True)}

    def _searcher(self) -> tantivy.Searcher:
        """Sees every commit so far, by any process."""
        committed = (self._folder / "meta.json").read_bytes()
        if committed != self._loaded:
            self._index.reload()
            self._has_deletions = any(s["deletes"] for s in orjson.loads(committed)["segments"])
            self._count = lru_cache(_COUNTS_KEPT)(partial(self._count_in, self._index.searcher()))
            self._loaded = committed
        return self._index.searcher()

    def _count_in(self, searcher: tantivy.Searcher, field: str, term: str) -> int:
        return _count(searcher, self._term(field, term))


def _count(searcher: tantivy.Searcher, query: Query) -> int:
    return searcher.search(query, 1).count  # type: ignore[attr-defined]  # Missing from the stubs.
