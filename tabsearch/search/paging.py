"""Some rows of a stored table, without the cost of loading it whole."""

from bisect import bisect_left

from tabsearch.indexer.stores import View
from tabsearch.search.example import find_entry
from tabsearch.store.records import block_key
from tabsearch.table import Table
from tabsearch.table.blocks import Block, join_blocks


class PagedTable:
    """A table of the index, by its id or the start of it. Each block is loaded when first used."""

    def __init__(self, view: View, id: str) -> None:
        self.entry = find_entry(view, id)
        self._view = view
        self._blocks: dict[int, Block] = {}

    def block(self, number: int) -> Block:
        if number not in self._blocks:
            key = block_key(self.entry.key, number)
            (self._blocks[number],) = self._view.blocks(self.entry, [key])
        return self._blocks[number]

    def block_number(self, row: int) -> int:
        """Blocks end where merged cells allow, so it is searched for."""
        if row <= self.block(0).rows[-1]:
            return 0
        return bisect_left(range(self.entry.blocks - 1), row, key=lambda n: self.block(n).rows[-1])

    def locate(self, row: int) -> tuple[Block, int]:
        """The block that holds a row, and the row's place in it."""
        block = self.block(self.block_number(row))
        return block, block.rows.index(row)

    def start(self, body_rows: int) -> Table:
        """The table down to at least so many rows under its header."""
        last = self.block_number(self.block(0).table.header_rows + body_rows - 1)
        return join_blocks([self.block(number) for number in range(last + 1)])
