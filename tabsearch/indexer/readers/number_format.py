"""Shows a number as a spreadsheet does under a format code such as `#,##0.0;(#,##0.0)`."""

import math
import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from tabsearch.indexer.readers.date_format import date_formatter, is_date_code

Formatter = Callable[[float], str]
_Condition = tuple[Callable[[float, float], bool], float]

# The codes that a workbook uses without stating them. Excel shows 14 and 22 in the order of the
# viewer's country, so they are written in the one order that cannot be misread.
BUILT_IN_CODES = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00"},
    **{12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM"},
    **{19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm", 45: "mm:ss"},
    **{46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 49: "@"},
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
}

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.I | re.S
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+)\]")
_COMPARISONS = {
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"=": operator.eq, "<>": operator.ne},
}
_NEGATIVE: _Condition = (operator.lt, 0)
_ZERO: _Condition = (operator.eq, 0)
# What each digit placeholder shows where there is no digit.
_PADDING = {"0": "0", "#": "", "?": ""}
_EXACT = Context(prec=800, rounding=ROUND_HALF_UP)
_LONGEST_CODE = 255


def general(value: float) -> str:
    """Excel keeps 15 digits, and shows about 10 of a fraction."""
    if value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    text = f"{value:.10g}" if abs(value) < 1e7 else f"{value:.15g}"
    return f"{Decimal(text):f}" if "e-" in text and abs(value) >= 1e-9 else text.upper()


@lru_cache(maxsize=4096)
def formatter(code: str, from_1904: bool = False) -> Formatter:
    if code.lower() in ("", "general", "@") or len(code) > _LONGEST_CODE:
        return general
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if len(sections) > 1 and "@" in sections[-1]:
        sections.pop()  # It formats text.
    shows = [_section_formatter(tokens, from_1904) for tokens in sections[:3]]
    tests = [_condition_of(tokens) for tokens in sections[:3]]
    if len(shows) > 1 and not any(tests) and _differ_only_in_colour(*sections[:2]):
        shows[1] = lambda value: shows[0](-value)  # Text has no colour, and must keep the sign.
    if not any(tests):
        tests = [None, _NEGATIVE, _ZERO][: len(shows)]
    elif len(tests) == 3 and not tests[1]:
        tests[1] = _NEGATIVE
    rules = [(*test, show) for test, show in zip(tests, shows, strict=True) if test]
    otherwise = shows[tests.index(None)] if None in tests else general

    def display(value: float) -> str:
        if not math.isfinite(value):
            return ""
        for compare, bound, show in rules:
            if compare(value, bound):  # A section for negative numbers writes its own sign.
                is_signed = compare in (operator.lt, operator.le) and bound <= 0
                return show(abs(value) if is_signed else value)
        return otherwise(value)

    return display


def _differ_only_in_colour(positive: list[str], negative: list[str]) -> bool:
    shown = [[t for t in tokens if _literal(t).strip()] for tokens in (positive, negative)]
    return shown[0] == shown[1]


def _condition_of(tokens: list[str]) -> _Condition | None:
    found = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
    return (_COMPARISONS[found[1]], float(found[2])) if found else None


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in "[*":
        return ""
    return " " if token[0] == "_" else token.removeprefix("\\") if token[0] != '"' else token[1:-1]


def _section_formatter(tokens: list[str], from_1904: bool) -> Formatter:
    if is_date_code(tokens):
        return date_formatter(tokens, _literal, from_1904, otherwise=general)
    places = [n for n, token in enumerate(tokens) if token in _PADDING]
    if not places:
        pieces = [None if t.lower() in ("general", "@") else _literal(t) for t in tokens]
        return lambda value: "".join(general(value) if p is None else p for p in pieces)
    start, stop = places[0], places[-1] + 1
    start -= tokens[start - 1 : start] == ["."]
    if "/" in tokens[start : stop + 1] and tokens[start:stop].count("?"):
        return _fraction_formatter("".join(tokens[start:]))
    while tokens[stop : stop + 1] == [","]:
        stop += 1
    prefix, suffix = ("".join(map(_literal, side)) for side in (tokens[:start], tokens[stop:]))
    digits = _digits_formatter(tokens[start:stop], shift=2 * tokens.count("%"))

    def show(value: float) -> str:
        text = digits(abs(value))
        sign = "-" if value < 0 and text.strip("0., ") else ""
        return f"{sign}{prefix.lstrip() if sign else prefix}{text}{suffix}"

    return show


def _digits_formatter(tokens: list[str], shift: int) -> Formatter:
    exponent_at = next((n for n, token in enumerate(tokens) if token.lower() in ("e+", "e-")), None)
    if exponent_at is not None:
        return _scientific_formatter(tokens[:exponent_at], tokens[exponent_at:])
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, fraction = tokens[:point], tokens[point + 1 :]
    for side in (whole, fraction):
        while side[-1:] == [","]:  # Each comma after the digits divides by a thousand.
            side.pop()
            shift -= 3
    places = sum(token in _PADDING for token in fraction)
    least_places = len("".join(t for t in fraction if t in _PADDING).rstrip("#?"))
    step, grouped = Decimal(1).scaleb(-places), "," in whole
    whole = [token for token in whole if token != ","]
    is_plain = all(token in _PADDING for token in whole)
    least_digits = len("".join(whole).lstrip("#?"))

    def show(value: float) -> str:
        # Through 15 digits and half up, so that 2.675 shows as 2.68, as it does in Excel.
        number = _EXACT.quantize(Decimal(f"{value:.15g}").scaleb(shift), step)
        before, _, after = f"{number:f}".partition(".")
        before = before.lstrip("0")
        if not is_plain:
            before = _fill(whole, before)
        elif grouped and len(before) > 3:
            before = f"{int(before):,}"
        else:
            before = before.zfill(least_digits)
        after = after.rstrip("0").ljust(least_places, "0")
        return f"{before}.{after}" if after else before

    return show


def _fill(tokens: list[str], digits: str) -> str:
    """Lays digits into a pattern such as `000-00-0000` from the right."""
    first = next((n for n, token in enumerate(tokens) if token in _PADDING), 0)
    text = ""
    for n, token in reversed(list(enumerate(tokens))):
        if token not in _PADDING:
            text = _literal(token) + text
        else:
            taken, digits = (digits, "") if n == first else (digits[-1:], digits[:-1])
            text = (taken or _PADDING[token]) + text
    return text.lstrip()


def _scientific_formatter(mantissa: list[str], exponent: list[str]) -> Formatter:
    group = max(len("".join(mantissa).partition(".")[0]), 1)  # 3 in engineering notation.
    digits = _digits_formatter(mantissa, shift=0)
    letter, plus = exponent[0][0], exponent[0][1].strip("-")

    def show(value: float) -> str:
        number = Decimal(f"{value:.15g}")
        power = number.adjusted() // group * group
        if len(digits(float(number.scaleb(-power))).partition(".")[0]) > group:
            power += group  # 9.999 was rounded up to 10.
        sign = "-" if power < 0 else plus
        size = str(abs(power)).zfill(exponent.count("0"))
        return f"{digits(float(number.scaleb(-power)))}{letter}{sign}{size}"

    return show


def _fraction_formatter(code: str) -> Formatter:
    numerator, _, denominator = code.partition("/")
    fixed = re.match(r"[1-9]\d*", denominator)
    largest = 10 ** max(sum(character in _PADDING for character in denominator), 1) - 1

    def show(value: float) -> str:
        whole = int(abs(value)) if " " in numerator else 0
        rest = Fraction(abs(value) - whole)
        below = int(fixed[0]) if fixed else rest.limit_denominator(largest).denominator
        above = round(rest * below)
        if " " in numerator and above in (0, below):
            text = str(whole + above // below)
        else:
            text = f"{whole or ''} {above}/{below}".lstrip()
        return f"-{text}" if value < 0 else text

    return show
