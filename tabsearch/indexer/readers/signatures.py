"""What a file's first bytes say that it is, to explain files that are not what they are named."""

import re

from tabsearch.errors import UnreadableError

PROTECTED = "password-protected: save a copy without the password"

_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ZIP = b"PK\x03\x04"
# Signature, an entry that tells kinds with one signature apart, the kind in words, its suffix.
_BINARY_KINDS = [
    (b"%PDF-", b"", "a PDF", ".pdf"),
    (_ZIP, b"xl/workbook.bin", "an Excel binary workbook", ".xlsb"),
    (_ZIP, b"xl/workbook", "an Excel workbook", ".xlsx"),
    (_ZIP, b"word/document", "a Word document", ".docx"),
    (_ZIP, b"opendocument.spreadsheet", "an OpenDocument spreadsheet", ".ods"),
    (_OLE, "Workbook".encode("utf-16-le"), "an Excel 97-2003 workbook", ".xls"),
    (_OLE, "WordDocument".encode("utf-16-le"), "a Word 97-2003 document", ".doc"),
    (b"\x1f\x8b\x08", b"", "gzip data", ".gz"),
    (b"\xfd7zXZ\x00", b"", "xz data", ".xz"),
    (b"BZh91AY", b"", "bzip2 data", ".bz2"),
    (b"\x89PNG\r\n", b"", "an image", ".png"),
    (b"\xff\xd8\xff", b"", "an image", ".jpg"),
    (b"{\\rtf", b"", "rich text", ".rtf"),
]
# How it begins, the kind in words, its suffix, and the formats that may begin so.
_TEXT_KINDS = [
    (rb"\W*<(?:!doctype html|html|table|meta|head|body)[\s>]", "HTML", ".html", ".html .xml .md"),
    (rb"\W*<(?:\?xml|!doctype|article)[\s>]", "XML", ".xml", ".html .xml .md"),
    (rb'\W*\{\s*"[^"]*"\s*:', "JSON", ".json", ".json .jsonl .md"),
    (rb'(?:\xef\xbb\xbf)?[\s",;#]*\w[^\x00-\x08]*$', "plain text", ".csv", ".csv .html .md .jsonl"),
]


def require_content_fits_name(data: bytes, suffix: str) -> None:
    """`suffix` is the usual one of the format that the file's name gives."""
    if data.startswith(_OLE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise UnreadableError(PROTECTED)
    if other := _other_kind(data, suffix):
        raise UnreadableError(f"wrongly named: it holds {other}, not {suffix}")


def _other_kind(data: bytes, suffix: str) -> str | None:
    kinds = {
        real: kind
        for signature, entry, kind, real in _BINARY_KINDS
        if data.startswith(signature) and entry in data
    }
    if kinds:
        real = next(iter(kinds))
        return None if suffix in kinds and real != ".xlsb" else f"{kinds[real]} ({real})"
    if data.startswith(_ZIP):
        return None if suffix in (".xlsx", ".docx", ".ods") else "a zip archive (.zip)"
    head = data[:1024]
    if suffix == ".pdf" and b"%PDF-" in head:  # Viewers pass over what stands before it.
        return None
    for begins, kind, real, allowed in _TEXT_KINDS:
        if re.match(begins, head, re.I):
            return None if suffix in allowed.split() else f"{kind} ({real})"
    return None
