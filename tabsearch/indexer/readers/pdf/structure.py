"""The grid inside a region of a page, if it holds one."""

import re
from dataclasses import dataclass

from tabsearch.indexer.readers.display import make_cell, markup_of
from tabsearch.indexer.readers.pdf import header
from tabsearch.indexer.readers.pdf.cells import Block, body_blocks
from tabsearch.indexer.readers.pdf.columns import Columns
from tabsearch.indexer.readers.pdf.lines import lines_of
from tabsearch.indexer.readers.pdf.rows import is_rest_of_a_row
from tabsearch.indexer.readers.pdf.shapes import Box, Page, Phrase
from tabsearch.table import Cell, Grid, Markup

_LIST_MARKER = re.compile(r"[(\[]?(?:[\d.]{1,8}|[a-zA-Z]|[ivx]+)[.)\]]|\d+(?:\.\d+)+|\W|")


@dataclass(slots=True)
class Structure:
    grid: Grid
    header_rows: int
    box: Box
    gutters: list[float]
    size: float  # Of the type.

    @property
    def is_filled(self) -> bool:
        """The grid lines of a chart enclose next to nothing."""
        return any(map(_has_values, self.grid.rows)) and _filled_share(self.grid) >= 0.3

    @property
    def is_contents(self) -> bool:
        """Titles with rising page numbers, and no header."""
        ends = [row[-1] for row in self.grid.rows if row[-1]]
        pages = [int(end) for end in ends if end.isdecimal() and len(end) < 4]
        return self.grid.width <= 3 and 3 < len(pages) == len(ends) and pages == sorted(pages)

    @property
    def is_unmistakable(self) -> bool:
        """Whether text with neither rules nor a caption is still clearly a table."""
        rows = [row for row in self.grid.rows if _has_values(row) or all(row[1:])]
        if len(rows) < 3 or _filled_share(self.grid) < 0.6:
            return False
        numbers = sum(
            any(c.isdigit() for c in text) and len(text) < 25 for row in rows for text in row[1:]
        )
        is_list = self.grid.width == 2 and all(_LIST_MARKER.fullmatch(row[0]) for row in rows)
        return not is_list and (self.grid.width > 2 or numbers >= 0.6 * len(rows))


def _has_values(row: list[str]) -> bool:
    return len(set(row) - {""}) > 1


def _filled_share(grid: Grid) -> float:
    return sum(bool(text) for row in grid.rows for text in row) / (grid.height * grid.width)


def structure_of(page: Page, region: Box) -> Structure | None:
    area = page.crop(region)
    lines = lines_of(area.words, area.verticals)
    if not lines:
        return None
    box, rules = Box.around(line.box for line in lines), area.horizontals
    ruled = header.lines_above_rule(lines, rules, box)
    head = ruled or (header.lines_above_body(lines) if len(rules) < 4 else 0)
    columns = Columns(area, box, lines, lines[head:])
    if is_rest_of_a_row(lines[:ruled] or lines, columns):
        head = 0
    if columns.count < 2 or head == len(lines):
        return None
    lines = [columns.place(line) for line in lines]
    above = header.header_blocks(lines[:head], rules, columns)
    header_rows = max((block.rows.stop for block in above), default=0)
    below = body_blocks(lines[head:], rules, columns, header_rows)
    # Where every row has a rule under it, the first one says nothing.
    is_set_off = ruled and len({rule.place for rule in rules}) < below[-1].rows.stop
    cells = list(map(_cell, above))
    for cell in cells:
        if is_set_off and cell.col_span < columns.count:  # Else it is a title inside the frame.
            cell.markup |= Markup.THEAD
    cells += _indented(list(map(_cell, below)), below)
    gutters = [gutter.x for gutter in columns.gutters]
    return Structure(Grid.from_cells(cells), header_rows, region, gutters, lines[-1].size)


def _cell(block: Block) -> Cell:
    phrases = sorted(block.phrases, key=lambda phrase: (round(phrase.baseline), phrase.box.left))
    words = [word for phrase in phrases for word in phrase.words]
    markup = markup_of(all(word.bold for word in words), all(word.italic for word in words))
    cell = make_cell(block.rows.start, block.cols.start, join_lines(phrases), markup)
    cell.row_span, cell.col_span = len(block.rows), len(block.cols)
    return cell


def join_lines(phrases: list[Phrase]) -> str:
    """A hyphen at the end of a line is kept, since it may be part of the word."""
    raw = ""
    for phrase in phrases:
        is_broken = raw[-1:] in ("-", "–", "/") and raw[-2:-1].isalnum()
        raw += phrase.raw if is_broken or not raw else f" {phrase.raw}"
    return raw


def _indented(cells: list[Cell], blocks: list[Block]) -> list[Cell]:
    """Sets the indents of the first column, unless it is centred or aligned to the right."""
    labels = [(c, b.phrases[0]) for c, b in zip(cells, blocks, strict=True) if c.col == 0]
    margin = min((phrase.box.left for _, phrase in labels), default=0)
    indents = [round(2.5 * (phrase.box.left - margin) / phrase.size) for _, phrase in labels]
    lefts, rights, centres = (
        len({round(edge(phrase.box) / 2) for _, phrase in labels})
        for edge in (lambda box: box.left, lambda box: box.right, lambda box: box.x)
    )
    if lefts <= min(rights, centres):
        for (cell, _), indent in zip(labels, indents, strict=True):
            cell.indent = indent
    return cells
