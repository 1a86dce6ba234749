"""Queries of each kind, on the example corpus."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabsearch import read_tables
from tabsearch.errors import NotFoundError, UsageError
from tabsearch.search.query import Query, find_column


def captions(hits):
    return [hit.caption for hit in hits]


def test_a_text_finds_its_table_and_the_cell_that_answers_it(example_index):
    hit = example_index.search("median overall survival with bevacizumab")[0]
    assert (hit.caption, hit.weak) == ("Table 2. Efficacy by treatment", False)
    assert str(hit.evidence.cells[0]) == "Bevacizumab › Overall survival › Median (months) = 20.3"
    assert hit.to_dict()["rows"][0]["cells"][:2] == ["Bevacizumab", "20.3"]


@pytest.mark.parametrize(
    ("text", "caption"),
    [
        ("jobless women", "Unemployment rate"),  # By meaning.
        ("CAPOX", "Outcomes by cohort"),  # Inside a nested table.
        ("two patients stopped", "Adverse events"),  # In a note.
        ("288400", "Harvest"),  # A number, written another way.
    ],
)
def test_a_text_reaches_every_part_of_a_table(example_index, text, caption):
    assert caption in example_index.search(text)[0].caption


def test_an_abbreviation_is_found_by_its_long_form(example_index):
    hit = example_index.search("docetaxel overall survival")[0]
    assert str(hit.evidence.cells[0]).endswith("Median OS (weeks) = 35")


def test_poor_hits_fill_k_and_are_marked_weak(example_index):
    hits = example_index.search("quasar redshift", k=5)
    assert [hit.weak for hit in hits] == [True] * 5
    assert len(example_index.search("quasar redshift", k=500)) == 13


def test_a_table_finds_its_kind_and_says_which_columns_match(example_index, examples):
    hits = example_index.search(table=examples / "example.html", k=2)
    assert sorted(caption[:7] for caption in captions(hits)) == ["Table 3", "Table 4"]
    for hit in hits:
        assert (hit.evidence.columns[0].query_column, hit.evidence.columns[0].column) == (0, 0)
        assert not hit.weak


def test_a_table_given_by_id_is_not_its_own_hit(example_index):
    own = example_index.search("adverse events of any grade")[0].id
    hits = example_index.search(table=own[:8], k=99)
    assert len(hits) == 12 and own not in [hit.id for hit in hits]
    assert "toxicity" in hits[0].caption


def test_a_column_finds_columns_of_its_kind(example_index, examples):
    hits = example_index.search(table=examples / "example.html", column="side effect", k=2)
    assert {hit.excerpt.column_path(hit.column) for hit in hits} == {
        ("Adverse event",),
        ("Toxicity",),
    }


def test_joinable_columns_rank_by_containment(example_index, examples):
    efficacy = f"{examples}/corpus/colorectal-trial.html#2"
    hits = example_index.search(table=efficacy, column=0, joinable=True)
    assert {(Path(hit.source).name, hit.score) for hit in hits} == {
        ("colorectal-trial.html", 1),
        ("formulary.csv", 1),
    }
    hits = example_index.search(table=examples / "example.html", column=0, joinable=True)
    assert [hit.score for hit in hits] == [0.5, 0.25]


def test_an_entity_shows_where_it_occurs_and_then_others_of_its_kind(example_index):
    own, *others = example_index.search(entity="BEVACIZUMAB", k=4)
    assert own.text == "Bevacizumab"
    places = {(Path(each.source).name, each.column) for each in own.evidence.occurrences}
    assert places == {("colorectal-trial.html", 0), ("formulary.csv", 0)}
    drugs = {"Cetuximab", "Irinotecan", "Fluorouracil", "Capecitabine", "Erlotinib"}
    assert len(drugs & {hit.text for hit in others}) == 3


def test_a_name_that_is_not_in_the_index_finds_its_kind(example_index):
    assert example_index.search(entity="maize")[0].text in {"Wheat", "Barley", "Oats", "Potatoes"}


def test_a_condition_converts_units_and_shows_the_cells_that_meet_it(example_index):
    (hit,) = example_index.search(where="overall survival > 1 year")
    assert [cell.text for cell in hit.evidence.cells] == ["20.3", "18.1", "15.2"]
    assert not hit.weak
    assert len(example_index.search(where="overall survival > 6 months")) == 2
    assert example_index.search(where="overall survival > 5 years") == []


def test_conditions_add_up_and_filter_any_query(example_index, examples):
    assert len(example_index.search("harvest", where="nausea > 5%")) == 2
    both = example_index.search(
        table=examples / "example.html", where=["nausea > 5%", "rash > 50%"]
    )
    assert ["toxicity" in caption for caption in captions(both)] == [True]


@pytest.mark.parametrize("pattern", ["*.csv", "{corpus}/*.csv"])
def test_a_source_pattern_filters_tables_and_entities(example_index, examples, pattern):
    source = pattern.format(corpus=examples / "corpus")
    assert len(example_index.search("survival", source=source)) == 2
    hits = example_index.search(entity="nausea", source=source)
    assert {Path(hit.source).suffix for hit in hits} == {".csv"}


def test_a_value_and_a_condition_are_found_in_the_last_row_of_a_long_table(index, tmp_path):
    rows = [f"site {n},{n % 50},common" for n in range(12_000)] + ["Ultima Thule,7777,common"]
    (tmp_path / "long.csv").write_text("Site,Depth (m),Kind\n" + "\n".join(rows))
    (tmp_path / "short.csv").write_text("Site,Kind\nShallows,common\nReef,rare")
    index.add([tmp_path / "long.csv", tmp_path / "short.csv"])
    for hits in (index.search("ultima thule"), index.search(where="depth > 7 km")):
        assert hits[0].to_dict()["rows"][0] == {
            "row": 12_001,
            "path": list(hits[0].excerpt.row_path(1)),
            "cells": ["Ultima Thule", "7777", "common"],
        }
    assert len(index.search("common")) == 2
    assert index.table(index.search("ultima")[0].id).grid.height == 12_002


def test_targets_are_the_hits_without_their_evidence(example_index):
    table = example_index.search("efficacy by treatment")[0].id
    for query, name in [
        (Query("survival"), lambda hit: hit.id),
        (Query(table=table), lambda hit: hit.id),
        (Query(table=table, column=1), lambda hit: f"{hit.id}#{hit.column}"),
        (Query(entity="nausea"), lambda hit: hit.text.casefold()),
    ]:
        assert example_index.targets(query) == [name(hit) for hit in example_index.run(query)]


@settings(max_examples=40)
@given(st.text(min_size=1).filter(str.strip) | st.sampled_from(["ratio: (95% CI", "the", "* OR +"]))
def test_no_text_is_taken_for_query_syntax(example_index, text):
    assert len(example_index.search(text, k=3)) == 3
    assert len(example_index.search(entity=text, k=3)) == 3


def test_a_header_wins_over_a_number_and_an_ambiguous_one_lists_the_choices(examples):
    table = read_tables(examples / "corpus/regional-statistics.html")[0]
    assert [find_column(table, name) for name in ("2023 > Men", "region", "3", 2)] == [4, 0, 3, 2]
    with pytest.raises(UsageError, match='1 "2022 › Women", 2 "2022 › Men"'):
        find_column(table, "2022")
    with pytest.raises(UsageError, match="no column"):
        find_column(table, 5)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"text": " "},
        {"text": "a", "entity": "b"},
        {"text": "a", "column": 0},
        {"text": "a", "k": 0},
        {"text": "\ud800"},
        {"where": "age > 3 blorps"},
    ],
)
def test_a_wrong_query_is_a_usage_error(example_index, arguments):
    with pytest.raises(UsageError):
        example_index.search(**arguments)


def test_searching_does_not_make_an_index(index):
    with pytest.raises(NotFoundError, match="tabsearch index"):
        index.search("anything")
    assert not index.settings.index.exists()
