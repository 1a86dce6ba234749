"""Composite embeddings: how the vectors of parts become those of columns, tables and queries.

    column = meaning ⊕ surface ⊕ context
        meaning: the column model's vector, composed with the HMD model's of the header
        surface: hashed n-grams of the header and the values
        context: the first dimensions of the table's content and of its other columns' meanings

    table = content ⊕ subject ⊕ kind
        content: the caption, HMD, VMD and row vectors, composed. A text query meets this alone.
        subject: the content again, composed with the source line and the columns' meanings
        kind: see `kinds`

So one table vector serves text queries and queries by example, and neither costs the other.
"""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from tabsearch.models.tabbin.config import TABLE_SEGMENTS, ModelConfig, Segment
from tabsearch.models.tabbin.kinds import KIND_SIZE
from tabsearch.models.tabbin.surface import SURFACE_SIZE
from tabsearch.models.tabbin.vectors import compose, unit

CONTEXT_SIZE = 128
_NARROW, _WIDE = 10, 40  # Columns.
_SURE_KIND = 1.2  # The length of a kind vector that gets the whole of `kind_share`.
_NUMBERS_WEIGHT = 0.1  # A column of numbers says little about its table's subject.


class Composites:
    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._apart = config.composition == "concatenation"
        self._context_size = min(CONTEXT_SIZE, config.hidden_size)

    @property
    def dimensions(self) -> dict[str, int]:
        hidden = self._config.hidden_size
        content, meaning = (4 * hidden, 2 * hidden) if self._apart else (hidden, hidden)
        subject = content + hidden + meaning if self._apart else hidden
        return {
            "tables": content + subject + KIND_SIZE,
            "columns": meaning + SURFACE_SIZE + self._context_size,
        }

    def content(self, segments: Mapping[Segment, np.ndarray]) -> np.ndarray:
        parts = [segments[segment] for segment in TABLE_SEGMENTS]
        weights = [self._config.content_weights[segment] for segment in TABLE_SEGMENTS]
        return compose(parts, weights, self._config.composition)

    def meanings(self, attributes: np.ndarray, columns: np.ndarray) -> np.ndarray:
        weights = [self._config.attribute_weight, 1]
        return compose([attributes, columns], weights, self._config.composition)

    def columns(
        self,
        meanings: np.ndarray,
        surface: Mapping[str, np.ndarray],
        content: np.ndarray | None = None,
    ) -> np.ndarray:
        """The columns of one table or, without `content`, columns that stand alone."""
        width = 1 if content is None else len(meanings)
        wideness = math.log(min(max(width, _NARROW), _WIDE) / _NARROW, _WIDE / _NARROW)
        weights = {
            name: narrow + wideness * (self._config.wide_column_weights[name] - narrow)
            for name, narrow in self._config.column_weights.items()
        }
        looks = np.sum([weights[name] * view for name, view in surface.items()], axis=0)
        own = meanings[:, : self._context_size]
        context = np.zeros_like(own)
        if content is not None:
            context = unit(unit(content[: self._context_size]) + unit(own.sum(axis=0) - own))
        return unit(np.hstack([meanings, looks, weights["context"] * context]))

    def table(
        self,
        content: np.ndarray,
        source: np.ndarray,
        meanings: np.ndarray,
        word_shares: np.ndarray,
        kind: np.ndarray,
    ) -> np.ndarray:
        """`word_shares` has, for each column, the share of its values that hold a word."""
        config = self._config
        votes = _NUMBERS_WEIGHT + (1 - _NUMBERS_WEIGHT) * word_shares[:, None]
        columns = (meanings * votes).sum(axis=0) / max(len(meanings), 1) ** 0.75
        weights = [1, config.source_weight, config.columns_weight]
        subject = compose([content, source, columns], weights, config.composition)
        if not subject.any():  # A table without a caption or a cell.
            subject = unit(np.ones_like(subject))
        # The two shares have a fixed length, so that content counts the same in every table.
        share = config.kind_share * min(math.sqrt((kind * kind).sum()) / _SURE_KIND, 1)
        likeness = [config.likeness_weight * part for part in (math.sqrt(1 - share**2), share)]
        return compose([content, subject, unit(kind)], [1, *likeness], "concatenation")

    def queries(self, texts: np.ndarray) -> np.ndarray:
        content = self.content(dict.fromkeys(TABLE_SEGMENTS, texts))
        return np.pad(content, ((0, 0), (0, self.dimensions["tables"] - content.shape[1])))
