"""Reads a table's quantities: each cell's text, completed by its column and its headers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING

from tabsearch.table.labels import NOTHING, Label, read_label, read_path
from tabsearch.table.numbers import (
    may_hold_decimal_commas,
    needs_decimal_comma,
    needs_decimal_point,
)
from tabsearch.table.quantity import Quantity, parse_quantity
from tabsearch.table.stated_unit import is_exempt, stated_unit
from tabsearch.table.units import PERCENT
from tabsearch.table.years import is_year

if TYPE_CHECKING:
    from tabsearch.table.table import Table

_ENOUGH_VOTES = 50
_SAMPLE_ROWS = 200
_NEAR = 20  # How many cells around one are looked at for its meaning.
# A lone digit in brackets is a footnote, and four are a year.
_BRACKETED_NUMBER = re.compile(r"\((?!\d\)|\d{4}\))\d[\d,.]*\)").fullmatch
_LIKE_MONEY = re.compile(r"[$€£]|\(?\d+,\d{3}").match
_LIKE_A_MEAN = re.compile(r"\d+\.\d+\s?\(\d+\.\d+\)").match
_BARE_NUMBER = re.compile(r"[$€£]? ?\d[\d,.]*").fullmatch
_LETTER_UNITS = frozenset({"day", "g", "hour"})  # d, g and h also mark significance groups.
_ENDS_IN_UNIT_LETTER = re.compile(r"\d\s?[dgh](?:[,-]\s?[a-z])*$").search
_ENDS_IN_GROUP_D = re.compile(r"\.\d+d$|±.*\sd$|\d\s?d[,-]\s?[a-z]$").search
_ENDS_IN_GROUP_LETTER = re.compile(r"\.\d+\s?[a-c][b-f]*$").search
_COUNTS_IN_NOTES = re.compile(r"\(%\)|percent|frequenc|proportion", re.IGNORECASE)
_SPREAD_IN_NOTES = re.compile(r"\bS\.?[DE]M?\b|[Ss]tandard (?:dev|err)")


def find_decimal_commas(rows: list[list[str]]) -> tuple[int, ...]:
    """The columns whose decimal mark is a comma.

    Cells that can be read in one way only vote for their column. A column with no majority, such as
    one of "1,234" alone, follows the rest of the table.
    """
    if not any(map(may_hold_decimal_commas, map("\n".join, rows))):
        return ()
    leads = [_lead_of_commas(column) for column in zip(*rows, strict=True)]
    follows_commas = sum(leads) > 1
    return tuple(col for col, lead in enumerate(leads) if lead > 0 or (follows_commas and not lead))


def _lead_of_commas(column: tuple[str, ...]) -> int:
    def votes(decimal_comma: bool) -> int:
        texts = filter(needs_decimal_comma if decimal_comma else needs_decimal_point, column)
        return sum(bool(parse_quantity(t, decimal_comma)) for t in islice(texts, _ENOUGH_VOTES))

    return votes(decimal_comma=True) - votes(decimal_comma=False)


class QuantityReader:
    """Holds what the cells of one table share, and works each part out when it is first needed."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._rows = table.grid.rows
        self._commas = frozenset(table.decimal_comma_columns())
        self._column_labels = [read_path(table.column_path(col)) for col in range(table.grid.width)]
        self._stated = stated_unit(table.caption, is_sheet=bool(table.context.range))
        headers = self._rows[table.header_rows - 1] if table.header_rows else []
        self._unit_col = next(
            (col for col, text in enumerate(headers) if text.lower() in ("unit", "units")), None
        )

    def _row_label(self, row: int) -> Label:
        label = read_path(self._table.row_path(row))
        if self._unit_col is None:
            return label
        stated = read_label(f"({self._rows[row][self._unit_col]})")
        return label._replace(unit=stated.unit or label.unit, scale=stated.scale)

    def read(self, row: int, col: int) -> Quantity | None:
        if row < self._table.header_rows or col < self._table.header_cols:
            return None
        quantity = parse_quantity(self._rows[row][col], col in self._commas)
        return quantity and self._complete(quantity, row, col, self._row_label(row))

    def read_all(self, rows: Iterable[int], cols: Sequence[int]) -> dict[tuple[int, int], Quantity]:
        found = {}
        rich, commas = self._table.grid.rich, self._commas
        for row in rows:
            texts, across = self._rows[row], None
            for col in cols:
                if texts[col] and (quantity := parse_quantity(texts[col], col in commas)):
                    slot = row, col
                    if slot not in rich or self._table.grid.starts_at(row, col):
                        across = across or self._row_label(row)
                        found[slot] = self._complete(quantity, row, col, across)
        return found

    def read_labels(self, col: int) -> Iterator[tuple[tuple[int, int], Quantity]]:
        """The quantities in a column of row headers."""
        for row in self._table.body_rows:
            quantity = parse_quantity(self._rows[row][col], col in self._commas)
            if quantity and self._table.grid.starts_at(row, col):
                yield (row, col), self._complete(quantity, row, col, NOTHING)

    def _complete(self, quantity: Quantity, row: int, col: int, across: Label) -> Quantity:
        text, down = self._rows[row][col], self._column_labels[col]
        if quantity.unit in _LETTER_UNITS and self._ends_in_group(text):
            quantity.set_unit(None)
        if text[0] == "(" and quantity.value and self._is_loss(row, col):
            quantity.value = -quantity.value
        if quantity.aside is not None:
            self._explain_aside(quantity, row, across, down)
        is_bare = (
            quantity.unit is None and quantity.percent is None and quantity.denominator is None
        )
        if is_bare and self._stated is not NOTHING and self._follows_caption(row, col, across):
            _inherit_unit(quantity, NOTHING, self._stated)
        elif is_bare and not (across is down is NOTHING):
            _inherit_unit(quantity, across, down)
        return quantity

    def _follows_caption(self, row: int, col: int, across: Label) -> bool:
        table, stated = self._table, self._stated
        return not (
            col < table.header_cols
            or is_exempt(table.column_path(col), self._column_labels[col], stated)
            or is_exempt(table.row_path(row), across, stated)
        )

    def _explain_aside(self, quantity: Quantity, row: int, across: Label, down: Label) -> None:
        """Decides whether "12 (3.4)" is n (%) or mean (SD), where anything says so."""
        value, aside = quantity.value, quantity.aside
        if value is None or aside is None or across.percent_first or down.percent_first:
            return
        can_count = quantity.unit is None and value.is_integer() and value >= 0 and aside <= 100
        if can_count and self._is_share(value, aside, row, across, down):
            quantity.percent, quantity.aside = aside, None
            return
        is_mean = not can_count or across.is_physical or down.is_physical
        is_spread = across.has_spread or down.has_spread or (is_mean and self._notes_say_spread)
        if is_spread and quantity.spread is None:
            quantity.spread, quantity.aside = aside, None

    def _is_share(self, count: float, share: float, row: int, across: Label, down: Label) -> bool:
        if across.counts != across.has_spread:
            return across.counts
        if across.is_physical and not across.is_level:
            return False
        size = down.group_size or across.group_size
        if size and abs(100 * count / size - share) < (0.51 if share.is_integer() else 0.11):
            return True
        if down.counts != down.has_spread:
            return down.counts
        if across.counts or down.counts or PERCENT in (across.unit, down.unit):
            return True
        if down.unit or any(map(_LIKE_A_MEAN, self._rows[row][:_NEAR])):
            return False
        # A mean is printed with as many decimals as its SD, so "12 (34.5)" is a count.
        return not share.is_integer() or self._notes_say_counts

    def _is_loss(self, row: int, col: int) -> bool:
        """Whether "(1,234)" is an accountant's negative, and not an SE under its estimate."""
        texts = self._rows[row]
        if not _BRACKETED_NUMBER(texts[col]):
            return False
        above = self._rows[row - 1] if row else [""] * col
        names = [text for text, other in zip(texts[:col], above, strict=False) if text != other]
        name = next(filter(None, names), "(")
        labels = read_label(name), self._column_labels[col]
        if name[0] == "(" or any(x.counts or x.tests or x.has_spread for x in labels):
            return False
        near = self._rows[max(row - _NEAR, self._table.header_rows) : row + _NEAR]
        column = [other[col] for other in near]
        # In papers such brackets hold an SD, also where a label wraps onto their row.
        is_account = self._table.context.sheet or any(map(_LIKE_MONEY, column))
        return bool(is_account) and any(map(_BARE_NUMBER, column))

    def _ends_in_group(self, text: str) -> bool:
        return bool(_ENDS_IN_GROUP_D(text) or (_ENDS_IN_UNIT_LETTER(text) and self._has_groups))

    @cached_property
    def _notes(self) -> str:
        stub = (row[0] for row in self._rows[: self._table.header_rows])
        return " ".join([self._table.caption, *self._table.notes, *stub])

    @cached_property
    def _notes_say_counts(self) -> bool:
        return _COUNTS_IN_NOTES.search(self._notes) is not None

    @cached_property
    def _notes_say_spread(self) -> bool:
        return _SPREAD_IN_NOTES.search(self._notes) is not None

    @cached_property
    def _has_groups(self) -> bool:
        """Whether letters after numbers mark significance groups in this table."""
        return any(map(_ENDS_IN_GROUP_LETTER, chain.from_iterable(self._rows[:_SAMPLE_ROWS])))


def _inherit_unit(quantity: Quantity, across: Label, down: Label) -> None:
    if down.tests or across.tests:
        return
    column_says = (down.unit or down.scale != 1) and across.unit != PERCENT
    label = down if column_says or (down.counts and not down.has_spread) else across
    if down.counts and across.has_spread and quantity.spread is not None:
        label = across  # The row "Age, mean ± SD" is an exception to its column "n (%)".
    if quantity.scale == 1:
        quantity.scale = label.scale
    if label.unit is None or (label is across and label.is_level and label.unit != PERCENT):
        return
    # Under "n (%)" a whole number is the n, and under "Years" 2017 is a date.
    value = quantity.value
    if value is not None and value.is_integer():
        is_date = label.unit.name == "year" and is_year(str(int(value)))
        if label.counts or is_date:
            return
    quantity.set_unit(label.unit)
