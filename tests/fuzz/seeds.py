"""Small valid inputs that use as much of each format as the readers know."""

# ruff: noqa: E501

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from pathlib import Path

from tabsearch.benchmark.samples import zipped

EXAMPLES = Path(__file__).parents[2] / "examples"

ROWS = [
    ["Group", "Dose (mg)", "Age, mean ± SD", "n (%)"],
    ["Men", "1,250.5", "61.2 ± 8.0", "7/26 (26.9%)"],
    ["  Over 65", "<0.01", "70 (66–81)", "3 (11.5)"],
    ["Women", "2.5 × 10^3", "", "12"],
]
NUMBER_FORMATS = [
    *("0.0%", "#,##0.0,;(#,##0.0);\\-;@", "##0.0E+0", "# ??/??", "[$€-407] #,##0.00_)", "000-00"),
    *('[>=100]0" m";[Red][<0]0.0;General', "d mmm yyyy h:mm AM/PM", "[h]:mm:ss.00", "dddd mmmmm"),
]
TABLE = """<table class="data"><caption>Table 1. Doses<sup>a</sup></caption>
<thead><tr><th rowspan="2" scope="col">Group</th><th colspan="2">Area (m<sup>2</sup>)</th></tr>
<tr><th>n (%)</th><th style="font-weight:bold;padding-left:1.5em">Mean ± SD</th></tr></thead>
<tbody><tr><td colspan="3"><b>Men</b></td></tr><tr hidden=""><td>x</td></tr>
<tr><td rowspan="0">&#x2003;Old</td><td>7 (26.9)<sup><a href="#n">1</a></sup></td><td>6 ± 2</td></tr>
<tr><td><math><mfrac><mn>1</mn><mn>2</mn></mfrac><msup><mn>10</mn><mn>3</mn></msup></math></td>
<td><span class="key">0</span>4<br/>12<table><tr><th>Week</th><th>mg</th></tr>
<tr><td>1</td><td>5</td></tr></table></td></tr></tbody>
<tfoot><tr><td colspan="3">* Note: <i>p</i> &lt; 0.05</td></tr></tfoot></table>"""
PAGE = f"""<html><head><meta charset="utf-8"><meta name="citation_title" content="Trial">
<style>@media print{{.a{{display:none}}}} span.key, .b {{display:none}}</style></head><body>
<nav role="navigation"><a href="/">Home</a></nav><h2>Results</h2><p class="caption">Table 2</p>
<table role="presentation"><tr><td>{TABLE}</td></tr></table><p class="table-note">a Source: x</p>
<figure><table><tr><td>a</td><td>1</td></tr><tr><td>b</td><td>2</td></tr></table>
<figcaption>Table 3: Yield</figcaption></figure></body></html>"""
ARTICLE = f"""<!DOCTYPE article SYSTEM "a.dtd"><article><front><article-meta>
<article-id pub-id-type="pmc">12</article-id><article-title>Trial</article-title></article-meta></front>
<sec><title>Results</title><p><xref ref-type="table-fn" rid="t">a</xref>&nbsp;</p></sec>
<table-wrap id="t"><label>Table 1</label><alternatives><graphic/>{TABLE}</alternatives>
<table-wrap-foot><fn-group><fn><p>OS, survival</p></fn></fn-group></table-wrap-foot></table-wrap>
<table><tgroup cols="3"><colspec colname="a"/><colspec colname="b"/><colspec colname="c"/><thead>
<row><entry morerows="1">Arm</entry><entry namest="b" nameend="c">Dose</entry></row>
<row><entry colname="c">mg</entry></row></thead><tbody><row><entry>A</entry><entry>1</entry>
<entry><tex-math>\\begin{{document}}$2$\\end{{document}}</tex-math></entry></row></tbody></tgroup></table>
<array><tbody><tr><td>1</td><td>2</td></tr></tbody></array></article>"""
MARKDOWN = f"""---\ntitle: "Trial"\n---\n# Results\n\n| Group | m^2^ | n |\n|:--|--:|---|
| **Men** | 1[^a] | `a\\|b` |\n| [x](#y) | ~~2~~ | 3<br>4 |\n\nTable: Doses {{#t}}\n\n> - {TABLE}\n"""
SPREADSHEET = """<o:document-content xmlns:o="{0}office:1.0" xmlns:t="{0}table:1.0" xmlns:x="{0}text:1.0"
xmlns:s="{0}style:1.0"><s:style s:name="b" s:parent-style-name="c"><s:table-properties t:display="true"/>
<s:text-properties s:font-weight="bold" s:text-position="33% 58%"/>
<s:paragraph-properties s:margin-left="0.35cm"/></s:style><t:table t:name="Doses" t:style-name="b">
<t:table-column t:number-columns-repeated="3" t:default-cell-style-name="b"/>
<t:table-column t:visibility="collapse"/><t:table-row><t:table-cell t:number-columns-spanned="2"
t:number-rows-spanned="1"><x:p>Dose<x:span x:style-name="b">a</x:span></x:p></t:table-cell>
<t:covered-table-cell/><t:table-cell o:string-value="n"/></t:table-row><t:table-row-group>
<t:table-row t:number-rows-repeated="2" t:visibility="collapse"><t:table-cell t:style-name="b">
<x:p><x:s x:c="2"/>Men<x:tab/></x:p></t:table-cell><t:table-cell o:value="0.5"
t:number-columns-repeated="2"><x:p>50%</x:p></t:table-cell></t:table-row></t:table-row-group>
</t:table></o:document-content>""".format("urn:oasis:names:tc:opendocument:xmlns:")
DOCUMENT = """<document><body><p><pPr><pStyle val="Caption"/></pPr><r><t>Table 1. Doses</t></r></p>
<tbl><tr><trPr><tblHeader/></trPr><tc><tcPr><vMerge val="restart"/></tcPr><p><r><t>Arm</t></r></p></tc>
<tc><tcPr><gridSpan val="2"/></tcPr><p><r><rPr><b val="1"/></rPr><t>Dose</t></r></p></tc></tr>
<tr><tc><tcPr><vMerge/></tcPr></tc><tc><p><r><t>mg</t></r></p></tc><tc><tcPr><hMerge/></tcPr></tc></tr>
<tr><trPr><gridBefore val="1"/></trPr><tc><p><pPr><ind left="240"/></pPr><r><t> 6</t><tab/>
<sym font="Symbol" char="F0B1"/><footnoteReference id="2"/></r><del><r><t>old</t></r></del>
<r><rPr><rStyle val="Up"/></rPr><t>2</t></r></p></tc><tc><p><r><t>12</t></r></p></tc></tr></tbl>
<p><r><t>Note: none.</t><txbxContent><p><r><t>Box</t></r></p></txbxContent></r></p></body></document>"""
STYLES = """<styles><style styleId="Caption"><name val="caption"/><basedOn val="Up"/></style>
<style styleId="Up"><name val="heading 1"/><rPr><vertAlign val="superscript"/></rPr></style></styles>"""
RECORD = json.dumps({"id": "t1", "html": TABLE})
WDC = json.dumps({"relation": ROWS, "title": "Doses", "hasHeader": True, "headerPosition": "MIXED"})
CORD19 = json.dumps(
    {
        "paper_id": "PMC1",
        "metadata": {"title": "Trial"},
        "body_text": [{"section": "Results", "ref_spans": [{"ref_id": "T", "text": "Table 1"}]}],
        "ref_entries": {
            "T": {"text": "Doses", "html": TABLE},
            "U": {"text": "Continued", "html": TABLE},
        },
    }
)


def texts(suffix, *contents):
    examples = [path.read_bytes() for path in sorted(EXAMPLES.rglob(f"*{suffix}"))]
    return [(f"a{suffix}", data) for data in [*map(str.encode, contents), *examples[:2]]]


def csv():
    quoted = ['"' + '","'.join(row) + '"' for row in ROWS]
    sheet = ["Table 1. Doses", "", *quoted, "", "Table 2", *quoted, "Note: none"]
    plain = ["\n".join(map(separator.join, ROWS)) for separator in ";\t|"]
    return texts(".csv", "\r\n".join(sheet), *plain, 'sep=;\na;="007"\n"b\nc";1,5\n')


def xlsx():
    import openpyxl
    from openpyxl.cell.rich_text import CellRichText, TextBlock
    from openpyxl.cell.text import InlineFont

    book = openpyxl.Workbook()
    sheet = book.active
    for row in [["Doses"], *ROWS, [True, "=1/0", 1e20]]:
        sheet.append(row)
    for n, code in enumerate(NUMBER_FORMATS):
        sheet.cell(7 + n // 4, 1 + n % 4, 1234.567 * (n - 1)).number_format = code
    sheet["A3"] = CellRichText("Men", TextBlock(InlineFont(vertAlign="superscript"), "1"))
    sheet["A4"].alignment = openpyxl.styles.Alignment(indent=1)
    sheet.merge_cells("A1:C1")
    sheet.column_dimensions["D"].hidden = sheet.row_dimensions[5].hidden = True
    book.save(data := io.BytesIO())
    with zipfile.ZipFile(data) as package:
        read = [
            name for name in package.namelist() if name.startswith("xl/") and "theme" not in name
        ]
        return [("a.xlsx", zipped({name: package.read(name) for name in read}))]


def xls():
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Doses")
    sheet.write_merge(0, 0, 0, 2, "Doses", xlwt.easyxf("font: bold on"))
    for row, cells in enumerate([*ROWS, [True, 1e20]], 1):
        for col, value in enumerate(cells):
            sheet.write(row, col, value)
    for n, code in enumerate(NUMBER_FORMATS):
        sheet.write(7 + n // 4, n % 4, 1234.567 * (n - 1), xlwt.easyxf(num_format_str=code))
    sheet.write_rich_text(6, 0, ["Men", ("1", xlwt.easyfont("escapement superscript"))])
    sheet.col(3).hidden = True
    book.save(data := io.BytesIO())
    return [("a.xls", data.getvalue())]


def pdf():
    from reportlab.lib.styles import ParagraphStyle
    from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

    rows = [["", "Before", "", "After"], *ROWS, [Paragraph("A long label<super>a</super> " * 3), 1]]
    grid = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("SPAN", (1, 0), (2, 0))]
    rules = [("LINEBELOW", (int(row == 0), row), (-1, row), 0.5, "black") for row in (0, 1, -1)]
    small = ParagraphStyle("small", fontSize=8)
    files = []
    for style in (grid, [*rules, ("LINEABOVE", (0, 0), (-1, 0), 1, "black")], []):
        first = [Paragraph("Table 1. Doses"), Table(rows, 90, style=style)]
        rest = [PageBreak(), Paragraph("Table 1 (continued)"), Table(ROWS, 90, style=style)]
        document = SimpleDocTemplate(data := io.BytesIO(), pageCompression=0, invariant=1)
        document.build([*first, *rest, Paragraph("Note: sampled in May.", small)])
        files.append(("a.pdf", data.getvalue()))
    return files


def containers():
    members = {"a/b.csv": b"a,b\n1,2\n", "c.jsonl": f"{WDC}\n\n{WDC}\n".encode(), "d.txt": b"x"}
    members["e.zip"] = zipped({"f.csv.gz": gzip.compress(b"a;b\n1;2\n", mtime=0)})
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in {**members, "é" * 120 + ".csv": b"a"}.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    tar = data.getvalue().rstrip(b"\0") + bytes(1536)
    return [
        ("a.zip", zipped(members)),
        ("a.zip", zipped({"b.tar": tar})),
        ("a.tar", tar),
        ("a.tgz", gzip.compress(tar, mtime=0)),
        ("a.jsonl.xz", lzma.compress(members["c.jsonl"])),
        ("a.jsonl", members["c.jsonl"].decode().encode("utf-16")),
        ("a.zip.bz2", bz2.compress(zipped(members))),
    ]
