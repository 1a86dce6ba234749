"""A run that another program made."""

from dataclasses import dataclass
from pathlib import Path

from tabsearch.errors import NotFoundError, UsageError
from tabsearch.identity import digest
from tabsearch.search.evaluation.bench import Bench
from tabsearch.search.evaluation.runs import Run, read_rankings
from tabsearch.search.evaluation.suite import DEPTH, KINDS, Suite


@dataclass(frozen=True)
class RunFile:
    pattern: str  # A path, in which {suite} stands for the suite's name.
    kinds = KINDS

    def _path(self, suite: Suite) -> Path:
        path = Path(self.pattern.replace("{suite}", suite.name))
        if not path.is_file():
            raise NotFoundError(f"There is no run file {path}.")
        return path

    def identity(self, suite: Suite) -> str:
        return f"run {digest(self._path(suite).read_bytes())}"

    def run(self, bench: Bench) -> Run:
        suite, path = bench.suite, self._path(bench.suite)
        found = read_rankings(path)
        rankings = {
            topic.id: list(map(topic.spelled, found.get(topic.id, [])[:DEPTH]))
            for topic in suite.topics
        }
        if not any(rankings.values()):
            raise UsageError(f"{path} answers no query of {suite.name}.")
        named = {target for ranking in rankings.values() for target in ranking}
        counts = {
            "queries without an answer": sum(not ranking for ranking in rankings.values()),
            "unknown targets": len(named - bench.documents.keys()),
        }
        return Run(rankings, None, counts)
