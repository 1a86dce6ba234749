"""All the segment models in torch, for training and for encoding on a GPU."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from tabsearch.errors import ModelError
from tabsearch.models.tabbin.backbone import Backbone, read_tensors
from tabsearch.models.tabbin.config import ADDITIONS_FILE, MEASURED, SEGMENTS, ModelConfig, Segment
from tabsearch.models.tabbin.features import TokenSequence, pack, token_count
from tabsearch.models.tabbin.network import TabBiN


def torch_device(name: str) -> torch.device:
    """`auto` is CUDA where there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise ModelError(f"The device {name!r} cannot be used: {error}") from error


class SegmentModels(nn.ModuleDict):
    def __init__(self, config: ModelConfig, segments: Sequence[Segment] = SEGMENTS) -> None:
        backbone = Backbone.fetch(config.backbone, config.revision)
        settings, weights = backbone.settings, backbone.weights()
        super().__init__({segment: TabBiN(config, settings, weights) for segment in segments})
        self.config = config
        self.backbone = backbone
        self.batch_tokens = 512

    @classmethod
    def load(cls, folder: Path, segments: Sequence[Segment] = SEGMENTS) -> SegmentModels:
        models = cls(ModelConfig.load(folder), segments)
        saved = read_tensors(folder / ADDITIONS_FILE)
        for name, parameter in models.additions().items():
            if name not in saved or saved[name].shape != parameter.shape:
                raise ModelError(f"The weights in {folder} do not fit its settings, at {name}.")
            parameter.data = torch.from_numpy(saved[name])
        return models

    def network(self, segment: Segment) -> TabBiN:
        network = self[segment]
        assert isinstance(network, TabBiN)
        return network

    def additions(self) -> dict[str, nn.Parameter]:
        """Every weight that is not the backbone's own."""
        parameters = self.named_parameters()
        return {n: p for n, p in parameters if p.requires_grad or n.endswith(MEASURED)}

    def save_additions(self, folder: Path, shares: Mapping[str, float] | None = None) -> None:
        """`shares` shrinks some segments' additions, which moves them towards the backbone."""
        halves = {}
        for name, weight in self.additions().items():
            starts_at_zero = self.config.rank and not name.endswith((*MEASURED, ".down"))
            share = (shares or {}).get(name.partition(".")[0], 1) if starts_at_zero else 1
            halves[name] = (weight.detach() * share).cpu().half()
        (folder / ADDITIONS_FILE).write_bytes(safetensors.torch.save(halves))

    def place(self, device: torch.device) -> None:
        self.to(device)
        self.batch_tokens = 512 if device.type == "cpu" else 32_768

    def features(self, sequences: Sequence[TokenSequence]) -> Tensor:
        packed = pack(sequences, max(map(token_count, sequences)), self.config.without)
        return torch.from_numpy(packed).to(next(self.parameters()).device)

    def vectors(self, segment: Segment, sequences: Sequence[TokenSequence]) -> Tensor:
        """(sequences, H), computed in batches of similar length."""
        network, lengths = self.network(segment), list(map(token_count, sequences))
        order = sorted(range(len(sequences)), key=lambda place: -lengths[place])
        parts = [network.centre.new_empty(0, self.config.hidden_size)]
        for batch in self._batches(order, lengths):
            features = self.features([sequences[place] for place in batch])
            parts.append(network(network.embed_words(features), features))
        return torch.cat(parts)[torch.tensor(order, dtype=torch.int64).argsort()]

    def _batches(self, longest_first: list[int], lengths: list[int]) -> Iterator[list[int]]:
        start = 0
        while start < len(longest_first):
            size = max(self.batch_tokens // lengths[longest_first[start]], 1)
            yield longest_first[start : start + size]
            start += size


class TorchRunner:
    """Computes in float32, so its vectors differ from the CPU's by the int8 rounding alone."""

    def __init__(self, folder: Path, device: str) -> None:
        self._folder = folder
        self._device = device
        self._models: SegmentModels | None = None

    def prepare(self) -> None:
        self.models()

    def models(self) -> SegmentModels:
        if self._models is None:
            device = torch_device(self._device)
            models = SegmentModels.load(self._folder)
            models.place(device)
            self._models = models
        return self._models

    def tokenizer(self) -> Tokenizer:
        return self.models().backbone.tokenizer()

    def run(self, segment: Segment, sequences: Sequence[TokenSequence]) -> np.ndarray:
        models = self.models()
        while True:
            try:
                with torch.inference_mode():
                    return models.vectors(segment, sequences).cpu().numpy()
            except torch.OutOfMemoryError as error:
                if models.batch_tokens <= max(map(token_count, sequences)):
                    raise ModelError("The GPU has too little free memory for the model.") from error
                models.batch_tokens //= 2
