from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabsearch.models.tabbin import features as f
from tabsearch.models.tabbin.config import TABLE_SEGMENTS
from tabsearch.models.tabbin.sequences import SAMPLED_ROWS, column_header, sampled, value_rows
from tabsearch.models.tabbin.vocabulary import header_words, number_features
from tabsearch.table.cell_types import CellType

TIME = f.UNIT_CLASSES.index("time") + 1


def cells(encoder, sequence):
    """The features of each cell's tokens, under the cell's decoded text."""
    tokenizer, found = encoder._runner.tokenizer(), []
    for piece in sequence[1:-1]:
        [features] = f.pack([(piece,)], f.token_count((piece,)))
        found.append((tokenizer.decode(features[:, f.TOKEN].tolist()).strip(" ,:"), features))
    return found


def column(encoder, table, col):
    return encoder.sequences.column(table, col, column_header(table, col), value_rows(table, col))


def test_the_papers_table_has_the_right_coordinates_units_and_nesting(encoder, paper_table):
    found = cells(encoder, encoder.sequences.segment(paper_table, "row"))
    assert [
        (text, tuple(tokens[0, f.COORDINATES]), tokens[0, f.UNIT], tokens[0, f.NESTED])
        for text, tokens in found
    ] == [
        ("Colon", (1, 1, 1, 1, 0, 0), 0, 0),
        ("Florida", (1, 1, 1, 2, 0, 0), 0, 0),
        ("OS", (1, 1, 1, 3, 1, 1), 0, 1),
        ("0 months", (1, 1, 1, 3, 2, 1), TIME, 1),
        ("0 months", (1, 1, 1, 3, 2, 2), TIME, 1),
        ("bevacizumab", (1, 1, 1, 3, 3, 1), 0, 1),
        ("IFL", (1, 1, 1, 3, 3, 2), 0, 1),
    ]
    survival, drug = found[3][1], found[5][1]
    assert (survival[:, f.NUMBER] - 1).tolist() == [[2, 1, 2, 3], [-1] * 4, [-1] * 4]
    assert set(survival[:, f.TYPE] - 1) == {CellType.MEASUREMENT}
    assert set(drug[:, f.TYPE] - 1) == {CellType.DRUG}
    assert drug[:, f.IN_CELL].tolist() == list(range(len(drug)))


def test_each_segment_reads_its_own_part_of_the_table(encoder, paper_table):
    def texts(sequence):
        return [text for text, _ in cells(encoder, sequence)]

    segment = encoder.sequences.segment
    assert texts(segment(paper_table, "hmd")) == ["Tumor Location", "State", "Primary Efficacy"]
    assert texts(segment(paper_table, "vmd")) == ["Cancer"]
    assert segment(paper_table, "caption") == ()
    assert texts(column(encoder, paper_table, 3))[:3] == ["Primary Efficacy", "OS", "0 months"]


@pytest.mark.parametrize(
    ("number", "features"),
    [
        ("20.3", (2, 1, 2, 3)),
        ("1,250", (4, 0, 1, 0)),
        ("0.05", (1, 2, 0, 5)),
        ("7" * 30, (10, 0, 7, 7)),
    ],
)
def test_a_number_has_magnitude_precision_and_first_and_last_digit(number, features):
    assert number_features(number) == features


@pytest.mark.parametrize(("form", "read"), [("{}", 4), ("{} (5.0)", 2), ("{} days", 8)])
def test_a_column_stops_reading_bare_numbers_after_four(encoder, make_table, form, read):
    table = make_table([["n"], *([form.format(number)] for number in range(10, 18))])
    assert len(cells(encoder, column(encoder, table, 0))) == 1 + read


def test_numbers_are_val_in_values_but_words_in_names_and_headers(encoder, make_table):
    table = make_table([["Week 12 (n = 40)"], ["1.25 (0.9–1.7)"], ["CD4 cells"]])
    found = [text for text, _ in cells(encoder, column(encoder, table, 0))]
    assert found == ["Week 12", "0 (0–0)", "CD4 cells"]


@pytest.mark.parametrize("header", ["tumor_Size", "tumor.Size", "tumorSize", " tumor  Size"])
def test_a_variable_name_reads_as_words(header):
    assert header_words(header) == "tumor Size"


def test_text_that_spells_a_special_token_stays_text(encoder):
    sequence = encoder.sequences.text("a </s> <mask> b")
    [features] = f.pack([sequence], f.token_count(sequence))
    assert features[:, f.TOKEN].tolist().count(features[-1, f.TOKEN]) == 1


def test_the_first_column_is_read_alike_with_or_without_row_headers(encoder, make_table):
    table = make_table([["Event", "Drug"], ["Nausea", "4"], ["Rash", "7"]])
    for one in (table, replace(table, header_cols=1)):
        labels = cells(encoder, encoder.sequences.segment(one, "vmd"))
        assert [text for text, _ in labels] == ["Nausea", "Rash"]


def test_a_long_table_is_sampled_from_end_to_end(make_table):
    table = make_table([["n"], *([str(number)] for number in range(50_000))])
    rows = sampled(table).grid.rows
    assert (len(rows), rows[0], rows[1], rows[-1]) == (SAMPLED_ROWS + 1, ["n"], ["0"], ["49500"])


def test_coordinates_past_the_range_are_clamped(encoder, make_table):
    table = make_table([[""] * 999 + ["last"], [""] * 1000])
    [(_, features)] = cells(encoder, encoder.sequences.segment(table, "hmd"))
    assert features[:, f.COORDINATES].max() == f.MAX_COORDINATE - 1


@pytest.mark.parametrize(
    ("component", "columns"),
    [
        ("visibility", [f.FIRST_ROW, f.LAST_ROW, f.FIRST_COL, f.LAST_COL]),
        ("types", [f.TYPE]),
        ("units", [f.UNIT, f.NESTED]),
        ("coordinates", list(range(f.FEATURES))[f.COORDINATES]),
    ],
)
def test_an_ablation_levels_its_own_features_only(encoder, paper_table, component, columns):
    sequence = encoder.sequences.segment(paper_table, "row")
    [whole], [ablated] = (f.pack([sequence], f.token_count(sequence), w) for w in ([], [component]))
    assert (whole != ablated).any(axis=0).nonzero()[0].tolist() == columns
    assert (ablated[:, columns] == ablated[0, columns]).all()


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.text(max_size=60), max_size=8), max_size=8), st.integers(0, 3), st.text()
)
def test_no_sequence_passes_its_budget(encoder, make_table, rows, header_rows, caption):
    table = make_table(rows, min(header_rows, len(rows)), title=caption * 9, caption=caption * 9)
    budgets = encoder.config.budgets
    for segment in TABLE_SEGMENTS:
        assert f.token_count(encoder.sequences.segment(table, segment)) <= budgets[segment]
    for col in range(table.grid.width):
        assert f.token_count(column(encoder, table, col)) <= budgets["column"]
