"""What a run tells its caller, as it goes and at its end."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tabsearch.indexer.files import Problem, absolute, find_files

# Told the work done and the work in all, in bytes or tables.
Progress = Callable[[int, int], None]


@dataclass(slots=True)
class Verdict:
    """What became of one file."""

    file: str
    problems: list[str]
    tables: int = 0
    failed: bool = False


@dataclass(slots=True)
class Report:
    """What a run did."""

    files: int = 0  # Read and stored.
    tables: int = 0
    unchanged: int = 0
    removed: int = 0
    failed: int = 0  # Files of which nothing could be read. Their earlier tables stay.
    queued: int = 0  # Files left to the workers by a run that did not wait for them.
    problems: list[Problem] = field(default_factory=list)

    def count(self, verdicts: Iterable[Verdict]) -> None:
        for verdict in verdicts:
            self.files += not verdict.failed
            self.failed += verdict.failed
            self.tables += verdict.tables
            self.problems.extend(Problem(verdict.file, cause) for cause in verdict.problems)

    def skip(self, problem: Problem) -> None:
        self.failed += 1
        self.problems.append(problem)


def report_if_none_exists(paths: Sequence[Path]) -> Report | None:
    """A mistyped path must not leave an empty index behind."""
    if not paths or any(os.path.exists(absolute(path)) for path in paths):
        return None
    report = Report()
    for path in paths:
        list(find_files(absolute(path), report.skip))
    return report
