import pytest

from tabsearch.table import Grid, Table
from tabsearch.table.abbreviations import find_abbreviations

BOTH = {"OS": "overall survival", "CI": "confidence interval"}


@pytest.mark.parametrize(
    "note",
    [
        "OS, overall survival; CI, confidence interval.",
        "Abbreviations: OS = overall survival, CI = confidence interval",
        "OS: overall survival. CI: confidence interval",
        "OS overall survival, CI confidence interval",
        "We give the median overall survival (OS) with its confidence interval (CI).",
        "OS (overall survival) and CI (confidence interval)",
    ],
)
def test_a_note_defines_abbreviations_in_any_common_way(note):
    assert find_abbreviations(Table(Grid([]), notes=[note])) == BOTH


def test_captions_and_headers_define_them_too():
    grid = Grid.from_rows([["", "Confidence interval (CI)"], ["Quality of life (QoL)", "3"]])
    table = Table(grid, "Overall survival (OS) by arm", header_rows=1, header_cols=1)
    assert find_abbreviations(table) == {
        "OS": "Overall survival",
        "CI": "Confidence interval",
        "QoL": "Quality of life",
    }


@pytest.mark.parametrize(
    "note", ["Data, drawn at the start", "Values are mean (SD).", "USA, Canada and Mexico"]
)
def test_words_that_do_not_spell_the_letters_define_nothing(note):
    assert find_abbreviations(Table(Grid([]), notes=[note])) == {}
