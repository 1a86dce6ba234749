"""What a header says about the numbers that it labels: their unit, and what kind they are."""

from __future__ import annotations

import re
from functools import lru_cache, reduce
from typing import NamedTuple

from tabsearch.table.quantity import parse_quantity
from tabsearch.table.units import (
    MAGNITUDES,
    PERCENT,
    Unit,
    magnitude,
    parse_unit,
    plain_signs,
    starts_with_other_word,
)
from tabsearch.table.years import is_year

MAX_LABEL_LENGTH = 300


class Label(NamedTuple):
    unit: Unit | None = None
    scale: float = 1.0
    counts: bool = False  # "n", "No. (%)"
    tests: bool = False  # "p", "OR (95% CI)": a number about the attribute, not a value of it.
    has_spread: bool = False  # "mean (SD)"
    is_spread: bool = False  # "SD"
    is_level: bool = False  # "<65", "Age > 65", "10 mg": one level of an attribute.
    group_size: float | None = None  # "Placebo (n = 120)"
    percent_first: bool = False  # "% (n)"

    @property
    def is_physical(self) -> bool:
        return self.unit not in (None, PERCENT)


NOTHING = Label()

_CONFIDENCE = re.compile(r"\b(?:9[059]|80) ?% ?(?=[-(]?(?:[CUP][IL]|CrI|IC|[Cc]on|[Cc]red|HP))")
_GROUP_SIZE = re.compile(r"\b[nN] ?= ?(\d[\d,]{0,11})")
_COUNTS = re.compile(
    r"(?:^|[(\[,;:] ?|\b(?:total|or|and) )(?:n|no\.|num|number|counts?|freq\.?|frequency)"
    r"(?: ?/ ?(?:n|total(?: no\.)?))? ?(?:$|[(\[)\],;%*]|of |with )|\b(?:n|no\.?) ?[(\[,/] ?%"
    r"|^(?:no of|#|sample size|(?:cases|events|patients|subjects|participants)$)|\(n\)",
    re.IGNORECASE,
)
_PERCENT_FIRST = re.compile(r"(?<!\d)% ?[(\[] ?(?:n|no\.?)(?:/n)?[)\]]", re.IGNORECASE)
_EITHER = re.compile(r"\bor\b|[/;]|\b[nN] ?\(%")
_AVERAGE = re.compile(r"\b(?:mean|median|average)\b|±", re.IGNORECASE)
_TESTS = re.compile(
    r"\b(?:(?i:[pqtfz][- ]{0,2}(?:val|test|stat|score$|ratio)|relative risk|effect size|cohen"
    r"|(?:odds|hazard|risk|rate|prevalence|likelihood) ratio|chi(?:\b|2|sq)|χ|wald\b"
    r"|coefficient$|correlation|m?anc?ova|wilcoxon|whitney|kruskal|log[- ]rank|heritability)"
    r"|(?:[aAcC]?(?:OR|HR|RR|PR)|IRR|SMD|FDR|ICC|AUC|VIF)s?\b(?! ?[(,] ?b))"
)
_STARTS_AS_TEST = re.compile(
    r"(?i:(?!group)(?:\w+\.? )?p\b(?![+/]|\. [a-z]|-\w{5}| ?\([mµg%])|sig(?:\b|nif)|coef"
    r"|(?:test )?statistics?$|(?:beta|β|df|d\.f\.|[rxih] ?\^?2|rho|ρ|η|estimate$)(?![\w-]| \d))"
    r"|[tFZzrUBbd](?: ?\([\dSdp9].*|[ *]*)$|r |[pP]\d+-\d+$"
)
_SPREAD_NAME = r"\b(?:S\.?[DE]\.?M?|sd|se|(?i:st(?:andar)?d?\.? ?(?:dev|err)\w*))\b"
_HAS_SPREAD = re.compile(rf"{_SPREAD_NAME}|±")
_IS_SPREAD = re.compile(
    rf"[±( ]*(?:{_SPREAD_NAME}|C\.?V|[Vv]ariance|C\.?I|(?i:confidence int\w*))[.) ]*(?:\(.*)?"
).fullmatch
_LEVEL = re.compile(
    r"[<>≤≥]=? ?[-$]?\.?\d|\b(?:over|under|above|below|than|aged) \d|\d\+(?!\w)"
    r"|[a-z] \d+ ?(?:-|to) ?\d+ ?(?:y|mo)"
)
_AMOUNT = re.compile(r"\d ?(?:[mµk]?g|mcg|IU|m[lL]|Gy)\b")

_PIECES = re.compile(r"[()\[\]{};]|,(?!\d{3})|: | - | in (?=\S)")
_SUMMARY_WORDS = re.compile(r"\b(?:mean|median|average|SD|SEM?|IQR)\b|±|\+/-|^ ?in ", re.IGNORECASE)
_SCALE = re.compile(
    rf"(?P<money>[$€£]?) ?(?:(?P<word>{'|'.join(MAGNITUDES)}|mil|bil|thous)s?\b\.?"
    r"|(?<=[$€£])(?P<short>k|mn?|bn?)\b"
    r"|(?:[×x] ?)?(?P<zeros>1?[,']?000(?:,000)*)s?(?![\d,-]| ?[mµ]?[gl]\b| to )"
    r"|(?:[×x*] ?10 ?\^?|10\^|10(?=\d\d?/))(?P<power>-?\d\d?)(?!\d))(?: of)? ?(?P<rest>.*)",
    re.IGNORECASE | re.ASCII,
)
_SAYS_PERCENT = re.compile(r"^(?:%|per ?cent(?:age)?s?\b)|(?<![\d ]) ?%$|\bpercent(?:age)?$", re.I)
# What follows the unit in "mg/g dry weight" and "g DW".
_BASIS = re.compile(r"(/\S*[^\W\d]|-[1-3]|^m?g(?= [DF])) (?!per )[^\W\d][^/\d]*$")
_LOGARITHM = re.compile(r"\b(?:[Ll]og|ln)(?:10|2|\b)")
_RATIO_UNIT = re.compile(r"[a-zµ]\w*/")
_SURE_UNITS = frozenset({"kg", "mg", "cm", "mm", "mmHg", "°C", "km2", "m2"})
# Alone, these name a date, a statistic, an element or a column of a league table.
_NOT_ALONE = re.compile(
    r"(?i:(?:year|month|mon|week|day|hour|second|min|bar|mole|degree)\b|\w\w?\W*$)"
    r"|[A-Z]\w?/[A-Z]|[A-Z]\d|.*\d{3}(?![\d,]|$| [a-z]{4})"
)
_LIST_OF_LETTERS = re.compile(r"\b[a-zA-Z] ?[;:,] ?[a-zA-Z] ?[;:,]|[A-Z]{2}, [A-Z]{2}, |\(y, ?n\)")
_NEEDED_CONTEXT = {
    symbol: re.compile(context, re.IGNORECASE)
    for symbol, context in {
        "N": "force|strength|load|hardness|firmness",
        "K": "^t|temp",
        "J": "energy|work",
        "t-1": "cost|price",
        "U": "dose|insulin|activity",
        "V": "volt|potential",
        "W": "power|load|watt",
        "s": r"time|duration|latency|\W\(s\)|, s\b|^\(s",
    }.items()
}


@lru_cache(maxsize=16384)
def read_label(text: str) -> Label:
    if len(text) > MAX_LABEL_LENGTH:
        return NOTHING
    text = plain_signs(text)
    text = _CONFIDENCE.sub("", text) if "%" in text else text
    quantity = parse_quantity(text)
    if quantity and not _SCALE.fullmatch(text.strip("()")):
        # "12 months" and "2010" say when a thing was measured, rather than how large it was.
        is_time = quantity.unit_class == "time" or is_year(text) is not None
        is_when = is_time and quantity.value is not None
        return Label(is_level=not is_when, group_size=_group_size(text))
    unit, scale = _find_unit(text)
    if unit and _LOGARITHM.search(text):
        unit = None
    is_physical = unit not in (None, PERCENT)
    has_spread = _HAS_SPREAD.search(text) is not None
    if unit == PERCENT and has_spread and _EITHER.search(text):
        unit = None  # "Mean (SD) or n (%)" leaves it to each row.
    percent_first = unit == PERCENT and _PERCENT_FIRST.search(text) is not None
    label = Label(
        unit,
        scale,
        counts=not (is_physical or percent_first) and _is_count(text),
        tests=not is_physical and bool(_STARTS_AS_TEST.match(text) or _TESTS.search(text)),
        has_spread=has_spread,
        is_spread=_IS_SPREAD(text) is not None,
        is_level=bool(_LEVEL.search(text) or (not is_physical and _AMOUNT.search(text))),
        group_size=_group_size(text),
        percent_first=percent_first,
    )
    return NOTHING if label == NOTHING else label


@lru_cache(maxsize=4096)
def read_path(path: tuple[str, ...]) -> Label:
    """What a path of headers says."""
    return reduce(_nested, map(read_label, path), NOTHING)


def _nested(outer: Label, inner: Label) -> Label:
    """An inner header overrules an outer one."""
    if outer is NOTHING:
        return inner
    # In "Time (h) › 24" the hours are those of the header 24, and not of the cells under it.
    keeps_unit = not (inner.is_level or inner.counts or inner.tests) or outer.unit == PERCENT
    measured = outer if keeps_unit and not (inner.unit or inner.tests) else inner
    has_own_kind = bool(inner.unit or inner.counts or inner.tests or inner.has_spread)
    kind = inner if has_own_kind else outer
    return Label(
        measured.unit,
        inner.scale if inner.scale != 1 or inner.unit or inner.tests else outer.scale,
        kind.counts,
        kind.tests,
        kind.has_spread,
        inner.is_spread,
        inner.is_level or outer.is_level,
        inner.group_size or outer.group_size,
        kind.percent_first,
    )


def _is_count(text: str) -> bool:
    """False for "Mean number of visits", while "n (%) or mean (SD)" may be."""
    return bool(_COUNTS.search(text)) and ("%" in text or not _AVERAGE.search(text))


def _group_size(text: str) -> float | None:
    size = _GROUP_SIZE.search(text) if "=" in text else None
    return float(size[1].replace(",", "")) if size else None


def _find_unit(text: str) -> tuple[Unit | None, float]:
    """The unit of "Age (years)", "Weight, kg", "Length in cm" or "Sales (mil. dol.)"."""
    name, *pieces = map(str.strip, _PIECES.split(text))
    found = [_read_piece(piece) for piece in pieces if piece and _may_be_unit(piece, text)]
    before, _, last = name.rpartition(" ")
    if "%" in name or name.endswith(("ercent", "ercentage")) or not _is_other_name(name):
        found.append(_read_piece(name))
    if before[-1:].isalpha() and (_RATIO_UNIT.match(last) or last in _SURE_UNITS):
        found.append((parse_unit(last), 1.0))
    if len(found) < 2:
        return found[0] if found else (None, 1.0)
    # In "Age, years (%)" and "Weight (kg), n (%)" the percent sign is about other numbers.
    found.sort(key=lambda pair: (pair[0] is None, pair[0] == PERCENT))
    scale = next((scale for _, scale in found if scale != 1), 1.0)
    return found[0][0], scale


def _is_other_name(name: str) -> bool:
    return starts_with_other_word(name) or _NOT_ALONE.match(name) is not None


def _may_be_unit(piece: str, text: str) -> bool:
    """Short symbols have other meanings: (N), (min, max), "Author(s)", (x; y; z)."""
    if piece in _NEEDED_CONTEXT:
        return _NEEDED_CONTEXT[piece].search(text) is not None
    if len(piece) > 2 or piece == "%":
        return not (piece.lower().startswith("min") and "max" in text.lower())
    return not text.startswith(f"({piece}) ") and not _LIST_OF_LETTERS.search(text)


@lru_cache(maxsize=8192)
def _read_piece(piece: str) -> tuple[Unit | None, float]:
    piece = _SUMMARY_WORDS.sub("", piece).strip(" *†‡")
    if _SAYS_PERCENT.search(piece):
        return PERCENT, 1.0
    scaled = _SCALE.fullmatch(piece)
    if not scaled:
        return (None if piece == "M" else parse_unit(_BASIS.sub(r"\1", piece))), 1.0
    if word := scaled["word"] or scaled["short"]:
        scale = magnitude(word)
    else:
        scale = 10.0 ** int(scaled["power"] or scaled["zeros"].count("0"))
    return parse_unit(scaled["money"] or scaled["rest"]), scale
