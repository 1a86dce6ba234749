import csv
import io

import pytest
from lxml import html

from tabsearch.table import Cell, Grid, Table
from tabsearch.table.export import FORMATS, tidy_rows, to_csv, to_html, to_markdown, to_tidy_csv


@pytest.fixture
def trial():
    inner = Table(Grid.from_rows([["Grade", "n"], ["Mild", "3"]]), header_rows=1, header_cols=1)
    rows = [
        ["", "", ""],
        ["", "A", "B"],
        ["Efficacy", "", ""],
        ["", "", "7/26 (26.9%)"],
        ["Rash", "", "none"],
    ]
    rich = [
        Cell(0, 0, "Outcome", row_span=2),
        Cell(0, 1, "Arm", col_span=2),
        Cell(3, 0, "OS (months)", indent=12),
        Cell(3, 1, "20.3 ± 4.1", marks="a"),
        Cell(4, 1, "", nested=(inner,)),
    ]
    headers = {"header_rows": 2, "header_cols": 1, "group_rows": [2]}
    return Table(Grid.from_rows(rows, rich), "Results", ["a Median"], source="t.xml", **headers)


def table_holding(text):
    grid = Grid.from_rows([["", text], [text, ""]], [Cell(1, 1, text, marks=text)])
    return Table(grid, text, [text], header_rows=1, header_cols=1, source=text)


def read_csv(text):
    return list(csv.reader(io.StringIO(text)))


def test_only_row_labels_are_indented():
    cells = [Cell(0, 0, "Wales", indent=2), Cell(0, 1, "12", indent=2)]
    assert to_csv(Table(Grid.from_cells(cells), header_cols=1)) == "  Wales,12\n"


def test_html_keeps_spans_headers_marks_indents_and_nesting(trial):
    table = html.fromstring(to_html(trial))
    assert table.xpath("thead/tr/th[@colspan=2]/text()") == ["Arm"]
    assert table.xpath("thead/tr/th[@rowspan=2]/text()") == ["Outcome"]
    assert table.xpath("tbody/tr/th/text()") == ["Efficacy", "\u2003OS (months)", "Rash"]
    assert table.xpath("//td[@data-row=3][@data-col=1]/sup/text()") == ["a"]
    assert table.xpath("//td[@data-row=4]/table//td[not(@data-row)]/text()") == ["3"]
    assert table.xpath("caption/text() | tfoot//text()[normalize-space()]") == [
        "Results",
        "a Median",
    ]


def test_html_highlights_the_cell_that_covers_each_slot(trial):
    table = html.fromstring(to_html(trial, highlight=[(0, 2), (4, 2)]))
    assert table.xpath("//*[@class='match']/text()") == ["Arm", "none"]


def test_a_span_from_the_header_into_the_body_is_not_cut_by_a_section():
    grid = Grid.from_rows([["", "A"], ["", "1"]], [Cell(0, 0, "x", row_span=2)])
    assert len(html.fromstring(to_html(Table(grid, header_rows=1))).xpath("tbody/tr")) == 2


def test_csv_is_the_grid_as_it_looks(trial):
    assert read_csv(to_csv(trial)) == [
        ["Outcome", "Arm", "Arm"],
        ["Outcome", "A", "B"],
        ["Efficacy", "", ""],
        ["  OS (months)", "20.3 ± 4.1", "7/26 (26.9%)"],
        ["Rash", "Grade; n\nMild; 3", "none"],
    ]


def test_markdown_has_whole_paths_in_its_one_header_row(trial):
    assert to_markdown(trial).splitlines() == [
        *("Results", ""),
        "| Outcome | Arm › A | Arm › B |",
        "| --- | --- | --- |",
        "| **Efficacy** |  |  |",
        "| &emsp;OS (months) | 20.3 ± 4.1<sup>a</sup> | 7/26 (26.9%) |",
        "| Rash | Grade; n<br>Mild; 3 | none |",
        *("", "a Median"),
    ]


def test_tidy_data_has_a_row_for_each_value_with_its_paths_and_parts(trial):
    survival, share, nested, word = csv.DictReader(io.StringIO(to_tidy_csv(trial)))
    assert (survival["row_path"], survival["column_path"]) == ("Efficacy › OS (months)", "Arm › A")
    assert (survival["value"], survival["spread"], survival["unit"]) == ("20.3", "4.1", "month")
    assert (share["value"], share["denominator"], share["percent"]) == ("7", "26", "26.9")
    assert (nested["column_path"], nested["value"], nested["row"]) == ("Arm › A › n", "3", "4")
    assert nested["row_path"].endswith("Rash › Mild")
    assert (word["text"], word["value"], word["source"]) == ("none", "", "t.xml")


def test_tidy_numbers_are_numbers():
    (row,) = tidy_rows(table_holding("−1,200.5"))
    assert row["value"] == -1200.5


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", " =1", "\t=1", "-1 (2)"])
@pytest.mark.parametrize("write", [to_csv, to_tidy_csv])
def test_text_that_a_spreadsheet_would_run_stays_text(write, text):
    fields = {field for row in read_csv(write(table_holding(text))) for field in row}
    assert f"'{text}" in fields
    assert text not in fields


@pytest.mark.parametrize("text", ["-1.5", "-1,200", "-3%", "+2", "-1e-5", "-"])
def test_negative_numbers_stay_numbers(text):
    assert read_csv(to_csv(table_holding(text)))[1] == [text, text]


def test_markup_in_any_text_stays_text():
    table = table_holding('<script>alert("x")</script>|[a](b)')
    assert not html.fromstring(FORMATS["html"](table)).xpath("//script")
    assert r'| \<script\>alert("x")\</script\>\|\[a\](b) |' in to_markdown(table)
    assert "<script" not in to_markdown(table).replace(r"\<", "")


@pytest.mark.parametrize("name", FORMATS)
def test_no_format_passes_on_terminal_escapes(name):
    written = FORMATS[name](table_holding("a\x1b]0;title\x07\ud800")).encode()
    assert b"title" in written
    assert not {0x1B, 0x07} & set(written)


def test_a_notebook_shows_the_start_of_a_long_table():
    table = Table(Grid.from_rows([[str(number)] for number in range(5000)]))
    shown = html.fromstring(table._repr_html_())
    assert len(shown.xpath("tbody/tr")) == 100
    assert shown.xpath("tfoot//td/text()") == ["The first 100 of 5,000 rows."]
