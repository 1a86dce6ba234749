"""Joins the pieces in which a long or wide table is printed."""

import re
from dataclasses import replace

from tabsearch.indexer.readers.captions import label_of
from tabsearch.table import Grid, Markup, Table

CONTINUED = re.compile(r"(?<!\W)\W*\b(?:continued|cont['’]?d|cont\.|concluded)(?!\w)\W*$", re.I)
_WORDS_IN_LONG_TEXT = 12


def join_continued(tables: list[Table]) -> list[Table]:
    """Adds each "Table 1 (continued)" to the table that it names, if their columns or rows fit."""
    wholes: list[Table] = []
    places: dict[str, int] = {}  # Of the last table with each name.
    for table in tables:
        caption, is_continued = CONTINUED.subn("", table.caption)
        name = (label_of(caption) or caption).lower().rstrip(".")
        place = places.get(name) if is_continued else None
        if place is not None and (whole := _joined_table(wholes[place], table)):
            wholes[place] = whole
        else:
            places[name] = places[""] = len(wholes)
            wholes.append(table)
    return wholes


def _joined_table(first: Table, second: Table) -> Table | None:
    pairs = zip(first.grid.rows, second.grid.rows, strict=False)
    repeated = next((n for n, (one, other) in enumerate(pairs) if one != other), 0)
    grid = joined_grid(first.grid, second.grid, repeated, may_lack_header=True)
    if grid is None:
        return None
    notes = joined_notes(first.notes, second.notes)
    return replace(first, grid=grid, notes=notes, origin_rows=(), origin_cols=())


def joined_notes(first: list[str], second: list[str]) -> list[str]:
    return [note for note in dict.fromkeys(first + second) if not CONTINUED.match(note)]


def joined_grid(first: Grid, second: Grid, header_rows: int, may_lack_header: bool) -> Grid | None:
    """Downward without a repeated header, or sideways where the row labels are repeated."""
    heads = [_unmarked(grid.rows[:header_rows]) for grid in (first, second)]
    if header_rows and heads[0] == heads[1]:
        return _stacked(first, second.select(range(header_rows, second.height)))
    if first.height == second.height and _labels(first) == _labels(second):
        return _side_by_side(first, second.select(range(second.height), range(1, second.width)))
    if may_lack_header and first.width == second.width and not _has_header(second):
        return _stacked(first, second)
    return None


def _unmarked(rows: list[list[str]]) -> list[list[str]]:
    return [[CONTINUED.sub("", text) for text in row] for row in rows]


def _labels(grid: Grid) -> list[str]:
    return [row[0] for row in grid.rows]


def _has_header(grid: Grid) -> bool:
    is_headed = all(grid.cell(0, col).markup & Markup.TH for col in range(grid.width))
    return is_headed or any(cell.markup & Markup.THEAD for cell in grid.rich_cells())


def _stacked(top: Grid, bottom: Grid) -> Grid:
    """Changes both grids, since copying the top for each of many pages would take minutes."""
    if bottom.height and _is_rest_of(top.rows[-1], bottom.rows[0]):
        _add_to_last_row(top, bottom.rows[0])
        bottom = bottom.select(range(1, bottom.height))
    for cell in bottom.rich_cells():
        cell.row += top.height
    top.rich |= {(row + top.height, col): cell for (row, col), cell in bottom.rich.items()}
    top.rows += bottom.rows
    return top


def _is_rest_of(row: list[str], rest: list[str]) -> bool:
    """Whether a page ended inside a row of long texts, which goes on without its label."""
    pairs = [(start, end) for start, end in zip(row, rest, strict=True) if end]
    are_long = all(len(start.split()) >= _WORDS_IN_LONG_TEXT for start, _ in pairs)
    return not rest[0] and are_long and any(not start.endswith(".") for start, _ in pairs)


def _add_to_last_row(grid: Grid, rest: list[str]) -> None:
    for col, end in enumerate(rest):
        cell = grid.cell(grid.height - 1, col)
        if end and cell.col == col:
            cell.text += f" {end}"
            for row in grid.rows[cell.row :]:
                row[col : col + cell.col_span] = [cell.text] * cell.col_span


def _side_by_side(left: Grid, right: Grid) -> Grid:
    moved = [
        replace(cell, col=cell.col + left.width, text=CONTINUED.sub("", cell.text))
        for cell in right.rich_cells()
    ]
    rows = [one + other for one, other in zip(left.rows, right.rows, strict=True)]
    return Grid.from_rows(rows, [*left.rich_cells(), *moved])
