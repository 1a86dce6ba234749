import subprocess
import sys

import pytest

from tabsearch.table.unit_names import UNITS
from tabsearch.table.units import convert, parse_unit


@pytest.mark.parametrize(
    ("text", "name", "unit_class"),
    [
        ("%", "percent", "stats"),
        ("Metres", "m", "length"),
        ("lbs", "lb", "weight"),
        ("ml", "mL", "capacity"),
        ("cm³", "cm3", "capacity"),
        ("yrs", "year", "time"),
        ("℃", "°C", "temperature"),
        ("mm Hg", "mmHg", "pressure"),
        ("mM", "mM", "other"),
        ("μmol·l⁻¹", "µmol/L", "other"),
        ("mg/100 g", "mg/100g", "other"),
        ("g plant^-1", "g/plant", "other"),
        ("beats per min", "1/minute", "other"),
        ("sq mi", "mile2", "other"),
    ],
)
def test_a_unit_has_one_name_and_a_class(text, name, unit_class):
    unit = parse_unit(text)
    assert (unit.name, unit.unit_class) == (name, unit_class)
    assert parse_unit(name) == unit


@pytest.mark.parametrize("text", ["", "Mg", "HR", "n/N", "yes/no", "mg in", "plant", "mg/0 g"])
def test_other_words_are_not_units(text):
    assert parse_unit(text) is None


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (18, "months", "years", 1.5),
        (212, "°F", "°C", 100),
        (100, "mg/dL", "g/L", 1),
        (1, "mM", "µmol/L", 1000),
        (5, "mg/100 g", "mg/kg", 50),
        (60, "bpm", "beats/min", 60),
        (9, "°F/min", "°C/min", 5),
    ],
)
def test_units_of_one_dimension_convert(value, source, target, expected):
    source, target = parse_unit(source), parse_unit(target)
    assert source.dimension == target.dimension
    assert convert(value, source, target) == pytest.approx(expected)


@pytest.mark.parametrize("dimension", sorted(set(UNITS) - {"temperature"}))
def test_each_rough_size_agrees_with_pint(dimension):
    first, *others = units = [parse_unit(name) for name in UNITS[dimension]]
    assert [unit.name for unit in units] == list(UNITS[dimension])
    for unit in others:
        assert convert(1, unit, first) == pytest.approx(unit.size / first.size, rel=0.001)


def test_indexing_and_clear_comparisons_do_not_import_pint():
    script = """
import sys
from tabsearch.table import Grid, Table
from tabsearch.table.conditions import parse_condition
from tabsearch.table.prefilter import quantity_terms
table = Table(Grid.from_rows([["Dose (mg/kg)"], ["5"]]), header_rows=1)
assert quantity_terms(table) and parse_condition("dose < 1 g/kg").cells(table)
sys.exit("pint" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
