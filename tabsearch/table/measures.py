"""Every quantity of a table with its two paths, as conditions and their prefilter both see it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tabsearch.table.phrases import NO_WORDS, SUMMARIES, Glossary, Side, Words
from tabsearch.table.quantity import Quantity
from tabsearch.table.table import Table

_Path = tuple[str, ...]
_FRACTION = re.compile(r"\b(?:n|no\.?|events|cases) ?/ ?(?:n|total)\b", re.IGNORECASE).search


class Interval(NamedTuple):
    low: float
    high: float
    open_low: bool = False
    open_high: bool = False

    def contains(self, other: Interval) -> bool:
        above = (other.low, other.open_low) >= (self.low, self.open_low)
        return above and (other.high, not other.open_high) <= (self.high, not self.open_high)


@dataclass(slots=True)
class Measure:
    slot: tuple[int, int]
    quantity: Quantity
    row: Side
    column: Side
    beside_means: bool  # In a table with columns of means, a column "n" is the sample size.

    @property
    def is_count(self) -> bool:
        quantity = self.quantity
        if quantity.unit or quantity.spread is not None:
            return False
        has_share = quantity.percent is not None or quantity.denominator is not None
        return has_share or self.row.label.counts or self.column.label.counts

    @property
    def share(self) -> float | None:
        """The percentage beside a count, or that of n/N under a header that says so."""
        quantity = self.quantity
        if quantity.percent is None and quantity.denominator and quantity.value is not None:
            is_fraction = any(_FRACTION(p.text) for p in self.row.phrases + self.column.phrases)
            return 100 * quantity.value / quantity.denominator if is_fraction else None
        return quantity.percent


def extent(quantity: Quantity, scale: float) -> Interval:
    """The value alone if there is one. Otherwise all that the range or bound allows."""
    if quantity.value is not None:
        return Interval(quantity.value * scale, quantity.value * scale)
    low, high = quantity.low, quantity.high
    if low is not None and high is not None:
        return Interval(low * scale, high * scale)
    if high is not None:
        return Interval(0 if high > 0 else -math.inf, high * scale, open_high=quantity.exclusive)
    return Interval((low or 0) * scale, math.inf, open_low=quantity.exclusive)


def _has_extent(quantity: Quantity) -> bool:
    """False for a spread alone, such as "±0.4"."""
    return quantity.value is not None or quantity.low is not None or quantity.high is not None


def bare_scale(quantity: Quantity) -> float:
    """The scale for a condition with no unit, to which the 10⁹ of "10⁹/L" is part of the unit."""
    return 1 if quantity.unit and quantity.unit.startswith("1/") else quantity.scale


def measures(
    table: Table,
    glossary: Glossary,
    wanted: Words = NO_WORDS,
    beside: _Path = (),
    above: _Path = (),
) -> Iterator[Measure]:
    """Cells whose paths lack one of the `wanted` words may be passed over unread.

    `beside` and `above` are the paths of the cell that holds a nested table.
    """
    columns = [glossary.side(above + table.column_path(col)) for col in range(table.grid.width)]
    has_means = any(side.words & SUMMARIES and not side.label.counts for side in columns)
    if wanted:
        quantities = _named(table, glossary, beside, [wanted - side.words for side in columns])
    else:
        quantities = table.quantities
    outside = glossary.side(beside)
    last_row, side = -1, outside
    for slot, quantity in quantities.items():
        if quantity.value is not None or _has_extent(quantity):
            row, col = slot
            if row != last_row:
                last_row, side = row, glossary.side(beside + table.row_path(row))
            yield Measure(slot, quantity, side, columns[col], has_means)
    # A first column "Dose" with "5 mg" and "10 mg" labels its rows, and holds doses too.
    for col, column in enumerate(columns[: table.header_cols]):
        if column.words and wanted <= column.words | outside.words:
            for slot, quantity in table.quantity_reader.read_labels(col):
                if _has_extent(quantity):
                    yield Measure(slot, quantity, outside, column, False)
    for cell, nested in table.nested():
        paths = beside + table.row_path(cell.row), above + table.column_path(cell.col)
        for measure in measures(nested, glossary, wanted, *paths):
            measure.slot = cell.row, cell.col
            yield measure


def _named(
    table: Table, glossary: Glossary, beside: _Path, lacking: list[Words]
) -> dict[tuple[int, int], Quantity]:
    """The quantities whose row has the words that their column is `lacking`."""
    found = {}
    for row in table.data_rows:
        words = glossary.words(beside + table.row_path(row))
        if cols := [col for col in table.data_cols if lacking[col] <= words]:
            found.update(table.quantity_reader.read_all([row], cols))
    return found
