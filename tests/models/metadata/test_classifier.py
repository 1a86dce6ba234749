import subprocess
import sys
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabsearch.errors import ModelError
from tabsearch.indexer.readers import Part, read_part
from tabsearch.models.metadata import Classifier
from tabsearch.models.metadata.decode import DATA, HEADER, NOTE
from tabsearch.models.metadata.network import SHIPPED_WEIGHTS, Model
from tabsearch.models.metadata.rows import lay_out
from tabsearch.table import Cell, Context, Grid, Table

classify = Classifier().classify

LOANS = """District|Books|Films|Members
Harbour|5,120|310|1,204
Old Town|4,877|295|1,130
Riverside|6,003|412|1,560
Hillcrest|2,950|188|702"""
STAFF = """Branch|Opened|Staff
Central|1931|42
Eastgate|1978|11
Millbrook|2004|7"""


def grid(text, cells=()):
    return Grid.from_rows([line.split("|") for line in text.split("\n")], cells)


def sheet(text, cells=(), name=""):
    return classify(Table(grid(text, cells), context=Context(sheet=name), is_sheet=True))


def page(html):
    (raw,) = read_part(Part("page.html", f"<table>{html}</table>".encode()))
    (table,) = classify(raw)
    return table


def unmarked(text):
    (table,) = classify(Table(grid(text)))
    return table


def test_a_sheet_gives_its_titles_header_groups_and_notes():
    (table,) = sheet(
        "Table 4. Library loans by district and format, 2022 and 2023\nRelease date:|4 May 2024\n\n"
        "District|2022||2023|\n|Print|Digital|Print|Digital\n|thousands|thousands|thousands|thousands"
        "\nCoast\nHarbour|51.2|3.1|49.0|4.4\nOld Town|48.7|2.9|47.1|3.8\n"
        "Inland\nRiverside|60.0|4.1|58.2|5.9\nHillcrest|29.5|1.8|30.3|2.2\n\n"
        "Source: City library service, annual returns.\n1|Renewals are counted as new loans."
    )
    assert table.caption.startswith("Table 4.") and table.caption.endswith("4 May 2024")
    assert (table.header_rows, table.header_cols, table.group_rows) == (3, 1, [3, 6])
    assert table.column_path(4) == ("2023", "Digital", "thousands")
    assert table.row_path(7) == ("Inland", "Riverside")
    assert table.notes[1] == "1 Renewals are counted as new loans."
    assert table.context.range == "A4:E12"


def test_titles_merged_across_a_sheet_are_not_headers():
    titles = ["City library service", "Released on 4 May 2024", "Table 2 Loans by district, 2023"]
    merged = [Cell(row, 0, title, col_span=3) for row, title in enumerate(titles)]
    (table,) = sheet("\n\n\n" + LOANS, merged)
    assert (table.caption, table.notes, table.header_rows) == (titles[2], titles[:2], 1)


PLAIN = [
    "name|city|role\nAda|London|analyst\nLinus|Helsinki|engineer\nGrace|Arlington|admiral",
    "country|2019|2020|2021\nFrance|1,204|1,330|1,415\nSpain|980|1,002|1,130",
    "fruit\napple\npear\nplum",
    "reading\n0.5\n0.7\n0.9",
    "id|price\n1|9.99",
    "Spice|Amount\nClove (g)|0.9\nCoriander (g)|1.8\nCumin (g)|0.4",
    "Nom|Prénom|Ville\nDurand|Élise|Lyon\nMartin|Paul|Nantes",
    "id|review\n1|The room was small but clean and close to the station\n2|Never again, thanks",
    "name|age|town\nAda|36|London\nLinus||Oslo\nGrace|85|\nAlan|41|Wilmslow",
]


@pytest.mark.parametrize("text", PLAIN)
@pytest.mark.parametrize("title", ["", "Export from the members database, March 2024\n\n"])
@pytest.mark.parametrize("is_spaced", [False, True])
def test_a_plain_csv_has_exactly_one_header_row(text, title, is_spaced):
    *lines, last = text.split("\n")
    (table,) = sheet(title + "\n".join([*lines, *[""] * (is_spaced and len(lines) > 1), last]))
    assert table.header_rows == 1
    assert table.grid.rows == grid(text).rows
    assert table.caption == title.strip()


def test_a_sheet_of_bare_numbers_has_no_headers():
    (table,) = sheet("5.1|3.5|1.4|0.2\n4.9|3.0|1.4|0.2\n4.7|3.2|1.3|0.2\n4.6|3.1|1.5|0.2")
    assert (table.header_rows, table.header_cols) == (0, 0)


def test_an_unmarked_table_has_a_header_only_if_its_first_row_is_one():
    assert unmarked(LOANS).header_rows == 1
    assert unmarked(LOANS.split("\n", 1)[1]).header_rows == 0


def test_keys_and_values_have_a_header_column_and_no_header_row():
    text = "Name:|Harbour branch\nOpened:|1931\nFloor area:|1,200 m2\nStaff:|42\nManager:|A. Berg"
    for table in (unmarked(text), *sheet(text)):
        assert (table.header_rows, table.header_cols) == (0, 1)


def test_markup_makes_a_header_of_a_row_that_looks_like_data():
    body = "<tr><td>12.5<td>31.0<td>44.2<tr><td>13.1<td>30.2<td>45.0<tr><td>11.9<td>29.8<td>43.7"
    assert page("<tr><td>10.5<td>20.5<td>40.5" + body).header_rows == 0
    assert page("<thead><tr><th>10.5<th>20.5<th>40.5<tbody>" + body).header_rows == 1


def test_a_second_header_row_is_found_below_a_thead_that_ends_early():
    table = page(
        "<thead><tr><th>Outcome<th colspan=2>Drug<th colspan=2>Placebo<tbody>"
        "<tr><td><td>Mean<td>SD<td>Mean<td>SD<tr><td>Pain<td>3.1<td>1.2<td>4.4<td>1.5"
        "<tr><td>Sleep<td>6.9<td>0.8<td>6.1<td>1.1<tr><td>Mood<td>5.2<td>1.0<td>5.0<td>1.3"
    )
    assert table.column_path(4) == ("Placebo", "SD")


def test_a_nested_table_gets_its_own_headers():
    inner = "<table><tr><th>Dose<th>n<tr><td>Low<td>4<tr><td>High<td>6</table>"
    table = page(f"<tr><th>Arm<th>Patients<tr><td>Placebo<td>9<tr><td colspan=2>{inner}")
    ((cell, nested),) = table.nested()
    assert (cell.row, nested.column_path(0)) == (2, ("Dose",))


@pytest.mark.parametrize("between", ["\n\n", "\n\nTable 2. Staff by branch\n"])
def test_stacked_tables_come_apart(between):
    upper, lower = sheet(LOANS + between + STAFF)
    assert (upper.grid.rows, lower.grid.rows) == (grid(LOANS).rows, grid(STAFF).rows)
    assert lower.caption == between.strip()


def beside(left, right):
    pairs = zip(left.split("\n"), [*right.split("\n"), ""], strict=False)
    return "\n".join(f"{a}||{b}" for a, b in pairs)


def test_tables_side_by_side_come_apart():
    left, right = sheet(beside(LOANS, STAFF))
    assert (left.context.range, right.context.range) == ("A1:D5", "F1:H4")
    assert right.grid.rows == grid(STAFF).rows


def test_tables_side_by_side_come_apart_below_a_wide_one():
    wide = "Year|a|b|c|d|e|f|g\n" + "\n".join(
        f"{2020 + n}|1.5|2.1|3.0|4.2|5.5|6.1|7.9" for n in range(4)
    )
    ranges = [table.context.range for table in sheet(wide + "\n\n" + beside(LOANS, STAFF))]
    assert ranges == ["A1:H5", "A7:D11", "F7:H10"]


def test_spacer_rows_and_columns_do_not_cut_a_table():
    (table,) = sheet(
        "|Men|||Women|\nDistrict|Books|Films||Books|Films\nHarbour|512|31||498|44\n"
        "Old Town|487|29||455|38\n\nRiverside|600|41||610|52\nHillcrest|295|18||301|25"
    )
    assert list(table.origin_cols) == [0, 1, 2, 4, 5]
    assert (table.grid.height, table.column_path(4)) == (6, ("Women", "Films"))


@pytest.mark.parametrize("column", [["5 mg", "10 mg", "20 mg", "40 mg"], ["yes", "no", "no", "no"]])
def test_words_past_a_spacer_column_are_not_the_labels_of_another_table(column):
    right = "\n".join(["Dose|Visits", *(f"{text}|{n + 11}" for n, text in enumerate(column))])
    (table,) = sheet(beside(LOANS, right))
    assert table.grid.width == 6


@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_a_repeated_header_is_not_data(between):
    (table,) = sheet(LOANS + between + LOANS)
    assert [row[0] for row in table.grid.rows].count("District") == 1
    assert table.grid.height == 9


def test_a_sheet_of_prose_has_no_table():
    sentence = "Figures are rounded to the nearest ten, so totals may not add up."
    assert sheet(f"Notes\n\n{sentence}\n(a)|{sentence}\n(b)|{sentence}", name="Notes") == []


@pytest.mark.parametrize("name", ["Contents", "Table of contents", "Index"])
def test_a_sheet_that_lists_the_others_has_no_table_but_one_with_values_has(name):
    assert sheet("Sheet|Subject\nTable 1|Loans\nTable 2|Staff\nTable 3|Visits", name=name) == []
    assert len(sheet(LOANS, name=name)) == 1


def test_numbered_sentences_that_count_on_from_the_body_are_data():
    notes = grid("No.|Text\n1|Leave is left out.\n2|Rounded.\n3|Revised.\nSource|Staff survey")
    rows = list(range(notes.height))
    (layout,) = lay_out(notes, rows, rows, [HEADER, DATA, NOTE, NOTE, NOTE])
    assert (layout.body, layout.notes) == ([1, 2, 3], [4])


def test_a_unit_at_the_right_edge_is_that_of_every_column():
    unit = Cell(1, 2, "Thousand head", col_span=2)
    years = "\n".join(f"{1990 + n}|{380 + n}|{90 + n}|{470 + 2 * n}" for n in range(6))
    (table,) = sheet("CATTLE\n\n|England|Wales|Total\n" + years, [unit])
    assert (table.header_rows, table.caption) == (1, "CATTLE Thousand head")
    assert {quantity.scale for quantity in table.quantities.values()} == {1000}


def test_a_new_header_deep_in_a_long_sheet_starts_a_table_without_a_gap():
    def block(name, unit):
        head = (
            f"{name}|2005||2010|\n|Holdings|{unit}|Holdings|{unit}\n|{'(thousand)|' * 3}(thousand)"
        )
        return [head, *(f"Band {n}|{n}.6|{90 + n}.7|{n}.9|{70 + n}.1" for n in range(40))]

    _, herds = sheet("\n".join(block("Crop", "Hectares") + block("Livestock type", "Animals")))
    assert herds.column_path(2) == ("2005", "Animals", "(thousand)")


def test_a_sheet_with_nothing_but_a_footnote_mark_keeps_it():
    (table,) = sheet("|", [Cell(0, 1, "", marks="a")])
    assert table.grid.cell(0, 1).marks == "a"


@pytest.mark.parametrize("length", [20, 100])
def test_records_with_only_their_first_field_are_data_where_every_column_has_holes(length):
    rng, names = Random(1), ["Cable", "braided charging cable for phones and tablets in black"]

    def record(n):
        fields = ["cables", "acme", f"ax-{n}", f"{n}.99"]
        kept = [text if rng.random() < 0.5 else "" for text in fields]
        return "|".join([f"{rng.choice(names)} {n}", *kept])

    (table,) = sheet(
        "\n".join(["title|category|brand|model|price", *map(record, range(1, length))])
    )
    assert (table.grid.height, table.group_rows, table.notes) == (length, [], [])


def test_a_long_sheet_keeps_its_groups_and_the_table_below_it():
    lines = ["District|Books|Films|Members"]
    for n in range(3000):
        lines += [f"Region {n}"] + [
            f"Town {n}-{k}|{900 + n}|{30 + k}|{n + k + 100}" for k in range(5)
        ]
    long, short = sheet("\n".join(lines) + "\n\nTable 2. Staff by branch\n" + STAFF)
    assert long.grid.height == len(lines)
    assert long.row_path(6 * 1500 + 2) == ("Region 1500", "Town 1500-0")
    assert short.grid.rows == grid(STAFF).rows


TEXTS = [
    "",
    "",
    "",
    "Total",
    "Age, years",
    "12",
    "3.5",
    "2020",
    "%",
    "Source: a survey of ten towns",
]
GRIDS = st.lists(st.lists(st.sampled_from(TEXTS), min_size=1, max_size=6), min_size=1, max_size=45)


@given(GRIDS)
def test_a_table_stays_one_table_with_its_id_its_columns_and_all_its_text(rows):
    raw = Table(Grid.from_rows(rows), id="t1")
    tables = classify(raw)
    assert len(tables) == any(map(any, rows))
    for table in tables:
        assert (table.id, table.grid.width) == ("t1", raw.grid.width)
        assert table.grid.rows == [rows[row] for row in table.origin_rows]
        assert all(map(any, table.grid.rows))
        outside = " ".join([table.caption, *table.notes])
        for row in rows:
            assert row in table.grid.rows or all(text in outside for text in row)


@given(GRIDS)
def test_every_cell_of_a_sheet_is_in_at_most_one_table_and_at_its_origin(rows):
    seen = set()
    for table in classify(Table(Grid.from_rows(rows), is_sheet=True)):
        assert table.header_cols < table.grid.width
        for row, texts in zip(table.origin_rows, table.grid.rows, strict=True):
            for col, text in zip(table.origin_cols, texts, strict=True):
                assert text == rows[row][col]
                assert (row, col) not in seen
                seen.add((row, col))


def test_the_version_follows_the_weights(tmp_path):
    model = Model.load(SHIPPED_WEIGHTS)
    model.save(tmp_path / "same")
    model.rows["bias"] += 1
    model.save(tmp_path / "other")
    assert Classifier(tmp_path / "same").version == Classifier().version
    assert Classifier(tmp_path / "other").version != Classifier().version


@pytest.mark.parametrize("content", [None, b"not weights"])
def test_missing_or_damaged_weights_are_named(tmp_path, content):
    path = tmp_path / "mine.safetensors"
    if content:
        path.write_bytes(content)
    with pytest.raises(ModelError, match=r"mine\.safetensors"):
        Classifier(path).classify(Table(grid(LOANS)))


def test_classifying_imports_no_training_library():
    code = (
        "import sys; from tabsearch.models.metadata import Classifier;"
        "from tabsearch.table import Grid, Table;"
        "Classifier().classify(Table(Grid.from_rows([['a', 'b'], ['c', '1']])));"
        "sys.exit('torch' in sys.modules or 'sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_second_column_that_the_sampled_rows_lack_is_kept():
    rows = [[str(100 + n), "7" if n == 20 else ""] for n in range(40)]
    (table,) = classify(Table(Grid.from_rows([row.copy() for row in rows])))
    assert (table.grid.rows, table.header_cols) == (rows, 0)
