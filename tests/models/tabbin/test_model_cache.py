import os
import time

import pytest

from tabsearch.errors import ModelError
from tabsearch.models.tabbin import Encoder
from tabsearch.models.tabbin.model_cache import UNUSED_SECONDS, ModelCache
from tabsearch.models.tabbin.torch_runner import SegmentModels


@pytest.fixture
def new_cache(tiny_config, tmp_path, monkeypatch):
    """Each call gives the cache of another model."""
    monkeypatch.setenv("TABSEARCH_CACHE", str(tmp_path / "cache"))

    def make(name):
        (folder := tmp_path / name).mkdir()
        SegmentModels(tiny_config).save_additions(folder)
        tiny_config.save(folder)
        for file in ("graph.onnx", "kinds.safetensors"):
            (folder / file).write_text(name)
        return ModelCache(folder, tiny_config)

    return make


def test_a_new_model_clears_out_only_those_that_have_long_been_unused(new_cache):
    caches = [new_cache(name) for name in ("recent", "used again", "unused")]
    recent, used_again, unused = (cache.folder() for cache in caches)
    draft, foreign = recent.with_name("draft-killed"), recent.with_name("notes")
    draft.mkdir()
    foreign.mkdir()
    for folder in (used_again, unused, draft, foreign):
        os.utime(folder, (0, time.time() - UNUSED_SECONDS - 60))
    caches[1].folder()
    newest = new_cache("newest").folder()
    assert set(newest.parent.iterdir()) == {recent, used_again, foreign, newest}
    assert (caches[2].folder() / "tokenizer.json").exists()


def test_a_model_that_cannot_be_loaded_names_its_cache(new_cache, tmp_path):
    folder = new_cache("broken").folder()
    with pytest.raises(ModelError, match=f"delete {folder}"):
        Encoder(tmp_path / "broken").encode_texts(["apple"])
