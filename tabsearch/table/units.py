"""Units as tables write them. Recognising one is quick; only `convert` imports Pint."""

from __future__ import annotations

import re
from collections import Counter
from functools import cache, lru_cache
from typing import Any, NamedTuple

from tabsearch.table.unit_names import DIVISORS, UNITS

# The TabBiN paper's seven classes. Every other dimension is of the class "other".
UNIT_CLASSES = {
    "percent": "stats",
    "length": "length",
    "mass": "weight",
    "length3": "capacity",
    "time": "time",
    "temperature": "temperature",
    "pressure": "pressure",
}
MAGNITUDES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
SIZE_MARGIN = 0.01  # Covers the rounding in the sizes of units.
_MAX_UNIT_LENGTH = 40


class Unit(NamedTuple):
    name: str  # One spelling for each unit, which `parse_unit` reads back.
    dimension: str  # Units convert into each other exactly when this is the same.
    size: float  # Roughly, in the dimension's base unit.
    expression: str  # For Pint.

    @property
    def unit_class(self) -> str:
        return UNIT_CLASSES.get(self.dimension, "other")

    @property
    def has_offset(self) -> bool:
        """Whether its zero may not be that of the other units of its dimension."""
        return self.dimension == "temperature"


class _Factor(NamedTuple):
    unit: Unit
    power: int
    multiple: str  # The 100 of "mg/100 g".


def _spellings() -> dict[str, Unit]:
    found: dict[str, Unit] = {}
    for dimension, entries in UNITS.items():
        for name, (expression, size, others) in entries.items():
            for spelling in (name, *others.split()):
                found.setdefault(spelling, Unit(name, dimension, size, expression))
    return found


_EXACT = _spellings()
PERCENT = _EXACT["%"]
_FOLDED = {spelling.lower(): unit for spelling, unit in reversed(_EXACT.items())}
_PLAIN = str.maketrans(
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁻₂−–—‐‑‒－μº˚⋅∙•％＜＞˂˃（），⩽⩾≦≧∼～",
    "0123456789-2-------µ°°···%<><>(),≤≥≤≥~~",
) | str.maketrans({"℃": "°C", "℉": "°F"})
_TWO_WORDS = re.compile(
    "|".join(re.escape(name).replace("_", "[ -]") for name in _EXACT if "_" in name), re.IGNORECASE
)
_AREA_OR_VOLUME = re.compile(r"\b(?:(sq|square)|cu|cubic)\.? ([a-z]+)", re.IGNORECASE)
_COUNTABLES = ("cell", "beat", "breath", "copies", "time", "count")
_BEGINNINGS = {
    name[:4] for name in (*_FOLDED, *_COUNTABLES, *MAGNITUDES, "square", "cubic", "unit")
}
_SHORT_BEGINNINGS = {f"{name}s"[:3] for name in _BEGINNINGS}
_FACTOR = re.compile(
    r" ?(?P<joint>/|per |[·*×.]|) ?(?P<multiple>\d[\d.]*)? ?"
    r"(?P<name>cmH2O|[a-zA-Z](?:[a-zA-Z_.]*_)[\w$]+|y[./]o|US\$|[°µ]?[^\W\d_]+|[%‰°$€£¥₹])"
    r"(?: ?\^? ?(?P<power>-[1-3]|(?<! )[23])(?!\d))?"
)
_COUNTED = re.compile(rf"(?:{'|'.join(_COUNTABLES)})s?(?= ?/| per |.*-1$)|1(?=/)")
# Spellings that are common, though the grammar of units would read them otherwise or not at all.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=[gl]) [A-Z][A-Z\d]{0,4}(?=/| \S+-[1-3])", ""),  # kg N/ha
        (r"\b([mµnp])(?:M(?=/[md]?[lL])|mole)", r"\1mol"),  # mM/L
        (r"(?i)\bmm/hg", "mmHg"),
        (r"(?i)^units?(?=/)", "U"),
        (r"(?<=m) (?:2|square)$", "2"),
        (r" x ", "·"),
    )
]


def magnitude(word: str) -> float:
    """Of "million" and the like, also as "mil", "bn" or "k"."""
    start = {"k": "thous", "mn": "m", "bn": "b"}.get(word.lower(), word.lower())
    return next(size for name, size in MAGNITUDES.items() if name.startswith(start))


def plain_signs(text: str) -> str:
    """One form of each dash, space, superscript digit and look-alike sign."""
    return " ".join((text if text.isascii() else text.translate(_PLAIN)).split())


def starts_with_other_word(text: str) -> bool:
    """A quick test that rules out most texts as units."""
    return len(text) > 4 and text[:5].isalpha() and text[:4].lower() not in _BEGINNINGS


@lru_cache(maxsize=8192)
def parse_unit(text: str) -> Unit | None:
    """The unit that the whole of `text` spells, such as "months", "mg/dL" or "µg kg⁻¹"."""
    if len(text) > _MAX_UNIT_LENGTH or starts_with_other_word(text):
        return None
    text = plain_signs(text).rstrip(".").replace("° ", "°").replace("µ ", "µ")
    if text in _EXACT:
        return _EXACT[text]
    if len(text) > 2 and text[:3].isalpha() and text[:3].lower() not in _SHORT_BEGINNINGS:
        return None
    text = _TWO_WORDS.sub(lambda words: re.sub("[ -]", "_", words[0]), text)
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    text = _AREA_OR_VOLUME.sub(lambda match: match[2] + ("2" if match[1] else "3"), text)
    position = counted.end() if (counted := _COUNTED.match(text)) else 0
    factors: list[_Factor] = []
    while position < len(text):
        match = _FACTOR.match(text, position)
        factor = match and _read_factor(match, is_compound="/" in text, is_first=not factors)
        if not match or not factor:
            return None
        factors.append(factor)
        position = match.end()
    return _combine(factors) if factors else None


def _read_factor(match: re.Match[str], is_compound: bool, is_first: bool) -> _Factor | None:
    unit = _simple_unit(match["name"], any_case=is_compound)
    divides = match["joint"] in ("/", "per ")
    power = int(match["power"] or 1)
    if match["name"] in DIVISORS and not is_first and (divides or power < 0):
        unit = Unit(match["name"], match["name"], 1, "1")
    multiple = match["multiple"] or ""
    if not unit or (multiple and not (divides and re.fullmatch(r"[1-9]\d{0,6}(\.\d+)?", multiple))):
        return None
    # After a space alone, "5 mg in water" and "2 h min" would read as products.
    if not is_first and not match["joint"] and power > 0:
        return None
    return _Factor(unit, -abs(power) if divides else power, multiple)


def _simple_unit(name: str, any_case: bool) -> Unit | None:
    """Short names keep their case: mM is not mm, and Mg, HR and PSI are rarely units at all."""
    if name in _EXACT:
        return _EXACT[name]
    folded = name.lower()
    if (any_case and len(name) > 1) or len(name) > 3 or (len(name) == 3 and name[1:].islower()):
        singular = folded.removesuffix("s") if len(name) > 2 else folded
        return _FOLDED.get(folded) or _FOLDED.get(singular)
    return None


def _combine(factors: list[_Factor]) -> Unit | None:
    first = factors[0]
    if len(factors) == 1 and first.power == 1:
        return first.unit
    if len(factors) == 1 and first.power > 1 and first.unit.dimension != "length":
        return None  # "%2" and "months3" carry a footnote number.
    powers: Counter[str] = Counter()
    name, size, expression = "", 1.0, "1"
    for unit, power, multiple in factors:
        for base, exponent in re.findall(r"([a-z]+)(-?\d)?", unit.dimension):
            powers[base] += int(exponent or 1) * power
        joint = "/" if power < 0 else "·" if name else ""
        name += f"{joint}{multiple}{unit.name}{abs(power) if abs(power) > 1 else ''}"
        size *= unit.size**power * float(multiple or 1) ** -1
        step = "delta_" * unit.expression.startswith("deg") * (unit.dimension == "temperature")
        expression += f" * ({step}{unit.expression})**{power} / {multiple or 1}"
    dimension = " ".join(
        f"{base}{power if power != 1 else ''}" for base, power in sorted(powers.items()) if power
    )
    # A ratio such as mg/kg has no dimension, yet is not the same thing as mL/L.
    dimension = dimension or f"{first.unit.dimension} ratio"
    return Unit("1" * name.startswith("/") + name, dimension, size, expression)


def convert(value: float, source: Unit, target: Unit) -> float:
    """`value` in another unit of the same dimension."""
    if source.name == target.name:
        return value
    factor, offset = _conversion(source, target)
    return value * factor + offset


@lru_cache(maxsize=1024)
def _conversion(source: Unit, target: Unit) -> tuple[float, float]:
    registry = _registry()
    if source.expression in _TEMPERATURE_SCALES and target.expression in _TEMPERATURE_SCALES:
        zero, one = (registry.convert(n, source.expression, target.expression) for n in (0.0, 1.0))
        return one - zero, zero
    ratio = registry.Quantity(1.0) * registry(f"({source.expression}) / ({target.expression})")
    return ratio.m_as("dimensionless"), 0.0


_TEMPERATURE_SCALES = {expression for expression, _, _ in UNITS["temperature"].values()}


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
