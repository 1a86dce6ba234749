"""Compares the files on disk with the sources in the catalog."""

import logging
import os
import secrets
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tabsearch.indexer.files import Problem, describe, find_files, printable
from tabsearch.indexer.report import Report
from tabsearch.indexer.roots import Roots, file_digest, is_under
from tabsearch.store.records import Manifest, Revision, Source

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Change:
    """A file to read, as the pending revision of its source."""

    file: Path
    size: int
    source: Source
    revision: Revision
    is_resumed: bool  # Some of its parts may be done.


@dataclass(slots=True)
class Plan:
    changes: list[Change] = field(default_factory=list)
    updates: list[Source] = field(default_factory=list)  # To be saved before any table is written.


def retire(source: Source) -> Source:
    """Hides all of a source's tables, and leaves them to be swept."""
    source.retired += source.current
    source.live = source.pending = None
    return source


class Planner:
    def __init__(
        self, manifest: Manifest, sources: Sequence[Source], reading: str, report: Report
    ) -> None:
        self._manifest, self._reading, self._report = manifest, reading, report
        self._roots = Roots(manifest, sources)
        self._unseen = {(source.root, source.path): source for source in sources}
        self._seen: set[tuple[str, str]] = set()
        self._plan = Plan()

    def plan(self, paths: Sequence[Path], prune: bool) -> Plan:
        # Outer folders first, so that the order of the paths does not decide the roots.
        paths = sorted(set(paths))
        for path in filter(os.path.exists, paths):
            self._roots.admit(path)
        for path in paths:
            for file in find_files(path, self._report.skip):
                try:
                    self._consider(file)
                except OSError as error:
                    self._report.skip(Problem(printable(file), describe(error)))
        if prune:
            self._prune(filter(_may_be_pruned, paths))
        return self._plan

    def _consider(self, file: Path) -> None:
        name = self._roots.name(file)
        if name in self._seen:
            return
        self._seen.add(name)
        source = self._unseen.pop(name, None) or Source(root=name[0], path=name[1])
        status = file.stat()
        stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        live = source.live if source.live and source.live.reading == self._reading else None
        if live is None or live.stamp != stamp:
            digest = file_digest(file)
            self._plan.updates.append(source)
            if live is None or live.digest != digest:
                earlier = source.pending
                revision = self._begin(source, digest, stamp)
                change = Change(file, status.st_size, source, revision, revision is earlier)
                self._plan.changes.append(change)
                return
            live.stamp = stamp
            abandon(source)
        self._report.unchanged += 1
        self._report.problems.extend(Problem(printable(file), cause) for cause in live.problems)

    def _begin(self, source: Source, digest: str, stamp: str) -> Revision:
        """An interrupted revision of the same bytes is taken up where it stopped."""
        pending = source.pending
        if pending is None or (pending.digest, pending.reading) != (digest, self._reading):
            abandon(source)
            name = f"{time.time_ns():x}{secrets.token_hex(2)}"
            pending = Revision(id=name, digest=digest, reading=self._reading, stamp=stamp)
        source.pending = pending
        return pending

    def _prune(self, folders: Iterable[Path]) -> None:
        places = [printable(folder) for folder in folders]
        for name, source in self._unseen.items():
            path = self._manifest.locate(*name)
            if any(is_under(path, place) for place in places) and _is_gone(Path(path)):
                self._report.removed += source.live is not None
                self._plan.updates.append(retire(source))


def abandon(source: Source) -> None:
    if source.pending:
        source.retired.append(source.pending.id)
        source.pending = None


def _may_be_pruned(path: Path) -> bool:
    """An unmounted drive looks like a missing or an empty folder."""
    if not os.access(path, os.R_OK) or not path.is_dir():
        return False
    if not any(path.iterdir()):
        logger.warning("%s is empty, so it is not pruned; `tabsearch remove` drops it", path)
        return False
    return True


def _is_gone(path: Path) -> bool:
    """A file that we may not look at is not gone, nor is a link to a drive that is away."""
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return not any(folder.is_symlink() and not folder.exists() for folder in path.parents)
    except OSError:
        pass
    return False
