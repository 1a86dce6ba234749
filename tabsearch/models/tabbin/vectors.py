"""The two operations that composite vectors are made with."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tabsearch.models.tabbin.config import Composition


def unit(vectors: np.ndarray) -> np.ndarray:
    """Along the last axis. A zero vector, which stands for a missing part, stays zero."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return vectors / np.maximum(lengths, 1e-12)


def compose(parts: Sequence[np.ndarray], weights: Sequence[float], how: Composition) -> np.ndarray:
    """The paper concatenates parts (⊕). A sum keeps them in one space, where they can meet."""
    weighted = [part * np.float32(weight) for part, weight in zip(parts, weights, strict=True)]
    return unit(np.sum(weighted, axis=0) if how == "sum" else np.concatenate(weighted, axis=-1))
