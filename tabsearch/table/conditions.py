"""Conditions on quantities, such as "overall survival > 1 year"."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from tabsearch.errors import UsageError
from tabsearch.table.abbreviations import find_abbreviations
from tabsearch.table.attributes import Attribute
from tabsearch.table.measures import Interval, Measure, bare_scale, extent, measures
from tabsearch.table.numbers import needs_decimal_comma, split_numbers, to_float
from tabsearch.table.phrases import Glossary, Words, is_number, words_of
from tabsearch.table.prefilter import term_groups
from tabsearch.table.table import Table
from tabsearch.table.unit_names import CURRENCY_SIGNS
from tabsearch.table.units import (
    MAGNITUDES,
    PERCENT,
    SIZE_MARGIN,
    Unit,
    convert,
    magnitude,
    parse_unit,
    plain_signs,
)

MAX_LENGTH = 200
MAX_WORDS = 12
_LARGEST = 1e100  # So that no scale or unit makes a limit infinite.
_EXAMPLES = '"overall survival > 1 year", "age between 50 and 65" or "nausea >= 10%"'
_BETWEEN = re.compile(r"(.*)\bbetween (.+?) and (.+)", re.IGNORECASE | re.DOTALL)
_COMPARISON = re.compile(r"(.*[^<>=!])(>=|<=|==|=>|=<|[<>=≤≥])([^<>=≤≥]+)", re.DOTALL)
_OPERATORS = {
    **dict.fromkeys((">", "over", "above", "more than", "greater than"), ">"),
    **dict.fromkeys(("<", "under", "below", "less than", "fewer than"), "<"),
    **dict.fromkeys((">=", "=>", "≥", "at least"), ">="),
    **dict.fromkeys(("<=", "=<", "≤", "at most"), "<="),
    **dict.fromkeys(("=", "=="), "="),
}
_IN_WORDS = re.compile(rf"(.*) ({'|'.join(_OPERATORS)}) (.+)", re.IGNORECASE | re.ASCII)
_NOT_A_UNIT = re.compile(r" ?\b(?:old|of age|patients|participants|subjects|people|cases)$")
_SIGN = re.compile(rf"([-+]?) ?([{CURRENCY_SIGNS}]?) ?([-+]?)")
_MAGNITUDE = re.compile(rf"((?i:{'|'.join(MAGNITUDES)})|k|bn)\b ?", re.ASCII)
_MONEY_MAGNITUDE = re.compile(r"(k|mn?|b)$", re.IGNORECASE | re.ASCII)
_SECOND_CONDITION = re.compile(
    rf"(?:[<>=≤≥]|\b(?:{'|'.join(_OPERATORS)}) (?=\W?\d)).*\d.* (?:and|or) ", re.IGNORECASE
)
_OPTIONAL_WORDS = words_of("value")  # The column of a "p value" is often just "p".


@dataclass(frozen=True, slots=True)
class Condition:
    text: str
    words: Words  # Of the attribute.
    wanted: Interval
    unit: Unit | None  # Without one, numbers are compared as printed, in whatever unit.

    def cells(self, table: Table) -> list[tuple[int, int]]:
        """The slots that satisfy the condition, in reading order."""
        glossary = Glossary(find_abbreviations(table), self.words)
        attribute = Attribute(self.words, glossary.expand(self.words), self.unit, table.caption)
        found = {
            measure.slot
            for measure in measures(table, glossary, self.words)
            if attribute.names(measure) and self._holds(measure)
        }
        return sorted(found)

    def term_groups(self) -> list[list[str]]:
        """A table can match only if its `quantity_terms` hold a term of every group."""
        return term_groups(self.words, self.wanted, self.unit)

    def _holds(self, measure: Measure) -> bool:
        quantity = measure.quantity
        if self.unit is None:
            return self.wanted.contains(_rounded(extent(quantity, bare_scale(quantity))))
        if self.unit == PERCENT and quantity.unit != PERCENT.name:
            share = measure.share
            return share is not None and self.wanted.contains(_rounded(Interval(share, share)))
        unit = parse_unit(quantity.unit) if quantity.unit else None
        if unit is None or unit.dimension != self.unit.dimension:
            return False
        found = extent(quantity, quantity.scale)
        low, high = (self._converted(end, unit, self.unit) for end in found[:2])
        return self.wanted.contains(_rounded(found._replace(low=low, high=high)))

    def _converted(self, number: float, source: Unit, target: Unit) -> float:
        """Pint takes half a second to load, so it is asked only where rough sizes leave a doubt."""
        rough = number * source.size / target.size
        is_close = any(math.isclose(rough, end, rel_tol=SIZE_MARGIN) for end in self.wanted[:2])
        return convert(number, source, target) if is_close or source.has_offset else rough


def _rounded(interval: Interval) -> Interval:
    """Without the last digits of floating-point error, so that 12 months equal 1 year."""
    return interval._replace(low=float(f"{interval.low:.13g}"), high=float(f"{interval.high:.13g}"))


def parse_condition(text: str) -> Condition:
    """Raises UsageError, with an example, for a malformed condition or an unknown unit."""
    if len(text) > MAX_LENGTH:
        raise _malformed(text[:40] + "…", f"it is longer than {MAX_LENGTH} characters")
    try:
        attribute, wanted, unit = _parse(" ".join(text.split()))
    except ValueError as error:
        raise _malformed(text, str(error)) from None
    words = words_of(attribute)
    words = words - _OPTIONAL_WORDS or words
    if all(map(is_number, words)) or len(words) > MAX_WORDS:
        cause = f"it must start with an attribute of 1 to {MAX_WORDS} words"
        raise _malformed(text, f'{cause}, not counting such words as "the" and "each"')
    return Condition(text, words, _rounded(wanted), unit)


def _malformed(text: str, cause: str) -> UsageError:
    return UsageError(f"Cannot read the condition {text!r}: {cause}. Write it like {_EXAMPLES}.")


def _parse(text: str) -> tuple[str, Interval, Unit | None]:
    if _SECOND_CONDITION.search(text):
        raise ValueError("give each comparison as a condition of its own")
    if between := _BETWEEN.fullmatch(text):
        return between[1], *_parse_ends(between[2], between[3])
    comparison = _COMPARISON.fullmatch(text) or _IN_WORDS.fullmatch(text)
    if not comparison:
        raise ValueError("it needs an attribute, one of < <= = >= > or between, and a number")
    attribute, operator, amount = comparison[1], _OPERATORS[comparison[2].lower()], comparison[3]
    if re.match(r"[-\d. ]+[<>≤≥]", attribute):
        raise ValueError("two limits are written with between")
    number, scale, unit = _parse_amount(amount)
    low = -math.inf if operator[0] == "<" else number * scale
    high = math.inf if operator[0] == ">" else number * scale
    return attribute, Interval(low, high, operator == ">", operator == "<"), unit


def _parse_ends(first: str, second: str) -> tuple[Interval, Unit | None]:
    """In "between 1 and 2 million euros" the first number borrows what follows the second."""
    low, low_scale, low_unit = _parse_amount(first)
    high, high_scale, unit = _parse_amount(second)
    low *= high_scale if low_scale == 1 and low <= high else low_scale
    high *= high_scale
    if low_unit and unit:
        if low_unit.dimension != unit.dimension:
            raise ValueError(f"{low_unit.name} does not convert to {unit.name}")
        low = convert(low, low_unit, unit)
    if low > high:
        raise ValueError("the smaller number comes first")
    return Interval(low, high), unit or low_unit


def _parse_amount(text: str) -> tuple[float, float, Unit | None]:
    """A number, its scale and its unit."""
    text = text.strip()
    decimal_comma = needs_decimal_comma(text)
    parts = split_numbers(text, decimal_comma)
    sign = _SIGN.fullmatch(plain_signs(parts[0]))
    if len(parts) != 3 or not sign or (number := to_float(parts[1], decimal_comma)) > _LARGEST:
        raise ValueError(f"{text!r} is not one number")
    after, scale = _NOT_A_UNIT.sub("", plain_signs(parts[2])), 1.0
    if word := (sign[2] and _MONEY_MAGNITUDE.match(after)) or _MAGNITUDE.match(after):
        after, scale = after[word.end() :], magnitude(word[1])
    name = sign[2] + ("°" + after if after in ("C", "F") else after)
    unit = parse_unit(name) or parse_unit(name.lower())
    if name and not unit:
        raise ValueError(f"{name!r} is not a known unit")
    return -number if "-" in sign[0] else number, scale, unit
