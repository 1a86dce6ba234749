import pytest

from tabsearch.errors import UnreadableError, UnsupportedError

TABLE = "<table><thead><tr><td>Drug</td><td>n</td></tr></thead><tbody><tr>{}</tr></tbody></table>"
ROW = "<td>Iron</td><td>61</td>"


def article(body="", floats="", attributes=""):
    return (
        f"<article {attributes}><front><article-meta>"
        '<article-id pub-id-type="pmc">123</article-id>'
        '<article-id pub-id-type="doi">10.1/x</article-id>'
        "<title-group><article-title>Iron <italic>in vivo</italic></article-title></title-group>"
        f"</article-meta></front><body>{body}</body><floats-group>{floats}</floats-group></article>"
    )


def wrap(content):
    return (
        '<table-wrap id="t1"><label>Table 1</label><caption><title>Doses.</title><p>By arm</p>'
        f"</caption>{content}<table-wrap-foot><fn-group><fn><label>a</label><p>Daily.</p></fn>"
        "<fn><p>SD, spread.</p></fn></fn-group></table-wrap-foot></table-wrap>"
    )


@pytest.mark.parametrize("attributes", ["", 'xmlns="https://jats.nlm.nih.gov/ns/archiving/1.3/"'])
def test_a_floating_table_has_its_caption_notes_and_the_section_that_cites_it(read, attributes):
    body = '<sec><title>Results</title><p><xref rid="t1">Table 1</xref></p></sec>'
    content = f"<alternatives><graphic/>{TABLE.format(ROW)}</alternatives>"
    (table,) = read("a.nxml", f"<record>{article(body, wrap(content), attributes)}</record>")
    assert table.grid.rows == [["Drug", "n"], ["Iron", "61"]]
    assert (table.caption, table.notes) == ("Table 1 Doses. By arm", ["a Daily.", "SD, spread."])
    context = table.context
    assert (context.title, context.section, context.label) == ("Iron in vivo", "Results", "Table 1")
    assert (context.doi, context.pmcid) == ("10.1/x", "PMC123")


def test_a_footnote_link_is_a_mark_even_after_a_ten(read):
    row = '<td>Iron<break/>oral</td><td>10<xref ref-type="table-fn" rid="f">2</xref></td>'
    (table,) = read("a.xml", article(wrap(TABLE.format(row))))
    assert (table.grid.rows[1], table.grid.cell(1, 1).marks) == (["Iron oral", "10"], "2")


def test_a_table_that_is_only_a_picture_gives_none(read):
    assert read("a.xml", article(wrap("<graphic/>"))) == []


def test_an_oasis_table_has_its_spans(read):
    content = (
        '<table><tgroup><colspec colname="a"/><colspec colname="b"/><colspec colname="c"/>'
        '<thead><row><entry morerows="1">Arm</entry><entry namest="b" nameend="c">Age</entry></row>'
        "<row><entry>Mean</entry><entry>SD</entry></row></thead>"
        '<tbody><row><entry>A</entry><entry colname="c">4</entry></row></tbody></tgroup></table>'
    )
    (table,) = read("a.xml", article(wrap(content)))
    assert table.grid.rows == [["Arm", "Age", "Age"], ["Arm", "Mean", "SD"], ["A", "", "4"]]
    assert table.caption == "Table 1 Doses. By arm"


def test_named_characters_are_known_but_outside_entities_are_never_loaded(read, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("hunter2")
    doctype = f'<!DOCTYPE article SYSTEM "none.dtd" [<!ENTITY leak SYSTEM "{secret.as_uri()}">]>'
    row = "<td>a&leak;b</td><td>5 &plusmn; 1</td>"
    (table,) = read("a.xml", doctype + article(wrap(TABLE.format(row))))
    assert table.grid.rows[1] == ["ab", "5 ± 1"]


def test_other_xml_and_cut_xml_each_say_what_is_wrong(read):
    with pytest.raises(UnsupportedError, match="not a JATS article"):
        read("pom.xml", "<project><name>x</name></project>")
    with pytest.raises(UnreadableError, match="cut short"):
        read("a.xml", article(wrap(TABLE.format(ROW)))[:-40])


@pytest.mark.parametrize(
    ("lower", "upper"),
    [
        (["Item", "n", "P", "n", "P"], ["", "Blood", "Blood", "Nail", "Nail"]),
        (["Item", "n", "P", "SD", "CI"], ["", "Blood", "Nail", "", ""]),
    ],
)
def test_lost_spans_are_restored_only_where_the_row_below_repeats(read, lower, upper):
    cells = "".join(f"<th>{text}</th>" for text in lower)
    head = f"<thead><tr><th/><th>Blood</th><th>Nail</th></tr><tr>{cells}</tr></thead>"
    (table,) = read("a.xml", article(wrap(f"<table>{head}</table>")))
    assert table.grid.rows == [upper, lower]
