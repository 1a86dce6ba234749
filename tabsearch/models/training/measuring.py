"""What a model measures on its corpus, and does not learn: centres and ranges."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from random import Random

import torch
from torch import Tensor

from tabsearch.models.tabbin.config import SEGMENTS, Segment
from tabsearch.models.tabbin.features import TokenSequence
from tabsearch.models.tabbin.network import AdaptedLinear
from tabsearch.models.tabbin.sequences import SequenceBuilder
from tabsearch.models.tabbin.torch_runner import SegmentModels
from tabsearch.models.training.corpus import Corpus
from tabsearch.models.training.masking import masking_sequence

_SAMPLED_TABLES = 400
_BORROWED = 10

Samples = dict[Segment, list[TokenSequence]]


def draw_samples(corpora: Sequence[Corpus], builder: SequenceBuilder, rng: Random) -> Samples:
    share = max(_SAMPLED_TABLES // len(corpora), 1)
    tables = [t for c in corpora for t in rng.sample(c.tables, min(share, len(c.tables)))]
    return {
        segment: list(filter(None, (masking_sequence(builder, t, segment, rng) for t in tables)))
        for segment in SEGMENTS
    }


@torch.no_grad()
def measure_centres(models: SegmentModels, samples: Samples) -> None:
    """The backbone's mean vectors. They then stay, and training learns around them."""
    for segment, sequences in samples.items():
        vectors = models.vectors(segment, sequences)
        # With few tables the mean is shrunk, or one table's vector would be cancelled by it.
        models.network(segment).centre.copy_(vectors.sum(0) / (len(vectors) + 1))


@torch.no_grad()
def measure_ranges(models: SegmentModels, samples: Samples) -> None:
    """What each linear layer is given, so that the CPU can round it to eight bits."""
    seen: dict[AdaptedLinear, list[Tensor]] = {}

    def record(layer: AdaptedLinear, inputs: tuple[Tensor]) -> None:
        [states] = inputs
        summary = torch.stack([states.amin(0), states.amax(0), states.mean(0)])
        seen.setdefault(layer, []).append(summary)

    layers = [module for module in models.modules() if isinstance(module, AdaptedLinear)]
    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(record))
        # Every model also reads the others' samples: a corpus may have few captions, or none.
        borrowed = [s for sequences in samples.values() for s in sequences[:_BORROWED]]
        for segment, sequences in samples.items():
            models.vectors(segment, sequences + borrowed)
    for layer, batches in seen.items():
        low, high, mean = torch.stack(batches, dim=1)
        layer.ranges.copy_(torch.stack([low.amin(0), high.amax(0), mean.mean(0)]))
