"""Bytes to text."""

import re

import chardet

from tabsearch.errors import UnreadableError

# A few ± or £ among ASCII fit dozens of code pages equally well. So a document that does not name
# its encoding has one of those that programs save in by default.
_USUAL = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("cp932", "euc-jp", "cp949", "gb18030", "big5"),
)
_DECLARATION = re.compile(rb"charset ?=|encoding ?=", re.I)


def encoding_of(data: bytes) -> str:
    candidates = None if _DECLARATION.search(data, 0, 20_000) else _USUAL
    found = chardet.detect(
        data, max_bytes=len(data), include_encodings=candidates, prefer_superset=True
    )
    encoding = found["encoding"] or "utf-8"
    if data[:4096].decode(encoding, errors="replace").count("\x00") > 1:
        raise UnreadableError("wrongly named or damaged: it is not text")
    return encoding


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace")
