"""A suite: tables, queries of one kind, the right answers, and how to score them."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

from tabsearch.identity import digest
from tabsearch.search.evaluation.judgments import (
    Grades,
)
from tabsearch.search.query import Query

Kind = Literal["text", "table", "column", "entity"]
Metric = Literal["map@20", "mrr@20", "ndcg@20", "recall@10"]
KINDS: tuple[Kind, ...] = get_args(Kind)
METRICS: tuple[Metric, ...] = get_args(Metric)
DEPTH = 1000  # Of a run.


class Scoring(BaseModel):
    """What a suite.toml may say."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    metric: Metric | None = None  # The headline. By default it follows from the kind of query.
    judged_only: bool = False  # Whether unjudged targets are dropped, or count as wrong.


@dataclass(frozen=True, slots=True)
class Topic:
    """A query with its answers."""

    id: str
    query: Query
    slice: str | None = None
    grades: Grades = field(default_factory=dict)

    @property
    def kind(self) -> Kind:
        if self.query.table is None:
            return "text" if self.query.entity is None else "entity"
        return "table" if self.query.column is None else "column"

    @property
    def text(self) -> str:
        return self.query.text or self.query.entity or " ".join(self.query.where)

    @property
    def own(self) -> str | None:
        """The query itself as a target, which never counts as its own answer."""
        query = self.query
        if query.table is None:
            return query.entity and query.entity.casefold()
        return str(query.table) if query.column is None else f"{query.table}#{query.column}"

    def spelled(self, target: str) -> str:
        """Entities are the same in any letter case."""
        return target.casefold() if self.kind == "entity" else target

    @property
    def relevant(self) -> dict[str, int]:
        own = self.own
        return {target: grade for target, grade in self.grades.items() if grade and target != own}


@dataclass(frozen=True)
class Suite:
    name: str
    corpus: Path  # A file or a folder of tables.
    topics: list[Topic]
    scoring: Scoring

    @property
    def kind(self) -> Kind:
        return self.topics[0].kind

    @property
    def metric(self) -> Metric:
        return self.scoring.metric or ("mrr@20" if self.kind == "text" else "map@20")

    @cached_property
    def fingerprint(self) -> str:
        """Of all that a run depends on: the tables and the queries, but not the answers."""
        files = sorted(self.corpus.rglob("*")) if self.corpus.is_dir() else [self.corpus]
        tables = [
            (file.relative_to(self.corpus), hashlib.sha256(file.read_bytes()).hexdigest())
            for file in files
            if file.is_file()
        ]
        queries = [(t.id, t.kind, t.text, t.own, list(t.query.where)) for t in self.topics]
        return digest(*(part for each in (*tables, *queries) for part in each))

    def eligible(self, topic: Topic, targets: Iterable[str]) -> Iterator[str]:
        """The targets that count: each once, without the query, and judged if that is the rule."""
        seen = {topic.own}
        for target in targets:
            if target not in seen and (not self.scoring.judged_only or target in topic.grades):
                seen.add(target)
                yield target

    def sample(self, size: int) -> "Suite":
        """The same queries every time, and those of a smaller sample are among them."""
        chosen = set(sorted((topic.id for topic in self.topics), key=digest)[:size])
        return replace(self, topics=[topic for topic in self.topics if topic.id in chosen])
