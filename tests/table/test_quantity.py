import math
from dataclasses import asdict

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tabsearch.table.quantity import Quantity, parse_quantity


def parts(quantity):
    """The fields that differ from an empty quantity's."""
    empty = asdict(Quantity())
    found = {name: value for name, value in asdict(quantity).items() if value != empty[name]}
    found.pop("unit_class", None)
    return found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,234,567.5", {"value": 1234567.5}),
        ("12 345", {"value": 12345}),
        ("−0·25**", {"value": -0.25}),
        ("7 · 5", {"value": 7.5}),
        (".05", {"value": 0.05}),
        ("3,5", {"value": 3.5}),
        ("1.234,5", {"value": 1234.5}),
        ("2.5 × 10^−3", {"value": 0.0025}),
        ("2.5×10⁻³", {"value": 0.0025}),
        ("10^4", {"value": 10000}),
        ("3E−08", {"value": 3e-8}),
        ("4.25 bc", {"value": 4.25}),
        ("0.31 ns", {"value": 0.31}),
        ("12 patients", {"value": 12}),
        ("20.3 ± 4.1 months", {"value": 20.3, "spread": 4.1, "unit": "month"}),
        ("20.3 (SD 4.1)", {"value": 20.3, "spread": 4.1}),
        ("(±0.4)", {"spread": 0.4}),
        ("12 (3.4)", {"value": 12, "aside": 3.4}),
        ("0.8 (95% CI 0.6–1.1)", {"value": 0.8, "low": 0.6, "high": 1.1}),
        ("-2 (95%-CI: -5, -1)", {"value": -2, "low": -5, "high": -1}),
        ("-2 (-5--1)", {"value": -2, "low": -5, "high": -1}),
        ("1.4 (1.1, 1.9) 0.03", {"value": 1.4, "low": 1.1, "high": 1.9}),
        ("45 (30,60)", {"value": 45, "low": 30, "high": 60}),
        ("95% CI 1.2 to 3.4", {"low": 1.2, "high": 3.4}),
        ("−0.5, 0.25", {"low": -0.5, "high": 0.25}),
        ("5 mg-10 mg", {"low": 5, "high": 10, "unit": "mg"}),
        ("<0.001", {"high": 0.001, "exclusive": True}),
        ("≥65", {"low": 65}),
        ("75 years old and over", {"low": 75, "unit": "year"}),
        ("Under $5,000", {"high": 5000, "exclusive": True, "unit": "USD"}),
        ("26.9%", {"value": 26.9, "percent": 26.9, "unit": "percent"}),
        ("08 (12.5%)", {"value": 8, "percent": 12.5}),
        ("7 (26.9%)", {"value": 7, "percent": 26.9}),
        ("7/26 (26.9)", {"value": 7, "denominator": 26, "percent": 26.9}),
        ("73 (30%; 24 to 36)", {"value": 73, "percent": 30}),
        ("0.0 (0/12)", {"value": 0}),
        ("120/80 mm Hg", {"value": 120, "unit": "mmHg"}),
        ("£2.5 million", {"value": 2.5, "unit": "GBP", "scale": 1e6}),
        ("($1,200)", {"value": -1200, "unit": "USD"}),
        ("60 mL/min/1.73 m2", {"value": 60, "unit": "mL/minute/1.73m2"}),
        ("100 kg N ha^-1", {"value": 100, "unit": "kg/ha"}),
        ("5.2 × 10^9/L", {"value": 5.2e9, "unit": "1/L"}),
    ],
)
def test_a_notation_gives_all_its_parts(text, expected):
    assert parts(parse_quantity(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("", "n/a", "BRCA1", "2B", "007", "#3", "5-Fluorouracil", "1,4-dioxane", "95% CI"),
        *(
            "3 May",
            "12–13 Aug",
            "2001-09-11",
            "1/2/2010",
            "1990–1995",
            "2003/04",
            "815 BC",
            "1990s",
        ),
        *("[12]", "[3, 7–9]", "3, 7", "3–1", "12:30", "4th", "1477 Bonsdorffia", "1e999"),
        "60 kDa heat shock protein",
        "5 million to 2 billion",
        "5 mİllion",
    ],
)
def test_digits_alone_do_not_make_a_quantity(text):
    assert parse_quantity(text) is None


@st.composite
def printed_quantities(draw):
    """A text, whether its decimal mark is a comma, and the parts that it must give."""
    mark, group = draw(st.sampled_from([(".", ""), (".", ","), (",", "."), ("·", "\u2009")]))
    minus, decimals = draw(st.sampled_from("-−–")), draw(st.integers(1, 4))
    numbers = st.integers(-(10**9), 10**9).map(lambda whole: whole / 10**decimals)
    low, value, high = sorted(draw(st.lists(numbers, min_size=3, max_size=3)))
    total = draw(st.integers(1, 1500))
    count = draw(st.integers(0, total))
    share = round(100 * count / total, decimals)
    power = draw(st.integers(-30, 30))

    def show(number):
        marks = str.maketrans({".": mark, ",": group, "-": minus})
        return f"{number:,.{decimals}f}".translate(marks)

    to = draw(st.sampled_from(["–", " - ", " to "]))
    between = draw(st.sampled_from([to, ", ", "; "]))
    forms = [
        (show(value), {"value": value}),
        (f"{show(low)}{to}{show(high)}", {"low": low, "high": high}),
        (f"≤ {show(high)}", {"high": high}),
        (f">{show(low)}", {"low": low, "exclusive": True}),
        (f"{show(value)} ± {show(abs(low))}", {"value": value, "spread": abs(low)}),
        (f"{show(value)} × 10^{power}", {"value": float(f"{value:f}e{power}")}),
        (
            f"{show(value)} ({show(low)}{between}{show(high)})",
            {"value": value, "low": low, "high": high},
        ),
        (
            f"{count}/{total} ({show(share)}%)",
            {"value": count, "denominator": total, "percent": share},
        ),
    ]
    text, expected = draw(st.sampled_from(forms))
    units = {"": None, " weeks": "week", "mg": "mg", " °C": "°C", " µg kg−1": "µg/kg"}
    spelling = "" if "percent" in expected else draw(st.sampled_from(list(units)))
    expected |= {"unit": units[spelling]} if spelling else {}
    return text + spelling + draw(st.sampled_from(["", "*", " †"])), mark == ",", expected


@settings(derandomize=True, max_examples=400, deadline=None)
@given(printed_quantities())
def test_any_generated_quantity_parses_back(printed):
    text, decimal_comma, expected = printed
    assert parts(parse_quantity(text, decimal_comma)) == expected


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0123456789.,·-−±()[]/%<× ^eEmg$#²٣", max_size=16), st.booleans())
def test_any_text_gives_nothing_or_an_ordered_quantity(text, decimal_comma):
    quantity = parse_quantity(text, decimal_comma)
    if quantity and quantity.low is not None and quantity.high is not None:
        assert quantity.low <= quantity.high
    assert quantity != Quantity()


@given(st.lists(st.sampled_from(["1", "0", "250", "000", *",.'’ ·e-", "×10", "²"])), st.booleans())
@example(["1'000,250.5"], False)
@example(["1'000.250,5"], True)
def test_any_mix_of_digits_and_separators_is_a_finite_number_or_none(parts, decimal_comma):
    quantity = parse_quantity("".join(parts), decimal_comma)
    assert quantity is None or math.isfinite(quantity.value or 0)
