import shutil
from dataclasses import replace

import numpy as np
import pytest
import safetensors.torch
import torch

from tabsearch.models.tabbin import Encoder, untrained_model
from tabsearch.models.tabbin import features as f
from tabsearch.models.tabbin.backbone import Backbone
from tabsearch.models.tabbin.network import visibility_matrix
from tabsearch.models.tabbin.sequences import SequenceBuilder
from tabsearch.models.tabbin.torch_runner import SegmentModels
from tabsearch.models.tabbin.vocabulary import Vocabulary
from tabsearch.table import Cell, Grid, Table


@pytest.mark.parametrize(
    ("changed", "without", "is_felt"),
    [("dog", [], True), ("plum", [], True), ("goat", [], False), ("goat", ["visibility"], True)],
)
def test_in_one_layer_a_token_feels_only_its_row_and_column(
    tiny_config, make_table, changed, without, is_felt
):
    config = replace(tiny_config, without=without)
    models = SegmentModels(config, ["row"])
    network = models.network("row")
    del network.layers[1:]
    builder = SequenceBuilder(config, Vocabulary(models.backbone.tokenizer()), None)

    def state_of_apple(rows):
        features = models.features([builder.segment(make_table(rows, 0), "row")])
        return network.token_states(network.embed_words(features), features)[0, 1]

    rows = [["a", "apple", "dog"], ["b", "plum", "goat"]]
    other = [["wolf" if text == changed else text for text in row] for row in rows]
    assert torch.equal(state_of_apple(rows), state_of_apple(other)) != is_felt


def test_a_merged_header_sees_the_columns_under_it(encoder):
    rows = [["", "", "age"], ["men", "women", "mean"]]
    table = Table(Grid.from_rows(rows, [Cell(0, 0, "sex", col_span=2)]), header_rows=2)
    sequence = encoder.sequences.segment(table, "hmd")
    visible = visibility_matrix(torch.from_numpy(f.pack([sequence], 14)))[0]
    # [CLS] sex , age , men , women , mean , [SEP] and two of padding
    assert visible[1].int().tolist() == [1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 1, 0, 0]


def test_padding_changes_no_state(tiny_config):
    models = SegmentModels(tiny_config, ["caption"])
    network = models.network("caption")
    builder = SequenceBuilder(tiny_config, Vocabulary(models.backbone.tokenizer()), None)

    def states(*texts):
        features = models.features([builder.text(text) for text in texts])
        return network.token_states(network.embed_words(features), features).detach()

    together = states("cat", "apple pear plum", "rome oslo")
    np.testing.assert_allclose(together[2, :4], states("rome oslo")[0], atol=1e-5)


def test_an_untrained_model_equals_its_backbone(tmp_path):
    from transformers import RobertaModel

    models = SegmentModels.load(untrained_model(tmp_path), ["caption"])
    encoder, network = Encoder(tmp_path, device="cpu"), models.network("caption")
    builder = SequenceBuilder(encoder.config, Vocabulary(models.backbone.tokenizer()), None)
    features = models.features([builder.text("median survival with bevacizumab")])
    backbone = RobertaModel.from_pretrained(models.backbone.folder, dtype=torch.float32)
    with torch.no_grad():
        theirs = backbone(features[..., f.TOKEN]).last_hidden_state
        ours = network.token_states(network.embed_words(features), features)
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_a_backbone_saved_by_torch_reads_like_one_in_safetensors(tiny_backbone, tmp_path):
    shutil.copy(tiny_backbone / "config.json", tmp_path)
    state = safetensors.torch.load_file(tiny_backbone / "model.safetensors")
    torch.save(state, tmp_path / "pytorch_model.bin")
    np.testing.assert_equal(Backbone(tmp_path).weights(), Backbone(tiny_backbone).weights())


def test_saving_a_share_of_the_additions_scales_what_they_add(tiny_config, tmp_path):
    models = SegmentModels(tiny_config, ["row", "hmd"])
    for weight in models.additions().values():
        weight.data.fill_(1)
    tiny_config.save(tmp_path)
    models.save_additions(tmp_path, {"row": 0.5})
    saved = SegmentModels.load(tmp_path, ["row", "hmd"])
    for segment, share in (("row", 0.5), ("hmd", 1)):
        network = saved.network(segment)
        adapter = network.layers[0].expand
        assert (adapter.up @ adapter.down).unique().tolist() == [share * tiny_config.rank]
        assert network.embedding.unit.unique().tolist() == [share]
        assert network.centre.unique().tolist() == [1]
