"""Any grid with spans, written in a format, reads back the same."""

from html import escape

import docx
import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st

from tabsearch.table import Cell, Grid

texts = st.from_regex(r"[a-z0-9<&é±]{1,4}( [a-z0-9]{1,3})?", fullmatch=True)


@st.composite
def grids(draw):
    height, width = draw(st.integers(2, 5)), draw(st.integers(2, 5))
    free = {(row, col) for row in range(height) for col in range(width)}
    cells = []
    while free:
        row, col = min(free)
        widest = next(n for n in range(1, 7) if (row, col + n) not in free)
        # A last column in which no cell begins has no width on the screen.
        col_span = draw(st.integers(1, widest if row or col == width - 1 else widest - 1))
        row_span = draw(st.integers(1, height - row))
        cells.append(Cell(row, col, draw(texts), row_span, col_span))
        free -= {(row + r, col + c) for r in range(row_span) for c in range(col_span)}
    return Grid.from_cells(cells)


def layout(grid):
    return [(cell.row, cell.col, cell.text, cell.row_span, cell.col_span) for cell in grid.cells()]


@settings(max_examples=100)
@given(grids())
def test_through_html(read, grid):
    rows = [""] * grid.height
    for row, _, text, row_span, col_span in layout(grid):
        rows[row] += f'<td rowspan="{row_span}" colspan="{col_span}">{escape(text)}</td>'
    (table,) = read("a.html", "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>")
    assert layout(table.grid) == layout(grid)


@settings(max_examples=50)
@given(grids())
def test_through_xlsx(read, saved, grid):
    book = openpyxl.Workbook()
    for row, col, text, row_span, col_span in layout(grid):
        book.active.cell(row + 1, col + 1, text)
        book.active.merge_cells(None, row + 1, col + 1, row + row_span, col + col_span)
    (table,) = read("a.xlsx", saved(book))
    assert layout(table.grid) == layout(grid)


@settings(max_examples=15)
@given(grids())
def test_through_docx(read, saved, grid):
    document = docx.Document()
    source = document.add_table(grid.height, grid.width)
    for row, col, text, row_span, col_span in layout(grid):
        last = source.cell(row + row_span - 1, col + col_span - 1)
        source.cell(row, col).merge(last).text = text
    (table,) = read("a.docx", saved(document))
    assert layout(table.grid) == layout(grid)
