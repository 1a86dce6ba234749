"""Finds the files under the paths that a user gives."""

import errno
import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tabsearch.indexer.readers import is_supported
from tabsearch.indexer.readers.dispatch import describe
from tabsearch.store.records import CATALOG_FILE

_BROKEN_LINKS: dict[int | None, str] = {
    errno.ELOOP: "a link that leads round in a circle",
    errno.ENOENT: "a link to something that is missing",
}


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that was skipped, and why."""

    source: str
    cause: str

    def __str__(self) -> str:
        """One line, so that no file's name can pass for a message."""
        return f"{self.source}: {self.cause}".replace("\n", "\\n")


def printable(path: Path | str) -> str:
    """A path as valid Unicode, whatever bytes it holds."""
    return os.fsencode(path).decode(errors="backslashreplace")


def absolute(path: Path | str) -> Path:
    """A folder is the same under any link to it. A linked file keeps the link's own name."""
    path = Path(os.path.expanduser(path))
    if os.path.isdir(path):
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(path.parent)) / path.name


def find_files(path: Path, report: Callable[[Problem], None]) -> Iterator[Path]:
    """The readable files at or under a path, in name order, without hidden ones."""
    return _visit(path, report, ancestors=frozenset())


def _visit(
    path: Path, report: Callable[[Problem], None], ancestors: frozenset[str]
) -> Iterator[Path]:
    try:
        status = path.stat()
        children = sorted(path.iterdir()) if stat.S_ISDIR(status.st_mode) else None
    except OSError as error:
        cause = _BROKEN_LINKS.get(error.errno) if os.path.islink(path) else None
        report(Problem(printable(path), cause or describe(error)))
        return
    if children is None:
        if not stat.S_ISREG(status.st_mode):
            report(Problem(printable(path), "not a regular file"))
        elif not is_supported(path.name):
            report(Problem(printable(path), "this kind of file is not supported"))
        else:
            yield path
    elif (place := os.path.realpath(path)) in ancestors:
        report(Problem(printable(path), "a link back to a folder that holds it"))
    elif not any(child.name == CATALOG_FILE for child in children):
        for child in children:
            # "~$" marks the lock files that Office keeps beside an open document.
            if not child.name.startswith((".", "~$")):
                yield from _visit(child, report, ancestors | {place})
