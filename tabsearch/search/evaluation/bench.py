"""The protocol of a system, and the bench on which systems run one suite."""

import logging
from collections.abc import Callable, Collection, Hashable
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from tabsearch.errors import UsageError
from tabsearch.search.evaluation.flat import flatten
from tabsearch.search.evaluation.folders import read_corpus
from tabsearch.search.evaluation.runs import Cost, Run, RunFolder, measured
from tabsearch.search.evaluation.suite import DEPTH, Kind, Suite
from tabsearch.table import Table

logger = logging.getLogger(__name__)

Part = TypeVar("Part")


class System(Protocol):
    @property
    def kinds(self) -> Collection[Kind]:
        """Of the queries that it can answer."""

    def identity(self, suite: Suite) -> str:
        """All that its run depends on, other than the suite's tables and queries."""

    def run(self, bench: "Bench") -> Run: ...


class Bench(ExitStack):
    """Holds what systems share, until the suite is done."""

    def __init__(self, suite: Suite, runs: RunFolder, is_fresh: bool = False) -> None:
        super().__init__()
        self.suite = suite
        self._runs = runs
        self._is_fresh = is_fresh  # Whether runs from earlier commands are passed over.
        self._parts: dict[Hashable, Any] = {}

    def stored(self, system: System) -> Run | None:
        return self._runs.load(self.suite, system.identity(self.suite))

    def run(self, system: System) -> Run:
        identity = system.identity(self.suite)

        def make() -> Run:
            if not self._is_fresh and (run := self.stored(system)):
                return run
            logger.info("%s: running %s", self.suite.name, identity)
            run = system.run(self)
            self._runs.save(self.suite, identity, run)
            return run

        return self.once(("run", identity), make)

    def once(self, key: Hashable, make: Callable[[], Part]) -> Part:
        if key not in self._parts:
            self._parts[key] = make()
        return self._parts[key]

    @cached_property
    def tables(self) -> dict[str, Table]:
        return read_corpus(self.suite.corpus, self.suite.topics)

    @cached_property
    def documents(self) -> dict[str, str]:
        """Every target, with its flat text."""
        documents = flatten(self.tables, self.suite.kind)
        if not documents:
            raise UsageError(f"The tables of {self.suite.name} hold no {self.suite.kind}.")
        wanted = {target for topic in self.suite.topics for target in topic.relevant}
        if missing := sorted(wanted - documents.keys()):
            message = "%s: the tables lack %d of the relevant targets, such as %s"
            logger.warning(message, self.suite.name, len(missing), missing[0])
        return documents

    @cached_property
    def questions(self) -> list[str]:
        """The flat text of each query."""
        return [topic.text or self.documents[str(topic.own)] for topic in self.suite.topics]

    def examples(self, vectors: np.ndarray) -> np.ndarray:
        """Of a vector for each target, those of the tables or columns that are the queries."""
        places = {target: place for place, target in enumerate(self.documents)}
        return vectors[[places[str(topic.own)] for topic in self.suite.topics]]

    def ranked(self, scores: np.ndarray, cost: Cost) -> Run:
        """From a score for each query and target."""
        targets = np.array(list(self.documents), object)
        with measured() as sorting:
            best = (targets[np.argsort(-row, kind="stable")[:DEPTH]].tolist() for row in scores)
            rankings = dict(zip((topic.id for topic in self.suite.topics), best, strict=True))
        return Run(rankings, cost + sorting)
