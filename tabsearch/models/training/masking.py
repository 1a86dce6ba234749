"""Stage one, the paper's: masked language modelling and cell-level cloze."""

from __future__ import annotations

from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional

from tabsearch.models.tabbin import features as f
from tabsearch.models.tabbin.config import Segment
from tabsearch.models.tabbin.features import TokenSequence
from tabsearch.models.tabbin.network import TabBiN
from tabsearch.models.tabbin.sequences import SequenceBuilder, column_header, value_rows
from tabsearch.table import Table

MASKED_SEGMENTS: tuple[Segment, ...] = ("row", "column", "hmd", "vmd")
MASKED_SHARE = 0.15


class MaskingHeads(nn.Module):
    """They serve training only, and are not saved with the model."""

    def __init__(self, hidden: int, mask_token: int) -> None:
        super().__init__()
        self.mask_token = mask_token
        self.token, self.cell = _head(hidden), _head(hidden)

    def forward(self, network: TabBiN, features: Tensor, rng: Random) -> dict[str, Tensor]:
        """Both losses from one pass, in which some whole cells and some other tokens are hidden."""
        random = torch.Generator().manual_seed(rng.getrandbits(32))
        in_grid = features[..., f.COORDINATES].any(-1) | (features[..., f.TYPE] > 0)
        cells = (features[..., f.IN_CELL] == 0).flatten().cumsum(0).view(in_grid.shape) - 1
        cell_draws, token_draws = torch.rand(2, cells.numel(), generator=random).to(cells.device)
        blanks = in_grid & (cell_draws[cells] < MASKED_SHARE)
        masked = in_grid & ~blanks & (token_draws.view(cells.shape) < MASKED_SHARE)

        hidden = features.clone()
        hidden[..., f.TOKEN][blanks | masked] = self.mask_token
        hidden[..., f.NUMBER][blanks | masked] = 0
        states = network.token_states(network.embed_words(hidden), hidden)
        tokens = features[..., f.TOKEN]
        return {
            "masked tokens": self.masked_language_model(network, states[masked], tokens[masked]),
            "cell cloze": self.cell_cloze(network, states[blanks], tokens[blanks], cells[blanks]),
        }

    def masked_language_model(self, network: TabBiN, states: Tensor, tokens: Tensor) -> Tensor:
        return _mean_loss(self.token(states) @ network.words.T, tokens)

    def cell_cloze(self, network: TabBiN, states: Tensor, tokens: Tensor, cells: Tensor) -> Tensor:
        """Each blank must pick its own text from among those of all the blanks in the batch."""
        members = (cells.unique()[:, None] == cells).float()  # (blanks, tokens)
        members = members / members.sum(1, keepdim=True)
        answers = functional.normalize(members @ network.words[tokens].float(), dim=-1)
        scores = self.cell(members @ states.float()) @ answers.T
        return _mean_loss(scores, torch.arange(len(scores), device=scores.device))


def masking_sequence(
    builder: SequenceBuilder, table: Table, segment: Segment, rng: Random
) -> TokenSequence:
    if segment != "column":
        return builder.segment(table, segment)
    col = rng.randrange(table.grid.width)
    return builder.column(table, col, column_header(table, col), value_rows(table, col))


def _head(hidden: int) -> nn.Module:
    norm = nn.LayerNorm(hidden)
    nn.init.constant_(norm.weight, 0.2)  # Large first scores would wreck the backbone's vectors.
    return nn.Sequential(nn.Linear(hidden, hidden), nn.GELU(), norm)


def _mean_loss(scores: Tensor, answers: Tensor) -> Tensor:
    """Zero, and not NaN, for a batch in which nothing happened to be hidden."""
    if not len(answers):
        return scores.sum()
    return functional.cross_entropy(scores.float(), answers)
