"""The training loop of the encoder.

A step's batch follows from the seed and the step's number alone, so a run that is resumed from a
checkpoint equals one that was never stopped.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from statistics import mean

import torch
from torch import Tensor, nn

from tabsearch.errors import ModelError, UsageError
from tabsearch.models.tabbin.config import GRAPH_FILE, ModelConfig
from tabsearch.models.tabbin.export import export_graph
from tabsearch.models.tabbin.sequences import SequenceBuilder
from tabsearch.models.tabbin.torch_runner import SegmentModels, torch_device
from tabsearch.models.tabbin.vocabulary import Vocabulary
from tabsearch.models.training.contrastive import column_loss, text_loss
from tabsearch.models.training.corpus import Corpus, sometimes_folded
from tabsearch.models.training.kinds import fit_kinds
from tabsearch.models.training.masking import MASKED_SEGMENTS, MaskingHeads, masking_sequence
from tabsearch.models.training.measuring import draw_samples, measure_centres, measure_ranges
from tabsearch.models.training.optimizing import Optimizer, mixed_precision, rate_factor
from tabsearch.models.training.plan import Plan

CHECKPOINT_FILE = "checkpoint.pt"
_VALIDATION_BATCHES = 4

Losses = dict[str, float]


class Trainer:
    def __init__(
        self, corpora: Sequence[Corpus], config: ModelConfig, plan: Plan, device: str = "auto"
    ) -> None:
        splits = [corpus.split(plan.validation_share) for corpus in corpora]
        self.training = [kept for kept, _ in splits if kept.tables]
        self.validation = [held for _, held in splits if held.tables]
        if sum(len(corpus.tables) for corpus in self.training) < 2:
            raise UsageError("Training needs at least two tables with data in them.")
        self.plan = plan
        self.step = 0
        self.device = torch_device(device)
        torch.manual_seed(plan.seed)
        self.models = SegmentModels(config)
        self.models.place(self.device)
        tokenizer = self.models.backbone.tokenizer()
        self.builder = SequenceBuilder(config, Vocabulary(tokenizer), None)
        mask_token = tokenizer.token_to_id("[MASK]") or tokenizer.token_to_id("<mask>")
        if mask_token is None:
            raise ModelError(f"{config.backbone} has no mask token.")
        self.heads = MaskingHeads(config.hidden_size, mask_token).to(self.device)
        self.optimizer = Optimizer(nn.ModuleList([self.models, self.heads]), self.device)
        self._samples = draw_samples(self.training, self.builder, Random(plan.seed))
        with mixed_precision(self.device):
            measure_centres(self.models, self._samples)

    @property
    def total_steps(self) -> int:
        return self.plan.masking_steps + self.plan.steps

    def run(self) -> Iterator[Losses]:
        """Takes the steps that remain, and gives the losses of each."""
        while self.step < self.total_steps:
            task, rate = self._schedule()
            losses = self._losses(task, self.training, Random(f"{self.plan.seed} {self.step}"))
            self.optimizer.step(torch.stack(list(losses.values())).sum(), rate)
            self.step += 1
            yield {name: loss.item() for name, loss in losses.items()}

    @torch.no_grad()
    def validate(self) -> Losses:
        """On the same batches every time, drawn from origins that training never sees."""
        found = defaultdict(list)
        for number in range(_VALIDATION_BATCHES if self.validation else 0):
            for task in (MASKED_SEGMENTS[number % len(MASKED_SEGMENTS)], "columns", "texts"):
                for name, loss in self._losses(task, self.validation, Random(number)).items():
                    found[name].append(loss.item())
        return {name: mean(values) for name, values in found.items()}

    def save_model(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        export_graph(self.models.network("caption"), folder / GRAPH_FILE)
        self.models.save_additions(folder, self.plan.kept_shares)
        steps = self.plan.kind_steps if self.plan.steps else 0
        fit_kinds(self.training, steps, self.plan.seed).save(folder)
        self.models.config.save(folder)
        # Ranges are those of the model as saved, with its shrunk additions.
        saved = SegmentModels.load(folder)
        saved.place(self.device)
        measure_ranges(saved, self._samples)
        saved.save_additions(folder)

    def save_checkpoint(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        state = {
            "run": self._identity(),
            "step": self.step,
            "additions": {name: weight.data for name, weight in self.models.additions().items()},
            "heads": self.heads.state_dict(),
            "optimizer": self.optimizer.state_dict(),
        }
        draft = folder / f"{CHECKPOINT_FILE}.part"
        torch.save(state, draft)
        draft.replace(folder / CHECKPOINT_FILE)

    def resume(self, folder: Path) -> None:
        try:
            state = torch.load(folder / CHECKPOINT_FILE, self.device, weights_only=True)
        except Exception as error:  # What a damaged file raises depends on where it breaks off.
            raise ModelError(f"Cannot resume from {folder / CHECKPOINT_FILE}: {error}") from error
        if changed := [
            name for name, now in self._identity().items() if state["run"].get(name) != now
        ]:
            raise UsageError(
                f"The checkpoint in {folder} is from a run that differs in: {', '.join(changed)}."
            )
        self.step = state["step"]
        self.models.load_state_dict(state["additions"], strict=False)
        self.heads.load_state_dict(state["heads"])
        self.optimizer.load_state_dict(state["optimizer"])

    def _identity(self) -> dict:
        tables = [[table.id for table in corpus.tables] for corpus in self.training]
        return {**asdict(self.models.config), **asdict(self.plan), "tables": tables}

    def _schedule(self) -> tuple[str, float]:
        """This step's task and learning rate."""
        plan = self.plan
        if self.step < plan.masking_steps:
            segment = MASKED_SEGMENTS[self.step % len(MASKED_SEGMENTS)]
            return segment, plan.masking_rate * rate_factor(self.step, plan.masking_steps)
        step = self.step - plan.masking_steps
        task, rate = ("texts", plan.text_rate) if step % 2 else ("columns", plan.column_rate)
        return task, rate * rate_factor(step, plan.steps)

    def _losses(self, task: str, corpora: list[Corpus], rng: Random) -> dict[str, Tensor]:
        # One corpus a batch makes harder negatives, and a small corpus still gets its turns.
        [corpus] = rng.choices(corpora, [len(corpus.tables) ** 0.25 for corpus in corpora])
        models, builder, plan = self.models, self.builder, self.plan
        with mixed_precision(self.device):
            if task == "columns":
                return {task: column_loss(models, builder, corpus, rng, plan.column_batch)}
            if task == "texts":
                return {task: text_loss(models, builder, corpus, rng, plan.text_batch)}
            [segment] = [segment for segment in MASKED_SEGMENTS if segment == task]
            drawn = rng.choices(corpus.tables, k=plan.masking_batch)
            tables = [sometimes_folded(table, rng) for table in drawn]
            sequences = [masking_sequence(builder, table, segment, rng) for table in tables]
            # An empty text stands in where a table lacks the segment.
            features = models.features([sequence or builder.text("") for sequence in sequences])
            return self.heads(models.network(segment), features, rng)
