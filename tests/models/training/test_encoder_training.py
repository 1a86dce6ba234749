import json
from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from tabsearch.cli.app import app
from tabsearch.errors import ModelError, UnreadableError, UsageError
from tabsearch.models.tabbin import Encoder
from tabsearch.models.tabbin.vectors import unit
from tabsearch.models.training.corpus import Corpus, origin, read_sentences
from tabsearch.models.training.folding import fold
from tabsearch.models.training.kinds import fit_kinds
from tabsearch.models.training.plan import Plan
from tabsearch.models.training.trainer import Trainer
from tabsearch.table import Cell, Grid, Table
from tabsearch.table.export import to_html

PLAN = Plan(masking_batch=16, column_batch=10, text_batch=8, validation_share=0.2)


@pytest.fixture
def trainer(invented_tables, tiny_config):
    def make(device="cpu", **plan):
        return Trainer([Corpus(invented_tables)], tiny_config, replace(PLAN, **plan), device)

    return make


@pytest.mark.parametrize(
    ("plan", "losses"),
    [
        ({"masking_steps": 60, "steps": 0, "masking_rate": 1e-2}, ["masked tokens", "cell cloze"]),
        (
            {"masking_steps": 0, "steps": 30, "column_rate": 1e-2, "text_rate": 1e-2},
            ["columns", "texts"],
        ),
    ],
)
def test_each_stage_lowers_its_losses_on_unseen_tables(trainer, plan, losses, device):
    run = trainer(device, **plan)
    before = run.validate()
    list(run.run())
    after = run.validate()
    for name in losses:
        assert after[name] < 0.95 * before[name], name


def test_a_resumed_run_equals_an_unbroken_one(trainer, tmp_path):
    unbroken, stopped, resumed = (trainer(masking_steps=4, steps=4) for _ in range(3))
    list(unbroken.run())
    list(islice(stopped.run(), 5))
    stopped.save_checkpoint(tmp_path)
    resumed.resume(tmp_path)
    assert len(list(resumed.run())) == 3
    wanted = unbroken.models.additions()
    assert all(torch.equal(w, wanted[name]) for name, w in resumed.models.additions().items())
    assert not all(torch.equal(w, wanted[name]) for name, w in stopped.models.additions().items())
    with pytest.raises(UsageError, match="differs in: seed"):
        trainer(masking_steps=4, steps=4, seed=1).resume(tmp_path)
    with pytest.raises(ModelError, match="Cannot resume"):
        resumed.resume(tmp_path / "elsewhere")


def test_a_checkpoint_from_any_device_resumes_on_the_cpu(trainer, tmp_path, device):
    stopped, resumed = (trainer(each, masking_steps=1, steps=3) for each in (device, "cpu"))
    list(islice(stopped.run(), 3))
    stopped.save_checkpoint(tmp_path)
    resumed.resume(tmp_path)
    assert resumed.validate() == pytest.approx(stopped.validate(), rel=0.05)
    assert len(list(resumed.run())) == 1


def test_the_command_trains_the_papers_preset_into_a_model_that_encodes(
    invented_tables, tiny_config, tmp_path, monkeypatch
):
    monkeypatch.setenv("TABSEARCH_CACHE", str(tmp_path / "cache"))
    for table in invented_tables[:12]:
        (tmp_path / f"{table.id}.html").write_text(to_html(table))
    model = tmp_path / "model"
    options = f"--preset paper --masking-steps 4 --steps 2 --without types -o {model}".split()
    command = ["train", "encoder", str(tmp_path), "--backbone", tiny_config.backbone, *options]
    done = CliRunner().invoke(app, command, catch_exceptions=False)
    assert [json.loads(line)["step"] for line in done.stdout.splitlines()] == [0, 4, 6]

    onnx, in_torch = Encoder(model), Encoder(model, device="cpu")
    assert (onnx.config.rank, onnx.config.without) == (0, ["types"])
    [ours], [theirs] = (encoder.encode_tables(invented_tables[:1]) for encoder in (onnx, in_torch))
    assert ours.table.shape == onnx.encode_texts(["fruit"])[0].shape == (onnx.dimensions["tables"],)
    assert ours.columns.shape == (3, onnx.dimensions["columns"])
    assert ours.table @ theirs.table > 0.99
    with pytest.raises(UsageError, match="is not empty"):
        CliRunner().invoke(app, command, catch_exceptions=False)


def test_too_few_tables_are_refused(invented_tables, tiny_config):
    with pytest.raises(UsageError, match="at least two tables"):
        Trainer([Corpus(invented_tables[:1])], tiny_config, PLAN)


def test_no_origin_is_on_both_sides_of_the_split(invented_tables):
    kept, held = Corpus(invented_tables).split(0.2)
    assert (len(kept.tables), len(held.tables)) == (48, 12)
    assert not set(map(origin, kept.tables)) & set(map(origin, held.tables))


def test_a_bad_line_of_pairs_is_named(tmp_path):
    (tmp_path / "pairs.jsonl").write_text('{"text": "a", "table": "1"}\n\n{"text": "b"}\n')
    with pytest.raises(UnreadableError, match="line 3: table: Field required"):
        read_sentences([tmp_path / "pairs.jsonl"])


def test_kinds_are_learnt_apart_from_subjects(make_table):
    rng = Random(0)

    def table(subject, kind, number):
        words = [f"kind{kind}x{n}" for n in rng.sample(range(12), 3)]
        words += [f"subject{subject}x{n}" for n in range(6)]
        return make_table([["a"], ["b"]], caption=" ".join(words), title=f"article {number}")

    tables = [table(n % 8, kind, n) for n in range(80) for kind in rng.sample(range(5), 3)]
    model = fit_kinds([Corpus(tables)], steps=10, seed=0)
    query, kind, subject = unit(model.vectors([table(0, 0, 0), table(1, 0, 0), table(0, 1, 0)]))
    assert query @ kind > query @ subject + 0.2
    assert not np.any(fit_kinds([Corpus(tables[:9])], steps=10, seed=0).vectors(tables))


def test_columns_under_one_heading_fold_into_nested_tables():
    rows = [["", "", "", "p"], ["", "n", "%", ""], ["Rash", "3", "6", "0.2"]]
    table = Table(
        Grid.from_rows(rows, [Cell(0, 1, "Drug", col_span=2)]), header_rows=2, header_cols=1
    )
    folded = fold(table)
    assert folded.grid.rows == [["", "Drug", "p"], ["Rash", "", "0.2"]]
    [(cell, inner)] = folded.nested()
    assert (cell.row, cell.col, inner.grid.rows) == (1, 1, [["n", "%"], ["3", "6"]])


def test_rows_under_one_label_fold_into_nested_tables(make_table):
    rows = [["", "n"], ["Age", "50"], ["Sex", ""], ["Male", "4"], ["Female", "6"]]
    folded = fold(make_table(rows, header_cols=1, group_rows=[2]))
    assert [row[0] for row in folded.grid.rows] == ["", "Sex"]
    assert [inner.grid.rows for _, inner in folded.nested()] == [rows[:2], [rows[0], *rows[3:]]]
    assert fold(make_table(rows)) is None
