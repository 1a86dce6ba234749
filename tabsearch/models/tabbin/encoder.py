"""Tables, columns and queries as vectors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tabsearch.models.tabbin.composites import Composites
from tabsearch.models.tabbin.config import TABLE_SEGMENTS, Composition, ModelConfig, Segment
from tabsearch.models.tabbin.features import TokenSequence
from tabsearch.models.tabbin.kinds import KindModel
from tabsearch.models.tabbin.runtime import OnnxRunner
from tabsearch.models.tabbin.sequences import (
    SequenceBuilder,
    column_header,
    has_word,
    sampled,
    value_rows,
)
from tabsearch.models.tabbin.surface import SURFACE_VALUES, surface_views
from tabsearch.models.tabbin.vectors import compose
from tabsearch.models.tabbin.vocabulary import Vocabulary
from tabsearch.table import Table

if TYPE_CHECKING:
    from tabsearch.models.tabbin.torch_runner import TorchRunner
    from tabsearch.models.typer import Typer
    from tabsearch.table.quantity import Quantity


@dataclass(frozen=True, slots=True)
class TableVectors:
    table: np.ndarray  # (d,)
    columns: np.ndarray  # (width, d)


class Encoder:
    """Without a `device` it runs the int8 graph on the CPU. With one it runs torch there."""

    def __init__(self, folder: Path, typer: Typer | None = None, device: str | None = None) -> None:
        self.config = ModelConfig.load(folder)
        self._folder = folder
        self._typer = typer
        self._composites = Composites(self.config)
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
        return self._composites.dimensions

    def prepare(self) -> None:
        """Downloads the backbone and fills the cache, so that worker processes need not."""
        self._runner.prepare()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self._runner.tokenizer())

    @cached_property
    def sequences(self) -> SequenceBuilder:
        return SequenceBuilder(self.config, self.vocabulary, self._typer)

    @cached_property
    def _kinds(self) -> KindModel:
        return KindModel.load(self._folder)

    def encode_tables(self, tables: Sequence[Table]) -> list[TableVectors]:
        tables, composites = [sampled(table) for table in tables], self._composites
        contents = composites.content({s: self.segment_vectors(tables, s) for s in TABLE_SEGMENTS})
        sources = self.run("caption", [self.sequences.source(table) for table in tables])
        kinds = self._kinds.vectors(tables)

        sequences, headers, values = [], [], []
        for table in tables:
            for col in range(table.grid.width):
                header, rows = column_header(table, col), value_rows(table, col)
                # As in the paper, a header that the HMD model reads is kept from the column model.
                joint = () if self.config.attribute_weight else header
                sequences.append(self.sequences.column(table, col, joint, rows))
                headers.append(header)
                values.append([table.grid.rows[row][col] for row in rows[:SURFACE_VALUES]])
        meanings = self._meanings(sequences, headers)
        surface = surface_views(["".join(header[-1:]) for header in headers], values)
        word_shares = np.array([_word_share(column) for column in values], np.float32)

        results, start = [], 0
        for table, content, source, kind in zip(tables, contents, sources, kinds, strict=True):
            own = slice(start, start := start + table.grid.width)
            views = {name: view[own] for name, view in surface.items()}
            whole = composites.table(content, source, meanings[own], word_shares[own], kind)
            results.append(TableVectors(whole, composites.columns(meanings[own], views, content)))
        return results

    def encode_texts(self, texts: Sequence[str]) -> np.ndarray:
        sequences = [self.sequences.text(text) for text in texts]
        return self._composites.queries(self.run("caption", sequences))

    def encode_names(self, names: Sequence[str]) -> np.ndarray:
        meanings = self._meanings([self.sequences.value(name) for name in names], [()] * len(names))
        surface = surface_views([""] * len(names), [[name] for name in names])
        return self._composites.columns(meanings, surface)

    def encode_quantity(
        self, attribute: Sequence[str], quantity: Quantity, how: Composition = "concatenation"
    ) -> np.ndarray:
        """The paper's figure 4: attribute ⊕ value ⊕ unit, or attribute ⊕ unit ⊕ start ⊕ end.

        `attribute` is a header path. A missing unit or an open end is a zero vector.
        """
        name = self.run("hmd", [self.sequences.attribute(attribute) if attribute else ()])
        unit = self.sequences.value(quantity.unit) if quantity.unit else ()
        value, start, end = (
            () if number is None else self.sequences.value(_decimal(number), is_value=True)
            for number in (quantity.value, quantity.low, quantity.high)
        )
        parts = [*name, *self.run("column", [value, unit] if value else [unit, start, end])]
        return compose(parts, [1] * len(parts), how)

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

    def _meanings(
        self, columns: Sequence[TokenSequence], headers: Sequence[tuple[str, ...]]
    ) -> np.ndarray:
        attributes = [
            self.sequences.attribute(header) if header and self.config.attribute_weight else ()
            for header in headers
        ]
        return self._composites.meanings(self.run("hmd", attributes), self.run("column", columns))


def _word_share(values: Sequence[str]) -> float:
    return sum(1 for value in values if has_word(value)) / max(len(values), 1)


def _decimal(number: float) -> str:
    return np.format_float_positional(number, trim="-")
