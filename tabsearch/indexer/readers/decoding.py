"""Bytes to text."""

import re

import chardet

from tabsearch.errors import UnreadableError

# A few ± or £ among ASCII fit dozens of code pages equally well. The others are candidates only
# where a document names its encoding or has words in another script.
_USUAL = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_OTHER_EVIDENCE = re.compile(rb"charset ?=|encoding ?=|[\x80-\xff]{4}", re.I)


def encoding_of(data: bytes) -> str:
    candidates = None if _OTHER_EVIDENCE.search(data, 0, 20_000) else _USUAL
    found = chardet.detect(
        data, max_bytes=len(data), include_encodings=candidates, prefer_superset=True
    )
    encoding = found["encoding"] or "utf-8"
    if data[:4096].decode(encoding, errors="replace").count("\x00") > 1:
        raise UnreadableError("wrongly named or damaged: it is not text")
    return encoding


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace")
