import pandas as pd

from tabsearch.table import Cell, Grid, Table
from tabsearch.table.frames import from_pandas


def test_header_trees_become_multi_indexes():
    rows = [
        ["", "", "", "Note"],
        ["Item", "n", "Mean", ""],
        ["Men", "", "", ""],
        ["Young", "1,200", "−1.5", "007"],
        ["Old", "30", "–", "5 mg"],
    ]
    grid = Grid.from_rows(rows, [Cell(0, 1, "Arm", col_span=2)])
    frame = Table(grid, header_rows=2, header_cols=1, group_rows=[2]).to_pandas()
    assert list(frame.columns) == [("Arm", "n"), ("Arm", "Mean"), ("Note", "")]
    assert list(frame.index) == [("Men", "Young"), ("Men", "Old")]
    assert frame.index.names == [None, "Item"]
    assert frame["Arm", "n"].tolist() == [1200, 30]
    assert frame["Arm", "Mean"].dropna().tolist() == [-1.5]
    assert frame["Note", ""].tolist() == ["007", "5 mg"]


def test_signs_for_missing_values_leave_a_column_numeric_unless_they_are_all_it_has():
    frame = Table(Grid.from_rows([["1.5", "*"], ["***", "**"], ["..", ""]])).to_pandas()
    assert frame[0].dropna().tolist() == [1.5]
    assert frame[1].dropna().tolist() == ["*", "**"]


def test_a_number_too_long_for_a_float_stays_text():
    frame = Table(Grid.from_rows([["12345678901234567891"]])).to_pandas()
    assert frame[0].tolist() == ["12345678901234567891"]


def test_a_frame_with_multi_indexes_reads_back_the_same():
    frame = pd.DataFrame(
        [[1, 2.5, "x"], [3, -4.25, "y"]],
        columns=pd.MultiIndex.from_tuples([("Arm", "n"), ("Arm", "Mean"), ("All", "Note")]),
        index=pd.MultiIndex.from_tuples([("Men", "Young"), ("Men", "Old")], names=["Sex", "Age"]),
    )
    table = from_pandas(frame)
    assert table.grid.cell(0, 2).col_span == 2
    pd.testing.assert_frame_equal(table.to_pandas(), frame)


def test_row_numbers_are_not_headers_and_values_are_shown_plainly():
    dates = pd.to_datetime(["2020-01-31", None, "2021-01-01"])
    table = from_pandas(pd.DataFrame({"When": dates, "Dose": [5.0, None, 0.1 + 0.2]}).iloc[::-1])
    assert table.header_cols == 0
    assert table.grid.rows == [
        ["When", "Dose"],
        ["2021-01-01", "0.3"],
        ["", ""],
        ["2020-01-31", "5"],
    ]


def test_floats_keep_their_value_beside_text_with_decimal_commas():
    table = from_pandas(pd.DataFrame({"A": [1.234, 2.345], "B": ["1,5", "2,5"]}))
    assert [quantity.value for quantity in table.quantities.values()] == [1.234, 1.5, 2.345, 2.5]


def test_an_empty_frame_is_an_empty_table():
    assert from_pandas(pd.DataFrame()).grid.height == 0
