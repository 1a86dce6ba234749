"""The Table, which every stage passes to the next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from tabsearch.table.grid import Cell, Grid
from tabsearch.table.headers import Coordinates, Heading, column_headings, row_headings

if TYPE_CHECKING:
    import pandas as pd

    from tabsearch.table.quantities import QuantityReader
    from tabsearch.table.quantity import Quantity

BLOCK_CELLS = 4000
_ROWS_IN_NOTEBOOK = 100


@dataclass(slots=True)
class Context:
    """Where a table stands. A field is empty where the source does not say."""

    title: str = ""  # Of the article, page or workbook.
    section: str = ""
    label: str = ""  # "Table 2"
    doi: str = ""
    pmcid: str = ""
    url: str = ""
    member: str = ""  # The file inside an archive.
    sheet: str = ""
    range: str = ""  # "A3:F20"
    page: int | None = None  # Counted from 1.


@dataclass
class Table:
    """A grid with its caption, notes and headers.

    A reader fills the grid with all that it sees. The metadata classifier then returns a new table
    without title, note and empty rows, and with `header_rows`, `header_cols` and `group_rows` set.
    Derived values are cached, so change a table with `dataclasses.replace`, not in place.
    """

    grid: Grid
    caption: str = ""
    notes: list[str] = field(default_factory=list)
    context: Context = field(default_factory=Context)
    header_rows: int = 0
    header_cols: int = 0
    group_rows: Sequence[int] = ()  # Body rows that only label the rows below them.
    origin_rows: Sequence[int] = ()  # Each row's 0-based place in the source; by default its own.
    origin_cols: Sequence[int] = ()
    id: str = ""
    source: str = ""
    # A sheet's edges are not a table's edges: it may hold several, and empty columns are margins.
    is_sheet: bool = False
    # Columns whose decimal mark is a comma. A block of a long table keeps the whole one's answer.
    decimal_commas: Sequence[int] | None = None

    def __post_init__(self) -> None:
        self.origin_rows = self.origin_rows or range(self.grid.height)
        self.origin_cols = self.origin_cols or range(self.grid.width)

    def __repr__(self) -> str:
        size = f"{self.grid.height} × {self.grid.width}"
        return f"<Table {' '.join(filter(None, [self.id, size]))} {self.caption[:80]!r}>"

    @property
    def body_rows(self) -> range:
        return range(self.header_rows, self.grid.height)

    @property
    def data_rows(self) -> list[int]:
        """The body without its group labels."""
        return [row for row in self.body_rows if row not in self._group_rows]

    @property
    def data_cols(self) -> range:
        return range(self.header_cols, self.grid.width)

    @cached_property
    def column_headings(self) -> list[Heading | None]:
        return column_headings(self.grid, self.header_rows)

    @cached_property
    def row_headings(self) -> list[Heading | None]:
        return row_headings(self.grid, self.header_rows, self.header_cols, self._group_rows)

    def column_path(self, col: int) -> tuple[str, ...]:
        heading = self.column_headings[col]
        return heading.path if heading else ()

    def row_path(self, row: int) -> tuple[str, ...]:
        heading = self.row_headings[row]
        return heading.path if heading else ()

    def coordinates(self, row: int, col: int) -> Coordinates:
        """A cell's place in both header trees. A header cell has none in the other tree."""
        if row < self.header_rows:
            return Coordinates(0, 0, row + 1, max(col - self.header_cols + 1, 0))
        place, path = row - self.header_rows + 1, self.row_path(row)
        if col < self.header_cols:
            text = self.grid.rows[row][col]
            return Coordinates(place, path.index(text) + 1 if text in path else len(path), 0, 0)
        depth = len(self.column_path(col))
        return Coordinates(place, max(len(path), 1), max(depth, 1), col - self.header_cols + 1)

    def nested(self) -> Iterator[tuple[Cell, Table]]:
        """The tables directly inside this one, each with the cell that holds it."""
        for cell in self.grid.nesting_cells():
            for table in cell.nested:
                yield cell, table

    def decimal_comma_columns(self) -> Sequence[int]:
        """`decimal_commas` if that is set, or else what all the rows show."""
        return self._found_decimal_commas if self.decimal_commas is None else self.decimal_commas

    @cached_property
    def _found_decimal_commas(self) -> Sequence[int]:
        from tabsearch.table.quantities import find_decimal_commas

        return find_decimal_commas(self.grid.rows[self.header_rows :])

    @cached_property
    def quantity_reader(self) -> QuantityReader:
        # Imported here because compiling the grammar is a cost that a text query need not pay.
        from tabsearch.table.quantities import QuantityReader

        return QuantityReader(self)

    def quantity(self, row: int, col: int) -> Quantity | None:
        """The quantity of the body cell that covers a slot."""
        if row in self._group_rows:
            return None
        if merged := self.grid.rich.get((row, col)):
            row, col = merged.row, merged.col
        if self._is_long:
            return self.quantity_reader.read(row, col)
        return self.quantities.get((row, col))

    @cached_property
    def _is_long(self) -> bool:
        """A short table's quantities are read once, for all who ask. A long one's are not kept."""
        return self.grid.height * self.grid.width > BLOCK_CELLS

    @cached_property
    def quantities(self) -> dict[tuple[int, int], Quantity]:
        """Every body cell's quantity, under the cell's top left slot."""
        return self.quantity_reader.read_all(self.data_rows, self.data_cols)

    def to_pandas(self) -> pd.DataFrame:
        """The body, with column and row paths as its indexes: a MultiIndex where they nest."""
        from tabsearch.table.frames import to_pandas

        return to_pandas(self)

    def _repr_html_(self) -> str:
        from tabsearch.table.export import to_html

        if self.grid.height <= _ROWS_IN_NOTEBOOK:
            return to_html(self)
        first = replace(
            self,
            grid=self.grid.select(range(_ROWS_IN_NOTEBOOK)),
            notes=[f"The first {_ROWS_IN_NOTEBOOK} of {self.grid.height:,} rows.", *self.notes],
        )
        return to_html(first)

    @cached_property
    def _group_rows(self) -> frozenset[int]:
        return frozenset(self.group_rows)
