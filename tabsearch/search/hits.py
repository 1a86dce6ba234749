"""Results, with the evidence for them. Rows and columns are places in the whole table's grid."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tabsearch.table import Table
from tabsearch.table.blocks import Block
from tabsearch.table.record import context_record

_PREVIEW_ROWS = 3


class Ranked(NamedTuple):
    """A result before its table is loaded."""

    table: str  # A key.
    score: float
    weak: bool
    block: int = 0
    column: int | None = None
    entity: str | None = None


@dataclass
class CellMatch:
    row: int
    col: int
    row_path: list[str]
    column_path: list[str]
    text: str

    def __str__(self) -> str:
        path = " › ".join([*self.row_path, *self.column_path])
        return f"{path} = {self.text}" if path else self.text

    @classmethod
    def at(cls, block: Block, row: int, col: int) -> "CellMatch":
        table = block.table
        text = table.grid.rows[row][col]
        row_path = [heading for heading in table.row_path(row) if heading != text]
        column_path = table.column_path(col) if row >= table.header_rows else ()
        return cls(block.rows[row], col, row_path, list(column_path), text)


@dataclass
class ColumnMatch:
    query_column: int
    query_header: str
    column: int
    header: str
    score: float


@dataclass
class Occurrence:
    id: str
    source: str
    caption: str
    row: int
    column: int
    text: str


@dataclass
class Evidence:
    cells: list[CellMatch] = field(default_factory=list)
    columns: list[ColumnMatch] = field(default_factory=list)
    occurrences: list[Occurrence] = field(default_factory=list)


@dataclass(slots=True)
class Hit:
    id: str  # The table's.
    score: float
    source: str
    caption: str
    weak: bool  # A poor match, returned only to fill k.
    excerpt: Table = field(repr=False)  # The header rows and the matching rows, or the first ones.
    excerpt_rows: Sequence[int] = field(repr=False)  # The number of each in the whole table.
    evidence: Evidence = field(repr=False)
    column: int | None = None
    text: str | None = None  # The entity.

    def to_dict(self) -> dict[str, Any]:
        """The form that `query --json` and the REST API give."""
        table, evidence = self.excerpt, self.evidence
        subject: dict[str, Any] = {}
        if self.text is not None:
            subject["text"] = self.text
        if self.column is not None:
            subject.update(column=self.column, column_path=list(table.column_path(self.column)))
        return {
            "id": self.id,
            **subject,
            "score": self.score,
            "weak": self.weak,
            "source": self.source,
            "caption": self.caption,
            "notes": table.notes,
            "context": context_record(table.context),
            "headers": [list(table.column_path(col)) for col in range(table.grid.width)],
            "rows": [
                {
                    "row": self.excerpt_rows[row],
                    "path": list(table.row_path(row)),
                    "cells": table.grid.rows[row],
                }
                for row in table.body_rows
            ],
            "evidence": {
                name: [dict(vars(each)) for each in found] for name, found in vars(evidence).items()
            },
        }


def excerpt_of(block: Block, matching_rows: Sequence[int]) -> Block:
    """The matching rows that this block holds, or else its first rows."""
    rows = [place for place, row in enumerate(block.rows) if row in matching_rows]
    return block.excerpt(rows or block.table.body_rows[:_PREVIEW_ROWS])
