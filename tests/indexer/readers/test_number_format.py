import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabsearch.indexer.readers.number_format import formatter


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("General", 5120, "5120"),
        ("General", 0.1 + 0.2, "0.3"),
        ("General", 0.00002, "0.00002"),
        ("General", 12345678.91, "12345678.91"),
        ("0.00", 2.675, "2.68"),
        ("0.0", -0.04, "0.0"),
        ("00000", 42, "00042"),
        ("0.0%", 0.916, "91.6%"),
        ("#,##0", 1234567.8, "1,234,568"),
        ("#,##0.0,", 11649, "11.6"),
        ("#\\ ##0,", 1311400, "1 311"),
        ("000-00-0000", 12345678, "012-34-5678"),
        ('"£"#,##0.00', -1234.5, "-£1,234.50"),
        ("#,##0.00 [$€-407]", 5, "5.00 €"),
        ("#,##0_);(#,##0)", -1234, "(1,234)"),
        ("0.0;[Red]0.0", -1.5, "-1.5"),
        ('_-* #,##0_-;\\-* #,##0_-;_-* "-"??_-;_-@_-', 0, "-"),
        ("[=0]\\—;[<0.05]\\<0.\\1;#,##0.0", 0.004, "<0.1"),
        ("[=0]\\—;[<0.05]\\<0.\\1;#,##0.0", 7, "7.0"),
        ('0.0 "mg"', 2, "2.0 mg"),
        ("0.00E+00", 0.00012345, "1.23E-04"),
        ("0.0E+00", 9.99, "1.0E+01"),
        ("# ?/?", 2.5, "2 1/2"),
        ("yyyy\\-mm\\-dd", 45016, "2023-03-31"),
        ("[$-809]dddd d mmmm yy", 45016, "Friday 31 March 23"),
        ("h:mm AM/PM", 0.75, "6:00 PM"),
        ("[h]:mm:ss", 1.5, "36:00:00"),
        ("mm:ss.0", 62.5 / 86400, "01:02.5"),
    ],
)
def test_a_number_shows_as_in_a_spreadsheet(code, value, shown):
    assert formatter(code)(float(value)).strip() == shown


def test_dates_may_count_from_1904():
    assert formatter("yyyy-mm-dd", from_1904=True)(43554.0) == "2023-03-31"


@settings(max_examples=200)
@given(st.floats(-1e8, 1e8), st.integers(1, 4))
def test_a_shown_number_is_the_stored_one_rounded(value, places):
    shown = formatter("#,##0." + "0" * places)(value)
    assert float(shown.replace(",", "")) == pytest.approx(value, abs=0.51 * 10**-places)


@settings(max_examples=500)
@given(st.text('0#?.,%;/E+-"\\[]<=1 ymdhs@_*', max_size=10), st.floats())
def test_no_code_makes_a_workbook_unreadable(code, value):
    assert isinstance(formatter(code)(value), str)
