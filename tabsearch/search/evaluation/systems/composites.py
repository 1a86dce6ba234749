"""The paper's composite embeddings (its section 4.5): segment vectors, concatenated."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tabsearch.models.tabbin import Encoder
from tabsearch.models.tabbin.config import Segment
from tabsearch.models.tabbin.features import TokenSequence, token_count
from tabsearch.models.tabbin.sequences import SequenceBuilder, column_header, sampled, value_rows
from tabsearch.models.tabbin.vectors import compose
from tabsearch.search.evaluation.bench import Bench
from tabsearch.search.evaluation.runs import Cost, Run, measured
from tabsearch.search.evaluation.suite import Kind, Suite
from tabsearch.table import Table

_TABLES: tuple[Kind, ...] = ("text", "table")
COMPOSITES: dict[str, tuple[tuple[Segment, ...], tuple[Kind, ...]]] = {
    "column": (("column",), ("column", "entity")),
    "colcomp": (("hmd", "column"), ("column",)),
    "row": (("row",), _TABLES),
    "tblcomp1": (("row", "hmd", "vmd"), _TABLES),
    "tblcomp2": (("row", "hmd", "vmd", "caption"), _TABLES),
}


def count_tokens(sequences: Iterable[TokenSequence]) -> int:
    """The encoder reads equal sequences once."""
    return sum(map(token_count, set(sequences)))


@dataclass(frozen=True)
class Composite:
    name: str
    model: Path
    model_identity: str

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return COMPOSITES[self.name][1]

    def identity(self, suite: Suite) -> str:
        return f"{self.name} {self.model_identity}"

    def run(self, bench: Bench) -> Run:
        segments = COMPOSITES[self.name][0]
        parts, costs = zip(*(self._part(bench, segment) for segment in segments), strict=True)
        vectors = compose(parts, [1] * len(parts), "concatenation")
        if bench.suite.kind in ("table", "column"):
            return bench.ranked(bench.examples(vectors) @ vectors.T, sum(costs, Cost()))
        # A text has no segments, so its one vector meets each of them.
        asked, asking = self._part(
            bench, "caption" if bench.suite.kind == "text" else "column", True
        )
        return bench.ranked(np.tile(asked, len(parts)) @ vectors.T, sum(costs, asking))

    def _part(
        self, bench: Bench, segment: Segment, of_queries: bool = False
    ) -> tuple[np.ndarray, Cost]:
        """One segment's vector of every target, made once for all the composites."""

        def encode() -> tuple[np.ndarray, Cost]:
            encoder = bench.once(("encoder", self.model), lambda: Encoder(self.model))
            texts = bench.questions if of_queries else list(bench.documents.values())
            tables, kind, builder = bench.tables.values(), bench.suite.kind, encoder.sequences
            with measured() as cost:
                if kind == "entity" or of_queries:
                    sequences = list(
                        map(builder.value if kind == "entity" else builder.text, texts)
                    )
                else:
                    build = _column_sequences if kind == "column" else _table_sequences
                    sequences = [s for t in tables for s in build(builder, sampled(t), segment)]
                cost.tokens = count_tokens(sequences)
                return encoder.run(segment, sequences), cost

        return bench.once((self.model, segment, of_queries), encode)


def _table_sequences(
    builder: SequenceBuilder, table: Table, segment: Segment
) -> list[TokenSequence]:
    return [builder.segment(table, segment)]


def _column_sequences(
    builder: SequenceBuilder, table: Table, segment: Segment
) -> list[TokenSequence]:
    """As in the paper, the column model reads the values alone, and the HMD model the header."""
    columns = range(table.grid.width)
    if segment == "column":
        return [builder.column(table, col, (), value_rows(table, col)) for col in columns]
    headers = (column_header(table, col) for col in columns)
    return [builder.attribute(header) if header else () for header in headers]
