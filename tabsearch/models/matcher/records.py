"""Rows as the matcher sees them, and files of labelled pairs."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from tabsearch.models.json_lines import read_lines
from tabsearch.table.words import fold

# The words of each cell. Headers are left out, because the two tables seldom share them.
Record = tuple[tuple[str, ...], ...]

_CELL_WORDS = 60
_WORD_CHARACTERS = 40


class Pair(NamedTuple):
    left: Record
    right: Record
    match: bool = False


class _LabelledLine(BaseModel):
    left: dict[str, str | int | float | None]
    right: dict[str, str | int | float | None]
    match: bool


def to_record(cells: list[str]) -> Record:
    return tuple(_words(cell) for cell in cells)


def _words(cell: str) -> tuple[str, ...]:
    parts = fold(cell).split(maxsplit=_CELL_WORDS)[:_CELL_WORDS]
    words = (part.strip(".,;:!?()[]\"'")[:_WORD_CHARACTERS] for part in parts)
    return tuple(dict.fromkeys(word for word in words if any(map(str.isalnum, word))))


def read_pairs(path: Path) -> list[Pair]:
    """JSON Lines of {"left": {column: value}, "right": {...}, "match": 0 or 1}."""
    return [
        Pair(_from_values(line.left), _from_values(line.right), line.match)
        for line in read_lines(path, _LabelledLine)
    ]


def _from_values(values: dict[str, str | int | float | None]) -> Record:
    return to_record(["" if value is None else str(value) for value in values.values()])
