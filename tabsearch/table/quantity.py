"""Reads one cell's text as a quantity.

A cell is split into its numbers and the text between them. That text, with # for each number, is
its shape: "# (#-#)". Shapes repeat, so the grammar runs once for each and the result is kept.
"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from tabsearch.table.notation import read_notation
from tabsearch.table.numbers import needs_decimal_comma, split_numbers, to_float
from tabsearch.table.units import Unit
from tabsearch.table.years import is_year

MAX_LENGTH = 120  # Longer cells are prose.
_PLAIN_NUMBER = r"-?(?:[1-9]\d{0,2}+(?:(?:,\d{3}){1,6}+|\d{0,17}+)|0)(?:\.\d++)?\Z"
_DECADE_OR_DATE = r"(?:1\d|20)\d0s|\d\d++[-/]\d\d?[-/]\d\d++\Z"
# One pass tells the commonest cells apart: plain numbers, and words.
_START = re.compile(
    rf"(?P<plain>{_PLAIN_NUMBER})"
    rf"|(?!{_DECADE_OR_DATE})(?:[\W_]{{0,6}}|[A-Za-z .$]{{2,15}}[$ ])\.?\d"
).match
_PADDED = re.compile(r"0\d+").fullmatch
_WHOLE = re.compile(r"\d+(?:,\d{3})*").fullmatch
_notation = lru_cache(maxsize=16384)(read_notation)


@dataclass(slots=True)
class Quantity:
    """The numbers of a cell, as printed."""

    value: float | None = None  # None for a bare range or bound.
    spread: float | None = None
    low: float | None = None
    high: float | None = None
    percent: float | None = None
    denominator: float | None = None
    unit: str | None = None
    unit_class: str | None = None
    scale: float = 1.0  # 1000 under "in thousands". It applies to value, spread, low and high.
    exclusive: bool = False  # Whether a bound leaves out its own number: < but not ≤.
    aside: float | None = None  # The 3.4 of "12 (3.4)", where nothing says what it is.

    def set_unit(self, unit: Unit | None) -> None:
        self.unit, self.unit_class = (unit.name, unit.unit_class) if unit else (None, None)
        if self.unit == "percent":
            self.percent = self.value


def parse_quantity(text: str, decimal_comma: bool | None = None) -> Quantity | None:
    """None for a text that is no quantity. By default the text itself decides the decimal mark."""
    start = _START(text)
    if not start or len(text) > MAX_LENGTH:
        return None
    if start["plain"] and not decimal_comma:
        return Quantity(float(text.replace(",", "")))
    if decimal_comma is None:
        decimal_comma = needs_decimal_comma(text)
    parts = split_numbers(text, decimal_comma)
    notation = _notation(tuple(parts[::2]))
    if notation is None:
        return None
    numbers = parts[1::2]
    quantity = Quantity(scale=notation.scale, exclusive=notation.exclusive)
    for role, place, sign in notation.roles:
        number = to_float(numbers[place], decimal_comma)
        if number == math.inf:
            return None
        setattr(quantity, role, sign * number)
    if notation.unit:
        quantity.set_unit(notation.unit)
    elif _is_label(quantity, numbers, notation.needs_decimals):
        return None
    return _checked(quantity)


def _is_label(quantity: Quantity, numbers: list[str], needs_decimals: bool) -> bool:
    """Codes such as 007 and 2B, and spans of years, only look like quantities."""
    if needs_decimals and all(map(_WHOLE, numbers)):
        return True
    if len(numbers) == 1 or not is_year(numbers[0]):
        is_count = quantity.aside is not None or quantity.percent is not None  # 08 (12.3)
        return len(numbers) < 3 and not is_count and _PADDED(numbers[0]) is not None
    is_span = quantity.value is None or quantity.denominator is not None
    return is_year(numbers[1]) is not None or (is_span and len(numbers[1]) == 2)


def _checked(quantity: Quantity) -> Quantity | None:
    """Drops the readings that the numbers themselves rule out."""
    value, low, high = quantity.value, quantity.low, quantity.high
    if low is not None and high is not None and low > high:
        if value is None and high >= 0:
            return None  # A score, such as 3-1.
        quantity.low, quantity.high = high, low
    if value is not None and quantity.denominator is not None:
        is_whole = value.is_integer() and quantity.denominator.is_integer()
        if quantity.unit or not (is_whole and 0 <= value <= quantity.denominator):
            quantity.denominator = None  # A pair, such as 120/80.
        elif quantity.aside is not None:
            quantity.percent, quantity.aside = quantity.aside, None
    return quantity
