import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabsearch import read_tables
from tabsearch.errors import ModelError
from tabsearch.models.tabbin import DEFAULT_MODEL, Encoder, fingerprint, untrained_model
from tabsearch.models.tabbin.torch_runner import SegmentModels
from tabsearch.table.quantity import parse_quantity


@pytest.fixture(scope="module")
def tables(examples, paper_table):
    return [*read_tables(examples / "corpus"), paper_table]


@pytest.fixture(scope="module")
def torch_encoder(device):
    return Encoder(DEFAULT_MODEL, device=device)


def in_new_process(code, **env):
    command = [sys.executable, "-c", "from tabsearch.models.tabbin import *\n" + code]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | env)


def test_int8_onnx_agrees_with_torch(encoder, torch_encoder, tables):
    for ours, theirs in zip(
        *(e.encode_tables(tables) for e in (encoder, torch_encoder)), strict=True
    ):
        assert ours.table @ theirs.table > 0.99
        assert (ours.columns * theirs.columns).sum(axis=1).min() > 0.98


def test_texts_unlike_the_corpus_are_not_clipped_out_of_shape(encoder, torch_encoder):
    texts = ["各省人口与面积", "Население", "@@ ## 😀 |||", "0 " * 200, "def f(x): return x[::-1]"]
    for encode in (Encoder.encode_texts, Encoder.encode_names):
        assert (encode(encoder, texts) * encode(torch_encoder, texts)).sum(axis=1).min() > 0.98


def test_a_vector_depends_on_neither_batch_nor_thread(encoder, tables):
    together = encoder.encode_tables(tables)
    with ThreadPoolExecutor(2) as pool:
        alone = list(pool.map(lambda table: encoder.encode_tables([table])[0], tables))
    for one, other in zip(together, alone, strict=True):
        assert np.array_equal(one.table, other.table)
        assert np.array_equal(one.columns, other.columns)


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.text(st.characters(), max_size=8), max_size=3), max_size=3),
    st.integers(0, 3),
    st.integers(0, 3),
)
def test_any_table_and_each_of_its_columns_get_a_unit_vector(
    encoder, make_table, rows, header_rows, header_cols
):
    table = make_table(rows, min(header_rows, len(rows)))
    [vectors] = encoder.encode_tables(
        [replace(table, header_cols=min(header_cols, table.grid.width))]
    )
    assert vectors.table.shape == (encoder.dimensions["tables"],)
    assert vectors.columns.shape == (table.grid.width, encoder.dimensions["columns"])
    for vector in (vectors.table, *vectors.columns):
        assert vector.dtype == np.float32
        assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("text", ["", " ", "\ud800", "x" * 1_000_000], ids=range(4))
def test_any_query_gets_a_unit_vector(encoder, text):
    for vectors in (encoder.encode_texts([text]), encoder.encode_names([text])):
        assert np.linalg.norm(vectors) == pytest.approx(1, abs=1e-5)


def test_queries_find_meaning_and_not_only_words(encoder, make_table):
    tables = [
        make_table([["Event", "Patients"], ["Nausea", "12"], ["Rash", "3"], ["Fatigue", "9"]]),
        make_table([["Country", "Capital"], ["Peru", "Lima"], ["Norway", "Oslo"]]),
    ]
    effects, places = encoder.encode_tables(tables)
    scores = (
        encoder.encode_texts(["side effects", "geography"])
        @ np.stack([effects.table, places.table]).T
    )
    assert scores.argmax(axis=1).tolist() == [0, 1]
    names = encoder.encode_names(["Vomiting", "Portugal"])
    assert (names @ np.vstack([effects.columns, places.columns]).T).argmax(axis=1).tolist() == [
        0,
        2,
    ]


def test_tables_of_one_kind_are_closer_than_tables_of_one_subject(encoder, make_table):
    def events(drug):
        rows = [
            ["Adverse event", drug, "Placebo"],
            ["Nausea", "4 (8)", "2 (4)"],
            ["Headache", "1 (2)", "0 (0)"],
        ]
        return make_table(rows, caption=f"Adverse events with {drug}", title=f"A trial of {drug}")

    rows = [
        ["", "Metformin", "Placebo"],
        ["Age, years", "54 (8)", "55 (9)"],
        ["Male sex", "20 (40)", "22 (44)"],
    ]
    baseline = make_table(rows, caption="Baseline characteristics", title="A trial of Metformin")
    query, kind, subject = encoder.encode_tables([events("Metformin"), events("Lithium"), baseline])
    assert query.table @ kind.table > query.table @ subject.table + 0.1


def test_what_a_nested_table_holds_can_be_found(encoder, paper_table):
    flat = replace(paper_table, grid=replace(paper_table.grid, rich={}))
    [query] = encoder.encode_texts(["months of survival with bevacizumab"])
    with_nested, without = encoder.encode_tables([paper_table, flat])
    assert query @ with_nested.table > query @ without.table + 0.05


def test_a_value_has_three_parts_and_a_range_four(encoder):
    def parts(header, text):
        vector = encoder.encode_quantity([header], parse_quantity(text), "concatenation")
        return vector.reshape(-1, encoder.config.hidden_size)

    def differing(one, other):
        return [not np.allclose(a, b, atol=1e-6) for a, b in zip(one, other, strict=True)]

    assert differing(parts("OS", "20.3 months"), parts("OS", "15 months")) == [False, True, False]
    assert differing(parts("OS", "20.3 months"), parts("Dose", "20.3 mg")) == [True, False, True]
    assert differing(parts("Age", "20-30 years"), parts("Age", "20-45 years")) == [False] * 3 + [
        True
    ]


def test_the_fingerprint_follows_the_contents_and_not_the_place(tmp_path):
    copy = shutil.copytree(DEFAULT_MODEL, tmp_path / "copy")
    assert (
        fingerprint(copy)
        == fingerprint(DEFAULT_MODEL)
        != fingerprint(untrained_model(tmp_path / "u"))
    )
    (copy / "config.json").write_text("{}")
    assert fingerprint(copy) != fingerprint(DEFAULT_MODEL)
    assert sum(file.stat().st_size for file in DEFAULT_MODEL.iterdir()) < 20_000_000


def test_a_folder_without_a_model_of_this_format_is_refused(tmp_path):
    for use in (Encoder, fingerprint):
        with pytest.raises(ModelError, match="does not hold a tabsearch model"):
            use(tmp_path)
    (tmp_path / "config.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(ModelError, match="format 99"):
        Encoder(tmp_path)


def test_with_a_filled_cache_neither_torch_nor_the_hub_is_imported(encoder):
    encoder.prepare()
    heavy = "{'torch', 'transformers', 'onnx', 'huggingface_hub'}"
    code = (
        f"Encoder(DEFAULT_MODEL).encode_texts(['a'])\nimport sys\nprint({heavy} & set(sys.modules))"
    )
    assert in_new_process(code).stdout == "set()\n"


def test_with_no_backbone_and_no_network_it_says_what_to_do(tmp_path):
    folders = dict.fromkeys(["TABSEARCH_CACHE", "HF_HOME", "HF_HUB_CACHE"], str(tmp_path))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}", "no_proxy": "*"}
        done = in_new_process("Encoder(DEFAULT_MODEL).prepare()", **hub, **folders)
    assert "Retrying" not in done.stderr
    assert "ModelError" in done.stderr
    assert "Run the command once with a network connection" in done.stderr


def test_torch_takes_smaller_batches_when_memory_runs_out(torch_encoder, monkeypatch):
    import torch

    texts = [f"query number {number}" for number in range(12)]
    expected, features = torch_encoder.encode_texts(texts), SegmentModels.features

    def with_room_for(most):
        def limited(models, sequences):
            if len(sequences) > most:
                raise torch.OutOfMemoryError
            return features(models, sequences)

        monkeypatch.setattr(SegmentModels, "features", limited)

    with_room_for(4)
    np.testing.assert_allclose(torch_encoder.encode_texts(texts), expected, atol=1e-5)
    with_room_for(0)
    with pytest.raises(ModelError, match="too little free memory"):
        torch_encoder.encode_texts(texts)
