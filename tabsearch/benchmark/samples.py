"""One generated table in every format, to time the readers."""

import csv
import io
import json
import random
import zipfile
from collections.abc import Callable, Iterable, Mapping
from html import escape
from pathlib import Path
from string import ascii_uppercase

Rows = list[list[str]]

_HEADER = ["Site", "Region", "Year", "Patients", "Dose (mg)", "Age (years)", "Events", "Code"]
_REGIONS = ["North", "South", "Île-de-France", "East coast", "West", "Highlands"]
_OPEN_XML = "http://schemas.openxmlformats.org"
_OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"
_ROWS_ON_A_PAGE = 50
_ROWS_IN_XLS = 65_535


def write_sample(path: Path, height: int) -> None:
    """A header and `height` rows, in the format of the path's suffix, which is one of WRITERS.

    .xls needs xlwt, and takes a sheet for every 65,535 rows. .pdf needs reportlab.
    """
    written = WRITERS[path.suffix](sample_rows(height))
    path.write_bytes(written.encode() if isinstance(written, str) else written)


def sample_rows(height: int) -> Rows:
    chance = random.Random(0)
    rows = [_HEADER]
    for n in range(height):
        patients, events = chance.randint(100, 999), chance.randint(1, 99)
        age = f"{chance.uniform(30, 80):.1f} ± {chance.uniform(2, 15):.1f}"
        numbers = [str(2000 + n % 25), str(patients), f"{chance.uniform(1, 500):.4g}"]
        share = f"{events} ({events / patients:.1%})"
        rows.append([f"Site {n}", chance.choice(_REGIONS), *numbers, age, share, f"K{n % 977}"])
    return rows


def zipped(members: Mapping[str, str | bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return data.getvalue()


def _markup(rows: Rows, row: str, cell: str) -> str:
    """`row` and `cell` are templates with a {} for their content."""
    return "".join(row.format("".join(cell.format(escape(t)) for t in texts)) for texts in rows)


def _is_number(text: str) -> bool:
    return text.replace(".", "", 1).isdecimal()


def _csv(rows: Rows) -> str:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def _html(rows: Rows) -> str:
    head = _markup(rows[:1], "<tr>{}</tr>", "<th>{}</th>")
    body = _markup(rows[1:], "<tr>{}</tr>\n", "<td>{}</td>")
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"


def _markdown(rows: Rows) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(texts)} |\n" for texts in lines)


def _docx(rows: Rows) -> bytes:
    table = _markup(rows, "<tr>{}</tr>", "<tc><p><r><t>{}</t></r></p></tc>")
    root = f'<document xmlns="{_OPEN_XML}/wordprocessingml/2006/main">'
    return zipped({"word/document.xml": f"{root}<body><tbl>{table}</tbl></body></document>"})


def _ods(rows: Rows) -> bytes:
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    table = _markup(rows, "<table:table-row>{}</table:table-row>", cell)
    names = " ".join(f'xmlns:{name}="{_OPEN_DOCUMENT}:{name}:1.0"' for name in ("table", "text"))
    return zipped({"content.xml": f'<table:table {names} table:name="Sites">{table}</table:table>'})


def _xlsx(rows: Rows) -> bytes:
    """Only the parts that hold the cells. A library takes far longer to write than we to read."""
    strings: dict[str, int] = {}

    def cell(place: str, text: str) -> str:
        if _is_number(text):
            return f'<c r="{place}"><v>{text}</v></c>'
        return f'<c r="{place}" t="s"><v>{strings.setdefault(text, len(strings))}</v></c>'

    def part(tag: str, pieces: Iterable[str]) -> str:
        return f'<{tag} xmlns="{_OPEN_XML}/spreadsheetml/2006/main">{"".join(pieces)}</{tag}>'

    lines = []
    for row, texts in enumerate(rows, 1):
        cells = (cell(f"{col}{row}", t) for col, t in zip(ascii_uppercase, texts, strict=False))
        lines.append(f'<row r="{row}">{"".join(cells)}</row>')
    link = '<Relationship Id="{0}" Type="{0}" Target="{0}.xml"/>'
    links = map(link.format, ["sheet", "sharedStrings"])
    return zipped(
        {
            "xl/workbook.xml": part("workbook", ['<sheet name="Sites" id="sheet"/>']),
            "xl/_rels/workbook.xml.rels": part("Relationships", links),
            "xl/sheet.xml": part("worksheet", ["<sheetData>", *lines, "</sheetData>"]),
            "xl/sharedStrings.xml": part("sst", (f"<si><t>{escape(t)}</t></si>" for t in strings)),
        }
    )


def _xls(rows: Rows) -> bytes:
    import xlwt

    book = xlwt.Workbook()
    for start in range(1, len(rows), _ROWS_IN_XLS):
        sheet = book.add_sheet(f"Sites from {start}")
        for row, texts in enumerate([rows[0], *rows[start : start + _ROWS_IN_XLS]]):
            for col, text in enumerate(texts):
                sheet.write(row, col, float(text) if _is_number(text) else text)
    book.save(data := io.BytesIO())
    return data.getvalue()


def _pdf(rows: Rows) -> bytes:
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(data := io.BytesIO())
    for start in range(1, len(rows), _ROWS_ON_A_PAGE):
        page = [rows[0], *rows[start : start + _ROWS_ON_A_PAGE]]
        lefts = [30 + 66 * col for col in range(len(rows[0]) + 1)]
        tops = [800 - 14 * row for row in range(len(page) + 1)]
        canvas.setFontSize(8)
        canvas.grid(lefts, tops)
        for top, texts in zip(tops, page, strict=False):
            for left, text in zip(lefts, texts, strict=False):
                canvas.drawString(left + 4, top - 10, text)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


WRITERS: dict[str, Callable[[Rows], str | bytes]] = {
    ".csv": _csv,
    ".html": _html,
    ".xml": lambda rows: f"<article><table-wrap>{_html(rows)}</table-wrap></article>",
    ".md": _markdown,
    ".json": lambda rows: json.dumps({"relation": list(zip(*rows, strict=True))}),
    ".jsonl": lambda rows: json.dumps({"id": "sample", "html": _html(rows)}),
    ".docx": _docx,
    ".xlsx": _xlsx,
    ".xls": _xls,
    ".ods": _ods,
    ".pdf": _pdf,
}
