import bz2
import gzip
import io
import lzma
import subprocess
import sys
import tarfile

import pytest

from tabsearch.benchmark.samples import zipped
from tabsearch.errors import UnreadableError, UnsupportedError
from tabsearch.indexer.readers import Part, is_supported, limits, read_part, split_file

CSV = b"a,b\n1,2\n"


@pytest.fixture
def split(tmp_path):
    def split(name, data):
        (tmp_path / name).write_bytes(data)
        return list(split_file(tmp_path / name))

    return split


def tar_header_claiming(size):
    entry = tarfile.TarInfo("extended")
    entry.type, entry.size = tarfile.XHDTYPE, size
    return entry.tobuf(tarfile.GNU_FORMAT)


def tarred(members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def test_support_goes_by_the_name_in_any_letter_case():
    assert all(map(is_supported, ["A.CSV", "a.nxml.gz", "a.tar.gz", "a.TGZ", "a.jsonl.xz"]))
    assert not any(map(is_supported, ["a.tex", "a.gz", "csv", "a.png.gz"]))


def test_asking_about_a_name_imports_no_format_library():
    code = (
        "import sys, tabsearch.indexer.readers as r; r.is_supported('a.xls'); print(*sys.modules)"
    )
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert {"lxml", "chardet", "tarfile", "tabsearch.table"}.isdisjoint(modules.stdout.split())


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_a_compressed_file_is_its_content(split, suffix, packer):
    assert split(f"a.csv.{suffix}", packer.compress(CSV)) == [Part("a.csv", CSV)]


def test_an_archive_gives_each_supported_member(split):
    inner = zipped({"b.csv": CSV, "__MACOSX/._b.csv": b"\0"})
    members = {"PMC1/a.csv.gz": gzip.compress(CSV), "PMC1/f.jpg": b"x", "PMC1/more.zip": inner}
    parts = split("PMC1.tar.gz", gzip.compress(tarred(members)))
    assert parts == [Part("a.csv", CSV, "PMC1/a.csv.gz"), Part("b.csv", CSV, "PMC1/more.zip/b.csv")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_record_is_a_part_with_its_line_number(split, encoding):
    parts = split("a.jsonl.gz", gzip.compress('{"é": 1}\r\n\r\n{"b": 2}'.encode(encoding)))
    assert [(part.line, part.data.decode().strip()) for part in parts] == [
        (1, '{"é": 1}'),
        (3, '{"b": 2}'),
    ]


def test_a_member_past_the_limit_fails_alone(split, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 100)
    large, small = split("a.zip", zipped({"large.csv": CSV * 1000, "small.csv": CSV}))
    assert len(large.data) == 101
    with pytest.raises(UnreadableError, match="larger than the limit"):
        read_part(large)
    assert read_part(small)[0].grid.rows == [["a", "b"], ["1", "2"]]


def test_a_file_that_unpacks_without_end_is_refused(split):
    with pytest.raises(UnreadableError, match="unpacks to"):
        split("a.jsonl.gz", gzip.compress(b"\n" * 2_000_000))


def test_archives_nest_only_so_deep(split):
    data = zipped({"a.csv": CSV})
    for _ in range(limits.MAX_ARCHIVE_NESTING):
        data = zipped({"a.zip": data})
    with pytest.raises(UnreadableError, match="nested archives"):
        split("a.zip", data)


def test_a_locked_zip_is_named_as_such(split):
    data = bytearray(zipped({"a.csv": CSV}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(UnreadableError, match="password-protected"):
        split("a.zip", bytes(data))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.zip", b"", "is empty"),
        ("a.zip", CSV, "wrongly named"),
        ("a.csv.gz", gzip.compress(CSV * 50)[:-12], "cut short"),
        ("a.tar", tarred({"a.csv": CSV * 200})[:1000], "cut short"),
        ("a.tar", tarred({"a.csv": CSV, "b.csv": CSV})[:1100], "cut short"),
        ("a.tar", tar_header_claiming(2**60), "damaged"),
        ("a.tar", tar_header_claiming(2**80), "damaged"),
        ("a.tar", tarred({"a.png": b"x"}), "no file of a supported kind"),
    ],
)
def test_a_bad_container_says_why(split, name, data, cause):
    with pytest.raises(UnreadableError, match=cause):
        split(name, data)


def test_an_unknown_kind_and_a_missing_file_say_so(tmp_path):
    with pytest.raises(UnsupportedError, match=r"\.tex files are not supported"):
        list(split_file(tmp_path / "a.tex"))
    with pytest.raises(UnreadableError, match="no such file"):
        list(split_file(tmp_path / "a.csv"))
