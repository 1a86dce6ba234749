import io
import re
import zipfile
from datetime import date

import openpyxl
import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Alignment, Font

from tabsearch.benchmark.samples import WRITERS, zipped
from tabsearch.errors import UnreadableError
from tabsearch.table import Markup
from tabsearch.table.blocks import Block

ODS_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [
        *[(name, name) for name in ("office", "table", "text", "style")],
        ("fo", "xsl-fo-compatible"),
    ]
)


@pytest.fixture
def ods():
    def ods(rows, styles="", columns=""):
        content = (
            f"<office:document-content {ODS_NAMESPACES}><office:automatic-styles>{styles}"
            "</office:automatic-styles><office:body><office:spreadsheet>"
            f'<table:table table:name="Uptake">{columns}{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>"
        )
        return zipped({"content.xml": content})

    return ods


def edited(workbook, pattern, replacement):
    with zipfile.ZipFile(io.BytesIO(workbook)) as package:
        texts = {name: package.read(name).decode() for name in package.namelist()}
    return zipped({name: re.sub(pattern, replacement, text) for name, text in texts.items()})


def ods_row(*cells, attributes=""):
    written = (
        f"<table:table-cell {a}><text:p>{text}</text:p></table:table-cell>" for text, a in cells
    )
    return f"<table:table-row {attributes}>{''.join(written)}</table:table-row>"


@pytest.fixture
def xlsx_sample(saved):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Uptake"
    sheet["A1"] = "Doses"
    sheet["A1"].font = Font(bold=True)
    sheet.merge_cells("A1:C1")
    sheet["A3"] = CellRichText("Men", TextBlock(InlineFont(vertAlign="superscript"), "1"))
    sheet["A3"].alignment = Alignment(indent=1)
    sheet["B3"], sheet["C3"], sheet["D3"] = 0.916, date(2023, 3, 31), "secret"
    sheet["B3"].number_format = "0.0%"
    sheet.column_dimensions["D"].hidden = True
    book.create_sheet("Empty")
    book.create_sheet("Working").append(["secret", 1])
    book["Working"].sheet_state = "hidden"
    return saved(book)


@pytest.fixture
def xls_sample(saved):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Uptake")
    sheet.write_merge(0, 0, 0, 2, "Doses", xlwt.easyxf("font: bold on"))
    mark = ("1", xlwt.easyfont("escapement superscript"))
    sheet.write_rich_text(2, 0, ["Men", mark], xlwt.easyxf("alignment: indent 1"))
    sheet.write(2, 1, 0.916, xlwt.easyxf(num_format_str="0.0%"))
    sheet.write(2, 2, date(2023, 3, 31), xlwt.easyxf(num_format_str="yyyy-mm-dd"))
    sheet.write(2, 3, "secret")
    sheet.col(3).hidden = True
    working = book.add_sheet("Working")
    working.write(0, 0, "secret")
    working.visibility = 1
    return saved(book)


@pytest.fixture
def ods_sample(ods):
    styles = (
        '<style:style style:name="b"><style:text-properties fo:font-weight="bold"/></style:style>'
        '<style:style style:name="i"><style:paragraph-properties fo:margin-left="0.35cm"/>'
        '</style:style><style:style style:name="up">'
        '<style:text-properties style:text-position="super 58%"/></style:style>'
    )
    columns = (
        '<table:table-column table:number-columns-repeated="3"/>'
        '<table:table-column table:visibility="collapse"/>'
    )
    rows = (
        ods_row(("Doses", 'table:style-name="b" table:number-columns-spanned="3"'))
        + ods_row(("", ""))
        + ods_row(
            ('Men<text:span text:style-name="up">1</text:span>', 'table:style-name="i"'),
            ("91.6%", 'office:value="0.916"'),
            ("2023-03-31", ""),
            ("secret", ""),
        )
        + ods_row(
            ("", 'table:number-columns-repeated="16384"'),
            attributes='table:number-rows-repeated="1048000"',
        )
    )
    return ods(rows, styles, columns)


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_every_kind_of_workbook_gives_the_sheet_as_displayed(read, request, suffix):
    (table,) = read(f"a.{suffix}", request.getfixturevalue(f"{suffix}_sample"))
    assert table.grid.rows == [["Doses"] * 3, ["", "", ""], ["Men", "91.6%", "2023-03-31"]]
    assert (table.is_sheet, table.context.sheet) == (True, "Uptake")
    title, label = table.grid.cell(0, 0), table.grid.cell(2, 0)
    assert (title.col_span, title.markup) == (3, Markup.BOLD)
    assert (label.marks, label.indent) == ("1", 4)


@pytest.mark.parametrize(
    ("how", "kept"), [("hidden", [0, 2]), ("filtered", [0, 1, 2]), ("folded", [0, 1, 2])]
)
def test_hidden_rows_are_left_out_but_filtered_and_folded_ones_count(read, saved, how, kept):
    book = openpyxl.Workbook()
    for row in [["Town"], ["Au"], ["Ort"]]:
        book.active.append(row)
    book.active.row_dimensions[2].hidden = True
    if how == "filtered":
        book.active.auto_filter.ref = "A1:A3"
        book.active.auto_filter.add_filter_column(0, ["Ort"])
    if how == "folded":
        book.active.row_dimensions[2].outlineLevel = 1
    assert list(read("a.xlsx", saved(book))[0].origin_rows) == kept


def test_a_stray_cell_far_below_costs_nothing_and_keeps_its_place(read, saved):
    book = openpyxl.Workbook()
    book.active.append(list(range(40)))
    book.active["A1000000"] = "end"
    (table,) = read("a.xlsx", saved(book))
    assert table.grid.height < 200
    assert (table.grid.rows[-1][0], table.origin_rows[-1]) == ("end", 999_999)


def test_a_filled_row_that_repeats_to_the_end_of_the_sheet_is_refused(read, ods):
    row = ods_row(("a", ""), ("1", ""), attributes='table:number-rows-repeated="1048576"')
    with pytest.raises(UnreadableError, match="repeated rows"):
        read("a.ods", ods(row))


def test_an_undeclared_prefix_is_named_as_the_damage(read):
    with pytest.raises(UnreadableError, match="Namespace prefix t on table is not defined"):
        read("a.ods", zipped({"content.xml": "<document><t:table/></document>"}))


def test_a_few_bytes_that_ask_for_billions_of_cells_are_refused(read, ods):
    row = ods_row(
        ("1", 'table:number-columns-repeated="16000"'),
        attributes='table:number-rows-repeated="1000000"',
    )
    with pytest.raises(UnreadableError, match="limit of 20,000,000 cells"):
        read("a.ods", ods(row))
    with pytest.raises(UnreadableError, match="repeated characters"):
        read("a.ods", ods(ods_row(("a" * 9000, 'table:number-columns-repeated="9000"'))))


@pytest.mark.parametrize("number", ["9" * 30, "9e999", "-1", "²", ""])
def test_a_wild_number_in_a_style_or_an_address_spoils_no_cell(read, ods, xlsx_sample, number):
    margin = f'<style:paragraph-properties fo:margin-left="{number}cm"/>'
    row = ods_row(("Men", 'table:style-name="i"'), ("7", ""))
    (table,) = read("a.ods", ods(row, f'<style:style style:name="i">{margin}</style:style>'))
    assert table.grid.rows == [["Men", "7"]]

    wild = edited(xlsx_sample, r'(?<=indent=")1|(?<=row r=")3', number)
    (table,) = read("a.xlsx", wild)
    assert table.grid.rows[-1] == ["Men", "91.6%", "2023-03-31"]
    assert Block.from_bytes(Block(table, []).to_bytes()).table.grid.rows == table.grid.rows


def test_a_part_that_many_sheets_name_is_read_once(read, xlsx_sample):
    repeated = edited(xlsx_sample, '<sheet [^>]*"Uptake".*?>', r"\g<0>" * 9)
    assert read("a.xlsx", repeated) == read("a.xlsx", xlsx_sample)


def test_a_nameless_part_is_not_taken_for_a_missing_one(read):
    with zipfile.ZipFile(io.BytesIO(WRITERS[".xlsx"]([["1", "2"], ["3", "4"]]))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    (table,) = read("a.xlsx", zipped(parts | {"": b"not the styles"}))
    assert table.grid.rows == [["1", "2"], ["3", "4"]]


def test_cells_written_out_of_order_or_in_pieces_of_a_row_keep_their_places(read, xlsx_sample):
    a, b, c = (f'<c r="{col}1"><v>{n}</v></c>' for n, col in enumerate("ABC"))
    rows = f'<sheetData><row r="1">{c}{a}</row><row r="1">{b}</row></sheetData>'
    (table,) = read("a.xlsx", edited(xlsx_sample, "<sheetData>.*</mergeCells>", rows))
    assert table.grid.rows == [["0", "1", "2"]]
