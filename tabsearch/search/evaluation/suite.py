"""A suite: tables, queries of one kind, the right answers, and how to score them."""

import hashlib
import logging
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, get_args

import orjson
from pydantic import BaseModel, ConfigDict, ValidationError

from tabsearch.errors import UsageError
from tabsearch.identity import digest
from tabsearch.indexer.reading import scan_tables
from tabsearch.search.batch import read_queries
from tabsearch.search.evaluation.judgments import (
    Grades,
    find_file,
    numbered_lines,
    read_labels,
    read_qrels,
)
from tabsearch.search.query import Query, find_column
from tabsearch.table import Table

logger = logging.getLogger(__name__)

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


def read_corpus(corpus: Path, topics: Iterable[Topic]) -> dict[str, Table]:
    """The tables by id. The examples that the queries name must be among them."""
    tables: dict[str, Table] = {}
    for table in scan_tables(corpus, lambda problem: logger.warning("Skipped %s", problem)):
        if tables.setdefault(table.id, table) is not table:
            raise UsageError(f"{corpus}: the id {table.id} is used twice.")
    if not tables:
        raise UsageError(f"{corpus} holds no table.")
    for topic in topics:
        name, column = topic.query.table, topic.query.column
        if name is not None and name not in tables:
            raise UsageError(f"Query {topic.id} names the table {name}, which {corpus} lacks.")
        if column is not None:
            find_column(tables[str(name)], column)
    return tables


def read_suites(folder: Path) -> list[Suite]:
    """A suite for each kind of query that the folder has."""
    corpus = find_file(folder, "tables.jsonl") or folder / "tables"
    if not (corpus.exists() and (folder / "queries.jsonl").is_file()):
        raise UsageError(
            f"{folder} is not a suite: it needs queries.jsonl, and tables.jsonl or a folder tables."
        )
    topics = _numbered_columns(_read_topics(folder / "queries.jsonl"), corpus)
    name, scoring = folder.resolve().name, _read_scoring(folder / "suite.toml")
    groups = {kind: [topic for topic in topics if topic.kind == kind] for kind in KINDS}
    return [
        Suite(
            name if len(group) == len(topics) else f"{name}-{kind}",
            corpus,
            _with_grades(group, folder),
            scoring,
        )
        for kind, group in groups.items()
        if group
    ]


def _read_topics(path: Path) -> list[Topic]:
    queries = read_queries(path, DEPTH)
    if not queries:
        raise UsageError(f"{path} holds no query.")
    slices = [orjson.loads(line).get("slice") for _, line in numbered_lines(path)]
    return [
        Topic(str(name), query, None if group is None else str(group))
        for (name, query), group in zip(queries.items(), slices, strict=True)
    ]


def _numbered_columns(topics: list[Topic], corpus: Path) -> list[Topic]:
    """A query may name its column by the header, but a target has the number."""
    if not any(isinstance(topic.query.column, str) for topic in topics):
        return topics
    tables = read_corpus(corpus, topics)
    return [
        replace(t, query=replace(q, column=find_column(tables[str(q.table)], q.column)))
        if (q := t.query).column is not None
        else t
        for t in topics
    ]


def _read_scoring(path: Path) -> Scoring:
    try:
        return Scoring(**tomllib.loads(path.read_text("utf-8-sig"))) if path.exists() else Scoring()
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{path}: {first['loc'][0]}: {first['msg']}") from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def _with_grades(topics: list[Topic], folder: Path) -> list[Topic]:
    """A query's own lines in qrels.tsv, or else the targets that share its class."""
    qrels_file, labels_file = find_file(folder, "qrels.tsv"), find_file(folder, "labels.tsv")
    if not (qrels_file or labels_file):
        raise UsageError(f"{folder} has no answers: it needs qrels.tsv or labels.tsv.")
    spelled = str.casefold if topics[0].kind == "entity" else str
    qrels = read_qrels(qrels_file) if qrels_file else {}
    labels = {spelled(t): c for t, c in (read_labels(labels_file) if labels_file else {}).items()}

    @cache
    def class_grades(wanted: str) -> Grades:
        return {target: int(label == wanted) for target, label in labels.items()}

    def grades(topic: Topic) -> Grades:
        if topic.id not in qrels and topic.own in labels:
            return class_grades(labels[topic.own])
        return {spelled(target): grade for target, grade in qrels.get(topic.id, {}).items()}

    graded = [replace(topic, grades=grades(topic)) for topic in topics]
    if unjudged := [topic.id for topic in graded if not topic.grades]:
        raise UsageError(
            f"{folder}: neither qrels.tsv nor labels.tsv has an answer for the query {unjudged[0]}"
            + (f", nor for {len(unjudged) - 1} more." if len(unjudged) > 1 else ".")
        )
    return graded
