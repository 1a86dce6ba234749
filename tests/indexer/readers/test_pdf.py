import io

import pytest
from PIL import Image
from pypdfium2 import PdfDocument
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    Frame,
    PageBreak,
    PageTemplate,
    Paragraph,
    Spacer,
    Table,
)

from tabsearch.errors import UnreadableError
from tabsearch.indexer.readers.pdf.extraction import pages_of
from tabsearch.table import Markup

BODY = ParagraphStyle("body", fontSize=10, leading=12, spaceAfter=8, alignment=4)
SMALL = ParagraphStyle("small", fontSize=8, leading=9.5)
SENTENCE = "The wells were sampled each spring by a team that did not know the earlier results. "
ROWS = [
    ["Well", "Depth (m)", "Nitrate (mg/L)"],
    ["North field", "27", "4.7 ± 0.3"],
    ["Old mill", "134", "18.4 ± 1.1"],
    ["River", "", "12.1 ± 0.9"],
    ["East gate", "48", "5.8 ± 0.2"],
]
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
ROW_RULES = [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")]


def three_rules(header_rows=1):
    below = [("LINEBELOW", (0, row), (-1, row), 0.5, "black") for row in (header_rows - 1, -1)]
    return [("LINEABOVE", (0, 0), (-1, 0), 1, "black"), *below]


RULINGS = {
    "grid": GRID,
    "three rules": three_rules(),
    "row rules": ROW_RULES,
    "one wall": [*three_rules(), ("LINEAFTER", (0, 0), (0, -1), 0.5, "black")],
    "no rules": [],
}
every_ruling = pytest.mark.parametrize("ruling", RULINGS.values(), ids=RULINGS)


def prose(sentences=6):
    return Paragraph(SENTENCE * sentences, BODY)


def pdf(*content, columns=1, **options):
    def add_margins(canvas, document):
        canvas.drawString(50, 810, "Water Report")
        canvas.drawString(500, 810, f"Page {document.page}")

    data = io.BytesIO()
    document = BaseDocTemplate(data, **options)
    width = 520 / columns
    frames = [Frame(40 + n * width, 50, width, 730) for n in range(columns)]
    document.addPageTemplates(PageTemplate(frames=frames, onPage=add_margins))
    document.build(list(content))
    return data.getvalue()


@every_ruling
@pytest.mark.parametrize("columns", [1, 2])
def test_a_table_among_running_text_has_its_cells_caption_and_notes(read, ruling, columns):
    data = pdf(
        prose(),
        Paragraph("Table 1. Nitrate in wells", BODY),
        Table(ROWS, style=ruling, hAlign="LEFT"),
        Paragraph("Note: sampled in May.", SMALL),
        Spacer(1, 20),
        *[prose() for _ in range(6)],
        columns=columns,
    )
    (table,) = read("a.pdf", data)
    assert table.grid.rows == ROWS
    assert (table.caption, table.notes) == ("Table 1. Nitrate in wells", ["Note: sampled in May."])
    assert table.context.page == 1


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_running_text_and_lists_are_not_tables(read, columns):
    item = ParagraphStyle("item", parent=BODY, leftIndent=25, spaceAfter=2)
    items = [Paragraph("Take a sample", item, bulletText=f"{n}.") for n in range(1, 6)]
    assert read("a.pdf", pdf(prose(12), *items, prose(40), prose(30), columns=columns)) == []


@every_ruling
def test_wrapped_text_stays_in_its_cell(read, ruling):
    rows = [
        ["Measure", "How it was taken", "Wells"],
        ["Depth of the water below ground", "With a weighted tape, twice on each visit", "12"],
        ["Nitrate", "In the County Laboratory by Ion Chromatography", "9"],
        ["Colour", "By eye", "31"],
    ]
    cells = [[Paragraph(text, SMALL) for text in row] for row in rows]
    source = Table(cells, [90, 110, 50], style=[*ruling, ("VALIGN", (0, 0), (-1, -1), "TOP")])
    (table,) = read("a.pdf", pdf(Paragraph("Table 1. Methods", BODY), source))
    assert table.grid.rows == rows


@pytest.mark.parametrize(
    "ruling", [GRID, [*three_rules(2), ("LINEBELOW", (1, 0), (-1, 0), 0.5, "black")]]
)
def test_a_heading_spans_the_columns_under_it(read, ruling):
    rows = [
        ["Well", "Spring", "", "Autumn", ""],
        ["", "Mean", "SD", "Mean", "SD"],
        *[[name, "4.7", "0.3", "5.1", "0.4"] for name in ("North", "Mill", "River")],
    ]
    spans = [("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (4, 0))]
    style = [*ruling, *spans, ("ALIGN", (1, 0), (-1, -1), "CENTER")]
    (table,) = read("a.pdf", pdf(Table(rows, 60, style=style)))
    assert table.grid.rows[:2] == [
        ["Well", "Spring", "Spring", "Autumn", "Autumn"],
        ["Well", "Mean", "SD", "Mean", "SD"],
    ]


def test_a_cell_spans_the_rows_whose_rules_stop_at_it(read):
    rows = [["Site", "Year", "n"], ["North", "2020", "4"], ["", "2021", "5"], ["Mill", "2020", "6"]]
    (table,) = read("a.pdf", pdf(Table(rows, style=[*GRID, ("SPAN", (0, 1), (0, 2))])))
    assert [row[0] for row in table.grid.rows] == ["Site", "North", "North", "Mill"]


def test_marks_exponents_indents_and_the_header_rule_are_evidence(read):
    inset = ParagraphStyle("inset", parent=SMALL, leftIndent=10)
    texts = [
        ["Group", "Area (m<super>2</super>)"],
        ["All", "31"],
        ["Men", "12<super>a</super>"],
        ["Other", "4"],
    ]
    cells = [[Paragraph(text, inset if text == "Men" else SMALL) for text in row] for row in texts]
    (table,) = read("a.pdf", pdf(Table(cells, 80, style=three_rules())))
    grid = table.grid
    assert (grid.rows[0][1], grid.rows[2][1], grid.cell(2, 1).marks) == ("Area (m^2)", "12", "a")
    assert grid.cell(2, 0).indent > grid.cell(1, 0).indent
    assert grid.cell(0, 0).markup & Markup.THEAD


@every_ruling
@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_that_runs_over_pages_is_one(read, ruling, repeated):
    rows = [ROWS[0], *[[f"Well {n}", str(n + 20), f"{n}.5"] for n in range(90)]]
    source = Table(rows, 90, style=ruling, repeatRows=repeated)
    (table,) = read("a.pdf", pdf(Paragraph("Table 1. Wells", BODY), source))
    assert table.grid.rows == rows


def test_double_spaced_rows_that_break_over_pages_stay_whole(read):
    spaced = ParagraphStyle("spaced", fontSize=12, leading=28)
    text = (SENTENCE * 7).strip()
    rows = [
        ["Well", "Method", "Advice"],
        ["North", text, text],
        ["Mill", text, text],
        ["Weir", "Tape", "None"],
    ]
    cells = [[Paragraph(text, spaced) for text in row] for row in rows]
    style = [*GRID, ("VALIGN", (0, 0), (-1, -1), "TOP")]
    source = Table(cells, [60, 150, 170], style=style, splitInRow=1, splitByRow=0)
    (table,) = read("a.pdf", pdf(Paragraph("Table 1. Advice", BODY), source))
    assert table.grid.rows == rows


def test_a_table_continued_with_more_columns_is_one_and_the_next_table_is_not(read):
    more = [
        [row[0], value] for row, value in zip(ROWS, ["pH", "7.1", "6.8", "7.4", "7.0"], strict=True)
    ]
    pages = [("Table 1. Wells", ROWS), ("Table 1 (continued)", more), ("Table 2. Wells", ROWS)]
    content = [
        item
        for caption, rows in pages
        for item in (
            Paragraph(caption, BODY),
            Table(rows, style=three_rules(), hAlign="LEFT"),
            PageBreak(),
        )
    ]
    first, second = read("a.pdf", pdf(*content))
    assert first.grid.rows == [[*row, extra[1]] for row, extra in zip(ROWS, more, strict=True)]
    assert (second.grid.rows, second.context.page) == (ROWS, 3)


def test_a_table_printed_sideways_is_read(read):
    canvas = Canvas(data := io.BytesIO())
    canvas.rotate(90)
    source = Table(ROWS, style=three_rules())
    source.wrapOn(canvas, 500, 500)
    source.drawOn(canvas, 100, -300)
    canvas.save()
    assert read("a.pdf", data.getvalue())[0].grid.rows == ROWS


def test_text_that_is_scaled_out_of_all_bounds_is_passed_over():
    canvas = Canvas(data := io.BytesIO())
    canvas.drawString(50, 700, "near")
    canvas.addLiteral(f"BT /F1 10 Tf 90 700 Td {'9' * 38}.0 Tz (far away) Tj ET")
    canvas.save()
    (page,) = pages_of(PdfDocument(data.getvalue())[0], 1)
    assert [word.raw for word in page.words] == ["near"]


def test_a_scan_a_locked_file_and_a_cut_file_each_say_so(read):
    canvas = Canvas(scan := io.BytesIO())
    canvas.drawImage(ImageReader(Image.new("L", (50, 70))), 0, 0, 595, 842)
    canvas.save()
    files = {
        "scanned": scan.getvalue(),
        "password-protected": pdf(prose(), encrypt="secret"),
        "cut short": pdf(prose())[:600],
    }
    for cause, data in files.items():
        with pytest.raises(UnreadableError, match=cause):
            read("a.pdf", data)
