import pytest

from tabsearch.errors import UnreadableError
from tabsearch.table import Markup

FEES = "<table><tr><th>Hull</th><th>Fee</th></tr><tr><td>8 m</td><td>14</td></tr></table>"
PROSE = "<p>The harbour is open all year.</p>"


@pytest.fixture
def cell(read):
    def cell(html):
        (table,) = read("a.html", f"<table><tr><th>Head</th></tr><tr><td>{html}</td></tr></table>")
        return table.grid.cell(1, 0)

    return cell


@pytest.mark.parametrize(
    ("html", "text", "marks"),
    [
        ("4<br>12", "4 12", ""),
        ("<p>Light</p><p>therapy</p>", "Light therapy", ""),
        ("<b>U</b>sual&nbsp;\n care", "Usual care", ""),
        ('<span style="display: none">0041</span>41', "41", ""),
        ("<span hidden>9</span><style>.a{}</style>7<!-- 8 -->", "7", ""),
        ("12<sup>a</sup>", "12", "a"),
        ("12<sup>3</sup>", "12", "3"),
        ("0.95<sup>b</sup> ± 0.06<sup>c,d</sup>", "0.95 ± 0.06", "b,c,d"),
        ("<sup>ghi</sup>31.2", "31.2", "ghi"),
        ('10<sup><a href="#n2">2</a></sup>', "10", "2"),
        ("Mayor<sup>[7]</sup>", "Mayor", "[7]"),
        ("4.9 × 10<sup>−5</sup>", "4.9 × 10^−5", ""),
        ("2×10<sup>6</sup>", "2×10^6", ""),
        ("110<sup>2</sup>", "110", "2"),
        ("kg/m<sup>2</sup>", "kg/m^2", ""),
        ("Serum<sup>2</sup>", "Serum", "2"),
        ("mg kg<sup>−</sup><sup>1</sup>", "mg kg^−1", ""),
        ("Ca<sup>2+</sup> and δ<sup>13</sup>C", "Ca2+ and δ13C", ""),
        ("2<sup>nd</sup> at 37<sup>o</sup>C", "2nd at 37°C", ""),
        ("<sup>a</sup>Adjusted", "a Adjusted", ""),
        ("<sup>**</sup>", "**", ""),
        ("<math><msup><mi>R</mi><mn>2</mn></msup></math>", "R^2", ""),
    ],
)
def test_a_cell_reads_as_displayed(cell, html, text, marks):
    assert (cell(html).text, cell(html).marks) == (text, marks)


def test_indents_come_from_spaces_and_styles_but_not_from_the_markups_own_layout(cell):
    assert cell("\n      Never").indent == 0
    assert 0 < cell("&emsp;Never").indent < cell("&emsp;&emsp;Never").indent
    assert cell('<p style="margin-left: 2em">Never</p>').indent == cell("&emsp;&emsp;No").indent


def test_a_cell_is_bold_only_if_all_of_it_is(cell):
    assert cell("<b>Total</b><sup>a</sup>").markup == Markup.BOLD
    assert cell("<b>Total</b> cost").markup == Markup.NONE


def test_a_style_sheet_can_hide_a_sort_key(read):
    page = "<style>.k{display:none} @media print{.v{display:none}}</style>" + FEES.replace(
        "14", '<span class="k">014</span><span class="v">14</span>'
    )
    assert read("a.html", page)[0].grid.rows[1] == ["8 m", "14"]


def test_a_hidden_row_is_left_out_and_the_others_keep_their_origin(read):
    (table,) = read("a.html", FEES.replace("<tr><td>", "<tr hidden><td>x</td></tr><tr><td>"))
    assert table.grid.rows == [["Hull", "Fee"], ["8 m", "14"]]
    assert list(table.origin_rows) == [0, 2]


def test_spans_end_with_their_row_group_and_a_footer_shows_last(read):
    (table,) = read(
        "a.html",
        "<table><thead><tr><th rowspan=9>A<th>B</thead>"
        "<tfoot><tr><td colspan=100>Note</tfoot><tbody><tr><td>1<td>2</table>",
    )
    assert table.grid.rows == [["A", "B"], ["1", "2"], ["Note", "Note"]]
    assert table.grid.cell(0, 0).markup == Markup.TH | Markup.THEAD
    assert table.grid.cell(2, 0).markup == Markup.TFOOT


def test_a_data_table_inside_a_layout_table_is_found_once(read):
    menu = '<a href="a">Home</a><br><a href="b">Tides</a><br><a href="c">Fees</a>'
    page = f"<table><tr><td><h1>Harbour</h1></td></tr><tr><td>{menu}<td>{PROSE}{FEES}</table>"
    assert [table.grid.rows[1] for table in read("a.html", page)] == [["8 m", "14"]]


@pytest.mark.parametrize(
    "furniture",
    [
        FEES.replace("<table>", '<table class="navbox">'),
        f"<nav>{FEES}</nav>",
        FEES.replace("<table>", '<table role="presentation">'),
        "<table>" + '<tr><td><a href="a">Home</a><td><a href="b">Tides</a>' * 3 + "</table>",
        "<table><tr><td>Name<td><input><tr><td>Password<td><input></table>",
    ],
)
def test_navigation_and_forms_are_not_tables(read, furniture):
    assert len(read("a.html", PROSE + furniture + FEES)) == 1


def test_a_table_inside_a_cell_stays_nested(read):
    (table,) = read("a.html", f"<table><tr><th>Port<th>Fees<tr><td>North<td>See{FEES}</table>")
    ((cell, inner),) = table.nested()
    assert (cell.text, inner.grid.rows) == ("See", [["Hull", "Fee"], ["8 m", "14"]])


def test_a_caption_and_notes_beside_the_table_are_its_own(read):
    (table,) = read(
        "a.html",
        '<title>Tides</title><meta name="citation_doi" content="10.1/x">'
        f'<h2>Costs</h2>{PROSE}<h5>Table 2.</h5><div class="caption">Mooring fees</div>{FEES}'
        '<div><a href="t2">Open in a new tab</a></div>'
        f'<div class="tw-foot"><div><sup>a</sup><p>Per night.</p></div></div>{PROSE}',
    )
    assert (table.caption, table.notes) == ("Table 2. Mooring fees", ["a Per night."])
    context = table.context
    assert (context.title, context.section) == ("Tides", "Costs")
    assert context.doi == "10.1/x"


def test_a_sentence_about_a_table_is_not_its_caption(read):
    assert read("a.html", f"<p>Table 1 shows the fees.</p>{FEES}")[0].caption == ""


@pytest.mark.parametrize("order", ["<p>{caption}</p>{table}", "{table}<p>{caption}</p>"])
def test_captions_between_tables_go_where_the_page_puts_them(read, order):
    captions = ["Table 1. Summer", "Table 2. Winter", "Table 3. Spring"]
    page = "".join(order.format(caption=caption, table=FEES) for caption in captions)
    assert [table.caption for table in read("a.html", page)] == captions


@pytest.mark.parametrize(
    ("head", "encoding", "word"),
    [
        ("", "utf-8", "Höhe ± 3"),
        ("", "cp1252", "£5 ± 3"),
        ("", "utf-16", "Höhe ± 3"),
        ('<meta charset="iso-8859-2">', "iso-8859-2", "Łódź"),
    ],
)
def test_a_page_reads_in_its_own_encoding(read, head, encoding, word):
    (table,) = read("a.html", (head + FEES.replace("Hull", word)).encode(encoding))
    assert table.grid.rows[0][0] == word


def test_a_page_that_ends_inside_a_table_is_reported(read):
    with pytest.raises(UnreadableError, match="cut short"):
        read("a.html", "<html><body>" + FEES[: FEES.index("4</td>")])
