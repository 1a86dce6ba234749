"""What a training run does: the two presets."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from tabsearch.errors import ModelError
from tabsearch.models.tabbin.backbone import Backbone
from tabsearch.models.tabbin.config import SEGMENTS, ModelConfig


@dataclass(frozen=True)
class Plan:
    masking_steps: int = 40  # Stage one. The four segment models take turns.
    masking_batch: int = 32
    masking_rate: float = 1e-4
    steps: int = 2800  # Stage two. Columns and texts take turns.
    column_batch: int = 96  # Pairs.
    text_batch: int = 24  # Tables.
    column_rate: float = 1.5e-3
    text_rate: float = 5e-4
    kind_steps: int = 300  # They take seconds, since the network has no part in them.
    # How much of what the adapters learn is saved. All of it suits tables like the corpus best,
    # but forgets some of what the backbone knows about the rest.
    kept_shares: dict[str, float] = field(
        default_factory=lambda: dict.fromkeys(SEGMENTS, 0.5) | {"caption": 0.3}
    )
    validation_share: float = 0.02
    checkpoint_every: int = 200
    seed: int = 0


PRESETS = {
    "default": (ModelConfig(), Plan()),
    "paper": (
        ModelConfig(
            backbone="dmis-lab/biobert-base-cased-v1.2",
            revision="main",
            hidden_size=768,
            pooling="mean",
            rank=0,
            budgets=dict.fromkeys(SEGMENTS, 256),
            cell_budget=64,
            numbers_in_rows=True,
            numbers_in_column=256,
            composition="concatenation",
            attribute_weight=1.0,
        ),
        Plan(
            masking_steps=4 * 50_000,
            masking_batch=12,
            masking_rate=2e-5,
            column_rate=2e-5,
            text_rate=2e-5,
            checkpoint_every=2000,
        ),
    ),
}


def on_backbone(config: ModelConfig, name: str, revision: str) -> ModelConfig:
    """Pins the backbone, so that the model means the same later and from any folder."""
    backbone = Backbone.fetch(name, revision)
    settings = backbone.settings
    if settings.get("model_type") not in ("bert", "roberta", "xlm-roberta") or (
        settings["hidden_size"] % 12  # The number and coordinate embeddings share it out.
    ):
        raise ModelError(f"{name} is not a BERT or RoBERTa with a hidden size that 12 divides.")
    local = Path(name).is_dir()
    return replace(
        config,
        backbone=str(backbone.folder.resolve()) if local else name,
        revision="local" if local else backbone.folder.name,
        hidden_size=settings["hidden_size"],
        # Only the default backbone is known to gather a text's meaning in [CLS].
        pooling=config.pooling if name == config.backbone else "mean",
    )
