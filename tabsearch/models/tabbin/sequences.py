"""A table's segments as token sequences, each within its budget."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from tabsearch.models.tabbin.config import ModelConfig, Segment
from tabsearch.models.tabbin.features import (
    TOKEN_BYTES,
    Extent,
    Piece,
    TokenSequence,
    cell_piece,
    plain_piece,
    token_count,
)
from tabsearch.models.tabbin.vocabulary import Vocabulary, find_numbers, header_words
from tabsearch.table import Coordinates, Table

if TYPE_CHECKING:
    from tabsearch.models.typer import Typer
    from tabsearch.table.quantity import Quantity

SAMPLED_ROWS = 100
QUERY_BUDGET = 128
_SOURCE_BUDGET = 28
_SOURCE = re.compile(r"\bsources? ?:\s*(\S.*)", re.IGNORECASE | re.DOTALL)
_NESTING_DEPTH = 3
# Letters of scripts without spaces are words on their own.
has_word = re.compile(r"[^\W\d_]{2}|[\u2e80-\ud7ff]").search
_GROUP_SIZE = re.compile(r"[,;]?\s*[(\[]?\s*\b[nN]\s*=\s*\d[\d,]*\s*[)\]]?")


class Entry(NamedTuple):
    """A cell on its way into a sequence."""

    text: str
    coordinates: Coordinates
    extent: Extent
    quantity: Quantity | None = None
    is_value: bool = False  # Its numbers become [VAL]. In a name or a header they are words.
    nested: bool = False
    separator: str = ","


def sampled(table: Table) -> Table:
    """A long table cut to evenly spaced rows, so that nothing later depends on its length."""
    body = table.body_rows
    if len(body) <= SAMPLED_ROWS:
        return table
    steps = (body[step * len(body) // SAMPLED_ROWS] for step in range(SAMPLED_ROWS))
    rows, groups = [*range(table.header_rows), *steps], set(table.group_rows)
    return replace(
        table,
        grid=table.grid.select(rows),
        group_rows=[place for place, row in enumerate(rows) if row in groups],
        origin_rows=(),
    )


def column_header(table: Table, col: int) -> tuple[str, ...]:
    return tuple(filter(None, map(_clean_header, table.column_path(col))))


def value_rows(table: Table, col: int) -> list[int]:
    """A row for each distinct value of a column, so ordered that any first few span the column."""
    rows, rich, groups = table.grid.rows, table.grid.rich, set(table.group_rows if col else ())
    distinct: dict[str | int, int] = {}
    for row in table.body_rows:
        if rich and (cell := rich.get((row, col))) and cell.nested:
            distinct.setdefault(cell.row, row)
        elif rows[row][col] and row not in groups:
            distinct.setdefault(rows[row][col], row)
    found = list(distinct.values())
    stride = max(len(found) // 5, 1)
    return [row for start in range(stride) for row in found[start::stride]]


class SequenceBuilder:
    """Takes tables that `sampled` has cut. A segment with nothing to read is an empty sequence."""

    def __init__(self, config: ModelConfig, vocabulary: Vocabulary, typer: Typer | None) -> None:
        self._config = config
        self._vocabulary = vocabulary
        self._typer = typer
        self._start, self._end = plain_piece(vocabulary.start), plain_piece(vocabulary.end)

    def segment(self, table: Table, segment: Segment) -> TokenSequence:
        if segment == "caption":
            return self._caption(table)
        if segment == "hmd":
            entries = _hmd_entries(table)
        elif segment == "vmd":
            entries = _vmd_entries(table)
        else:
            entries = _row_entries(table, self._config.numbers_in_rows)
        pieces = self._pieces(entries, self._config.budgets[segment] - 2)
        pieces.sort(key=lambda piece: piece.first_row)
        return (self._start, *pieces, self._end) if pieces else ()

    def text(self, text: str, budget: int = QUERY_BUDGET) -> TokenSequence:
        return self._start, plain_piece(self._vocabulary.tokens(text, budget - 2)), self._end

    def source(self, table: Table) -> TokenSequence:
        """The "Source:" line under a statistical table, which places it better than its cells."""
        found = _SOURCE.search(" ".join(table.notes))
        return self.text(found[1], _SOURCE_BUDGET) if found else ()

    def column(
        self, table: Table, col: int, header: Sequence[str], rows: Iterable[int]
    ) -> TokenSequence:
        """ "header: values". It stands as a table of its own, so its place does not change it."""
        room = self._config.budgets["column"] - 2
        pieces = self._header_pieces(header, room // 2)
        room -= token_count(pieces)
        values = _column_entries(table, col, rows, len(header), self._config.numbers_in_column)
        return self._start, *pieces, *self._pieces(values, room), self._end

    def attribute(self, header: Sequence[str]) -> TokenSequence:
        return self._start, *self._header_pieces(header, self._config.budgets["hmd"] - 2), self._end

    def value(self, text: str, is_value: bool = False) -> TokenSequence:
        """A column without a header that holds this one value."""
        entry = Entry(text, Coordinates(1, 1, 1, 1), (1, 1, 0, 0), is_value=is_value)
        return self._start, *self._pieces([entry], self._config.budgets["column"] - 2), self._end

    def _caption(self, table: Table) -> TokenSequence:
        room = self._config.budgets["caption"] - 2
        context = table.context
        # The caption leaves a third to a title, and the section takes what remains.
        caption = table.caption.removeprefix(context.label).lstrip(".:| ")
        shares = ((caption, 2 / 3 if context.title else 1), (context.title, 1))
        pieces = []
        for text, share in (*shares, (context.section, 1)):
            if text and room > 2:
                tokens = self._vocabulary.tokens(text.rstrip(". "), int(room * share) - 1, end=".")
                pieces.append(plain_piece(tokens))
                room -= len(tokens) // TOKEN_BYTES
        return (self._start, *pieces, self._end) if pieces else ()

    def _header_pieces(self, header: Sequence[str], room: int) -> list[Piece]:
        """The innermost heading says most, so it has the first claim on the room."""
        entries = [
            Entry(text, Coordinates(0, 0, depth, 1), (0, 0, 0, 0), separator=":")
            for depth, text in enumerate(header, 1)
        ]
        return self._pieces(reversed(entries), room)[::-1]

    def _pieces(self, entries: Iterable[Entry], room: int) -> list[Piece]:
        """Takes entries until the room is used, so later ones are never even looked at."""
        taken, tokens = [], []
        for entry in entries:
            limit = min(self._config.cell_budget, room - 1)
            taken.append(entry)
            tokens.append(
                self._vocabulary.tokens(entry.text, limit, entry.is_value, entry.separator)
            )
            room -= len(tokens[-1]) // TOKEN_BYTES
            if room < 3:
                break
        if self._typer is None:
            from tabsearch.models.typer import load_typer

            self._typer = load_typer()
        types = self._typer.cell_types([e.text for e in taken], [e.quantity for e in taken])
        return [
            cell_piece(cell, e.coordinates, e.extent, kind, _unit_class(e.quantity), e.nested)
            for cell, e, kind in zip(tokens, taken, types, strict=True)
        ]


def _unit_class(quantity: Quantity | None) -> str | None:
    return quantity.unit_class if quantity else None


def _clean_header(text: str) -> str:
    return header_words(_GROUP_SIZE.sub("", text[:500]) or text[:500])


def _label_cols(table: Table) -> int:
    """Without row headers the first column names the rows, so it is read as if it were VMD."""
    return min(max(table.header_cols, 1), table.grid.width)


def _hmd_entries(table: Table) -> Iterator[Entry]:
    seen = {""}
    for row in range(table.header_rows):
        for col, raw in enumerate(table.grid.rows[row]):
            if (text := _clean_header(raw)) not in seen:
                seen.add(text)
                yield Entry(text, table.coordinates(row, col), _extent(table, row, col))


def _vmd_entries(table: Table) -> Iterator[Entry]:
    """Group labels come first, since they stand for the rows that may not fit."""
    slots = [(row, col) for row in table.body_rows for col in range(_label_cols(table))]
    groups = set(table.group_rows)
    slots.sort(key=lambda slot: slot[0] not in groups)
    return _grid_entries(table, slots, numbers=False, labels=True)


def _row_entries(table: Table, numbers: bool) -> Iterator[Entry]:
    groups, cols = set(table.group_rows), range(_label_cols(table), table.grid.width)
    slots = ((row, col) for row in table.body_rows if row not in groups for col in cols)
    return _grid_entries(table, slots, numbers, labels=False)


def _grid_entries(
    table: Table, slots: Iterable[tuple[int, int]], numbers: bool, labels: bool
) -> Iterator[Entry]:
    seen, rows = {""}, table.grid.rows
    for row, col in slots:
        text, nests = rows[row][col], _nests(table, row, col)
        if nests or (text not in seen and (numbers or has_word(text))):
            seen.add(text)
            place, extent = table.coordinates(row, col), _extent(table, row, col)
            if labels and not nests:
                yield Entry(text, place, extent)
            else:
                yield from _cell_entries(table, row, col, place, extent)


def _column_entries(
    table: Table, col: int, rows: Iterable[int], depth: int, numbers: int
) -> Iterator[Entry]:
    """A few numbers show a column's kind as well as many do."""
    for place, row in enumerate(rows, 1):
        text = table.grid.rows[row][col]
        if not has_word(text) and not _nests(table, row, col):
            if numbers <= 0:
                continue
            numbers -= max(len(find_numbers(text)), 1)
        coordinates = Coordinates(place, 1, max(depth, 1), 1)
        yield from _cell_entries(table, row, col, coordinates, (place, place, 0, 0))


def _cell_entries(
    table: Table, row: int, col: int, coordinates: Coordinates, extent: Extent, depth: int = 0
) -> Iterator[Entry]:
    """A data cell, and then the cells of the tables in it, which share its place in the grid."""
    cell = table.grid.cell(row, col)
    if cell.text:
        quantity = table.quantity(row, col)
        is_value = quantity is not None or not has_word(cell.text)
        nested = bool(depth or cell.nested)
        yield Entry(cell.text, coordinates, extent, quantity, is_value, nested)
    for inner in map(sampled, cell.nested if depth < _NESTING_DEPTH else ()):
        for part in inner.grid.cells():
            place = coordinates._replace(nested_row=part.row + 1, nested_col=part.col + 1)
            yield from _cell_entries(inner, part.row, part.col, place, extent, depth + 1)


def _nests(table: Table, row: int, col: int) -> bool:
    cell = table.grid.rich.get((row, col))
    return cell is not None and bool(cell.nested)


def _extent(table: Table, row: int, col: int) -> Extent:
    cell = table.grid.cell(row, col)
    return cell.row, cell.row + cell.row_span - 1, cell.col, cell.col + cell.col_span - 1
