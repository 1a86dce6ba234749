"""Bytes to text."""

import chardet


def decode(data: bytes) -> str:
    return data.decode(chardet.detect(data)["encoding"] or "utf-8", errors="replace")
