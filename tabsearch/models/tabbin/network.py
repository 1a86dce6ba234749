"""TabBiN in torch: six embeddings, the visibility matrix, and one model for each segment.

Shapes: B sequences, L tokens, H hidden units. `features` is (B, L, FEATURES), as `features.pack`
makes it. Everything that TabBiN adds to the backbone starts at zero.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from tabsearch.models.tabbin import features as f
from tabsearch.models.tabbin.backbone import Weights
from tabsearch.models.tabbin.config import ModelConfig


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
            words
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
        if rank:
            self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
            self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, states: Tensor) -> Tensor:
        flat = states.flatten(0, 1)
        result = functional.linear(flat, self.weight, self.bias)
        if self.rank:
            result = result.addmm_(functional.linear(flat, self.down), self.up.T.to(result.dtype))
        return result.unflatten(0, states.shape[:2])


class Layer(nn.Module):
    def __init__(self, settings: dict, rank: int) -> None:
        super().__init__()
        hidden, inner = settings["hidden_size"], settings["intermediate_size"]
        self.heads = settings["num_attention_heads"]
        self.attention_in = AdaptedLinear(hidden, 3 * hidden, rank)
        self.attention_out = AdaptedLinear(hidden, hidden, rank)
        self.attention_norm = nn.LayerNorm(hidden, settings["layer_norm_eps"])
        self.expand = AdaptedLinear(hidden, inner, rank)
        self.contract = AdaptedLinear(inner, hidden, rank)
        self.output_norm = nn.LayerNorm(hidden, settings["layer_norm_eps"])

    def forward(self, states: Tensor, mask: Tensor, first_only: bool = False) -> Tensor:
        """`mask` (B, 1, L, L) is added before the softmax, which is equation 1."""
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)  # (B, heads, L, H / heads)
            for part in self.attention_in(states).chunk(3, dim=-1)
        )
        if first_only:
            states, query, mask = states[:, :1], query[:, :, :1], mask[:, :, :1]
        scores = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3) + mask
        attended = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        states = self.attention_norm(states + self.attention_out(attended))
        return self.output_norm(states + self.contract(functional.gelu(self.expand(states))))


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
        dtype = self.embedding_dtype(words)
        states = self.embedding(words, features).to(dtype)
        mask = torch.where(visibility_matrix(features)[:, None], 0.0, -1e4).to(dtype)
        for layer in self.layers:
            states = layer(states, mask, first_only and layer is self.layers[-1])
        return states

    @staticmethod
    def embedding_dtype(words: Tensor) -> torch.dtype:
        device = words.device.type
        return (
            torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else words.dtype
        )

    def forward(self, words: Tensor, features: Tensor) -> Tensor:
        """(B, H) centred unit vectors. `words` is `embed_words(features)`.

        The look-up is left to the caller so that the exported graph need not load the vocabulary.
        """
        states = self.token_states(words, features, first_only=self.pooling == "cls").float()
        if self.pooling == "mean":
            states = states * (features[..., f.LAST_ROW, None] >= 0)
        pooled = functional.normalize(states.sum(1), dim=-1)
        return functional.normalize(pooled - self.centre, dim=-1)
