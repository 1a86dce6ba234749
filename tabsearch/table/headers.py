"""The two header trees: horizontal metadata (HMD) above the data, vertical (VMD) on its left."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from tabsearch.table.grid import Grid


@dataclass(slots=True, eq=False)
class Heading:
    """A node of a header tree, with the slot that its text stands in."""

    text: str
    row: int
    col: int
    parent: Heading | None

    def lineage(self) -> list[Heading]:
        """From the outermost heading down to this one."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    @property
    def path(self) -> tuple[str, ...]:
        return (*self.parent.path, self.text) if self.parent else (self.text,)


class Coordinates(NamedTuple):
    """TabBiN's bi-dimensional coordinates, each counted from 1, with 0 for "none".

    In a relational table they reduce to the row and column numbers.
    """

    vertical_row: int  # Place along the VMD tree's leaves.
    vertical_depth: int
    horizontal_depth: int
    horizontal_col: int  # Place along the HMD tree's leaves.
    nested_row: int = 0
    nested_col: int = 0


class _Tree:
    """Gives one node to a cell under a parent, however many lines pass through it."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._merged: dict[tuple[int, int, Heading | None], Heading] = {}

    def descend(self, parent: Heading | None, row: int, col: int) -> Heading | None:
        text = self._grid.rows[row][col]
        if not text or (parent and parent.text == text):
            return parent
        cell = self._grid.rich.get((row, col))
        if cell is None:
            return Heading(text, row, col, parent)
        heading = Heading(text, cell.row, cell.col, parent)
        return self._merged.setdefault((cell.row, cell.col, parent), heading)


def column_headings(grid: Grid, header_rows: int) -> list[Heading | None]:
    """The HMD tree, as the innermost heading of each column."""
    tree = _Tree(grid)
    leaves: list[Heading | None] = [None] * grid.width
    for row in range(header_rows):
        leaves = [tree.descend(parent, row, col) for col, parent in enumerate(leaves)]
    return leaves


def row_headings(
    grid: Grid, header_rows: int, header_cols: int, group_rows: Collection[int]
) -> list[Heading | None]:
    """The VMD tree, as the innermost heading of each row."""
    tree = _Tree(grid)
    leaves: list[Heading | None] = [None] * header_rows
    group: Heading | None = None
    for row in range(header_rows, grid.height):
        if row in group_rows:
            col = next((col for col, text in enumerate(grid.rows[row]) if text), 0)
            leaf = group = tree.descend(None, row, col)
        else:
            leaf = group
            for col in range(header_cols):
                leaf = tree.descend(leaf, row, col)
        leaves.append(leaf)
    return leaves
