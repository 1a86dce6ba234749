"""How columns look, as hashed character n-grams.

The network reads meaning and only a few values. These vectors keep what it loses: a rare word in
a header, a format such as 9.99 (9.99–9.99), and the spelling of codes and addresses.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from tabsearch.models.tabbin.vectors import unit

SURFACE_SIZE = 256
SURFACE_VALUES = 12
_VALUE_CHARACTERS = 40
_DIGITS = str.maketrans("0123456789−–—", "9999999999---")
_UPPER, _LOWER = re.compile(r"[A-Z]+"), re.compile(r"[^\W\dA-Z_]+")
_NOT_WORD = re.compile(r"[^\w%]+")


def surface_views(headers: Sequence[str], values: Sequence[Sequence[str]]) -> dict[str, np.ndarray]:
    """Three unit vectors for each column, (columns, SURFACE_SIZE). They are meant to be summed."""
    cells = [
        "\n" + "\n".join(value[:_VALUE_CHARACTERS] for value in column) + "\n" for column in values
    ]
    views = {
        "header": ([f" {_NOT_WORD.sub(' ', text.lower()).strip()} " for text in headers], 3),
        "shape": ([shape(text) for text in cells], 4),
        "spelling": ([text.lower() for text in cells], 3),
    }
    return {
        name: hashed_ngrams(texts, size, SURFACE_SIZE, seed)
        for seed, (name, (texts, size)) in enumerate(views.items(), 1)
    }


def shape(text: str) -> str:
    """ "Day 14 (2.5)" has the shape "Aa 99 (9.9)"."""
    return _UPPER.sub("A", _LOWER.sub("a", text.translate(_DIGITS)))


def hashed_ngrams(texts: Sequence[str], size: int, dimensions: int, seed: int = 0) -> np.ndarray:
    """Unit vectors, whose cosine grows with the n-grams that two texts share."""
    # Each text is padded, so that one shorter than an n-gram still has one.
    padded = [text + "\n" if text.strip() else "" for text in texts]
    codes = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), "<u4").astype(np.uint64)
    owners = np.repeat(np.arange(len(texts), dtype=np.uint64), [len(text) for text in padded])
    count = max(len(codes) - size + 1, 0)
    hashes = np.full(count, seed, np.uint64)
    for offset in range(size):
        hashes = (hashes ^ codes[offset : offset + count]) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    inside = owners[:count] == owners[size - 1 :]
    grams, repeats = np.unique((owners[:count] << 32 | hashes >> 32)[inside], return_counts=True)
    grams = grams.astype(np.int64)
    slots = (grams >> 32) * dimensions + (grams >> 1) % dimensions
    sums = np.bincount(slots, np.sqrt(repeats) * (grams % 2 * 2 - 1), len(texts) * dimensions)
    return unit(sums.reshape(len(texts), dimensions).astype(np.float32))
