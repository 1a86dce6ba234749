"""From a file's parts to finished tables: read, classify, name."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from tabsearch.errors import UnreadableError, UsageError
from tabsearch.identity import digest
from tabsearch.indexer.files import Problem, absolute, describe, find_files, printable
from tabsearch.indexer.readers import Part, read_part, split_file
from tabsearch.models.metadata import Classifier
from tabsearch.settings import Settings
from tabsearch.table import Table

logger = logging.getLogger(__name__)


def place_id(root: str, path: str, part: Part, number: int) -> str:
    """The id of a table that brings none: 80 bits that follow from where it stands."""
    return digest(root, path, part.member, part.line or "", number)


def tables_in(part: Part, classifier: Classifier) -> list[Table]:
    """Raises UnreadableError, with the place inside the file if the part is not all of it."""
    try:
        tables = [table for raw in read_part(part) for table in classifier.classify(raw)]
    except UnreadableError as error:
        raise UnreadableError(locate(part, str(error))) from error
    for table in tables:
        table.context = replace(table.context, member=part.member)
    return tables


def locate(part: Part, cause: str) -> str:
    return ": ".join(filter(None, [part.member, f"line {part.line}" if part.line else "", cause]))


def parts_of(file: Path) -> Iterator[Part]:
    try:
        yield from split_file(file)
    except OSError as error:
        raise UnreadableError(describe(error)) from error


def scan_tables(
    path: Path | str, report: Callable[[Problem], None], settings: Settings | None = None
) -> Iterator[Table]:
    """The tables at or under a path. What cannot be read is reported and passed over."""
    classifier = Classifier((settings or Settings()).classifier)
    path = absolute(path)
    root = path if os.path.isdir(path) else path.parent
    for file in find_files(path, report):
        source, name = printable(file), printable(file.relative_to(root).as_posix())
        try:
            for part in parts_of(file):
                try:
                    tables = tables_in(part, classifier)
                except UnreadableError as error:
                    report(Problem(source, str(error)))
                    continue
                for number, table in enumerate(tables):
                    table.id = table.id or place_id(printable(root.name), name, part, number)
                    table.source = source
                    yield table
        except UnreadableError as error:
            report(Problem(source, str(error)))


def read_tables(path: Path | str, settings: Settings | None = None) -> list[Table]:
    """The tables of a file or a folder, with their headers found.

    A file raises UnreadableError if any of it cannot be read. In a folder such files are logged
    and passed over.
    """
    problems: list[Problem] = []
    tables = list(scan_tables(path, problems.append, settings))
    for problem in problems:
        if not os.path.isdir(absolute(path)):
            raise UnreadableError(str(problem))
        logger.warning("Skipped %s", problem)
    return tables


def read_named_table(name: str, settings: Settings) -> Table | None:
    """The first table of FILE, or the second of FILE#2. None if there is no such file."""
    file, number = name, 1
    if not os.path.isfile(name) and (match := re.fullmatch(r"(.+)#(\d{1,9})", name)):
        file, number = match[1], int(match[2])
    if not os.path.isfile(os.path.expanduser(file)):
        return None
    tables = read_tables(file, settings)
    if not tables:
        raise UnreadableError(f"{file}: no table found")
    if not 1 <= number <= len(tables):
        raise UsageError(f"{file} has tables #1 to #{len(tables)}.")
    return tables[number - 1]
