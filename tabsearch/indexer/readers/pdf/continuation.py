"""Joins the pieces of a table that goes on over pages, downward or sideways."""

import re
from dataclasses import dataclass, replace

from tabsearch.indexer.readers.captions import label_of
from tabsearch.indexer.readers.pdf.structure import Structure
from tabsearch.table import Cell, Grid, Markup

_CONTINUED = re.compile(r"\W*\b(?:continued|cont['’]?d|cont\.|concluded)(?!\w)\W*$", re.I)


@dataclass(slots=True)
class Piece:
    structure: Structure
    page: int
    caption: str
    notes: list[str]
    opens_page: bool
    closes_page: bool
    is_certain: bool  # If not, it counts only as the end of the table before it.


def join_pieces(pieces: list[Piece]) -> list[Piece]:
    tables: list[Piece] = []
    previous: Piece | None = None
    for piece in pieces:
        grid = previous and _joined_grid(tables[-1], previous, piece)
        if grid:
            whole = tables[-1]
            whole.structure = replace(whole.structure, grid=grid)
            notes = [*whole.notes, *piece.notes]
            whole.notes = [note for note in dict.fromkeys(notes) if not _CONTINUED.match(note)]
            whole.caption = whole.caption or piece.caption
        elif piece.is_certain:
            tables.append(replace(piece))
        else:
            continue
        previous = piece
    return tables


def _joined_grid(whole: Piece, previous: Piece, piece: Piece) -> Grid | None:
    label = label_of(piece.caption).lower()
    is_named = bool(_CONTINUED.search(piece.caption)) or (
        bool(label) and piece.caption == whole.caption
    )
    if piece.page - previous.page > 1 or (
        label and whole.caption and label != label_of(whole.caption).lower()
    ):
        return None
    is_next = piece.page > previous.page and previous.closes_page and piece.opens_page
    # A caption under a long table is on its last page.
    has_one_caption = piece.caption in ("", whole.caption) or (label and not whole.caption)
    if not is_named and not (is_next and has_one_caption):
        return None
    first, second, head = whole.structure.grid, piece.structure.grid, piece.structure.header_rows
    repeats_header = head > 0 and _plain(second.rows[:head]) == _plain(first.rows[:head])
    if first.width == second.width and repeats_header:
        return _stacked(first, second.select(range(head, second.height)))
    if first.height == second.height and [r[0] for r in first.rows] == [r[0] for r in second.rows]:
        return _side_by_side(first, second.select(range(second.height), range(1, second.width)))
    has_own_header = any(cell.markup & Markup.THEAD for cell in second.rich_cells())
    if (
        first.width == second.width
        and not has_own_header
        and (is_named or _lines_up(previous, piece))
    ):
        return _stacked(first, second)
    return None


def _plain(rows: list[list[str]]) -> list[list[str]]:
    return [[_CONTINUED.sub("", text) for text in row] for row in rows]


def _lines_up(previous: Piece, piece: Piece) -> bool:
    """Facing pages have other margins, so only the distances between gutters count."""
    one, other = previous.structure, piece.structure
    shifts = [b - a for a, b in zip(one.gutters, other.gutters, strict=False)]
    is_bold = all(other.grid.cell(0, col).markup & Markup.BOLD for col in range(other.grid.width))
    return max(shifts) - min(shifts) < 3 * one.size and not is_bold


def _stacked(top: Grid, bottom: Grid) -> Grid:
    moved = [replace(cell, row=cell.row + top.height) for cell in bottom.rich_cells()]
    return Grid.from_rows([*top.rows, *bottom.rows], [*top.rich_cells(), *moved])


def _side_by_side(left: Grid, right: Grid) -> Grid:
    moved: list[Cell] = [
        replace(cell, col=cell.col + left.width, text=_CONTINUED.sub("", cell.text))
        for cell in right.rich_cells()
    ]
    rows = [one + other for one, other in zip(left.rows, right.rows, strict=True)]
    return Grid.from_rows(rows, [*left.rich_cells(), *moved])
