"""A table's kind, such as adverse events or baseline characteristics, whatever its subject.

The network's vectors are ruled by the subject. The kind shows in a few everyday words of the
caption and the headers, so it is a weighted sum of term vectors. `training.kinds` learns them.
"""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy

from tabsearch.errors import ModelError
from tabsearch.models.tabbin.config import KINDS_FILE
from tabsearch.table import Table
from tabsearch.table.words import terms

KIND_SIZE = 64
_FIELD_CHARACTERS = 5000
_DAMPING = 4.0  # Keeps a field of one or two terms from counting as much as a full one.


def kind_terms(table: Table) -> list[np.ndarray]:
    """Sorted hashes of the terms in the caption, the column headers and the first column."""
    rows = table.grid.rows
    fields = (
        table.caption.removeprefix(table.context.label),
        " ".join(dict.fromkeys(text for row in rows[: table.header_rows] for text in row)),
        " ".join(dict.fromkeys(text for row in rows[table.header_rows :] for text in row[:1])),
    )
    hashes = []
    for number, text in enumerate(fields):
        words = set(terms(text[:_FIELD_CHARACTERS].replace("%", " percent ")))
        codes = {zlib.crc32(f"{number}{word}".encode()) for word in words if not word[0].isdigit()}
        hashes.append(np.array(sorted(codes), np.uint32))
    return hashes


@dataclass(frozen=True)
class KindModel:
    terms: np.ndarray  # (terms,) sorted hashes
    weights: np.ndarray  # (terms,)
    embedding: np.ndarray  # (terms, KIND_SIZE)

    @classmethod
    def empty(cls) -> KindModel:
        return cls(np.zeros(0, np.uint32), np.zeros(0, "f4"), np.zeros((0, KIND_SIZE), "f2"))

    @classmethod
    def load(cls, folder: Path) -> KindModel:
        try:
            return cls(**safetensors.numpy.load_file(folder / KINDS_FILE))
        except (OSError, TypeError, safetensors.SafetensorError) as error:
            raise ModelError(f"Cannot read {folder / KINDS_FILE}: {error}") from error

    def save(self, folder: Path) -> None:
        (folder / KINDS_FILE).write_bytes(safetensors.numpy.save(asdict(self)))

    def bag(self, fields: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The known terms' places and their weights. Unknown terms dilute their field."""
        places, weights = [], []
        for hashes in fields:
            first, last = (self.terms.searchsorted(hashes, side) for side in ("left", "right"))
            places.append(first[last > first])
            found = self.weights[places[-1]]
            dilution = _DAMPING + len(hashes) - len(found)
            weights.append(found / np.sqrt((found * found).sum() + dilution))
        return np.concatenate(places), np.concatenate(weights)

    def vectors(self, tables: Sequence[Table]) -> np.ndarray:
        """About 1 long for a table of a kind that training saw, and shorter for others."""
        vectors = np.zeros((len(tables), KIND_SIZE), np.float32)
        for vector, table in zip(vectors, tables, strict=True):
            places, weights = self.bag(kind_terms(table))
            vector[:] = (self.embedding[places] * weights[:, None]).sum(axis=0)
        return vectors
