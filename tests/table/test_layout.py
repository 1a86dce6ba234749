from tabsearch.table import Cell, Grid, Table
from tabsearch.table.layout import Layout, filled_rows, finish


def test_titles_join_the_caption_and_notes_leave_the_grid():
    rows = [["", "Loans"], [], ["", "Area", "n"], ["", "North"], ["", "Oslo", "3"], ["", "a", "x"]]
    grid = Grid.from_rows(rows, [Cell(0, 1, "Loans", marks="a")])
    raw = Table(grid, "Table 1", ["Source: us"], origin_cols=[25, 26, 27], is_sheet=True)
    layout = Layout([1, 2], titles=[0], headers=[2], body=[3, 4], groups=[3], notes=[5])
    table = finish(raw, layout)
    assert table.grid.rows == [["Area", "n"], ["North", ""], ["Oslo", "3"]]
    assert (table.caption, table.notes) == ("Table 1 Loans a", ["a x", "Source: us"])
    assert (table.header_rows, table.group_rows) == (1, [1])
    assert (list(table.origin_rows), list(table.origin_cols)) == ([2, 3, 4], [26, 27])
    assert table.context.range == "AA3:AB5"


def test_a_row_is_filled_by_text_marks_or_a_table_but_not_by_a_cell_merged_into_it():
    inner = Table(Grid.from_rows([["x"]]))
    cells = [
        Cell(0, 0, "a", row_span=2),
        Cell(2, 0, "", marks="*"),
        Cell(4, 0, "", nested=(inner,)),
    ]
    assert filled_rows(Grid.from_cells(cells)) == [0, 2, 4]
