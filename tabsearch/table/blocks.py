"""Long tables are stored and searched in blocks of rows, each a whole table by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import orjson

from tabsearch.table.grid import Cell, Grid
from tabsearch.table.record import from_record, to_record
from tabsearch.table.table import BLOCK_CELLS, Table

_MIN_BLOCK_ROWS = 100


@dataclass(slots=True)
class Block:
    """Some body rows, under the header rows and the rows that head them."""

    table: Table
    rows: Sequence[int]  # The number of each row in the whole table.

    def excerpt(self, rows: Sequence[int]) -> "Block":
        """A smaller block, of some of this one's rows."""
        table = self.table
        kept = sorted({*range(table.header_rows), *_heading_rows(table, rows), *rows})
        groups = set(table.group_rows)
        part = replace(
            table,
            grid=table.grid.select(kept),
            group_rows=[place for place, row in enumerate(kept) if row in groups],
            origin_rows=[table.origin_rows[row] for row in kept],
            decimal_commas=table.decimal_comma_columns(),
        )
        return Block(part, [self.rows[row] for row in kept])

    def to_bytes(self) -> bytes:
        return orjson.dumps([to_record(self.table), list(self.rows)])

    @classmethod
    def from_bytes(cls, data: bytes) -> "Block":
        record, rows = orjson.loads(data)
        return cls(from_record(record), rows)


def _heading_rows(table: Table, rows: Sequence[int]) -> Iterator[int]:
    headings = table.row_headings
    for row in rows:
        heading = headings[row]
        while heading:
            yield heading.row
            heading = heading.parent


def split_blocks(table: Table) -> Iterator[Block]:
    height = table.grid.height
    whole = Block(table, range(height))
    size = max(_MIN_BLOCK_ROWS, BLOCK_CELLS // table.grid.width)
    if len(table.body_rows) <= size:
        yield whole
        return
    start = table.header_rows
    while start < height:
        end = min(start + size, height)
        while end < height and _cuts_a_cell(table.grid, end):
            end += 1
        yield whole.excerpt(range(start, end))
        start = end


def _cuts_a_cell(grid: Grid, row: int) -> bool:
    return any(grid.cell(row, col).row < row for col in range(grid.width))


def join_blocks(blocks: Sequence[Block]) -> Table:
    """The whole table, from all its blocks in order."""
    if len(blocks) == 1:
        return blocks[0].table
    rows: list[list[str]] = []
    origins: list[int] = []
    groups: list[int] = []
    rich: list[Cell] = []
    for block in blocks:
        table, start = block.table, len(rows)
        own = [place for place, row in enumerate(block.rows) if row >= start]
        rows.extend(table.grid.rows[place] for place in own)
        origins.extend(table.origin_rows[place] for place in own)
        groups.extend(block.rows[place] for place in table.group_rows if place >= own[0])
        cells = (cell for cell in table.grid.rich_cells() if cell.row >= own[0])
        rich.extend(replace(cell, row=block.rows[cell.row]) for cell in cells)
    grid = Grid.from_rows(rows, rich)
    return replace(blocks[0].table, grid=grid, group_rows=groups, origin_rows=origins)
