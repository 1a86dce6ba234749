"""Tables, columns and queries as vectors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tabsearch.models.tabbin.composites import compose, unit
from tabsearch.models.tabbin.config import TABLE_SEGMENTS, ModelConfig, Segment
from tabsearch.models.tabbin.features import TokenSequence
from tabsearch.models.tabbin.runtime import OnnxRunner
from tabsearch.models.tabbin.sequences import SequenceBuilder, column_header, sampled, value_rows
from tabsearch.models.tabbin.surface import SURFACE_SIZE, SURFACE_VALUES, surface_vectors
from tabsearch.models.tabbin.vocabulary import Vocabulary
from tabsearch.table import Table

if TYPE_CHECKING:
    from tabsearch.models.tabbin.torch_runner import TorchRunner
    from tabsearch.models.typer import Typer


@dataclass(frozen=True, slots=True)
class TableVectors:
    table: np.ndarray  # (d,)
    columns: np.ndarray  # (width, d)


class Encoder:
    """Without a `device` it runs the int8 graph on the CPU. With one it runs torch there.

    A column is [meaning ⊕ surface]: the column model's vector, and hashed n-grams. A table is
    [content ⊕ schema]: its four segments, and the mean of its columns. A text meets content alone.
    """

    def __init__(self, folder: Path, typer: Typer | None = None, device: str | None = None) -> None:
        self.config = ModelConfig.load(folder)
        self._typer = typer
        self._runner: OnnxRunner | TorchRunner
        if device is None:
            self._runner = OnnxRunner(folder, self.config)
        else:
            from tabsearch.models.tabbin import torch_runner

            self._runner = torch_runner.TorchRunner(folder, device)

    @property
    def backbone(self) -> str:
        return f"{self.config.backbone}@{self.config.revision}"

    @property
    def dimensions(self) -> dict[str, int]:
        config = self.config
        apart = config.composition == "concatenation"
        content = config.hidden_size * (len(TABLE_SEGMENTS) if apart else 1)
        column = config.hidden_size * (2 if apart else 1) + SURFACE_SIZE
        return {"tables": content + column, "columns": column}

    def prepare(self) -> None:
        """Downloads the backbone and fills the cache, so that worker processes need not."""
        self._runner.prepare()

    @cached_property
    def sequences(self) -> SequenceBuilder:
        return SequenceBuilder(self.config, Vocabulary(self._runner.tokenizer()), self._typer)

    def encode_tables(self, tables: Sequence[Table]) -> list[TableVectors]:
        tables = [sampled(table) for table in tables]
        contents = self._content([self.segment_vectors(tables, s) for s in TABLE_SEGMENTS])
        columns = self._columns(tables)
        ends = np.cumsum([table.grid.width for table in tables])
        return [
            self._table_vectors(content, columns[end - table.grid.width : end])
            for table, content, end in zip(tables, contents, ends, strict=True)
        ]

    def encode_texts(self, texts: Sequence[str]) -> np.ndarray:
        vectors = self.run("caption", [self.sequences.text(text) for text in texts])
        if self.config.composition == "concatenation":
            vectors = unit(np.tile(vectors, len(TABLE_SEGMENTS)))
        return np.pad(vectors, ((0, 0), (0, self.dimensions["tables"] - vectors.shape[1])))

    def encode_names(self, names: Sequence[str]) -> np.ndarray:
        sequences = [self.sequences.value(name) for name in names]
        return self._compose_columns(sequences, [()] * len(names), [[name] for name in names])

    def segment_vectors(self, tables: Sequence[Table], segment: Segment) -> np.ndarray:
        return self.run(segment, [self.sequences.segment(table, segment) for table in tables])

    def run(self, segment: Segment, sequences: Sequence[TokenSequence]) -> np.ndarray:
        """Equal sequences are encoded once, and an empty one is the zero vector."""
        places: dict[TokenSequence, int] = {(): 0}
        order = [places.setdefault(sequence, len(places)) for sequence in sequences]
        vectors = np.zeros((len(places), self.config.hidden_size), np.float32)
        if len(places) > 1:
            vectors[1:] = self._runner.run(segment, list(places)[1:])
        return vectors[order]

    def _content(self, segments: list[np.ndarray]) -> np.ndarray:
        weights = [self.config.content_weights[segment] for segment in TABLE_SEGMENTS]
        return compose(segments, weights, self.config.composition)

    def _columns(self, tables: Sequence[Table]) -> np.ndarray:
        sequences, headers, values = [], [], []
        for table in tables:
            for col in range(table.grid.width):
                header, rows = column_header(table, col), value_rows(table, col)
                sequences.append(self.sequences.column(table, col, header, rows))
                headers.append(header)
                values.append([table.grid.rows[row][col] for row in rows[:SURFACE_VALUES]])
        return self._compose_columns(sequences, headers, values)

    def _compose_columns(
        self,
        sequences: list[TokenSequence],
        headers: Sequence[tuple[str, ...]],
        values: Sequence[Sequence[str]],
    ) -> np.ndarray:
        config = self.config
        attributes = [
            self.sequences.attribute(header) if header and config.attribute_weight else ()
            for header in headers
        ]
        parts = [self.run("hmd", attributes), self.run("column", sequences)]
        meaning = compose(parts, [config.attribute_weight, 1], config.composition)
        names = [header[-1] if header else "" for header in headers]
        return unit(np.hstack([meaning, surface_vectors(names, values, config.surface_weights)]))

    def _table_vectors(self, content: np.ndarray, columns: np.ndarray) -> TableVectors:
        schema = unit(columns.sum(axis=0))
        if not (content.any() or schema.any()):  # A table without a cell or a caption.
            schema = self.encode_names([""])[0]
        table = compose([content, schema], [1, self.config.schema_weight], "concatenation")
        return TableVectors(table, columns)
