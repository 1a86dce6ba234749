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
_HTML = re.compile(rb"\W*<(?:!doctype html|html|table|meta|head|body)[\s>]", re.I)
_CONTROL_BYTE = re.compile(rb"[\x00-\x08]")
_BINARY_SUFFIXES = {".pdf", ".xlsx", ".xls", ".docx", ".ods"}
_MARKUP_SUFFIXES = {".html", ".xml", ".md"}


def require_content_fits_name(data: bytes, suffix: str) -> None:
    """`suffix` is the usual one of the format that the file's name gives."""
    if data.startswith(_OLE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise UnreadableError(PROTECTED)
    kinds = {real: kind for start, entry, kind, real in _BINARY_KINDS if _holds(data, start, entry)}
    if suffix in kinds and ".xlsb" not in kinds:
        return
    head = data[:1024]
    if not kinds and data.startswith(_ZIP) and suffix not in (".xlsx", ".docx", ".ods"):
        kinds = {".zip": "a zip archive"}
    elif not kinds and _HTML.match(head) and suffix not in _MARKUP_SUFFIXES:
        kinds = {".html": "HTML"}
    elif not kinds and suffix in _BINARY_SUFFIXES and _is_text(head):
        kinds = {".xml": "XML"} if b"<?xml" in head else {".csv": "plain text"}
    for real, kind in kinds.items():
        raise UnreadableError(f"wrongly named: it holds {kind} ({real}), not {suffix}")


def _holds(data: bytes, signature: bytes, entry: bytes) -> bool:
    return data.startswith(signature) and entry in data


def _is_text(head: bytes) -> bool:
    return not _CONTROL_BYTE.search(head) and b"%PDF-" not in head
