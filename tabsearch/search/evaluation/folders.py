"""Reads a suite's folder."""

import logging
import tomllib
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

import orjson
from pydantic import ValidationError

from tabsearch.errors import UsageError
from tabsearch.indexer.reading import scan_tables
from tabsearch.search.batch import read_queries
from tabsearch.search.evaluation.judgments import (
    Grades,
    find_file,
    numbered_lines,
    read_labels,
    read_qrels,
)
from tabsearch.search.evaluation.suite import DEPTH, KINDS, Scoring, Suite, Topic
from tabsearch.search.query import Query, find_column
from tabsearch.table import Table

logger = logging.getLogger(__name__)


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

    def numbered(query: Query) -> Query:
        if query.column is None:
            return query
        return replace(query, column=find_column(tables[str(query.table)], query.column))

    return [replace(topic, query=numbered(topic.query)) for topic in topics]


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
    spelled = topics[0].spelled
    qrels = read_qrels(qrels_file) if qrels_file else {}
    classes = read_labels(labels_file) if labels_file else {}
    labels = {spelled(target): label for target, label in classes.items()}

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
