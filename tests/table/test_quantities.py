from dataclasses import replace

import pytest

from tabsearch.table import Cell, Context, Grid, Table


def table_of(*rows, **fields):
    fields = {"header_rows": 1, "header_cols": 1} | fields
    return Table(Grid.from_rows([list(row) for row in rows]), **fields)


def read(row_header, column_header, text, **fields):
    return table_of(["", column_header], [row_header, text], **fields).quantity(1, 1)


def test_a_unit_reaches_down_through_any_number_of_header_rows():
    headers = [["", "Dose (mg)"], *(["", f"Arm {'ab'[n % 2]}"] for n in range(1200))]
    table = table_of(*headers, ["Men", "5"], header_rows=len(headers))
    assert table.quantity(len(headers), 1).unit == "mg"


def values(table, col):
    return [table.quantity(row, col).value for row in table.body_rows]


@pytest.mark.parametrize(
    ("row", "column", "text", "unit"),
    [
        ("Age (years)", "Placebo", "54", "year"),
        ("Weight, kg, mean ± SD", "Placebo", "70 ± 5", "kg"),
        ("Wheat", "Height in cm", "80", "cm"),
        ("Age in years (mean ± SD)", "Placebo, n (%)", "74.7 ± 6.5", "year"),
        ("Score, mean (SD)", "n (%)", "50.8 (9.6)", None),
        ("Exporter in t-1", "Coefficient of growth", "0.25", None),
        ("Wheat", "Sales ($m)", "80", "USD"),
        ("Zinc", "Content (mg/g dry weight)", "0.3", "mg/g"),
        ("Survival (months)", "Placebo", "2 years", "year"),
        ("Weight (kg)", "Change (%)", "3.1", "percent"),
        ("Weight (kg)", "Mean (SD) or n (%)", "70.1 (5.2)", "kg"),
        ("Male (%)", "Placebo", "48.5", "percent"),
        ("Time (min)", "Placebo", "12", "minute"),
        ("Age (years)", "p value", "0.4", None),
        ("Age (years)", "OR (95% CI)", "1.2 (1.1–1.3)", None),
        ("Age (years)", "n", "120", None),
        ("Male, n (%)", "Placebo", "12", None),
        ("Score (min, max)", "Placebo", "12", None),
        ("Smith", "Author(s)", "3", None),
        ("Smith", "Year", "12", None),
        ("Smith", "Years", "2017", None),
        ("Score", "Bevacizumab (5 mg)", "12", None),
        ("Load (log10 copies/mL)", "Placebo", "4.1", None),
    ],
)
def test_a_unit_comes_from_the_cell_or_else_from_a_header(row, column, text, unit):
    assert read(row, column, text).unit == unit


@pytest.mark.parametrize(
    ("column", "unit", "scale"),
    [
        ("Sales (mil. dol.)", "USD", 1e6),
        ("Area (1,000 acres)", "acre", 1e3),
        ("People (in thousands)", None, 1e3),
        ("Platelets (×10⁹/L)", "1/L", 1e9),
        ("1000-grain weight (g)", "g", 1),
        ("Metformin (1000 mg)", None, 1),
    ],
)
def test_a_scale_is_kept_beside_the_printed_value(column, unit, scale):
    quantity = read("A", column, "5")
    assert (quantity.value, quantity.unit, quantity.scale) == (5, unit, scale)


def test_a_unit_passes_down_to_times_but_not_to_levels():
    rows = [["Weight (kg)", ""], ["12 months", "70"], ["Age (years)", ""], ["<65", "31"]]
    table = table_of(["", "Placebo"], *rows, group_rows=[1, 3])
    assert [quantity.unit for quantity in table.quantities.values()] == ["kg", None]


def test_a_column_of_units_gives_each_row_its_own():
    table = table_of(["Item", "Unit", "2010"], ["Coal", "Mil. tons", "5"], ["Price", "Dol.", "7"])
    assert [(q.unit, q.scale) for q in table.quantities.values()] == [("ton", 1e6), ("USD", 1)]


@pytest.mark.parametrize(
    ("row", "column", "text", "notes", "role"),
    [
        ("Male, n (%)", "Placebo", "12 (30)", [], "percent"),
        ("Male", "Placebo (n = 40)", "12 (30)", [], "percent"),
        ("Male", "Placebo", "12 (30.5)", [], "percent"),
        ("Score, mean (SD)", "n (%)", "12 (30)", [], "spread"),
        ("Age (years)", "Placebo", "54 (12)", ["Data are n (%) or mean (SD)."], "spread"),
        ("Score", "Placebo", "1.5 (0.3)", ["Data are mean (SD)."], "spread"),
        ("Response", "Mean (SD)", "62% (33%)", [], "spread"),
        ("Score", "Placebo", "1.5 (0.3)", [], "aside"),
        ("Male, % (n)", "Placebo", "30 (12)", ["SD, standard deviation"], "aside"),
    ],
)
def test_headers_and_notes_say_what_a_number_in_brackets_is(row, column, text, notes, role):
    quantity = read(row, column, text, notes=notes)
    assert getattr(quantity, role) == float(text.partition("(")[2].strip("%)"))


def test_a_whole_number_in_a_row_of_means_is_not_a_count():
    table = table_of(["", "A", "B"], ["Pressure", "117 (16.8)", "121.5 (14.2)"])
    assert table.quantity(1, 1).percent is None


def test_the_decimal_mark_is_decided_for_a_column_as_a_whole():
    table = table_of(["", "A", "B"], ["x", "1,234", "1,234"], ["y", "0,5", "0.5"])
    assert (values(table, 1), values(table, 2)) == ([1.234, 0.5], [1234, 0.5])


def test_an_ambiguous_column_follows_the_rest_of_the_table():
    table = table_of(["", "A", "B"], ["x", "1.234", "2,5"], ["y", "12.500", "3,75"])
    assert values(table, 1) == [1234, 12500]


def test_chemical_names_are_no_evidence_of_decimal_commas():
    table = table_of(["", "A"], ["x", "1,8-cineole"], ["y", "1,4-dioxane"], ["z", "1,234"])
    assert table.quantity(3, 1).value == 1234


def test_a_block_keeps_the_decimal_mark_of_its_whole_table():
    whole = table_of(["", "A"], ["x", "1,234"], ["y", "0,5"])
    block = replace(whole, grid=whole.grid.select([0, 1]))
    assert values(block, 1) == [1234]
    assert values(replace(block, decimal_commas=whole.decimal_comma_columns()), 1) == [1.234]


def test_brackets_make_a_negative_in_accounts():
    rows = [["Sales", "5,000"], ["Tax", "(1,234)"], ["Net", "$ (20.50)"]]
    assert values(table_of(["", "2010"], *rows), 1) == [5000, -1234, -20.5]


@pytest.mark.parametrize("label", ["", "Age", "SE", "(t statistic)"])
def test_brackets_under_an_estimate_do_not(label):
    rows = [["", "Model"], ["Age", "0.5"], [label, "(0.2)"]]
    assert values(table_of(*rows, context=Context(sheet="Fit")), 1) == [0.5, 0.2]


def test_small_numbers_in_brackets_are_negative_only_in_a_workbook():
    rows = [["", "A"], ["Speech and", "6.5"], ["language", "(3.4)"]]
    assert values(table_of(*rows), 1) == [6.5, 3.4]
    assert values(table_of(*rows, context=Context(sheet="Accounts")), 1) == [6.5, -3.4]


def test_a_column_that_is_all_in_brackets_is_not_negative():
    assert values(table_of(["", "A"], ["x", "(1,200)"], ["y", "(30)"]), 1) == [1200, 30]


def test_letters_that_mark_significance_groups_are_not_units():
    assert read("A", "Yield (t/ha)", "4.5 g").unit == "g"
    assert read("A", "Yield (t/ha)", "4.5 d-f").unit == "tonne/ha"
    table = table_of(["", "Yield (t/ha)"], ["A", "4.5 g"], ["B", "9.1 a"])
    assert table.quantity(1, 1).unit == "tonne/ha"


def test_only_body_cells_have_quantities_and_a_merged_cell_has_one():
    rows = [["", "2010", "2011"], ["5", "", ""]]
    table = Table(Grid.from_rows(rows, [Cell(1, 1, "7", col_span=2)]), header_rows=1, header_cols=1)
    assert (table.quantity(0, 1), table.quantity(1, 0), table.quantity(1, 2).value) == (
        None,
        None,
        7,
    )
    assert list(table.quantities) == [(1, 1)]
