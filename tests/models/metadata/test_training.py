import json
from random import Random

import pytest
import torch
import typer
from typer.testing import CliRunner

from tabsearch.cli.train_metadata import train_metadata
from tabsearch.errors import NotFoundError, UnreadableError, UsageError
from tabsearch.models.metadata import Classifier
from tabsearch.models.metadata.training.comparison import compare
from tabsearch.models.metadata.training.ensemble import Metadata, find_metadata
from tabsearch.models.metadata.training.evaluate import evaluate
from tabsearch.models.metadata.training.examples import Example, roles_of
from tabsearch.table.layout import Role

PLACES = ["Harbour", "Old Town", "Riverside", "Hillcrest", "Eastgate", "Millbrook", "Northfield"]


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)


def record(n):
    """A title, a header of one or two rows, some data and a note."""
    rng, depth = Random(n), 1 + n % 2
    header = [["", "Loans", ""], ["District", "Print", "Digital"]][-depth:]
    body = [
        [place, f"{rng.uniform(1, 99):.1f}", f"{rng.uniform(1, 99):.1f}"]
        for place in rng.sample(PLACES, rng.randint(4, 7))
    ]
    cells = [[f"Table {n}. Loans by district"], *header, *body, ["Source: the city's own returns."]]
    return {
        "id": f"t{n}",
        "cells": cells,
        "merges": [[1, 1, 1, 2]] * (depth - 1),
        "header_rows": list(range(1, depth + 1)),
        "header_cols": [0],
        "title_rows": [0],
        "note_rows": [len(cells) - 1],
    }


def examples(numbers):
    return [Example.from_record("loans", record(n)) for n in numbers]


def write(folder, records, name="grids.jsonl"):
    (folder / name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return folder


def test_the_command_trains_weights_that_find_the_headers_of_unseen_tables(tmp_path):
    html = "<table><thead><tr><th>Arm<th>n<tbody><tr><td>Drug<td>9<tr><td>Placebo<td>8</table>"
    write(tmp_path, map(record, range(20)))
    write(tmp_path, [{"id": "h", "html": html}], "tables.jsonl")
    app = typer.Typer()
    app.command()(train_metadata)
    out = tmp_path / "mine.safetensors"
    result = CliRunner().invoke(app, [str(tmp_path), "--out", str(out), "--epochs", "1"])
    assert result.exit_code == 0, result.output
    outcomes = evaluate((Classifier(out), example) for example in examples(range(100, 110)))
    assert outcomes["loans"].header_rows == outcomes["loans"].header_cols == [True] * 10


def test_a_wrong_header_counts_as_wrong():
    mislabelled = Example.from_record(
        "loans", record(0) | {"header_rows": [1, 2], "header_cols": []}
    )
    outcomes = evaluate([(Classifier(), mislabelled)])["loans"]
    assert outcomes.header_rows == outcomes.header_cols == [False]


@pytest.mark.parametrize(
    ("records", "error", "message"),
    [
        ([record(0)], UsageError, "10 tables or more"),
        ([record(0), {"id": "x"}], UnreadableError, "line 2: the record has no 'cells'"),
        ([record(0) | {"header_rows": [99]}], UnreadableError, "line 1.*not there"),
        ([record(0) | {"cells": [[1, 2]]}], UnreadableError, "line 1: not a labelled table"),
    ],
)
def test_bad_training_data_is_refused_with_its_place(tmp_path, records, error, message):
    with pytest.raises(error, match=message):
        train_metadata([write(tmp_path, records)], out=tmp_path / "w")


def test_a_folder_without_labelled_tables_is_named(tmp_path):
    with pytest.raises(NotFoundError, match=tmp_path.name):
        train_metadata([tmp_path], out=tmp_path / "w")


def test_tables_of_one_article_share_a_fold():
    tables = [Example.from_record("s", record(n) | {"source": "Trials PMC42"}) for n in range(20)]
    assert len({example.fold(5) for example in tables}) == 1
    assert len({example.fold(5) for example in examples(range(20))}) > 1


def test_units_and_groups_are_derived_where_a_source_labels_only_headers():
    cells = [["Area", "a", "b"], ["", "percent", ""], ["Coast", "", ""], ["Harbour", "1", "2"]]
    example = Example.from_record("s", {"id": 1, "cells": cells, "header_rows": [0]})
    assert list(roles_of(example).values()) == [
        {Role.HEADER},
        {Role.UNITS},
        {Role.GROUP},
        {Role.DATA},
    ]


def test_two_metadata_rows_are_a_hierarchy_only_with_a_blank_cell():
    def judge(lines):
        return torch.ones(len(lines), dtype=torch.bool).numpy()

    flat, deep = (example.grid.select(range(1, 5)) for example in examples([0, 1]))
    found = find_metadata(judge, [flat, deep])
    assert found == [Metadata(True, True, False), Metadata(True, True, True)]
    assert [metadata.relational for metadata in found] == [True, False]


def test_every_variant_of_the_ensemble_learns_an_easy_collection():
    results = dict(compare(examples(range(60)), examples(range(100, 110)), Classifier()))
    assert len(results) == 10
    assert {"LSTM", "Bi-LSTM + Naive Bayes", "Bi-GRU", "CNN + Naive Bayes"} <= set(results)
    assert {method: scores for method, scores in results.items() if min(scores) < 0.9} == {}
