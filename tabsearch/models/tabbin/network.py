"""TabBiN in torch: six embeddings, the visibility matrix, and one model for each segment.

Shapes: B sequences, L tokens, H hidden units, and N tokens that are not padding. `features` is
(B, L, FEATURES), as `features.pack` makes it. Everything that TabBiN adds to the backbone starts
at zero.
"""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from tabsearch.models.tabbin import features as f
from tabsearch.models.tabbin.backbone import Weights
from tabsearch.models.tabbin.config import ModelConfig


def is_token(features: Tensor) -> Tensor:
    """(B, L): false for padding."""
    return features[..., f.LAST_ROW] >= 0


def visibility_matrix(features: Tensor) -> Tensor:
    """(B, L, L): whether two tokens' cells share a row or a column."""

    def overlap(first: int, last: int) -> Tensor:
        reaches = features[:, :, None, first] <= features[:, None, :, last]
        return reaches & reaches.transpose(1, 2)

    return overlap(f.FIRST_ROW, f.LAST_ROW) | overlap(f.FIRST_COL, f.LAST_COL)


class ConcatenatedEmbedding(nn.Module):
    """Several discrete features, each embedded in its own share of the hidden units."""

    def __init__(self, count: int, values: int, hidden: int) -> None:
        super().__init__()
        self.values = values
        self.weight = nn.Parameter(torch.zeros(count * values, hidden // count))

    def forward(self, features: Tensor) -> Tensor:  # (B, L, count) -> (B, L, H)
        offsets = torch.arange(features.shape[-1], device=features.device) * self.values
        return functional.embedding(features + offsets, self.weight).flatten(2)


class NumberEmbedding(ConcatenatedEmbedding):
    """Equation 3: magnitude ⊕ precision ⊕ first digit ⊕ last digit."""

    def __init__(self, hidden: int) -> None:
        super().__init__(4, f.NUMBER_VALUES, hidden)


class CoordinateEmbedding(ConcatenatedEmbedding):
    """Equation 5: the vertical ⊕ horizontal ⊕ nested coordinates."""

    def __init__(self, hidden: int) -> None:
        super().__init__(6, f.MAX_COORDINATE, hidden)


class EmbeddingLayer(nn.Module):
    """Equation 8, on top of the backbone's own positions and normalisation."""

    def __init__(self, hidden: int, positions: int, epsilon: float) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.empty(positions, hidden))
        self.norm = nn.LayerNorm(hidden, epsilon)
        self.number = NumberEmbedding(hidden)
        self.coordinates = CoordinateEmbedding(hidden)
        self.in_cell = nn.Parameter(torch.zeros(f.MAX_IN_CELL, hidden))
        self.cell_type = nn.Parameter(torch.zeros(f.CELL_TYPES + 1, hidden))
        # Equation 6. At most one unit bit is set, so its product is two look-ups.
        self.unit = nn.Parameter(torch.zeros(len(f.UNIT_CLASSES) + 1, hidden))
        self.nesting = nn.Parameter(torch.zeros(2, hidden))

    def forward(self, words: Tensor, features: Tensor) -> Tensor:
        places = torch.arange(words.shape[1], device=words.device)
        return self.norm(
            words.float()
            + functional.embedding(places, self.positions)
            + self.number(features[..., f.NUMBER])
            + functional.embedding(features[..., f.IN_CELL], self.in_cell)
            + self.coordinates(features[..., f.COORDINATES])
            + functional.embedding(features[..., f.TYPE], self.cell_type)
            + functional.embedding(features[..., f.UNIT], self.unit)
            + functional.embedding(features[..., f.NESTED], self.nesting)
        )


class AdaptedLinear(nn.Module):
    """A linear layer of the backbone plus a low-rank update, `up @ down`."""

    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.rank = rank
        self.weight = nn.Parameter(torch.empty(outputs, inputs))
        self.bias = nn.Parameter(torch.empty(outputs))
        # The lowest, highest and mean value of each input, which `quantizing` rounds by.
        self.ranges = nn.Parameter(torch.zeros(3, inputs), requires_grad=False)
        if rank:
            self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
            self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, states: Tensor) -> Tensor:
        result = functional.linear(states, self.weight, self.bias)
        if self.rank:
            result = result.addmm_(functional.linear(states, self.down), self.up.T.to(result.dtype))
        return result


class Packing(NamedTuple):
    """Only attention needs sequences of one length. All else skips the padding."""

    places: Tensor  # (N,): where each token is among the B * L.
    slots: Tensor  # (B, L): which of the N tokens is there. Padding repeats the one before it.

    @classmethod
    def of(cls, features: Tensor) -> Packing:
        real = is_token(features).flatten()
        return cls(real.nonzero()[:, 0], (real.long().cumsum(0) - 1).view(features.shape[:2]))

    def first_tokens(self) -> Packing:
        return Packing(
            torch.arange(self.slots.shape[0], device=self.slots.device), self.slots[:, :1]
        )

    def pack(self, padded: Tensor) -> Tensor:  # (B, L, H) -> (N, H)
        return padded.flatten(0, 1).index_select(0, self.places)

    def pad(self, packed: Tensor, part: int = 0, parts: int = 1) -> Tensor:
        """(N, parts * H) -> (B, L, H)"""
        rows = packed.view(-1, packed.shape[1] // parts)
        return functional.embedding(self.slots * parts + part, rows)


class Attention(nn.Module):
    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
        """Each is (B, L, H). `mask` (B, 1, L, L) is added before the softmax: equation 1."""
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)  # (B, heads, L, H / heads)
            for part in (query, key, value)
        )
        scores = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3) + mask
        return (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)


class Layer(nn.Module):
    def __init__(self, settings: dict, rank: int) -> None:
        super().__init__()
        hidden, inner = settings["hidden_size"], settings["intermediate_size"]
        self.attention_in = AdaptedLinear(hidden, 3 * hidden, rank)
        self.attention = Attention(settings["num_attention_heads"])
        self.attention_out = AdaptedLinear(hidden, hidden, rank)
        self.attention_norm = nn.LayerNorm(hidden, settings["layer_norm_eps"])
        self.expand = AdaptedLinear(hidden, inner, rank)
        self.contract = AdaptedLinear(inner, hidden, rank)
        self.output_norm = nn.LayerNorm(hidden, settings["layer_norm_eps"])

    def forward(self, states: Tensor, packing: Packing, mask: Tensor, first_only: bool) -> Tensor:
        """(N, H) -> (N, H), or (B, H) for the first tokens only."""
        projected = self.attention_in(states)
        key, value = packing.pad(projected, 1, 3), packing.pad(projected, 2, 3)
        if first_only:
            packing, mask = packing.first_tokens(), mask[:, :, :1]
            states = packing.pad(states)[:, 0]
        attended = packing.pack(self.attention(packing.pad(projected, 0, 3), key, value, mask))
        states = self.attention_norm(states + self.attention_out(attended))
        return self.output_norm(states + self.contract(functional.gelu(self.expand(states))))


def _compute_dtype(device: str) -> torch.dtype:
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32


class TabBiN(nn.Module):
    """One segment's model."""

    def __init__(self, config: ModelConfig, settings: dict, backbone: Weights) -> None:
        super().__init__()
        self.pooling = config.pooling
        self.words = nn.Parameter(torch.empty(backbone["words"].shape))
        positions = len(backbone["embedding.positions"])
        self.embedding = EmbeddingLayer(config.hidden_size, positions, settings["layer_norm_eps"])
        self.layers = nn.ModuleList(
            Layer(settings, config.rank) for _ in range(settings["num_hidden_layers"])
        )
        self.centre = nn.Parameter(torch.zeros(config.hidden_size), requires_grad=False)
        for name, array in backbone.items():
            parameter, tensor = self.get_parameter(name), torch.from_numpy(array)
            # With adapters the backbone is frozen, and all segments share its memory.
            parameter.data = tensor if config.rank else tensor.clone()
            parameter.requires_grad = not config.rank

    def embed_words(self, features: Tensor) -> Tensor:
        return functional.embedding(features[..., f.TOKEN], self.words)

    def token_states(self, words: Tensor, features: Tensor, first_only: bool = False) -> Tensor:
        """(B, L, H), or (B, 1, H) when only [CLS] is wanted, which saves most of a layer."""
        dtype = _compute_dtype(words.device.type)
        packing = Packing.of(features)
        states = packing.pack(self.embedding(words, features)).to(dtype)
        mask = torch.where(visibility_matrix(features)[:, None], 0.0, -1e4).to(dtype)
        for layer in self.layers:
            states = layer(states, packing, mask, first_only and layer is self.layers[-1])
        return states[:, None] if first_only else packing.pad(states)

    def forward(self, words: Tensor, features: Tensor) -> Tensor:
        """(B, H) centred unit vectors. `words` is `embed_words(features)`.

        The look-up is left to the caller so that the exported graph need not load the vocabulary.
        """
        states = self.token_states(words, features, first_only=self.pooling == "cls").float()
        if self.pooling == "mean":
            states = states * is_token(features)[..., None]
        pooled = functional.normalize(states.sum(1), dim=-1)
        return functional.normalize(pooled - self.centre, dim=-1)
