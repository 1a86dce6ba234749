"""Fits a matcher to labelled pairs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from tabsearch.errors import UsageError
from tabsearch.models.matcher.evidence import Rarity, all_words
from tabsearch.models.matcher.network import Matcher
from tabsearch.models.matcher.records import Pair
from tabsearch.models.tabbin.torch_runner import SegmentModels, torch_device
from tabsearch.models.training.optimizing import Optimizer, mixed_precision, rate_factor

_AGREEMENT_STEPS = 1500
_BATCH = 16
_RATE = 1e-3
_LEAST_STEPS = 150  # A few passes over a few pairs would leave the head untrained.
_MATCHES_RULED_OUT = 0.005


class Quality(NamedTuple):
    f1: float
    precision: float
    recall: float


def train_matcher(
    training: Sequence[Pair],
    validation: Sequence[Pair],
    model: Path,
    epochs: int,
    seed: int = 0,
    device: str = "auto",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Matcher:
    """`validation` only sets the threshold."""
    for name, pairs in (("training", training), ("validation", validation)):
        if len({pair.match for pair in pairs}) < 2:
            raise UsageError(f"The {name} pairs must include both matches and mismatches.")
    torch.manual_seed(seed)
    rarity = Rarity.measure(record for pair in training for record in pair[:2])
    matcher = Matcher(SegmentModels.load(model, ["row"]), rarity).to(torch_device(device))
    doubtful = _fit_agreement(matcher, training)
    _fit_head(matcher, doubtful, epochs, Random(seed), progress)
    matcher.threshold = best_threshold(matcher.probabilities(validation), validation)
    return matcher


def split_pairs(pairs: Sequence[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """Holds out a fifth of the matches and a fifth of the mismatches."""
    ordered = sorted(Random(seed).sample(pairs, len(pairs)), key=lambda pair: pair.match)
    held = {0, len(ordered) - 1, *range(0, len(ordered), 5)}
    return (
        [pair for place, pair in enumerate(ordered) if place not in held],
        [pair for place, pair in enumerate(ordered) if place in held],
    )


def quality(predicted: np.ndarray, pairs: Sequence[Pair]) -> Quality:
    actual = np.array([pair.match for pair in pairs], bool)
    right, claimed, wanted = (int(flags.sum()) for flags in (predicted & actual, predicted, actual))
    return Quality(
        2 * right / max(claimed + wanted, 1), right / max(claimed, 1), right / max(wanted, 1)
    )


def best_threshold(probabilities: np.ndarray, pairs: Sequence[Pair]) -> float:
    """F1 is averaged over nearby thresholds, so that a few pairs do not decide the choice."""
    thresholds = np.linspace(0.05, 0.95, 91)
    scores = np.array([quality(probabilities >= cut, pairs).f1 for cut in thresholds])
    nearness = np.exp(-(((thresholds[:, None] - thresholds) / 0.1) ** 2))
    return round(float(thresholds[(nearness @ scores / nearness.sum(1)).argmax()]), 2)


def _fit_agreement(matcher: Matcher, pairs: Sequence[Pair]) -> list[Pair]:
    """Gives the pairs that agreement alone cannot rule out."""
    sides = matcher.sides(pairs)
    labels = torch.tensor([float(pair.match) for pair in pairs], device=sides.device)
    optimizer = torch.optim.AdamW(matcher.agreement.parameters(), weight_decay=0.1)
    for step in range(_AGREEMENT_STEPS):
        optimizer.param_groups[0]["lr"] = 5e-3 * rate_factor(step, _AGREEMENT_STEPS)
        batch = torch.randint(len(pairs), (128,))
        odds = matcher.agreement(sides[batch])
        functional.binary_cross_entropy_with_logits(odds, labels[batch]).backward()
        optimizer.step()
        optimizer.zero_grad()
    odds = matcher.agreement.eval()(sides).detach()
    # The margin is for new matches, which agree less than the ones just learnt. A quarter of
    # the mismatches always stay, or the head might see none.
    lowest_match = odds[labels == 1].quantile(_MATCHES_RULED_OUT).item() - 0.5
    matcher.cut_off = min(lowest_match, odds[labels == 0].quantile(0.75).item())
    return [p for p, value in zip(pairs, odds, strict=True) if p.match or value >= matcher.cut_off]


def _fit_head(
    matcher: Matcher,
    pairs: list[Pair],
    epochs: int,
    rng: Random,
    progress: Callable[[int, int], None],
) -> None:
    device = matcher.head.weight.device
    optimizer = Optimizer(matcher, device)
    batches = [batch for _ in range(epochs) for batch in _batches(pairs, rng)]
    while len(batches) < _LEAST_STEPS:
        batches += _batches(pairs, rng)
    for step, batch in enumerate(batches):
        with mixed_precision(device):
            scores = matcher.classify(batch)
        labels = torch.tensor([int(pair.match) for pair in batch], device=device)
        loss = functional.cross_entropy(scores, labels, label_smoothing=0.02)
        optimizer.step(loss, _RATE * rate_factor(step, len(batches)))
        progress(step + 1, len(batches))
    matcher.float()


def _batches(pairs: list[Pair], rng: Random) -> list[list[Pair]]:
    """Pairs of about one length, each with its sides in a random order."""

    def noisy_length(pair: Pair) -> float:
        return (len(all_words(pair.left)) + len(all_words(pair.right))) * rng.uniform(0.8, 1.2)

    turned = [
        Pair(b, a, match) if rng.random() < 0.5 else Pair(a, b, match) for a, b, match in pairs
    ]
    turned.sort(key=noisy_length)
    batches = [turned[start : start + _BATCH] for start in range(0, len(turned), _BATCH)]
    return rng.sample(batches, len(batches))
