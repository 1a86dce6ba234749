"""The two header trees: horizontal metadata (HMD) above the data, vertical (VMD) on its left."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby, pairwise, product
from typing import NamedTuple

from tabsearch.table.grid import Grid, Markup
from tabsearch.table.years import is_year

MAX_LEVELS = 12  # Of groups and indents. More is a ragged margin, not a hierarchy.

_DIGITS = re.compile(r"\d+")
_P_VALUE = re.compile(r"\bp\W{0,3}val|^\W*p\W*$|^sig(nificance|\.)?$", re.IGNORECASE)
_STATISTIC = re.compile(r"\b(mean|median|sd|iqr)\b|%\s*[)\]]", re.IGNORECASE)


class Heading:
    """A node of a header tree, with the slot that its text stands in."""

    __slots__ = ("col", "parent", "path", "row", "text")

    def __init__(self, text: str, row: int, col: int, parent: Heading | None) -> None:
        self.text, self.row, self.col, self.parent = text, row, col, parent
        self.path: tuple[str, ...] = (*parent.path, text) if parent else (text,)

    def lineage(self) -> list[Heading]:
        """From the outermost heading down to this one."""
        return [*self.parent.lineage(), self] if self.parent else [self]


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
    # An author who merges cells means the blank ones to be blank.
    header = map(grid.rich.get, product(range(header_rows), range(grid.width)))
    merges = any(cell and cell.col_span > 1 for cell in header)
    for row in range(header_rows):
        parents = leaves
        leaves = [tree.descend(parent, row, col) for col, parent in enumerate(parents)]
        if not merges and row < header_rows - 1:
            below = [
                next((line[col] for line in grid.rows[row + 1 : header_rows] if line[col]), "")
                for col in range(grid.width)
            ]
            for col, label_col in _unmerged_spans(grid.rows[row], below).items():
                if parents[col] is parents[label_col]:
                    leaves[col] = leaves[label_col]
    return leaves


def _unmerged_spans(labels: list[str], below: list[str]) -> dict[int, int]:
    """For each blank header cell that a label beside it reaches over, that label's column."""
    starts = [col for col, label in enumerate(labels) if label and below[col]]
    if starts[:1] == [0] and (len(starts) == 1 or below.count(below[0]) == 1):
        del starts[0]  # The heading of the row labels.
    shapes = [_DIGITS.sub("9", text) for text in below]
    spans = _repeating_spans(starts, shapes) or [range(col, len(labels)) for col in starts]
    covered = {}
    for start, span in zip(starts, spans, strict=True):
        for side in (range(start + 1, span.stop), range(start - 1, span.start - 1, -1)):
            for col in side:
                if labels[col] or not below[col]:
                    break
                covered[col] = start
    return covered


def _repeating_spans(starts: list[int], shapes: list[str]) -> list[range]:
    """The spans of evenly spaced labels over the same subheadings, which may be centred."""
    steps = {right - left for left, right in pairwise(starts)}
    if len(steps) != 1:
        return []
    (step,) = steps
    for shift in range(min(step - 1, starts[0]) + 1):
        spans = [range(col - shift, col - shift + step) for col in starts]
        if len({tuple(shapes[span.start : span.stop]) for span in spans}) == 1:
            return spans
    return []


@dataclass(slots=True)
class _Level:
    """A heading that the next rows may still fall under."""

    heading: Heading | None
    row: int
    place: tuple[int, int]  # Column and indent. What stands further right is a child.
    is_group: bool


class _Outline:
    """Walks down the body and keeps the headings that are open.

    It keeps the lineage of the last row and nothing else, so a block of a long table has the same
    paths as the whole if the rows of that lineage come first.
    """

    def __init__(self, grid: Grid, header_rows: int, header_cols: int) -> None:
        self._grid = grid
        self._tree = _Tree(grid)
        self._header_cols = header_cols
        self._open: list[_Level] = []
        self._known_cues: dict[int, set[str]] = {}
        self._p_cols = {
            col
            for col in range(header_cols + 1, grid.width if header_cols else 0)
            if any(_P_VALUE.search(row[col]) for row in grid.rows[:header_rows])
        }

    def only_tests_a_group(self, row: int) -> bool:
        """Whether a row has a label and a P value, and leaves the counts to the rows below."""
        if not self._p_cols:
            return False
        texts = self._grid.rows[row]
        filled = {col for col, text in enumerate(texts) if text and text != texts[0]}
        return bool(texts[0] and filled) and filled <= self._p_cols

    def add_groups(self, rows: list[int]) -> list[Heading | None]:
        """Opens group rows that follow one another, each inside the last unless it steps back."""
        places = [self._group_place(row) for row in rows]
        steps_back = [n for n in range(1, len(rows)) if places[n] < places[n - 1]]
        leaves = []
        for start, stop in pairwise([0, *steps_back, len(rows)]):
            self._close_groups_like(rows[start:stop])
            for row, place in zip(rows[start:stop], places[start:stop], strict=True):
                self._push(row, self._label_col(row), place, is_group=True)
                leaves.append(self._open[-1].heading)
        return leaves

    def add_data(self, row: int) -> Heading | None:
        """A blank header cell leaves the one above it open."""
        texts = self._grid.rows[row]
        for col in range(self._header_cols):
            if texts[col]:
                place = col, self._indent(row, col)
                self._close_before(row, place)
                self._push(row, col, place, is_group=False)
        return self._open[-1].heading if self._open else None

    def _push(self, row: int, col: int, place: tuple[int, int], is_group: bool) -> None:
        del self._open[MAX_LEVELS + self._header_cols :]
        parent = self._open[-1].heading if self._open else None
        self._open.append(_Level(self._tree.descend(parent, row, col), row, place, is_group))

    def _close_before(self, row: int, place: tuple[int, int]) -> None:
        child = None
        while self._open:
            level = self._open[-1]
            if level.place < place and (
                level.is_group or not self._are_years(level, row, place[0])
            ):
                return
            if level.is_group and not self._ends(level, child, row, place):
                return
            child = self._open.pop()

    def _are_years(self, level: _Level, row: int, col: int) -> bool:
        """An indent sets a year apart, as at a break in a series. It is no part of the last."""
        rows = self._grid.rows
        return level.place[0] == col and bool(
            is_year(rows[row][col]) and is_year(rows[level.row][col])
        )

    def _ends(self, group: _Level, child: _Level | None, row: int, place: tuple[int, int]) -> bool:
        """Whether a row steps back out of a group, or looks like its label and unlike its child."""
        if child is None or child.place < group.place:
            return False
        if place < child.place:
            return True
        cues = self._cues(group.row)
        return bool(cues and cues & self._cues(row) - self._cues(child.row))

    def _close_groups_like(self, rows: list[int]) -> None:
        """New groups take the place of as many open ones: of their own style, if there are any."""
        place, style = self._group_place(rows[0]), self._style(rows[0])
        while self._open and (top := self._open[-1]).place >= place:
            if top.is_group and top.place == place:
                break
            self._open.pop()
        peers = [n for n, level in enumerate(self._open) if level.is_group and level.place == place]
        rows = [row for row in rows if self._group_place(row) == place]
        if len(rows) < len(peers) and (
            alike := [n for n in peers if self._style(self._open[n].row) == style]
        ):
            peers, rows = alike, [row for row in rows if self._style(row) == style]
        if peers:
            del self._open[peers[max(len(peers) - len(rows), 0)] :]

    def _label_col(self, row: int) -> int:
        return next((col for col, text in enumerate(self._grid.rows[row]) if text), 0)

    def _indent(self, row: int, col: int) -> int:
        cell = self._grid.rich.get((row, col))
        return cell.indent if cell else 0

    def _group_place(self, row: int) -> tuple[int, int]:
        """A label that stands over the values is outside all that stand in the header columns."""
        col = self._label_col(row)
        return (col, self._indent(row, col)) if col < max(self._header_cols, 1) else (-1, 0)

    def _style(self, row: int) -> tuple[Markup, bool]:
        cell = self._grid.cell(row, self._label_col(row))
        return cell.markup, cell.text.isupper() and len(cell.text) > 4

    def _cues(self, row: int) -> set[str]:
        """What marks a row as a variable of its own, and not as a category of one."""
        if row not in self._known_cues:
            cell, texts = self._grid.cell(row, self._label_col(row)), self._grid.rows[row]
            cues = {
                "bold": Markup.BOLD in cell.markup,
                "statistic": _STATISTIC.search(cell.text),
                "test": any(texts[col] not in ("", cell.text) for col in self._p_cols),
            }
            self._known_cues[row] = {name for name, present in cues.items() if present}
        return self._known_cues[row]


def row_headings(
    grid: Grid, header_rows: int, header_cols: int, group_rows: Collection[int]
) -> list[Heading | None]:
    """The VMD tree, as the innermost heading of each row."""
    if not header_cols and not group_rows:
        return [None] * grid.height
    outline = _Outline(grid, header_rows, header_cols)
    leaves: list[Heading | None] = [None] * header_rows
    for is_group, rows in groupby(
        range(header_rows, grid.height),
        key=lambda row: row in group_rows or outline.only_tests_a_group(row),
    ):
        run = list(rows)
        leaves += outline.add_groups(run) if is_group else map(outline.add_data, run)
    return leaves
