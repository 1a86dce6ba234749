import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabsearch.table.words import END, terms, terms_of_each


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Adverse EVENTS", "the adverse event"),
        ("1,200.5", "1200.5"),
        ("0·05", "0,05"),
        ("Höhe", "hohe"),
        ("10mg", "10 mg"),
        ("tumor_stage", "tumor stage"),
    ],
)
def test_spellings_of_one_thing_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


def test_numbers_and_codes_stay_whole():
    assert terms("CD4 20.3 (p<0.001)") == ["cd4", "20.3", "p", "0.001"]


@given(st.lists(st.text(), min_size=1))
def test_many_texts_at_once_give_the_terms_of_each(texts):
    expected = [term for text in texts for term in [*terms(text), END]][:-1]
    assert terms_of_each(texts) == expected
