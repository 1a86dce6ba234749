"""Labelled tables, and the labels that follow by rule where a source gives none."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any
from zlib import crc32

from tabsearch.models.metadata.cells import UNIT, Kind, is_name, is_value, kind_of
from tabsearch.models.metadata.rows import is_label
from tabsearch.table import Cell, Grid, Markup, Table
from tabsearch.table.layout import Role, filled_rows

_ARTICLE = re.compile(r"PMC\d+")
_LONGEST_LABEL = 140


@dataclass(slots=True)
class Example:
    """Rows and columns are the grid's. None means not labelled."""

    suite: str
    origin: str  # Tables of one origin, such as an article, stay in one fold.
    grid: Grid
    header_rows: list[int]
    header_cols: list[int] | None = None
    title_rows: list[int] | None = None
    note_rows: list[int] | None = None
    caption: str = ""
    has_markup: bool = False

    @classmethod
    def from_record(cls, suite: str, record: dict[str, Any]) -> Example:
        """From a line of grids.jsonl."""
        article = _ARTICLE.search(record.get("source") or "")
        grid = _grid(record["cells"], record.get("merges") or [])
        header_rows = record["header_rows"]
        if not filled_rows(grid):
            raise ValueError("the cells are all empty")
        if not all(0 <= row < grid.height for row in header_rows):
            raise ValueError("header_rows names a row that is not there")
        origin = article[0] if article else str(record["id"])
        cols, titles, notes = map(record.get, ("header_cols", "title_rows", "note_rows"))
        return cls(suite, origin, grid, header_rows, cols, titles, notes)

    @classmethod
    def from_markup(cls, suite: str, origin: str, raw: Table) -> Example | None:
        """Takes the thead for the header, unless there is none or it seems to stop too early."""
        grid, rows = raw.grid, filled_rows(raw.grid)
        headers = list(takewhile(lambda row: Markup.THEAD in grid.cell(row, 0).markup, rows))
        if not 0 < len(headers) < len(rows):
            return None
        spans = any(grid.cell(headers[-1], col).col_span > 1 for col in range(1, grid.width))
        stub, *values = grid.rows[rows[len(headers)]]
        if any(values) and (spans or not stub) and _share(values, is_value) < 0.5:
            return None
        return cls(suite, origin, grid, headers, caption=raw.caption, has_markup=True)

    def fold(self, folds: int) -> int:
        return crc32(self.origin.encode(errors="replace")) % folds

    @property
    def leading_header(self) -> list[int]:
        """The first block of header rows, without its repeats further down."""
        start = min(self.header_rows, default=self.grid.height)
        rows = (row for row in filled_rows(self.grid) if row >= start)
        return list(takewhile(self.header_rows.__contains__, rows))

    @property
    def stub_width(self) -> int | None:
        """How many leading columns are labelled as headers."""
        if self.header_cols is None:
            return None
        return next(n for n, col in enumerate([*sorted(self.header_cols), -1]) if n != col)


def _grid(cells: list[list[str]], merges: list[list[int]]) -> Grid:
    indented = [
        Cell(row, col, " ".join(text.split()), indent=len(text) - len(text.lstrip()))
        for row, texts in enumerate(cells)
        for col, text in enumerate(texts)
        if text[:1].isspace() and text.strip()
    ]
    rows = [[" ".join(text.split()) for text in texts] for texts in cells]
    merged = [
        Cell(top, left, rows[top][left], bottom - top + 1, right - left + 1)
        for top, left, bottom, right in merges
    ]
    return Grid.from_rows(rows, indented + merged)


def is_unit_row(texts: Sequence[str]) -> bool:
    stub, *rest = texts
    units = [text for text in rest if text]
    if not units or (stub and not stub.lower().startswith("unit")):
        return False
    return all(UNIT.search(text) and not text[0].isdigit() for text in units)


def roles_of(example: Example) -> dict[int, set[Role]]:
    """For each filled row, the roles that may be right."""
    grid, rows = example.grid, filled_rows(example.grid)
    header = example.leading_header
    roles: dict[int, set[Role]] = {}
    last: set[Role] = set()
    for row in rows:
        texts = grid.rows[row]
        under_header = bool(last & {Role.HEADER, Role.UNITS})
        if under_header and is_unit_row(texts) and (row >= header[-1] or row not in header):
            last = {Role.UNITS, Role.HEADER} if row in header else {Role.UNITS}
        elif row in example.header_rows:
            last = {Role.HEADER}
        elif row in (example.title_rows or ()) or row in (example.note_rows or ()):
            # Sources call "See notes" a note and a source line a title, wherever they stand.
            below = [later for later in example.header_rows if later > row]
            on_top = header and row < header[0]
            last = {Role.TITLE} if on_top else {Role.NOTE, Role.TITLE} if below else {Role.NOTE}
        else:
            last = _body_roles(grid, row)
        roles[row] = last
    for row in takewhile(lambda row: roles[row] <= {Role.GROUP, Role.DATA, Role.NOTE}, rows[::-1]):
        if roles[row] != {Role.NOTE}:
            if not is_label(grid.rows[row]):
                break
            roles[row] = _closing_roles(grid, row)
    return roles


def _body_roles(grid: Grid, row: int) -> set[Role]:
    texts = grid.rows[row]
    if not is_label(texts):
        return {Role.DATA}
    col, text = next((col, text) for col, text in enumerate(texts) if text)
    is_merged = grid.cell(row, col).col_span > 1
    if len(text) > _LONGEST_LABEL or is_value(text) or kind_of(text) is Kind.MISSING:
        return {Role.DATA}
    if is_merged or (col == 0 and grid.width > 2):
        return {Role.GROUP}
    return {Role.GROUP, Role.DATA} if col < 2 or UNIT.search(text) else {Role.DATA}


def _closing_roles(grid: Grid, row: int) -> set[Role]:
    """A lone text below the last data labels nothing."""
    text = max(grid.rows[row], key=len)
    if kind_of(text) is Kind.SENTENCE and grid.rows[row][0]:
        return {Role.NOTE}
    return {Role.NOTE, Role.DATA} if grid.cell(row, 0).col_span > 1 else {Role.DATA}


def evident_stub_width(data: Sequence[Sequence[str]]) -> int | None:
    """The number of header columns, where the data rows leave little doubt about it."""
    columns = list(zip(*data, strict=True))
    if len(columns) < 2 or len(data) < 2:
        return None
    names = [_share(column, is_name) > 0.7 for column in columns]
    values = [_share(column, is_value) > 0.5 for column in columns]

    def is_key(width: int) -> bool:
        keys = [row[:width] for row in data if any(row[:width])]
        return len(set(map(tuple, keys))) > 0.8 * len(data)

    if _share(columns[0], lambda text: kind_of(text) in (Kind.DECIMAL, Kind.NUMBERS)) > 0.7:
        return 0 if _share(columns[0], lambda text: "." in text or "(" in text) > 0.7 else None
    if values[0]:
        if is_key(1) and names[1] and any(values[2:4]) and len(set(columns[1])) == len(data):
            return 2  # A rank or a serial number, then a name.
        return None if is_key(1) and all(values[1:]) else 0
    if not names[0]:
        return None
    if values[1] or is_key(1):
        return 1 if any(values[1:3]) or is_key(1) else None
    for width in (2, 3):
        if len(columns) > width and all(names[:width]) and values[width]:
            return width
    return 0 if all(columns[0]) and not any(values[1:4]) else None


def _share(texts: Sequence[str], test: Callable[[str], bool]) -> float:
    filled = [text for text in texts if text and kind_of(text) is not Kind.MISSING]
    return sum(map(test, filled)) / max(len(filled), 1)
