"""Cuts a stream into lists."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def chunks(items: Iterable[Item], size: int = 2000) -> Iterator[list[Item]]:
    items = iter(items)
    while chunk := list(islice(items, size)):
        yield chunk


def chunks_by_size(items: Iterable[bytes], size: int) -> Iterator[list[bytes]]:
    """At most `size` bytes each, unless one item is larger than that."""
    chunk: list[bytes] = []
    filled = 0
    for item in items:
        if chunk and filled + len(item) > size:
            yield chunk
            chunk, filled = [], 0
        chunk.append(item)
        filled += len(item)
    if chunk:
        yield chunk


def slices(data: bytes, size: int) -> list[memoryview]:
    """At least one, even of no data."""
    return [memoryview(data)[start : start + size] for start in range(0, len(data) or 1, size)]
