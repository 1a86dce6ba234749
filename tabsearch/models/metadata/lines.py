"""Features of lines. A line is a row, or a column turned on its side."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tabsearch.models.metadata.cells import Cells

_READ_CELLS = 6  # Whose tokens stand for a line.
_REACH = 4  # The lines on either side that a line is compared with.
_LEADING_COLS = 8  # That may be header columns, with the first values after them.
_SAMPLE_ROWS = 14
_WIDEST = 24


class Lines(NamedTuple):
    features: np.ndarray  # [line, feature]
    tokens: np.ndarray  # [line, cell, token]


def viewed_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    """The columns that the model reads: of a wide table, the first and a sample of the rest."""
    cols = [col for col, texts in enumerate(zip(*rows, strict=True)) if any(texts)]
    if len(cols) <= _WIDEST:
        return cols or [0]
    half = _WIDEST // 2
    spread = np.linspace(half, len(cols) - 1, half).astype(int)
    starts = (next((col for col in cols if row[col]), cols[0]) for row in rows)
    return sorted({*cols[:half], *(cols[n] for n in spread), *starts})


def row_lines(cells: Cells, gaps: np.ndarray, is_sheet: bool) -> Lines:
    """`gaps` says of each row whether an empty one stands above it."""
    height = len(gaps)
    extras = np.zeros((height, 4), np.float32)
    extras[1:, 0] = extras[:-1, 1] = gaps[1:]
    extras[:, 2] = is_sheet
    extras[:, 3] = 1 / height
    return _lines(cells, extras)


def column_lines(
    cells: Cells, headers: Sequence[int], data: Sequence[int]
) -> tuple[Lines, np.ndarray]:
    """A table's leading columns, each as its heading and some data, and their places in `cells`."""
    if len(data) > _SAMPLE_ROWS:
        data = [*data[: _SAMPLE_ROWS - 2], *data[-2:]]
    filled = cells.identity > 0
    used = np.flatnonzero(filled[[*headers, *data]].any(axis=0))
    cols = used[:_LEADING_COLS]
    rows = np.empty((len(cols), len(data) + bool(headers)), int)
    rows[:, bool(headers) :] = data
    extras = np.zeros((len(cols), 5), np.float32)
    extras[:, 0] = 1 / max(len(used), 1)
    if headers:
        upwards = np.array(headers[::-1])
        above = cells.identity[upwards[:, None], cols]
        rows[:, 0] = upwards[(above > 0).argmax(axis=0)]
        extras[:, 1] = 1 / len(headers)
        extras[:, 2] = above[0] > 0
        extras[:, 3] = above[-1] > 0
        extras[:, 4] = above[0] == above[-1]
    return _lines(cells.pick(rows, cols[:, None]), extras), cols


def _lines(cells: Cells, extras: np.ndarray) -> Lines:
    # What is one number a line is worked out in lists, since each call to numpy costs as much.
    texts = cells.identity.tolist()
    slots = [[slot for slot, text in enumerate(line) if text] for line in texts]
    ends = [(own[0], own[-1]) if own else (0, len(texts[0]) - 1) for own in slots]
    line = np.arange(len(texts))[:, None]
    filled = np.sign(cells.identity, dtype=np.float32)
    rest = filled * (filled.cumsum(axis=1) > 1)
    traits = cells.traits
    after, before = _surroundings(traits, filled)
    features = [
        traits[line, ends].reshape(len(texts), -1),
        _mean(traits, rest),
        _mean(np.abs(traits - after.traits), filled * np.sign(after.filled)),
        _mean(np.abs(traits - before.traits), filled * np.sign(before.filled)),
        _mean(_likenesses(cells), filled),
        _occupancy(filled, after.filled, before.filled),
        _extent(texts, ends),
        extras,
    ]
    read = [_read_slots(own or [last]) for own, (_, last) in zip(slots, ends, strict=True)]
    return Lines(np.concatenate(features, axis=1), cells.tokens[line, read])


def _read_slots(filled: list[int]) -> list[int]:
    """A line with few cells repeats them, so that every line has as many tokens."""
    others = filled[1:_READ_CELLS] or filled
    return (filled[:1] + others * _READ_CELLS)[:_READ_CELLS]


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[line, slot, value] to [line, value]."""
    total = np.maximum(weights.sum(axis=1, keepdims=True), 1)
    return (weights[:, None, :] @ values)[:, 0] / total


class _Surrounding(NamedTuple):
    traits: np.ndarray  # For each slot, the mean over the filled cells on one side of it.
    filled: np.ndarray  # How many those are.


def _surroundings(traits: np.ndarray, filled: np.ndarray) -> tuple[_Surrounding, _Surrounding]:
    """What the next few lines hold across from each slot, and what the last few held."""
    height, width, depth = traits.shape
    padded = np.zeros((height + 2 * _REACH, width, depth + 1), np.float32)
    padded[_REACH:-_REACH, :, :-1] = traits * filled[..., None]
    padded[_REACH:-_REACH, :, -1] = filled
    pairs = padded[:-1] + padded[1:]
    sums = pairs[:-2] + pairs[2:]  # Of _REACH lines, starting at each.
    means = sums[..., :-1] / np.maximum(sums[..., -1:], 1)
    after, before = slice(_REACH + 1, None), slice(height)
    counts = sums[..., -1]
    return _Surrounding(means[after], counts[after]), _Surrounding(means[before], counts[before])


def _likenesses(cells: Cells) -> np.ndarray:
    """How each cell repeats or continues its neighbours."""
    text, shape, count = cells.identity, cells.tokens[..., 0], cells.count
    likeness = np.zeros((*text.shape, 14), bool)
    likeness[:-1, :, 0] = likeness[1:, :, 1] = text[:-1] == text[1:]
    likeness[:-1, :, 2] = likeness[1:, :, 3] = shape[:-1] == shape[1:]
    likeness[:-2, :, 4] = text[:-2] == text[2:]
    likeness[:-1, :, 5] = np.abs(count[1:] - count[:-1]) == 1
    repeats = (text[:, 1:] == text[:, :-1]) & (text[:, 1:] > 0)
    likeness[:, 1:, 6] = repeats
    likeness[:, 1:, 7] = shape[:, 1:] == shape[:, :-1]
    step = count[:, 1:] - count[:, :-1]
    likeness[:, 1:, 8] = np.abs(step) == 1
    likeness[:, 1:, 9] = step > 0
    likeness[1:, :, 10] = text[1:] == text[0]
    likeness[1:, 1:, 11] = likeness[:-1, 1:, 12] = repeats[:-1] > repeats[1:]  # Splits a span.
    likeness[:-2, :, 13] = shape[:-2] == shape[2:]
    return likeness.astype(np.float32)


def _occupancy(filled: np.ndarray, after: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Where a line is filled and its neighbours are blank, and the reverse."""
    others = np.zeros((*filled.shape, 5), np.float32)
    others[:-1, :, 0], others[1:, :, 1] = filled[1:], filled[:-1]
    others[..., 2], others[..., 3] = after / _REACH, before / _REACH
    others[..., 4] = after + before > 0
    blank = (1 - filled) * others[..., 4]
    return np.concatenate([_mean(others, filled), _mean(others, blank), others[:, 0]], axis=1)


def _extent(texts: list[list[int]], ends: list[tuple[int, int]]) -> np.ndarray:
    """How much a line holds, where that starts and ends, and where the line itself stands."""
    height, width = len(texts), len(texts[0])
    distinct = [len(set(line)) - (0 in line) for line in texts]
    firsts = [first for first, _ in ends]
    steps = [0, *((below > above) - (below < above) for above, below in pairwise(firsts)), 0]
    full_above, full_below = 0, sum(count > 1 for count in distinct)
    extent: list[float] = []
    for place, (line, count, (first, last)) in enumerate(zip(texts, distinct, ends, strict=True)):
        size = width - line.count(0)
        full_above += count > 1
        extent += (size / width, first == 0, (last + 1) / width)
        extent += (count == 1, count == 2, count / (size or 1))
        extent += (1 / (size or 1), 1 / width, 1 / (first + 1), steps[place + 1], steps[place])
        extent += (1 / (place + 1), 1 / (height - place))
        extent += (1 / (1 + full_above), 1 / (1 + full_below), place == 0)
        full_below -= count > 1
    return np.array(extent, np.float32).reshape(height, -1)
