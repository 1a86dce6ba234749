"""The matcher: the paper's classification head on the row model, in an ensemble with a small
network over word agreement. The small one also rules out most pairs before the large one runs.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from tabsearch.errors import ModelError
from tabsearch.models.matcher import evidence
from tabsearch.models.matcher.evidence import Rarity
from tabsearch.models.matcher.records import Pair
from tabsearch.models.matcher.sequences import record_pieces
from tabsearch.models.tabbin.backbone import read_tensors
from tabsearch.models.tabbin.features import TokenSequence, plain_piece
from tabsearch.models.tabbin.network import is_token
from tabsearch.models.tabbin.torch_runner import SegmentModels
from tabsearch.models.tabbin.vocabulary import Vocabulary

HEAD_FILE = "matcher.safetensors"
SETTINGS_FILE = "matcher.json"
_BATCH = 16


class AgreementNetwork(nn.Module):
    def __init__(self, width: int = 128) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(2 * evidence.SIDE_FEATURES, width),
            nn.GELU(),
            nn.Dropout(0.3),
            nn.Linear(width, 1),
        )

    def forward(self, sides: Tensor) -> Tensor:
        """(pairs, 2, SIDE_FEATURES) to log odds that do not depend on which side is the left."""
        return (self.layers(sides.flatten(1)) + self.layers(sides.flip(1).flatten(1)))[:, 0]


class Matcher(nn.Module):
    def __init__(self, rows: SegmentModels, rarity: Rarity) -> None:
        super().__init__()
        hidden = rows.config.hidden_size
        self.rows = rows
        self.rarity = rarity
        self.vocabulary = Vocabulary(rows.backbone.tokenizer())
        self.agreement = AgreementNetwork()
        # Telling each token whether the other record has its word saves learning to compare them.
        self.word_state = nn.Embedding(evidence.WORD_STATES + 1, hidden)
        nn.init.zeros_(self.word_state.weight)
        self.head = nn.Linear(hidden, 2)
        self.cut_off = -np.inf  # Agreement log odds below this settle a pair.
        self.threshold = 0.5

    @classmethod
    def load(cls, folder: Path) -> Matcher:
        try:
            settings = json.loads((folder / SETTINGS_FILE).read_bytes())
            matcher = cls(SegmentModels.load(folder, ["row"]), Rarity(settings["rarity"]))
            matcher.cut_off, matcher.threshold = settings["cut_off"], settings["threshold"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{folder} does not hold a tabsearch matcher: {error}") from error
        weights = {n: torch.from_numpy(w) for n, w in read_tensors(folder / HEAD_FILE).items()}
        matcher.load_state_dict(weights, strict=False)
        return matcher

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.rows.config.save(folder)
        self.rows.save_additions(folder)
        own = {n: w.cpu() for n, w in self.state_dict().items() if not n.startswith("rows.")}
        (folder / HEAD_FILE).write_bytes(safetensors.torch.save(own))
        settings = {"cut_off": self.cut_off, "threshold": self.threshold}
        (folder / SETTINGS_FILE).write_text(json.dumps(settings | {"rarity": self.rarity.known}))

    def sides(self, pairs: Sequence[Pair]) -> Tensor:
        features = [
            [evidence.side_features(a, b, self.rarity), evidence.side_features(b, a, self.rarity)]
            for a, b, _ in pairs
        ]
        shaped = np.array(features, np.float32).reshape(-1, 2, evidence.SIDE_FEATURES)
        return torch.from_numpy(shaped).to(self.head.weight.device)

    def classify(self, pairs: Sequence[Pair]) -> Tensor:
        """(pairs, 2): the scores of "different" and "the same", before the softmax."""
        sequences, states = zip(*map(self._sequence, pairs), strict=True)
        features, network = self.rows.features(sequences), self.rows.network("row")
        padded = nn.utils.rnn.pad_sequence(list(map(torch.tensor, states)), batch_first=True)
        words = network.embed_words(features) + self.word_state(padded.to(features.device))
        tokens = network.token_states(words, features).float()
        real = is_token(features)[..., None]
        return self.head((tokens * real).sum(1) / real.sum(1)).float()

    @torch.no_grad()
    def probabilities(self, pairs: Sequence[Pair]) -> np.ndarray:
        self.eval()
        odds = self.agreement(self.sides(pairs)).float()
        doubtful = (odds >= self.cut_off).nonzero()[:, 0].tolist()
        for start in range(0, len(doubtful), _BATCH):
            batch = doubtful[start : start + _BATCH]
            scores = self.classify([pairs[place] for place in batch])
            odds[batch] = (odds[batch] + scores[:, 1] - scores[:, 0]) / 2
        return odds.sigmoid().cpu().numpy()

    def _sequence(self, pair: Pair) -> tuple[TokenSequence, list[int]]:
        pieces, states = [plain_piece(self.vocabulary.start)], [0]
        for row, (ours, theirs) in enumerate([pair[:2], pair[1::-1]], 1):
            cells, owners = record_pieces(ours, row, self.vocabulary)
            known = evidence.word_states(ours, theirs, self.rarity)
            pieces += [*cells, plain_piece(self.vocabulary.end)]
            states += [*(known.get(word, -1) + 1 for word in owners), 0]
        return tuple(pieces), states
