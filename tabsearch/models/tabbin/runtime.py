"""CPU inference without torch: the exported graph, filled with int8 weights from a user's cache."""

from __future__ import annotations

import functools
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import safetensors.numpy
from tokenizers import Tokenizer

from tabsearch.errors import ModelError
from tabsearch.models.tabbin.config import GRAPH_FILE, ModelConfig, Segment
from tabsearch.models.tabbin.features import TOKEN, TokenSequence, pack, token_count
from tabsearch.models.tabbin.model_cache import ModelCache

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_BATCH_TOKENS = 512
_LENGTH_STEP = 8


class OnnxRunner:
    def __init__(self, folder: Path, config: ModelConfig) -> None:
        self._folder = folder
        self._config = config
        self._cache = ModelCache(folder, config)
        self._lock = threading.Lock()
        self._map = functools.cache(_map)  # Segments may share a file.
        self._sessions: dict[Segment, tuple[InferenceSession, np.ndarray]] = {}

    def prepare(self) -> None:
        with self._lock:
            self._cache.folder()

    def tokenizer(self) -> Tokenizer:
        with self._lock, self._loading() as cache:
            return Tokenizer.from_file(str(cache / "tokenizer.json"))

    def run(self, segment: Segment, sequences: Sequence[TokenSequence]) -> np.ndarray:
        """Padding depends on a sequence's own length alone, and so its vector on nothing else."""
        session, words = self._session(segment)
        by_length = defaultdict(list)
        for place, sequence in enumerate(sequences):
            by_length[-(-token_count(sequence) // _LENGTH_STEP) * _LENGTH_STEP].append(place)
        vectors = np.empty((len(sequences), self._config.hidden_size), np.float32)
        for length, places in by_length.items():
            size = max(_BATCH_TOKENS // length, 1)
            for start in range(0, len(places), size):
                batch = places[start : start + size]
                features = pack([sequences[place] for place in batch], length, self._config.without)
                inputs = {"words": words[features[..., TOKEN]], "features": features}
                vectors[batch] = session.run(None, inputs)[0]
        return vectors

    def _session(self, segment: Segment) -> tuple[InferenceSession, np.ndarray]:
        with self._lock:
            if segment not in self._sessions:
                with self._loading() as cache:
                    session = _open(self._folder / GRAPH_FILE, cache / f"{segment}.safetensors")
                    words = self._map(cache / self._cache.words_file(segment))
                self._sessions[segment] = session, words
            return self._sessions[segment]

    @contextmanager
    def _loading(self) -> Iterator[Path]:
        cache = self._cache.folder()
        try:
            yield cache
        except Exception as error:  # tokenizers and onnxruntime raise no narrower class.
            raise ModelError(
                f"Cannot load the model in {self._folder} ({error}). If the cache is damaged, "
                f"delete {cache} and it will be made again."
            ) from error


def _map(path: Path) -> np.ndarray:
    return np.asarray(np.load(path, mmap_mode="r"))


def _open(graph: Path, weights_file: Path) -> InferenceSession:
    import onnxruntime

    weights = safetensors.numpy.load_file(weights_file)
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # The graph is fused already. Optimising would take time, and add slower fusions.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False  # It keeps a block of memory for each shape of batch.
    options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(graph.read_bytes(), options, ["CPUExecutionProvider"])
