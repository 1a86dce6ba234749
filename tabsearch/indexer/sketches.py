"""The terms of a block or a column, each with its place. Ranking reads these, not the table."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from zlib import crc32

import numpy as np

from tabsearch.table import Table
from tabsearch.table.words import END, terms_of_each

SKETCH = np.dtype([("term", "<u4"), ("zone", "u1"), ("row", "<u2"), ("col", "<u2")])
NOWHERE = 0xFFFF  # The row or column of a term that has none.
# Every table and column has this term, so its frequency is their number.
EVERY = "*"
# Marks a term that an earlier block has too, so that a term's frequency counts tables, not blocks.
AGAIN = "+"

_COLUMN_SAMPLE = 40
_MAX_VALUE_LENGTH = 100
_DIGITS = re.compile(r"\d+")
_CAPITALS = re.compile(r"[A-Z]+")
_WORDS = re.compile(r"[^\W\d_A-Z]+")
_PHRASE = re.compile(r"[Aa]+(?: [Aa]+)+")


class Zone(IntEnum):
    TITLE = 0
    CAPTION = 1
    HMD = 2
    VMD = 3
    CELL = 4
    NOTE = 5
    SHAPE = 6  # Of a column's values, such as 9.9(9.9–9.9).
    UNIT = 7
    MAGNITUDE = 8


@dataclass(slots=True)
class Sketch:
    terms: list[str]
    places: np.ndarray  # One SKETCH record a term, in reading order within a zone.

    def in_zones(self, *zones: Zone) -> list[str]:
        wanted = np.flatnonzero(np.isin(self.places["zone"], zones))
        return [self.terms[place] for place in wanted.tolist()]


def term_hashes(terms: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(crc32, map(str.encode, terms)), np.uint32)


class _Builder:
    def __init__(self) -> None:
        self._texts: list[str] = []
        self._places: list[tuple[int, int, int]] = []

    def add(self, text: str, zone: Zone, row: int = NOWHERE, col: int = NOWHERE) -> None:
        if text:
            self._texts.append(text)
            self._places.append((zone, row, col))

    def build(self, tags: Sequence[tuple[str, Zone]] = ()) -> Sketch:
        """`tags` are terms as they stand."""
        found = terms_of_each(self._texts)
        is_end = np.fromiter(map(END.__eq__, found), bool, len(found))
        where = np.array(self._places, int).reshape(-1, 3)[np.cumsum(is_end)[~is_end]]
        terms = [term for term in found if term != END] + [tag for tag, _ in tags]
        places = np.empty(len(terms), SKETCH)
        places["term"] = term_hashes(terms)
        places["row"] = places["col"] = NOWHERE
        places["zone"][len(where) :] = [zone for _, zone in tags]
        for name, column in zip(("zone", "row", "col"), where.clip(max=NOWHERE).T, strict=True):
            places[name][: len(where)] = column
        return Sketch(terms, places)


def block_sketch(table: Table, abbreviations: Mapping[str, str], name: str = "") -> Sketch:
    """Every word of a table. A row or column has its whole path, with abbreviations spelt out."""
    builder, context, grid = _Builder(), table.context, table.grid
    for text in (context.title or name, context.section, context.sheet, context.pmcid):
        builder.add(text, Zone.TITLE)
    builder.add(table.caption, Zone.CAPTION)
    for note in table.notes:
        builder.add(note, Zone.NOTE)
    for col in range(grid.width):
        cells = [row[col] for row in grid.rows[: table.header_rows]]
        builder.add(_path_text(table.column_path(col), cells, abbreviations), Zone.HMD, col=col)
    for row in table.body_rows:
        texts = grid.rows[row]
        path = _path_text(table.row_path(row), texts[: table.header_cols], abbreviations)
        builder.add(path, Zone.VMD, row)
        for col in range(table.header_cols, grid.width):
            builder.add(texts[col], Zone.CELL, row, col)
    for cell, nested in table.nested():
        builder.add(all_text(nested), Zone.CELL, cell.row, cell.col)
    return builder.build()


def _path_text(path: Sequence[str], cells: Sequence[str], abbreviations: Mapping[str, str]) -> str:
    text = " ".join(dict.fromkeys([*path, *cells]))
    if not abbreviations:
        return text.strip()
    spelt_out = filter(None, map(abbreviations.get, re.findall(r"[\w-]+", text)))
    return " ".join([text, *spelt_out])


def all_text(table: Table) -> str:
    cells = [text for row in table.grid.rows for text in row]
    inner = [all_text(nested) for _, nested in table.nested()]
    return " ".join([table.caption, *cells, *inner, *table.notes])


def column_values(table: Table, col: int) -> dict[str, int]:
    """A column's distinct texts in order, each with its first row."""
    rows = table.grid.rows
    first: dict[str, int] = {}
    for row in table.body_rows:
        if (text := rows[row][col]) and text not in first:
            first[text] = row
    return first


def column_sketch(table: Table, col: int, values: Mapping[str, int]) -> Sketch:
    """A column's header and first values, and their shapes, units and orders of magnitude."""
    builder = _Builder()
    builder.add(" ".join(table.column_path(col)), Zone.HMD)
    tags: dict[tuple[str, Zone], None] = {}
    words = []
    for text, row in islice(values.items(), _COLUMN_SAMPLE):
        tags[f"shape:{_shape(text[:_MAX_VALUE_LENGTH])}", Zone.SHAPE] = None
        quantity = table.quantity(row, col)
        if quantity is None:
            words.append(text[:_MAX_VALUE_LENGTH])
            continue
        if quantity.unit:
            tags[f"unit:{''.join(quantity.unit.split())}", Zone.UNIT] = None
        if number := quantity.value or quantity.low or quantity.high:
            tags[f"size:{_magnitude(number)}", Zone.MAGNITUDE] = None
    builder.add(" ".join(words), Zone.CELL)
    return builder.build(list(tags))


def _shape(text: str) -> str:
    shape = _WORDS.sub("a", _CAPITALS.sub("A", _DIGITS.sub("9", text)))
    return "".join(_PHRASE.sub("w", shape).split())[:16]


def _magnitude(number: float) -> str:
    """In steps of a half power of ten."""
    return f"{'-' * (number < 0)}e{math.floor(2 * math.log10(min(abs(number), 1e300)))}"


def member_term(value: str) -> str:
    """A whole cell as one term."""
    return "_".join(value.casefold()[:_MAX_VALUE_LENGTH].split())
