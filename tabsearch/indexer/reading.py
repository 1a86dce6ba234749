"""From a file's parts to finished tables: read, classify, name."""

import logging
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from tabsearch.errors import UnreadableError, UsageError
from tabsearch.identity import digest
from tabsearch.indexer.files import Problem, absolute, find_files, printable
from tabsearch.indexer.readers import Part, read_part, split_file
from tabsearch.indexer.readers.captions import label_of
from tabsearch.models.metadata import Classifier
from tabsearch.settings import Settings
from tabsearch.table import Table

logger = logging.getLogger(__name__)

_MOST_LISTED = 20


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
        table.caption = _numbered_like_its_sheet(table.caption, table.context.sheet)
        label = label_of(table.caption) or table.context.label
        table.context = replace(table.context, label=label, member=part.member)
    return tables


def _numbered_like_its_sheet(caption: str, sheet: str) -> str:
    """The title "3 Visits" on the sheet "Table 3" is "Table 3 Visits"."""
    word, _, number = label_of(sheet).rpartition(" ")
    return f"{word} {caption}" if word and caption.startswith(f"{number} ") else caption


def locate(part: Part, cause: str) -> str:
    return ": ".join(filter(None, [part.member, f"line {part.line}" if part.line else "", cause]))


parts_of = split_file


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
            for part in split_file(file):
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
    """The first table of FILE, FILE#2, FILE#SHEET or FILE#LABEL. None if there is no such file."""
    cuts = [len(name), *(place for place, character in enumerate(name) if character == "#")]
    cut = next((cut for cut in cuts if os.path.isfile(os.path.expanduser(name[:cut]))), None)
    if cut is None:
        return None
    file, choice = name[:cut], name[cut + 1 :].strip()
    tables = read_tables(file, settings)
    if not tables:
        raise UnreadableError(f"{file}: no table found")
    numbers = _numbers_of(choice, tables)
    if not numbers:
        raise UsageError(f"{file} has no table {choice!r}. It has {_listed(tables)}.")
    if len(numbers) > 1:
        message = "%s names %d tables, and this is #%d. Choose another as FILE#NUMBER: %s."
        logger.info(message, name, len(numbers), numbers[0], _listed(tables))
    return tables[numbers[0] - 1]


def _numbers_of(choice: str, tables: list[Table]) -> list[int]:
    """The tables that a number, or else a sheet's name or a label, picks. Counted from 1."""
    numbered = list(enumerate(tables, 1))
    return [number for number, _ in numbered if choice in ("", str(number))] or [
        number
        for number, table in numbered
        if choice.casefold() in (table.context.sheet.casefold(), table.context.label.casefold())
    ]


def _listed(tables: list[Table]) -> str:
    names = (table.context.sheet or table.context.label for table in tables[:_MOST_LISTED])
    listed = ", ".join(f"#{number} {name}".strip() for number, name in enumerate(names, 1))
    return listed if len(tables) <= _MOST_LISTED else f"{listed} and so on to #{len(tables)}"
