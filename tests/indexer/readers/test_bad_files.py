import gzip
import random

import openpyxl
import pytest

from tabsearch.benchmark.samples import WRITERS, sample_rows, zipped
from tabsearch.errors import UnreadableError
from tabsearch.indexer.readers.formats import FORMATS

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
FILEPASS_RECORD = b"\x2f\0\2\0"
HTML = "<html><table><tr><th rowspan=2>a<th colspan=2>b<tr><td>1<sup>a</sup><td>2</table></html>"
COLUMNS = "".join(f'<colspec colname="{n}"/>' for n in range(2000))
SUFFIXES = [suffixes.split()[0] for _, suffixes in FORMATS.values()]


@pytest.fixture(scope="module")
def workbook(saved):
    book = openpyxl.Workbook()
    book.active.append(["a", 1])
    return saved(book)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_names_an_empty_file_and_refuses_noise(read, suffix):
    with pytest.raises(UnreadableError, match="is empty"):
        read(f"a{suffix}", b"\xef\xbb\xbf\r\n")
    with pytest.raises(UnreadableError, match="damaged"):
        read(f"a{suffix}", random.Random(0).randbytes(5000))


@pytest.mark.parametrize(
    ("name", "data", "content"),
    [
        ("a.xls", HTML, "HTML"),
        ("a.pdf", HTML, "HTML"),
        ("a.csv", HTML, "HTML"),
        ("a.csv", '<?xml version="1.0"?><a/>', "XML"),
        ("a.csv", '[{"a": 1, "b": 2}]', "JSON"),
        ("a.json", "a,b\n1,2\n", "plain text"),
        ("a.xlsx", "a,b\n1,2\n", "plain text"),
        ("a.html", b"%PDF-1.4\n", "a PDF"),
        ("a.csv", gzip.compress(b"a,b"), "gzip data"),
        ("a.docx", OLE + "WordDocument".encode("utf-16-le"), "a Word 97-2003 document"),
    ],
)
def test_a_wrongly_named_file_says_what_it_holds(read, name, data, content):
    with pytest.raises(UnreadableError, match=f"wrongly named: it holds {content}"):
        read(name, data)


def test_a_workbook_under_another_name_or_cut_short_says_so(read, workbook):
    with pytest.raises(UnreadableError, match=r"an Excel workbook \(\.xlsx\), not \.xls"):
        read("a.xls", workbook)
    with pytest.raises(UnreadableError, match="cut short"):
        read("a.xlsx", workbook[:-200])


def test_locked_office_files_are_named_as_such(read):
    manifest = "<manifest><file-entry><encryption-data/></file-entry></manifest>"
    locked = {
        "a.xlsx": OLE + "EncryptedPackage".encode("utf-16-le"),
        "a.xls": WRITERS[".xls"](sample_rows(1)).replace(b"\xe1\0\2\0", FILEPASS_RECORD, 1),
        "a.ods": zipped({"META-INF/manifest.xml": manifest, "content.xml": b"\x81"}),
    }
    for name, data in locked.items():
        with pytest.raises(UnreadableError, match="password-protected"):
            read(name, data)


@pytest.mark.parametrize(
    ("name", "text", "limit"),
    [
        ("a.csv", "," * 20_000, "16,384 columns"),
        ("a.csv", "," * 10_000 + "\n1" * 3000, "20,000,000 cells"),
        ("a.html", "<table><tr><th colspan=1000 rowspan=0>" + "<tr><td>1" * 3000, "merged cells"),
        ("a.html", "<table><tr><th>a<tr><td>" * 20, "tables inside each other"),
        ("a.html", "<div>" * 3000 + HTML, "cannot be read to its end"),
        ("a.md", "|" * 9_000_000, "8 MB for Markdown"),
        ("a.html", "<table><tr>" + "<th>a" * 20_000 + "</table>", "16,384 columns"),
        ("a.xml", f"<tgroup>{COLUMNS}<tbody>{'<row/>' * 3000}</tbody></tgroup>", "5,000,000 tags"),
        ("a.html", "<table><tr><th colspan=999>" + "a" * 99_000, "repeated characters"),
        ("a.json", "[" * 100_000, "nested too deeply"),
    ],
    ids=range(10),
)
def test_a_file_past_a_limit_is_refused_by_that_limit(read, name, text, limit):
    with pytest.raises(UnreadableError, match=limit):
        read(name, text)


def test_a_fragment_that_ends_inside_its_table_is_cut_short(read):
    with pytest.raises(UnreadableError, match="cut short"):
        read("a.html", "<table><tr><td>a</td><td>123</td></tr><tr><td>b</td><td>4")
