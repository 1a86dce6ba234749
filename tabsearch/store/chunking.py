"""Cuts a stream into lists."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def chunks(items: Iterable[Item], size: int = 2000) -> Iterator[list[Item]]:
    items = iter(items)
    while chunk := list(islice(items, size)):
        yield chunk


def chunks_by_size(
    items: Iterable[Item], size_of: Callable[[Item], int], limit: int
) -> Iterator[list[Item]]:
    """None is larger than the limit, unless it is a single item."""
    chunk: list[Item] = []
    filled = 0
    for item in items:
        if chunk and filled + size_of(item) > limit:
            yield chunk
            chunk, filled = [], 0
        chunk.append(item)
        filled += size_of(item)
    if chunk:
        yield chunk


def slices(data: bytes, size: int) -> list[memoryview]:
    """At least one, even of no data."""
    return [memoryview(data)[start : start + size] for start in range(0, len(data) or 1, size)]
