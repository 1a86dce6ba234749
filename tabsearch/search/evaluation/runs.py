"""A system's rankings for a suite, what they cost, and the folder that keeps them."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import orjson
from pydantic import BaseModel, ValidationError

from tabsearch.errors import UsageError
from tabsearch.identity import digest
from tabsearch.search.evaluation.judgments import numbered_lines
from tabsearch.search.evaluation.suite import Suite

Rankings = dict[str, list[str]]  # By query id, best first.


@dataclass(slots=True)
class Cost:
    cpu_seconds: float = 0.0
    tokens: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.cpu_seconds + other.cpu_seconds, self.tokens + other.tokens)


@dataclass(slots=True)
class Run:
    rankings: Rankings
    cost: Cost | None  # None for a run that was made elsewhere.
    counts: dict[str, int] = field(default_factory=dict)  # Such as of malformed replies.


def _cpu_clock() -> float:
    """It includes worker processes once they have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


@contextmanager
def measured() -> Iterator[Cost]:
    cost, started = Cost(), _cpu_clock()
    yield cost
    cost.cpu_seconds += _cpu_clock() - started


class _Line(BaseModel):
    query: str | int
    targets: list[str]


def read_rankings(path: Path) -> Rankings:
    """The lines that `query --batch` prints, or a TREC run."""
    lines = list(numbered_lines(path))
    if not (lines and lines[0][1].lstrip().startswith("{")):
        return _trec_rankings(path, lines)
    rankings = {}
    for number, text in lines:
        try:
            line = _Line.model_validate_json(text)
        except ValidationError:
            raise UsageError(f'{path}, line {number}: expected "query" and "targets".') from None
        rankings[str(line.query)] = line.targets
    return rankings


def _trec_rankings(path: Path, lines: list[tuple[int, str]]) -> Rankings:
    found: dict[str, list[tuple[float, int, str]]] = {}
    for number, text in lines:
        try:
            query, _, first_word, *words, rank, score, _ = text.split()  # An entity has spaces.
            target = " ".join([first_word, *words])
            found.setdefault(query, []).append((-float(score), int(rank), target))
        except ValueError:
            fields = "query Q0 target rank score name"
            raise UsageError(f'{path}, line {number}: expected "{fields}".') from None
    return {query: [target for *_, target in sorted(rows)] for query, rows in found.items()}


class RunFolder:
    """A run's name follows from the suite and the system, so a change to either makes a new one."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _path(self, suite: Suite, identity: str) -> Path:
        readable = re.sub(r"\W+", "-", identity, flags=re.ASCII)[:70]
        name = f"{readable}-{digest(suite.fingerprint, identity, size=6)}.json"
        return self._folder / suite.name / name

    def load(self, suite: Suite, identity: str) -> Run | None:
        path = self._path(suite, identity)
        try:
            facts = orjson.loads(path.read_bytes())
            lines = map(orjson.loads, path.with_suffix(".jsonl").read_bytes().splitlines())
            rankings = {line["query"]: line["targets"] for line in lines}
        except (FileNotFoundError, orjson.JSONDecodeError):
            return None
        if len(rankings) != facts["queries"]:
            return None
        return Run(rankings, facts["cost"] and Cost(**facts["cost"]), facts["counts"])

    def save(self, suite: Suite, identity: str, run: Run) -> None:
        """The small file is written last, so a run that was killed on the way is not found."""
        path = self._path(suite, identity)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        with path.with_suffix(".jsonl").open("wb") as file:
            for query, targets in run.rankings.items():
                file.write(orjson.dumps({"query": query, "targets": targets}) + b"\n")
        facts = {"system": identity, "queries": len(run.rankings), "cost": run.cost}
        path.write_bytes(orjson.dumps(facts | {"counts": run.counts}))
