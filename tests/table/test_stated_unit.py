import pytest

from tabsearch.table import Context, Grid, Table


def read(caption, row="Wales", column="2020", text="12.5", place="A1:B2"):
    grid = Grid.from_rows([["", column], [row, text]])
    table = Table(grid, caption, context=Context(range=place), header_rows=1, header_cols=1)
    quantity = table.quantity(1, 1)
    return quantity.unit, quantity.scale


@pytest.mark.parametrize(
    ("caption", "unit", "scale"),
    [
        ("Table 6 Tax revenue, current prices ($m), 2003 to 2016", "USD", 1e6),
        ("Exports [In billions of dollars (1.2 represents 1,200,000,000)]", "USD", 1e9),
        ("Pupils [In thousands, except percent]", None, 1e3),
        ("Air freight (Short tons, thousands)", "ton", 1e3),
        ("WHEAT AREA Thousand hectares", "ha", 1e3),
        ("Visits by month thousands", None, 1e3),
        ("Earnings by month £ million", "GBP", 1e6),
        ("Summer capacity, 2007 (Megawatts)", "MW", 1),
    ],
)
def test_a_sheets_title_gives_the_unit_of_its_values(caption, unit, scale):
    assert read(caption) == (unit, scale)


@pytest.mark.parametrize(
    "caption",
    [
        "Cities of over one million people",
        "Deaths per Million people",
        "Results of the Million Women Study",
        "Holdings by region (d)",
        "Staff (thousands) and pay ($m)",
        "Farms [In thousands, except acreage]",
    ],
)
def test_other_words_of_a_title_give_none(caption):
    assert read(caption) == (None, 1)


def test_outside_a_sheet_only_a_scale_in_brackets_counts():
    assert read("Sales (in thousands)", place="") == (None, 1e3)
    assert read("Doses and body weight (kg)", place="") == (None, 1)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ({"column": "Share (%)"}, ("percent", 1)),
        ({"column": "Tax rate"}, (None, 1)),
        ({"column": "Year"}, (None, 1)),
        ({"column": "Number of firms"}, (None, 1)),
        ({"row": "Per head"}, (None, 1)),
        ({"row": "Output (tonnes)"}, ("tonne", 1)),
        ({"text": "12%"}, ("percent", 1)),
    ],
)
def test_a_cell_that_measures_something_else_keeps_its_own_unit(cell, expected):
    assert read("Revenue ($m)", **cell) == expected
