"""The numbers in a text, and which mark a table's columns use for decimals."""

from __future__ import annotations

import re

_SPACE = "[ \u00a0\u2009\u202f\u2005\u2006\u2007\u2008\u200a]"
_MINUS = "[-−–‐‑]"
_POWER = r"(?:\^\s?[-−–‐‑+]?\s?\d{1,3}|[⁻⁺]?[⁰¹²³⁴-⁹]{1,3})"
_EXPONENT = (
    rf"(?:[eE][-−–‐‑+]?\d{{1,3}}(?![^\W_])|\s?[eE]\s?[-−–‐‑+]\s?\d{{1,3}}"
    rf"|\s?[×xX*·⋅∙∗]\s?10\s?(?:{_POWER}|{_MINUS}\s?\d{{1,3}}))?"
)
# The digits of "m2", "kg-1" and "mg/100 g" belong to the unit.
_NOT_IN_UNIT = (
    rf"(?<![^\W_])(?<!\^)(?<![a-zA-Z]/)(?<!/1\.)(?<!\^{_MINUS})"
    rf"(?!(?<=[a-zA-Z]{_MINUS})[1-3](?![\d.]))"
)


def _number_pattern(thousands: str, mark: str, more: str = "") -> re.Pattern[str]:
    groups = "|".join(rf"(?:{sign}\d{{3}})+" for sign in (thousands, "['’]", _SPACE))
    whole = rf"(?:[1-9]\d{{0,2}}(?:{groups})(?!\d)|\d+)"
    decimal = rf"(?:{more}{whole}(?:{mark}\d+)?|\.\d+)"
    return re.compile(rf"(?=[\d.]){_NOT_IN_UNIT}(10{_POWER}|{decimal}{_EXPONENT})")


# A stray "3,5" that leads a cell is a decimal in any column: it can be nothing else.
_WITH_POINTS = _number_pattern(
    ",", rf"(?:[.·∙⋅]|{_SPACE}·{_SPACE}(?!10\D))", r"^\d+,(?:\d\d?|\d{4,})(?![\d,.])|^0,\d+|"
)
_WITH_COMMAS = _number_pattern(r"\.", "[,.·]")
_GROUPED_BY_COMMAS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)")
_GROUPED_BY_POINTS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?!\d)")
_TIMES_TEN = re.compile(r"[×xX*·⋅∙∗]10(?=[-^⁻⁺⁰¹²³⁴-⁹])\^?|^10(?=[\^⁻⁺⁰¹²³⁴-⁹])\^?")
_SIGNS = str.maketrans("−–‐‑", "----", "'’")
_FOR_FLOAT = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺·∙⋅,", "0123456789-+....")


def split_numbers(text: str, decimal_comma: bool) -> list[str]:
    """The text around the numbers at even places, and the numbers, unsigned, at odd places."""
    return (_WITH_COMMAS if decimal_comma else _WITH_POINTS).split(text)


def to_float(number: str, decimal_comma: bool) -> float:
    """The value of a number that `split_numbers` found."""
    if not decimal_comma:
        try:
            return float(number)
        except ValueError:
            pass
    number = "".join(number.translate(_SIGNS).split())
    if (_GROUPED_BY_POINTS if decimal_comma else _GROUPED_BY_COMMAS).match(number):
        number = number.replace("." if decimal_comma else ",", "")
    number = _TIMES_TEN.sub(lambda match: "e" if match.start() else "1e", number)
    return float(number.translate(_FOR_FLOAT))


_COMMA_HINT = re.compile(r",(?:\d\d?(?!\d)|\d{4}|(?<=\b0,)\d|(?<=\d{4},)\d)|\.\d{3}[.,]\d")
_NEEDS_COMMA = re.compile(
    r"""[-−–+<>≤≥~$€£\s]{0,4}(?:
        (?:\d+,(?:\d\d?|\d{4,})|0,\d+|\d{4,},\d+|\d{1,3}(?:\s\d{3})+,\d+)(?![\d,.])(?!.*\d\.\d)
        |\d{1,3}(?:\.\d{3})+,\d+(?![\d.])|\d{1,3}(?:\.\d{3}){2,}(?![\d.])
        |[\d/]+\s?(?:\(\d+,\d\d?\s?%|±\s?\d+,\d\d?(?!\d)|\([1-9]\d,\d\))
    )""",
    re.VERBOSE,
)
_NEEDS_POINT = re.compile(r"(?<![\d.])(?:\d+[.·](?:\d\d?|\d{4,})|0[.·]\d+)(?![\d.])|,\d{3}[,.]\d")


def may_hold_decimal_commas(text: str) -> bool:
    """A quick test for many cells joined together, which most tables fail."""
    return _COMMA_HINT.search(text) is not None


def needs_decimal_comma(text: str) -> bool:
    return _NEEDS_COMMA.match(text) is not None


def needs_decimal_point(text: str) -> bool:
    return _NEEDS_POINT.search(text) is not None
