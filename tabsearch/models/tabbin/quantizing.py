"""Turns a segment's float weights into those of the int8 graph.

A layer's inputs are rounded on a fixed scale, set by the ranges that were measured after training.
That is quicker than finding a scale at run time, and a vector cannot depend on its batch.
"""

from __future__ import annotations

import numpy as np

from tabsearch.models.tabbin.backbone import Weights

# A few channels run a hundred times higher than the rest. They are scaled down by this power of
# their peak, and their weights up, so that inputs and weights share the rounding error.
_SMOOTHING = 0.7
_HEADROOM = 1.1  # For inputs past the measured ranges. Any further out are clipped.


def quantize(weights: Weights) -> Weights:
    """Merges each adapter into its layer, and gives the layer the form of `export.Int8Linear`."""
    weights = dict(weights)
    for layer in [name.removesuffix("ranges") for name in weights if name.endswith(".ranges")]:
        # In float64 the result does not depend on how this machine's BLAS orders its sums.
        matrix = weights.pop(f"{layer}weight").astype(np.float64)
        if f"{layer}up" in weights:
            matrix += weights.pop(f"{layer}up").astype(np.float64) @ weights.pop(f"{layer}down")
        parts = int8_linear(matrix, weights[f"{layer}bias"], weights.pop(f"{layer}ranges"))
        weights |= {layer + name: part for name, part in parts.items()}
    return weights


def int8_linear(matrix: np.ndarray, bias: np.ndarray, ranges: np.ndarray) -> Weights:
    """`matrix` is (outputs, inputs), and `ranges` has each input's lowest, highest and mean."""
    low, high, mean = ranges.astype(np.float64)
    peaks = np.maximum(-low, high)
    spread = np.maximum(peaks, np.median(peaks) / 2 + 1e-6) ** _SMOOTHING
    bottom, top = (low / spread).min(initial=0), (high / spread).max(initial=1e-6)
    steps = spread * (top - bottom) * _HEADROOM / 255

    scaled = matrix * steps
    scale = _weight_steps(scaled)
    rounded = np.rint(scaled / scale)
    mean_error = (scaled - rounded * scale) @ (mean / steps)
    return {
        "input_scale": (1 / steps).astype(np.float32),
        "input_zero": np.array(round(255 * bottom / (bottom - top)), np.uint8),
        "quantized": np.ascontiguousarray(rounded.T, np.int8),
        "scale": scale[:, 0].astype(np.float32),
        "bias": (bias + mean_error).astype(np.float32),
    }


def _weight_steps(matrix: np.ndarray) -> np.ndarray:
    """For each output, the finest step that is exact on any CPU.

    One without VNNI adds each two neighbouring products in 16 bits. Inputs reach 255, so the sum
    of two neighbouring weights must stay within 128.
    """
    bounded = np.hstack([matrix, matrix[:, :-1:2] + matrix[:, 1::2]])
    return np.abs(bounded).max(axis=1, keepdims=True, initial=1e-12) / 127
