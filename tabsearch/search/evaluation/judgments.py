"""A suite's answers: graded targets for each query, or a class for each target."""

import gzip
import io
import lzma
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from tabsearch.errors import UsageError
from tabsearch.indexer.readers.decoding import decode

Grades = Mapping[str, int]  # By target. A target that is absent was not judged.

_DECOMPRESSORS = {".xz": lzma.decompress, ".gz": gzip.decompress}


def find_file(folder: Path, name: str) -> Path | None:
    """The file of this name, plain or compressed."""
    paths = (folder / f"{name}{suffix}" for suffix in ("", *_DECOMPRESSORS))
    return next((path for path in paths if path.is_file()), None)


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank."""
    data = path.read_bytes()
    if decompress := _DECOMPRESSORS.get(path.suffix):
        try:
            data = decompress(data)
        except (lzma.LZMAError, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise UsageError(f"{path} is damaged or cut short: {error}") from None
    lines = io.StringIO(decode(data).removeprefix("\ufeff"), newline=None)
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def _rows(path: Path, *names: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in numbered_lines(path):
        fields = [field.strip() for field in line.split("\t")[: len(names)]]
        if len(fields) < len(names) or not all(fields):
            wanted = ", ".join(names)
            raise UsageError(f"{path}, line {number}: expected {wanted}, separated by tabs.")
        yield number, fields


def read_qrels(path: Path) -> dict[str, dict[str, int]]:
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for place, (number, (query, target, grade)) in enumerate(
        _rows(path, "query", "target", "grade")
    ):
        if grade.isdecimal() and len(grade) < 4:
            grades[query][target] = int(grade)
        elif place or not grade.isalpha():  # A first line of words is a header.
            raise UsageError(f"{path}, line {number}: a grade is a whole number from 0 to 999.")
    return dict(grades)


def read_labels(path: Path) -> dict[str, str]:
    labels: dict[str, str] = {}
    for number, (target, label) in _rows(path, "target", "class"):
        if labels.setdefault(target, label) != label:
            raise UsageError(f"{path}, line {number}: {target} already has another class.")
    return labels
