"""CPU inference without torch: the exported graph, filled with int8 weights from a user's cache."""

from __future__ import annotations

import tempfile
import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import safetensors.numpy
from tokenizers import Tokenizer

from tabsearch.cache import cache_folder
from tabsearch.errors import ModelError
from tabsearch.models.tabbin.backbone import Backbone, Weights, read_tensors
from tabsearch.models.tabbin.config import (
    ADDITIONS_FILE,
    GRAPH_FILE,
    SEGMENTS,
    ModelConfig,
    Segment,
    fingerprint,
)
from tabsearch.models.tabbin.features import TOKEN, TokenSequence, pack, token_count

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_BATCH_TOKENS = 512
_LENGTH_STEP = 2
_WEIGHT_RANGE = 63  # Half of int8's, so that sums cannot saturate on a CPU without VNNI.


class OnnxRunner:
    def __init__(self, folder: Path, config: ModelConfig) -> None:
        self._folder = folder
        self._config = config
        self._lock = threading.Lock()
        self._sessions: dict[Segment, tuple[InferenceSession, np.ndarray]] = {}

    @cached_property
    def _cache(self) -> Path:
        return cache_folder() / "models" / fingerprint(self._folder)

    def prepare(self) -> None:
        with self._lock:
            if not self._cache.is_dir():
                _fill_cache(self._folder, self._config, self._cache)

    def tokenizer(self) -> Tokenizer:
        self.prepare()
        try:
            return Tokenizer.from_file(str(self._cache / "tokenizer.json"))
        except Exception as error:  # tokenizers raises no narrower class.
            raise self._damaged(error) from error

    def run(self, segment: Segment, sequences: Sequence[TokenSequence]) -> np.ndarray:
        """Padding depends on a sequence's own length alone, and so its vector on nothing else."""
        by_length = defaultdict(list)
        for place, sequence in enumerate(sequences):
            by_length[-(-token_count(sequence) // _LENGTH_STEP) * _LENGTH_STEP].append(place)
        vectors = np.empty((len(sequences), self._config.hidden_size), np.float32)
        for length, places in by_length.items():
            session, words = self._session(segment)
            size = max(_BATCH_TOKENS // length, 1)
            for start in range(0, len(places), size):
                batch = places[start : start + size]
                features = pack([sequences[place] for place in batch], length, self._config.without)
                inputs = {"words": words[features[..., TOKEN]], "features": features}
                vectors[batch] = session.run(None, inputs)[0]
        return vectors

    def _session(self, segment: Segment) -> tuple[InferenceSession, np.ndarray]:
        self.prepare()
        with self._lock:
            if segment not in self._sessions:
                try:
                    self._sessions[segment] = self._load(segment)
                except Exception as error:  # onnxruntime's errors share no narrower class.
                    raise self._damaged(error) from error
            return self._sessions[segment]

    def _load(self, segment: Segment) -> tuple[InferenceSession, np.ndarray]:
        import onnxruntime

        weights = safetensors.numpy.load_file(self._cache / f"{segment}.safetensors")
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        options.add_external_initializers(list(weights), values)
        session = onnxruntime.InferenceSession(
            (self._folder / GRAPH_FILE).read_bytes(),
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused form is slower.
        )
        words = np.load(self._cache / _words_file(self._config, segment), mmap_mode="r")
        return session, np.asarray(words)

    def _damaged(self, cause: Exception) -> ModelError:
        return ModelError(
            f"Cannot load the model in {self._folder} ({cause}). If the cache is damaged, delete "
            f"{self._cache} and it will be made again."
        )


def _words_file(config: ModelConfig, segment: Segment) -> str:
    return "words.npy" if config.rank else f"{segment}-words.npy"


def _fill_cache(folder: Path, config: ModelConfig, cache: Path) -> None:
    backbone = Backbone.fetch(config.backbone, config.revision)
    base = backbone.weights() if config.rank else {}  # Without adapters, the additions are whole.
    additions = read_tensors(folder / ADDITIONS_FILE)
    try:
        cache.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache.parent) as scratch:
            draft = Path(scratch) / "model"
            draft.mkdir()
            backbone.tokenizer().save(str(draft / "tokenizer.json"), pretty=False)
            for segment in SEGMENTS:
                weights = base | segment_weights(additions, segment)
                words, words_path = weights.pop("words"), draft / _words_file(config, segment)
                if not words_path.exists():
                    np.save(words_path, words)
                safetensors.numpy.save_file(_quantize(weights), draft / f"{segment}.safetensors")
            draft.rename(cache)
    except (OSError, safetensors.SafetensorError) as error:
        if not cache.is_dir():  # Otherwise another process has just filled it.
            raise ModelError(
                f"Cannot write the model cache in {cache.parent}: {error}. "
                "Set TABSEARCH_CACHE to a folder that can be written."
            ) from error


def segment_weights(additions: Weights, segment: Segment) -> Weights:
    prefix = f"{segment}."
    return {n.removeprefix(prefix): w for n, w in additions.items() if n.startswith(prefix)}


def _quantize(weights: Weights) -> Weights:
    """Merges each adapter into its layer, and gives the layer the form of `export.Int8Linear`."""
    weights = dict(weights)
    for name in [n for n, w in weights.items() if n.startswith("layers.") and w.ndim == 2]:
        layer, _, kind = name.rpartition(".")
        if kind != "weight":
            continue
        matrix = weights.pop(name)
        if f"{layer}.up" in weights:
            # In float64 the result does not depend on how this machine's BLAS orders its sums.
            update = weights.pop(f"{layer}.up").astype(np.float64) @ weights.pop(f"{layer}.down")
            matrix = matrix + update.astype(np.float32)
        scale = np.maximum(np.abs(matrix).max(axis=1), 1e-8) / _WEIGHT_RANGE
        weights[f"{layer}.quantized"] = np.rint(matrix / scale[:, None]).astype(np.int8).T.copy()
        weights[f"{layer}.scale"] = scale
    return weights
