"""Fits the row and column networks."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch.nn import functional

from tabsearch.errors import UsageError
from tabsearch.models.metadata import network
from tabsearch.models.metadata.cells import BUCKETS, TOKENS
from tabsearch.models.metadata.lines import Lines
from tabsearch.models.metadata.training.drafts import Draft, Sample
from tabsearch.models.metadata.training.examples import Example
from tabsearch.models.metadata.training.variations import Variations

_EMBEDDING = 8
_BATCH = 48  # Tables.
_TOKEN_DROPOUT = 0.15
_WORDLESS_TABLES = 0.25  # So that layout alone suffices, as it must in other languages.
_FEATURE_DROPOUT = 0.05
_FEWEST_ORIGINS = 15  # A rarer token would only help to learn its tables by heart.
_FEWEST_STEPS = 300


@dataclass(slots=True)
class Samples:
    rows: list[Sample] = field(default_factory=list)
    columns: list[Sample] = field(default_factory=list)
    # For each token, the number of origins whose tables have it.
    origins: np.ndarray = field(default_factory=lambda: np.zeros(BUCKETS, int))

    def __add__(self, other: Samples) -> Samples:
        origins = self.origins + other.origins
        return Samples(self.rows + other.rows, self.columns + other.columns, origins)


def make_samples(examples: Sequence[Example], seed: int = 0) -> Samples:
    """Variations of each table, and more of those from a small suite."""
    sizes = Counter(example.suite for example in examples)
    drafts = [Draft.of(example) for example in examples]
    variations = Variations(drafts, [e.caption for e in examples if e.caption], seed)
    samples = Samples()
    tokens: dict[str, set[int]] = defaultdict(set)
    for example, draft in zip(examples, drafts, strict=True):
        count = min(round(190 * sizes[example.suite] ** -0.65), 24)
        for n in range(count + 1):
            is_faithful = n % 4 == 0
            varied = variations.as_labelled(draft) if is_faithful else variations.of(draft)
            by_row, by_column = varied.samples()
            if is_faithful:
                tokens[example.origin].update(by_row[0].tokens.ravel().tolist())
            samples.rows.append(_compact(by_row))
            if by_column:
                samples.columns.append(_compact(by_column))
    for found in tokens.values():
        samples.origins[list(found - {0})] += 1
    return samples


def _compact(sample: Sample) -> Sample:
    (features, tokens), allowed = sample
    return Lines(features.astype(np.float16), tokens), allowed


def fit(samples: Samples, epochs: int, start: network.Model | None = None) -> network.Model:
    torch.manual_seed(0)
    rate = 3e-4 if start else 6e-3
    if start is None:
        if not samples.columns:
            raise UsageError("none of the tables shows what a header column is")
        common = samples.origins >= _FEWEST_ORIGINS
        vocabulary = (np.cumsum(common) * common).astype(np.uint16)
        start = network.Model(
            rows=_initial(samples.rows[0], vocabulary, hidden=80),
            columns=_initial(samples.columns[0], vocabulary, hidden=40),
        )
    return network.Model(
        _fit(start.rows, samples.rows, epochs, rate),
        _fit(start.columns, samples.columns, epochs, rate),
    )


def _fit(
    start: network.Weights, samples: list[Sample], epochs: int, rate: float
) -> network.Weights:
    if not samples:
        return start
    vocabulary = start["vocabulary"].astype(np.int64)
    weights = {
        name: torch.tensor(array, requires_grad=True)
        for name, array in start.items()
        if name != "vocabulary"
    }
    steps = max(epochs * math.ceil(len(samples) / _BATCH), _FEWEST_STEPS)
    optimizer = torch.optim.AdamW(weights.values(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, steps, pct_start=0.1)
    rng = np.random.default_rng(0)
    order = np.concatenate(
        [rng.permutation(len(samples)) for _ in range(steps * _BATCH // len(samples) + 1)]
    )
    for batch in order[: steps * _BATCH].reshape(steps, _BATCH):
        optimizer.zero_grad()
        _loss(weights, vocabulary, [samples[n] for n in batch]).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        schedule.step()
    return {**start, **{name: tensor.detach().numpy() for name, tensor in weights.items()}}


def _initial(sample: Sample, vocabulary: np.ndarray, hidden: int) -> network.Weights:
    lines, allowed = sample

    def matrix(inputs: int, outputs: int, scale: float = 1.0) -> np.ndarray:
        return (torch.randn(inputs, outputs) * scale / math.sqrt(inputs)).numpy()

    weights = {
        "vocabulary": vocabulary,
        "embedding": np.zeros((int(vocabulary.max()) + 1, _EMBEDDING), np.float32),
        "features": matrix(lines.features.shape[1], hidden, 2),
        "first": matrix(TOKENS * _EMBEDDING, hidden),
        "others": matrix(TOKENS * _EMBEDDING, hidden, 0.3),
        "bias": np.zeros(hidden, np.float32),
        "output": matrix(hidden, allowed.shape[1], 0.3),
        "output_bias": np.zeros(allowed.shape[1], np.float32),
    }
    for layer in range(len(network.DILATIONS)):
        weights[f"mix{layer}"] = matrix(3 * hidden, hidden, 0.5)
        weights[f"mix{layer}_bias"] = np.zeros(hidden, np.float32)
    return weights


def _loss(weights: network.Weights, vocabulary: np.ndarray, batch: list[Sample]) -> torch.Tensor:
    """The tables lie end to end. A line's loss is that of all its allowed classes together."""
    lengths = [len(allowed) for _, allowed in batch]
    starts = np.cumsum([0, *lengths])
    around = [network.neighbours(n) + start for n, start in zip(lengths, starts, strict=False)]
    features = torch.from_numpy(np.concatenate([lines.features for lines, _ in batch])).float()
    tokens = torch.from_numpy(vocabulary[np.concatenate([lines.tokens for lines, _ in batch])])
    allowed = torch.from_numpy(np.concatenate([allowed for _, allowed in batch]))
    tokens *= torch.rand(tokens.shape) > _TOKEN_DROPOUT
    wordless = torch.rand(len(batch)) < _WORDLESS_TABLES
    tokens[wordless.repeat_interleave(torch.tensor(lengths)), :, 1:] = 0
    features = functional.dropout(features, _FEATURE_DROPOUT)
    logits = network.forward(
        weights, features, tokens, torch.from_numpy(np.concatenate(around, axis=1)), _take
    )
    right = logits.masked_fill(~allowed, -math.inf).logsumexp(1)
    return (logits.logsumexp(1) - right).mean()


def _take(matrix: torch.Tensor, indices: torch.Tensor) -> torch.Tensor:
    return functional.embedding(indices, matrix)
