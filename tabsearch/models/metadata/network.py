"""The line network: a projection of each line, then convolutions over its neighbours.

It is written with operators that numpy and torch share, so training runs this same code.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from tabsearch.errors import ModelError
from tabsearch.models.metadata.lines import Lines

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.safetensors")
DILATIONS = (1, 2, 1, 4)

Array = Any  # Of numpy or of torch.
Weights = Mapping[str, Array]

_OFFSETS = np.array(DILATIONS)[:, None, None] * np.array([-1, 0, 1])


@lru_cache(maxsize=64)
def neighbours(length: int) -> np.ndarray:
    """[layer, line, 3]: the lines that each layer mixes. Past an end, the end line repeats."""
    return np.minimum(np.maximum(np.arange(length)[:, None] + _OFFSETS, 0), length - 1)


def forward(
    weights: Weights,
    features: Array,
    tokens: Array,
    around: Array,
    take: Callable[[Array, Array], Array],
) -> Array:
    """[line, class] logits. `tokens` index the embedding; `take(matrix, indices)` looks rows up."""
    length = len(features)
    cells = take(weights["embedding"], tokens).reshape(length, tokens.shape[1], -1)
    hidden = features @ weights["features"] + weights["bias"]
    hidden = hidden + cells[:, 0] @ weights["first"] + cells[:, 1:].sum(1) @ weights["others"]
    hidden = hidden * (hidden > 0)
    for layer, lines in enumerate(around):
        mixed = take(hidden, lines).reshape(length, -1) @ weights[f"mix{layer}"]
        mixed = mixed + weights[f"mix{layer}_bias"]
        hidden = hidden + mixed * (mixed > 0)
    return hidden @ weights["output"] + weights["output_bias"]


def logits(weights: Weights, lines: Lines) -> np.ndarray:
    features, tokens = lines
    known = weights["vocabulary"][tokens]
    return forward(
        weights, features, known, neighbours(len(features)), partial(np.ndarray.take, axis=0)
    )


class Model:
    """Two networks: one gives each row a role, the other tells header columns from data.

    Beside its weights, each has a `vocabulary`: every token's row of the embedding, 0 if unknown.
    """

    def __init__(self, rows: Weights, columns: Weights) -> None:
        self.rows, self.columns = rows, columns

    @classmethod
    def load(cls, path: Path) -> Model:
        try:
            arrays = load(_read(path))
        except SafetensorError as error:
            raise ModelError(f"{path} is not a weights file: {error}") from error
        networks: dict[str, dict[str, np.ndarray]] = {"rows": {}, "columns": {}}
        if not all(f"{network}.output" in arrays for network in networks):
            raise ModelError(f"{path} was not made by `tabsearch train metadata`")
        for key, array in arrays.items():
            network, name = key.split(".")
            networks[network][name] = _with_floats(array, np.float32)
        return cls(**networks)

    def save(self, path: Path) -> None:
        arrays = {
            f"{network}.{name}": _with_floats(array, np.float16)
            for network, weights in (("rows", self.rows), ("columns", self.columns))
            for name, array in weights.items()
        }
        path.write_bytes(save(arrays))


def _with_floats(array: np.ndarray, precision: type[np.floating]) -> np.ndarray:
    return array.astype(precision) if array.dtype.kind == "f" else array


def fingerprint(path: Path) -> str:
    return sha256(_read(path)).hexdigest()[:12]


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"cannot read the metadata weights {path}: {error.strerror}") from error
