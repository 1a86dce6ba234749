import docx
from docx.oxml import OxmlElement
from docx.shared import Pt

from tabsearch.table import Markup


def add_table(holder, rows):
    table = holder.add_table(len(rows), len(rows[0]))
    for row, texts in enumerate(rows):
        for col, text in enumerate(texts):
            table.cell(row, col).text = text
    return table


def test_a_table_has_its_section_caption_notes_and_header_row(read, saved):
    document = docx.Document()
    document.add_heading("Results")
    document.add_paragraph("Seeds were sown in May.")
    document.add_paragraph("Germination by treatment", style="Caption")
    source = add_table(document, [["Species", "Day 7"], ["Barley", "64"]])
    source.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    document.add_paragraph("Note: trays of 100.")
    document.add_paragraph("Barley did best.")
    (table,) = read("a.docx", saved(document))
    assert (table.caption, table.notes) == ("Germination by treatment", ["Note: trays of 100."])
    assert table.context.section == "Results"
    assert [table.grid.cell(row, 0).markup for row in (0, 1)] == [Markup.THEAD, Markup.NONE]


def test_runs_join_into_the_text_that_shows(read, saved):
    document = docx.Document()
    source = add_table(document, [["Species", "Rate"], ["Barley", "6"]])
    source.cell(1, 0).paragraphs[0].paragraph_format.left_indent = Pt(12)
    paragraph = source.cell(1, 1).paragraphs[0]
    paragraph.add_run("4 \uf0b1 2")
    paragraph.add_run("a").font.superscript = True
    paragraph.add_run("draft").font.hidden = True
    deleted = OxmlElement("w:del")
    deleted.append(paragraph.add_run("old")._r)
    paragraph._p.append(deleted)
    source.cell(1, 1).add_paragraph("(12)")
    (table,) = read("a.docx", saved(document))
    value = table.grid.cell(1, 1)
    assert (value.text, value.marks) == ("64 ± 2 (12)", "a")
    assert table.grid.cell(1, 0).indent > 0


def test_a_frame_is_passed_through_and_a_table_in_a_cell_stays_nested(read, saved):
    document = docx.Document()
    frame = document.add_table(1, 1).cell(0, 0)
    outer = add_table(frame, [["Arm", "Doses"], ["A", ""]])
    add_table(outer.cell(1, 1), [["Week", "mg"], ["1", "5"]])
    (table,) = read("a.docx", saved(document))
    assert table.grid.rows[0] == ["Arm", "Doses"]
    assert [inner.grid.rows for _, inner in table.nested()] == [[["Week", "mg"], ["1", "5"]]]
