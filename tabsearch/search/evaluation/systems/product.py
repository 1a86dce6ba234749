"""tabsearch as a user runs it, and the vectors of its index alone."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import ClassVar

import numpy as np

from tabsearch.identity import digest
from tabsearch.models.tabbin import Encoder, fingerprint
from tabsearch.models.tabbin.config import Segment
from tabsearch.models.tabbin.features import TokenSequence
from tabsearch.search.by_text import RANKER
from tabsearch.search.evaluation.bench import Bench
from tabsearch.search.evaluation.runs import Cost, Run, measured
from tabsearch.search.evaluation.suite import KINDS, Kind, Suite
from tabsearch.search.evaluation.systems.composites import count_tokens
from tabsearch.search.example import Example
from tabsearch.search.index import Index
from tabsearch.settings import Settings
from tabsearch.store.chunking import chunks

_TABLES_IN_A_BATCH = 64


def model_identity(model: Path) -> str:
    """The model, this release, and the settings that change how a table is read."""
    settings = Settings()
    chosen = filter(None, [settings.classifier, settings.terms, settings.spacy_model])
    return " ".join(map(str, [fingerprint(model), version("tabsearch"), *chosen]))


@dataclass(frozen=True)
class Tabsearch:
    model: Path
    kinds = KINDS

    def identity(self, suite: Suite) -> str:
        return f"tabsearch {model_identity(self.model)} {digest(RANKER.read_bytes(), size=4)}"

    def run(self, bench: Bench) -> Run:
        index, indexing = _index(bench, self.model)
        with measured() as cost:
            rankings = {topic.id: index.targets(topic.query) for topic in bench.suite.topics}
        return Run(rankings, indexing + cost)


@dataclass(frozen=True)
class Tabbin:
    """Cosines of the stored vectors, with no word search and no reranking."""

    model: Path
    kinds: ClassVar[tuple[Kind, ...]] = ("text", "table", "column")

    def identity(self, suite: Suite) -> str:
        return f"tabbin {model_identity(self.model)}"

    def run(self, bench: Bench) -> Run:
        (index, indexing), kind = _index(bench, self.model), bench.suite.kind
        view, names, questions = index.stores.view(), list(bench.tables), bench.questions
        with measured() as cost:
            stored = (Example.of(view, name) for name in names)
            vectors = np.vstack([e.columns if kind == "column" else e.vector for e in stored])
            if kind == "text":
                scores = view.toolkit.encoder.encode_texts(questions) @ vectors.T
            else:
                scores = bench.examples(vectors) @ vectors.T
        return bench.ranked(scores, indexing + cost)


def _index(bench: Bench, model: Path) -> tuple[Index, Cost]:
    def build() -> tuple[Index, Cost]:
        tokens = _tokens(bench, model)
        folder = bench.enter_context(tempfile.TemporaryDirectory(prefix="tabsearch-eval-"))
        index = bench.enter_context(Index(Path(folder, "index")))
        with measured() as cost:
            index.add(bench.suite.corpus, model=model)
        return index, replace(cost, tokens=tokens)

    return bench.once(("index", model), build)


class _TokenCounter(Encoder):
    """Builds the sequences that indexing does, in other processes, but runs no network."""

    tokens = 0

    def run(self, segment: Segment, sequences: Sequence[TokenSequence]) -> np.ndarray:
        self.tokens += count_tokens(sequences)
        return np.ones((len(sequences), self.config.hidden_size), np.float32)


def _tokens(bench: Bench, model: Path) -> int:
    counter = _TokenCounter(model)
    counter.prepare()
    for tables in chunks(bench.tables.values(), _TABLES_IN_A_BATCH):
        counter.encode_tables(tables)
    counter.encode_texts([topic.text for topic in bench.suite.topics if topic.text])
    return counter.tokens
