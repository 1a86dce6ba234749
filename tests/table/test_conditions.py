from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabsearch.errors import UsageError
from tabsearch.table import Cell, Grid, Table
from tabsearch.table.conditions import parse_condition
from tabsearch.table.prefilter import quantity_terms


def table_of(*rows, **fields):
    fields = {"header_rows": 1, "header_cols": 1} | fields
    return Table(Grid.from_rows([list(row) for row in rows]), **fields)


def passes_prefilter(condition, table):
    terms = quantity_terms(table)
    return all(terms.intersection(group) for group in condition.term_groups())


def cells(text, table):
    condition = parse_condition(text)
    found = condition.cells(table)
    assert not found or passes_prefilter(condition, table)
    return found


def holds(condition, row, text, column="Placebo"):
    return (1, 1) in cells(condition, table_of(["", column], [row, text]))


@pytest.mark.parametrize(
    ("condition", "row", "text", "expected"),
    [
        ("overall survival > 1 year", "Overall survival (months)", "20.3", True),
        ("overall survival > 1 year", "Overall survival (months)", "12", False),
        ("overall survival >= 1 year", "Overall survival (months)", "12", True),
        ("overall survival > 1 year", "Overall survival", "20.3", False),
        ("overall survival > 20", "Overall survival (months)", "20.3", True),
        ("dose = 5 mg", "Dose", "0.005 g", True),
        ("dose = 5 mg", "Dose", "5 mL", False),
        ("dose = 2,5 MG", "Dose", "2.5 mg", True),
        ("temperature > 100 °F", "Temperature (°C)", "38.5", True),
        ("glucose between 0.9 and 1.1 g/L", "Glucose, mg/dL", "100", True),
        ("stay between 36 hours and 2 days", "Stay (days)", "1.5", True),
        ("sales between 1 and 2 billion dollars", "Sales (mil. dol.)", "1,500", True),
        ("sales > $2 billion", "Sales (mil. dol.)", "1,500", False),
        ("platelets < 200", "Platelets (10^9/L)", "150", True),
        ("platelets < 200 × 10^3/µL", "Platelets (10^9/L)", "150", True),
        ("change < −1", "Change", "-1.5", True),
        ("nausea > 10%", "Nausea", "7 (26.9%)", True),
        ("nausea > 10%", "Nausea", "17 (6.9%)", False),
        ("nausea > 10", "Nausea", "17 (6.9%)", True),
        ("nausea > 10%", "Nausea, n/N", "7/26", True),
        ("nausea > 10%", "Nausea (n/%)", "2/5", False),
        ("age between 50 and 65", "Age", "64 ± 12", True),
        ("age > 70", "Age", "64 (40–85)", False),
        ("age >= 18", "Age", "18–65", True),
        ("age > 50", "Age", "18–65", False),
        ("age > 65", "Age", ">65", True),
        ("age > 65", "Age", "≥65", False),
        ("age between 0 and 5", "Age", "<5", True),
        ("age < 5", "Age", "±2", False),
    ],
)
def test_a_condition_compares_values_in_its_own_unit(condition, row, text, expected):
    assert holds(condition, row, text) is expected


@pytest.mark.parametrize(
    ("attribute", "row", "column", "expected"),
    [
        ("age", "Age at diagnosis", "Placebo", True),
        ("diagnosis", "Age at diagnosis", "Placebo", False),
        ("age", "Age > 65, n (%)", "Placebo", False),
        ("age > 65", "Age > 65, n (%)", "Placebo", True),
        ("age", "Age (years)", "n", False),
        ("age", "Age", "p value", False),
        ("age p value", "Age", "P", True),
        ("age", "Age", "SD", False),
        ("age", "Age", "Two-way ANOVA", False),
        ("age", "Age", "95% CI", False),
        ("age", "Age", "OR (95% CI)", False),
        ("OR", "Age", "Odds ratio", True),
        ("age", "Age-adjusted rate", "Placebo", False),
        ("weight", "Weight loss", "Placebo", False),
        ("weight", "Weight", "Change from baseline", False),
        ("weight change", "Weight", "Change from baseline", True),
        ("overall survival", "Progression-free survival", "Overall", False),
        ("bevacizumab overall survival", "Bevacizumab", "Overall survival", True),
        ("total cholesterol", "LDL cholesterol", "Total", False),
        ("dose", "Score", "High dose (n = 20)", False),
        ("dose", "Weight (kg)", "High dose", False),
        ("creatinine", "Men", "Albumin (mg/g creatinine)", False),
        ("protein", "High protein diet", "Placebo", False),
        ("temperature", "Mean daily maximum temperature", "Placebo", True),
        ("diabetes", "Diabetes mellitus", "Placebo", True),
        ("children", "Children", "Placebo", True),
    ],
)
def test_a_cell_matches_only_if_it_is_a_value_of_the_attribute(attribute, row, column, expected):
    assert holds(f"{attribute} > 1", row, "12", column) is expected


def test_the_rows_under_an_attribute_may_be_its_levels_or_its_absence():
    rows = [["Age", ""], ["18–29", "60"], ["Nausea", ""], ["Yes", "20%"], ["No", "80%"]]
    table = table_of(["", "Placebo"], *rows, group_rows=[1, 3])
    assert cells("age > 50", table) == []
    assert cells("nausea > 10%", table) == [(4, 1)]


def test_a_count_beside_means_is_the_sample_size():
    table = table_of(["", "n", "Mean"], ["Age", "120", "54"])
    assert cells("age > 50", table) == [(1, 2)]


def test_a_matrix_of_correlations_holds_no_values_of_its_variables():
    table = table_of(["", "Age"], ["Weight", "0.25"], caption="Correlations between traits")
    assert cells("age < 1", table) == []


def test_an_abbreviation_is_found_by_either_form():
    notes = ["OS, overall survival"]
    table = table_of(["", "A"], ["OS", "14 months"], ["Overall survival", "2 years"], notes=notes)
    assert cells("overall survival > 1 year", table) == [(1, 1), (2, 1)]
    assert cells("OS > 1 year", table) == [(1, 1), (2, 1)]


def test_one_word_of_a_long_name_does_not_find_its_abbreviation():
    notes = ["DASH, Dietary Approaches to Stop Hypertension"]
    assert cells("hypertension > 5", table_of(["", "DASH"], ["Fruit", "12"], notes=notes)) == []


def test_row_headers_are_values_of_their_own_column():
    table = table_of(["Dose (mg)", "Response"], ["5", "10"], ["10", "5"])
    assert cells("dose = 5 mg", table) == [(1, 0)]


def test_a_match_in_a_nested_table_is_reported_at_the_cell_that_holds_it():
    inner = table_of(["Median", "Maximum"], ["14 months", "3 years"], header_cols=0)
    grid = Grid.from_rows([["", "Survival"], ["Arm A", ""]], [Cell(1, 1, "", nested=(inner,))])
    table = Table(grid, header_rows=1, header_cols=1)
    assert cells("median survival > 1 year", table) == [(1, 1)]
    assert cells("median survival > 2 years", table) == []


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("age over 60 years old", "age > 60 years"),
        ("Age At Least 18", "age >= 18"),
        ("age => 65", "age ≥ 65"),
        ("area under the curve less than 0.7", "area under the curve < 0.7"),
        ("revenue > $5m", "revenue > 5 million dollars"),
        ("population under 10k", "population < 10,000"),
        ("n > 100 patients", "n > 100"),
        ("temperature > 38 C", "temperature > 38 °C"),
    ],
)
def test_a_condition_may_be_written_as_it_is_spoken(spoken, written):
    assert replace(parse_condition(spoken), text=written) == parse_condition(written)


def test_m_is_a_million_only_of_money():
    assert parse_condition("depth > 5m").unit.name == "m"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age", "needs an attribute"),
        ("> 5", "needs an attribute"),
        ("the > 5", "attribute of 1 to 12 words"),
        ("age != 5", "needs an attribute"),
        ("age > old", "not one number"),
        ("age > 5-10", "not one number"),
        ("age > 1e999", "not one number"),
        ("age > 5 fortnights", "'fortnights' is not a known unit"),
        ("age between 65 and 50", "smaller number comes first"),
        ("age between 5 kg and 6 years", "kg does not convert to year"),
        ("50 < age < 65", "written with between"),
        ("age > 5 and dose < 3", "condition of its own"),
        ("age over 18 and under 65", "condition of its own"),
        ("age" * 100 + " > 5", "longer than 200"),
    ],
)
def test_a_malformed_condition_gets_its_cause_and_an_example(text, cause):
    with pytest.raises(UsageError, match=f"{cause}.*overall survival > 1 year"):
        parse_condition(text)


@pytest.mark.parametrize(
    "text",
    [
        *("age > 60", "age < 45 years", "age between 20 and 40", "age < 0.5"),
        *("age > 50 kg", "age > 10%", "weight > 50", "placebo weight > 50"),
    ],
)
def test_the_prefilter_stops_other_values_units_and_attributes(text):
    table = table_of(["", "Placebo", "p"], ["Age (years)", "54", "0.3"])
    assert not passes_prefilter(parse_condition(text), table)


UNIT_FAMILIES = [
    ("", "%", "months", "years", "h"),
    ("", "°C", "°F", "K"),
    ("mg/dL", "g/L", "µg/mL", "lb/gallon"),
    ("", "million", "thousand dollars", "dollars"),
]
numbers = st.builds("{}e{}".format, st.integers(-120, 120), st.sampled_from([-15, -1, 0, 0, 14]))


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.data(), st.sampled_from(UNIT_FAMILIES), st.lists(numbers, min_size=2, max_size=2))
def test_the_prefilter_never_loses_a_match(data, units, pair):
    def pick(*choices):
        return data.draw(st.sampled_from(choices))

    low, high = sorted(pair, key=float)
    forms = [low, f"{low} to {high}", f"<{high}", f"≥{low}", f"{high} ± 2", f"3 ({high}%)", "3/4"]
    row = f"{pick('OS', 'Overall survival', 'Survival, n')} ({pick(*units)})"
    table = table_of(
        ["", pick("Arm", "p", "SD", "Wilcoxon", "None")],
        [row, pick(*forms)],
        notes=["OS, overall survival"],
    )
    comparison = pick(f"> {low}", f"<= {high}", f"= {low}", f"between {low} and {high}")
    attribute = pick("survival", "overall survival", "OS") + pick(
        "", "", " p", " arm", " wilcoxon", " none"
    )
    condition = parse_condition(f"{attribute} {comparison} {pick(*units)}")
    assert not condition.cells(table) or passes_prefilter(condition, table)


def test_terms_are_short_and_free_of_spaces():
    table = table_of(["", "A"], ["𠮷" * 80 + " long word (mg/kg/day)", "-5"])
    terms = quantity_terms(table)
    assert terms
    assert all(len(term.encode()) < 100 and term.split() == [term] for term in terms)
