"""The two-layer ensemble of Pavia et al., "Hybrid Metadata Classification in Large-Scale
Structured Datasets" (2022), and its random-forest baseline.

The first layer reads the terms of one cell, in order. The second, Naive Bayes, judges a whole row
or column from its cells' encodings. Rules about blank cells then decide what metadata a table has.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeVar

import numpy as np
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import MultinomialNB
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence

from tabsearch.models.metadata.cells import Cells, pattern
from tabsearch.table import Grid

Variant = Literal["LSTM", "Bi-LSTM", "Bi-GRU", "CNN"]
Line = list[str]  # The cells of a row or a column.
Judge = Callable[[Sequence[Line]], np.ndarray]  # Whether each line is metadata.

# The paper's settings, except that it pads every cell to 734 terms.
_VOCABULARY, _EMBEDDING, _UNITS, _DENSE, _DROPOUT = 100_000, 100, 64, 256, 0.2
_CELLS, _TERMS = 36, 12

_TERM = re.compile(r"\w+|\S")
_PADDING, _UNKNOWN = 0, 1
_BATCH = 256
_Item = TypeVar("_Item")


class Metadata(NamedTuple):
    top: bool
    left: bool
    hierarchical: bool

    @property
    def relational(self) -> bool:
        return (self.top or self.left) and not self.hierarchical


def row_line(grid: Grid, row: int) -> Line:
    """In the paper's relational form, where the rest of a merged cell is blank."""
    return [_own_text(grid, row, col) for col in range(min(grid.width, _CELLS))]


def column_line(grid: Grid, col: int) -> Line:
    return [_own_text(grid, row, col) for row in range(min(grid.height, _CELLS))]


def _own_text(grid: Grid, row: int, col: int) -> str:
    return grid.rows[row][col] if grid.starts_at(row, col) else ""


def find_metadata(judge: Judge, grids: Sequence[Grid]) -> list[Metadata]:
    """Two metadata rows are a hierarchy only if blank cells show that one spans the other."""
    firsts = [row_line(grid, 0) for grid in grids]
    seconds = [row_line(grid, min(1, grid.height - 1)) for grid in grids]
    columns = [column_line(grid, 0) for grid in grids]
    top, below, left = judge(firsts), judge(seconds), judge(columns)
    blanks = np.array(["" in first + second for first, second in zip(firsts, seconds, strict=True)])
    found = np.stack([top, left, top & below & blanks], axis=1)
    return [Metadata(*row) for row in found.tolist()]


class CellEncoder(nn.Module):
    """From a cell's terms to its encoding, and to the odds that it is a metadata cell."""

    def __init__(self, variant: Variant, terms: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(terms, _EMBEDDING, padding_idx=_PADDING)
        both_ways = variant.startswith("Bi-")
        recurrent = nn.GRU if variant == "Bi-GRU" else nn.LSTM
        self.reader = (
            nn.Conv1d(_EMBEDDING, _UNITS, kernel_size=3, padding=1)
            if variant == "CNN"
            else recurrent(_EMBEDDING, _UNITS, batch_first=True, bidirectional=both_ways)
        )
        self.dense = nn.Sequential(nn.Linear(_UNITS * (1 + both_ways), _DENSE), nn.ReLU())
        self.output = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(_DENSE, 1))

    def encode(self, terms: torch.Tensor) -> torch.Tensor:
        vectors = self.embedding(terms)  # [cell, term, embedding]
        if isinstance(self.reader, nn.Conv1d):
            return self.dense(self.reader(vectors.transpose(1, 2)).amax(dim=2))
        lengths = (terms != _PADDING).sum(dim=1).clamp(min=1)
        packed = pack_padded_sequence(vectors, lengths, batch_first=True, enforce_sorted=False)
        _, state = self.reader(packed)
        last = state[0] if isinstance(self.reader, nn.LSTM) else state  # [direction, cell, unit]
        return self.dense(torch.cat(list(last), dim=1))

    def forward(self, terms: torch.Tensor) -> torch.Tensor:
        return self.output(self.encode(terms)).squeeze(1)


class Ensemble:
    """Trains its two layers, one after the other, on lines that are metadata or are not."""

    def __init__(
        self, variant: Variant, lines: Sequence[Line], labels: Sequence[bool], epochs: int = 2
    ) -> None:
        torch.manual_seed(0)
        counts = Counter(term for line in lines for text in line for term in _terms(text))
        common = [term for term, count in counts.most_common(_VOCABULARY) if count > 1]
        self._ids = {term: n for n, term in enumerate(common, _UNKNOWN + 1)}
        self._encoder = CellEncoder(variant, len(common) + 2)
        self._fit_encoder(*_cells(lines, labels), epochs)
        self._naive_bayes = MultinomialNB()
        for part, vectors in zip(_batches(labels), self._line_vectors(lines), strict=True):
            self._naive_bayes.partial_fit(vectors, part, classes=[False, True])

    def with_naive_bayes(self, lines: Sequence[Line]) -> np.ndarray:
        return np.concatenate([self._naive_bayes.predict(v) for v in self._line_vectors(lines)])

    @torch.no_grad()
    def first_layer_alone(self, lines: Sequence[Line]) -> np.ndarray:
        def probabilities(texts: list[str]) -> np.ndarray:
            parts = [self._encoder(self._term_ids(part)) for part in _batches(texts)]
            return torch.cat(parts).sigmoid().numpy()

        return _vote(probabilities, lines)

    def _fit_encoder(self, texts: list[str], labels: list[bool], epochs: int) -> None:
        terms, targets = self._term_ids(texts), torch.tensor(labels, dtype=torch.float32)
        optimizer = torch.optim.Adam(self._encoder.parameters(), lr=3e-3, fused=True)
        loss = nn.BCEWithLogitsLoss()
        for _ in range(epochs):
            for batch in torch.randperm(len(texts)).split(_BATCH):
                optimizer.zero_grad()
                loss(self._encoder(terms[batch]), targets[batch]).backward()
                optimizer.step()
        self._encoder.eval()

    def _term_ids(self, texts: Sequence[str]) -> torch.Tensor:
        ids = [[self._ids.get(term, _UNKNOWN) for term in _terms(text)] for text in texts]
        return torch.tensor([cell + [_PADDING] * (_TERMS - len(cell)) for cell in ids])

    @torch.no_grad()
    def _line_vectors(self, lines: Sequence[Line]) -> Iterator[np.ndarray]:
        """Batches of [line, cell × encoding], with zeros for the cells that a line lacks."""
        for part in _batches(lines):
            encodings = self._encoder.encode(self._term_ids([t for line in part for t in line]))
            vectors = np.zeros((len(part), _CELLS, _DENSE), np.float32)
            vectors[np.arange(_CELLS) < np.array([[len(line)] for line in part])] = encodings
            yield vectors.reshape(len(part), -1)


def cell_forest(lines: Sequence[Line], labels: Sequence[bool]) -> Judge:
    """The baseline: a random forest judges each cell by itself, from the traits of its text."""

    def traits(texts: list[str]) -> np.ndarray:
        return Cells.encode([texts], np.zeros((1, len(texts)), int)).traits[0]

    texts, cell_labels = _cells(lines, labels)
    forest = RandomForestClassifier(50, min_samples_leaf=3, random_state=0)
    forest.fit(traits(texts), cell_labels)
    return lambda lines: _vote(lambda texts: forest.predict_proba(traits(texts))[:, 1], lines)


def _terms(text: str) -> list[str]:
    return _TERM.findall(pattern(text).lower())[:_TERMS]


def _cells(lines: Sequence[Line], labels: Sequence[bool]) -> tuple[list[str], list[bool]]:
    pairs = [(t, label) for line, label in zip(lines, labels, strict=True) for t in line if t]
    return [text for text, _ in pairs], [label for _, label in pairs]


def _vote(probabilities: Callable[[list[str]], np.ndarray], lines: Sequence[Line]) -> np.ndarray:
    """A line is metadata if its filled cells are on average."""
    owners = [n for n, line in enumerate(lines) for text in line if text]
    margins = probabilities([text for line in lines for text in line if text]) - 0.5
    return np.bincount(owners, margins, minlength=len(lines)) > 0


def _batches(items: Sequence[_Item]) -> Iterator[Sequence[_Item]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))
