"""Joins the pieces of a table that goes on over pages, downward or sideways."""

from dataclasses import dataclass, replace

from tabsearch.indexer.readers.captions import label_of
from tabsearch.indexer.readers.continued import CONTINUED, joined_grid, joined_notes
from tabsearch.indexer.readers.pdf.structure import Structure
from tabsearch.table import Grid, Markup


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
            whole.notes = joined_notes(whole.notes, piece.notes)
            whole.caption = whole.caption or piece.caption
        elif piece.is_certain:
            tables.append(replace(piece))
        else:
            continue
        previous = piece
    return tables


def _joined_grid(whole: Piece, previous: Piece, piece: Piece) -> Grid | None:
    label = label_of(piece.caption).lower()
    is_another = label and whole.caption and label != label_of(whole.caption).lower()
    if is_another or piece.page - previous.page > 1:
        return None
    is_named = CONTINUED.search(piece.caption) or (label and piece.caption == whole.caption)
    is_next = piece.page > previous.page and previous.closes_page and piece.opens_page
    # A caption under a long table is on its last page.
    has_one_caption = piece.caption in ("", whole.caption) or (label and not whole.caption)
    if not is_named and not (is_next and has_one_caption):
        return None
    first, second = whole.structure, piece.structure
    may_lack_header = bool(is_named) or _lines_up(previous, piece)
    return joined_grid(first.grid, second.grid, second.header_rows, may_lack_header)


def _lines_up(previous: Piece, piece: Piece) -> bool:
    """Facing pages have other margins, so only the distances between gutters count."""
    one, other = previous.structure, piece.structure
    shifts = [b - a for a, b in zip(one.gutters, other.gutters, strict=False)]
    is_bold = all(other.grid.cell(0, col).markup & Markup.BOLD for col in range(other.grid.width))
    return max(shifts) - min(shifts) < 3 * one.size and not is_bold
