"""What the catalog keeps of a table: a document for each block of rows and each column."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

import orjson

from tabsearch.indexer.readers.formats import format_of
from tabsearch.indexer.sketches import (
    AGAIN,
    EVERY,
    Zone,
    block_sketch,
    column_sketch,
    column_values,
    member_term,
)
from tabsearch.models.typer import Typer
from tabsearch.store.records import Document, Entry, StoredTable, block_key
from tabsearch.table import Table
from tabsearch.table.blocks import split_blocks
from tabsearch.table.prefilter import quantity_terms

MAX_ENTITIES = 200  # For each column.

_MAX_ENTITY_LENGTH = 80
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")
_MISSING = frozenset({"na", "n/a", "nan", "nd", "none", "nr", "ns", "null", "(na)"})


def stored_table(entry: Entry, table: Table, typer: Typer) -> StoredTable:
    name = _file_title(table.context.member or entry.path)
    blocks = _block_documents(entry.key, table, typer.abbreviations(table), name)
    columns = [_column_document(key, table, col) for col, key in enumerate(entry.column_keys)]
    return StoredTable(entry._replace(blocks=len(blocks)), blocks + columns)


def _file_title(path: str) -> str:
    """A file's name is often all that says what a CSV is about. It says nothing of one record."""
    file = PurePosixPath(path)
    while file.suffix and not format_of(file.name):  # It is that of a compression.
        file = file.with_suffix("")
    return "" if format_of(file.name) == "jsonl" else file.stem


def _block_documents(
    key: str, table: Table, abbreviations: Mapping[str, str], name: str
) -> list[Document]:
    documents = []
    earlier: set[str] = set()
    for number, block in enumerate(split_blocks(table)):
        sketch = block_sketch(block.table, abbreviations, name)
        terms = [EVERY, *sketch.terms, *sketch.in_zones(Zone.TITLE, Zone.CAPTION)]
        text = [AGAIN + term if term in earlier else term for term in terms] if earlier else terms
        earlier.update(terms)
        documents.append(
            Document(
                block_key(key, number),
                {"text": " ".join(text), "quantities": " ".join(quantity_terms(block.table))},
                sketch.places.tobytes(),
                block.to_bytes(),
            )
        )
    return documents


def _column_document(key: str, table: Table, col: int) -> Document:
    values = column_values(table, col)
    sketch = column_sketch(table, col, values)
    entities = _entities(table, col, values)
    return Document(
        key,
        {"column": " ".join([EVERY, *sketch.terms]), "members": " ".join(map(member_term, values))},
        sketch.places.tobytes(),
        body=orjson.dumps(list(entities.values())),
        entities=list(entities),
    )


def _entities(table: Table, col: int, values: Mapping[str, int]) -> dict[str, tuple[str, int]]:
    """The column's first names, case-folded, each with its text and row."""
    found: dict[str, tuple[str, int]] = {}
    for text, row in values.items():
        is_name = len(text) <= _MAX_ENTITY_LENGTH and _TWO_LETTERS.search(text)
        if is_name and text.casefold() not in _MISSING and table.quantity(row, col) is None:
            found.setdefault(text.casefold(), (text, row))
            if len(found) == MAX_ENTITIES:
                break
    return found
