"""The pretrained BERT or RoBERTa that a model builds on, read without transformers."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors
from tokenizers import BertWordPieceTokenizer, Tokenizer

from tabsearch.errors import ModelError

Weights = dict[str, np.ndarray]

_LAYER_PARTS = {
    "attention.output.dense": "attention_out",
    "attention.output.LayerNorm": "attention_norm",
    "intermediate.dense": "expand",
    "output.dense": "contract",
    "output.LayerNorm": "output_norm",
}


@dataclass(frozen=True)
class Backbone:
    folder: Path

    @classmethod
    def fetch(cls, name: str, revision: str) -> Backbone:
        """From a folder, else from the hub's cache, else from the hub."""
        if Path(name).is_dir():
            return cls(Path(name))
        config = _hub_file(name, revision, "config.json")
        _hub_file(name, revision, "tokenizer.json", "vocab.txt")
        _hub_file(name, revision, "model.safetensors", "pytorch_model.bin")
        return cls(config.parent)

    @property
    def settings(self) -> dict:
        try:
            # Early BERT models, such as BioBERT, leave these two out.
            early = {"model_type": "bert", "layer_norm_eps": 1e-12}
            return early | json.loads((self.folder / "config.json").read_bytes())
        except (OSError, ValueError) as error:
            raise ModelError(f"{self.folder} does not hold a backbone: {error}") from error

    def tokenizer(self) -> Tokenizer:
        if (self.folder / "tokenizer.json").exists():
            tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        else:
            words = (self.folder / "vocab.txt").read_text(encoding="utf-8")
            cased = "\nThe\n" in words
            wordpiece = BertWordPieceTokenizer(str(self.folder / "vocab.txt"), lowercase=not cased)
            tokenizer = Tokenizer.from_str(wordpiece.to_str())
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def weights(self) -> Weights:
        """In float32, under the names that `network.TabBiN` gives them."""
        found = {_plain_name(name): array for name, array in self._tensors().items()}
        settings = self.settings
        # RoBERTa counts positions from the one after its padding token's.
        first = settings["pad_token_id"] + 1 if "roberta" in settings["model_type"] else 0
        positions = found["embeddings.position_embeddings.weight"][first:]
        weights = {
            "words": found["embeddings.word_embeddings.weight"],
            "embedding.positions": positions + found["embeddings.token_type_embeddings.weight"][0],
        }
        for kind in ("weight", "bias"):
            weights[f"embedding.norm.{kind}"] = found[f"embeddings.LayerNorm.{kind}"]
            for number in range(settings["num_hidden_layers"]):
                theirs, ours = f"encoder.layer.{number}", f"layers.{number}"
                weights[f"{ours}.attention_in.{kind}"] = np.concatenate(
                    [
                        found[f"{theirs}.attention.self.{p}.{kind}"]
                        for p in ("query", "key", "value")
                    ]
                )
                for part, name in _LAYER_PARTS.items():
                    weights[f"{ours}.{name}.{kind}"] = found[f"{theirs}.{part}.{kind}"]
        return weights

    def _tensors(self) -> Weights:
        if (self.folder / "model.safetensors").exists():
            return read_tensors(self.folder / "model.safetensors")
        import torch

        state = torch.load(self.folder / "pytorch_model.bin", "cpu", weights_only=True)
        return {name: tensor.float().numpy() for name, tensor in state.items()}


def read_tensors(path: Path) -> Weights:
    """The floating-point tensors of a safetensors file, in float32."""
    try:
        tensors = safetensors.deserialize(path.read_bytes())
    except (OSError, safetensors.SafetensorError) as error:
        raise ModelError(f"Cannot read the weights in {path}: {error}") from error
    weights = {}
    for name, tensor in tensors:
        if tensor["dtype"] == "BF16":  # numpy has no such type; it is the top half of a float32.
            flat = (np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4")
        elif dtype := {"F16": "<f2", "F32": "<f4"}.get(tensor["dtype"]):
            flat = np.frombuffer(tensor["data"], dtype).astype("<f4")
        else:
            continue
        weights[name] = flat.reshape(tensor["shape"])
    return weights


def _plain_name(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("Norm.beta", "Norm.bias")


def _hub_file(name: str, revision: str, *choices: str) -> Path:
    """The first of `choices` that the model has. A cached one is found without the network."""
    import huggingface_hub as hub

    def is_offered(file: str) -> bool:
        # Unlike a download, this is not retried, so a missing network is reported at once.
        try:
            hub.get_hf_file_metadata(hub.hf_hub_url(name, file, revision=revision), timeout=20)
        except hub.errors.EntryNotFoundError:
            return False
        return True

    try:
        for file in choices:
            if isinstance(cached := hub.try_to_load_from_cache(name, file, revision=revision), str):
                return Path(cached)
        file = next(filter(is_offered, choices), choices[0])
        return Path(hub.hf_hub_download(name, file, revision=revision))
    # The hub's client raises the errors of whichever HTTP library its version uses.
    except Exception as error:
        raise ModelError(
            f"The backbone model {name} is not on this machine and could not be downloaded from "
            f"huggingface.co ({type(error).__name__}). Run the command once with a network "
            f"connection, or run `hf download {name} --revision {revision}` on another machine "
            "and copy its ~/.cache/huggingface here."
        ) from error
