"""Term lists: a folder with one file for each cell type, such as drug.txt, and one term a line."""

from __future__ import annotations

import re
from pathlib import Path

from tabsearch.errors import UsageError
from tabsearch.table.cell_types import CellType
from tabsearch.table.words import fold

SHIPPED = Path(__file__).with_name("terms")
_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> list[str]:
    """Without case, accents, punctuation or a plural s, so that spellings of a term meet."""
    return [word.removesuffix("s") or word for word in _WORD.findall(fold(text))]


def read_term_lists(folder: Path) -> dict[str, CellType]:
    """Each term's words, joined by spaces, with its type."""
    files = sorted(path for path in folder.glob("*") if path.suffix.lower() == ".txt")
    if not files:
        raise UsageError(f"{folder} is not a folder of term lists, such as drug.txt")
    found = {}
    for path in files:
        cell_type = _type_of(path)
        try:
            lines = path.read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeDecodeError) as error:
            raise UsageError(f"Cannot read the term list {path} as UTF-8 text: {error}") from error
        for line in lines:
            if not line.startswith("#") and (words := words_of(line)):
                found[" ".join(words)] = cell_type
    return found


def _type_of(path: Path) -> CellType:
    name = path.stem.upper().removesuffix("S")
    if name not in CellType.__members__:
        names = ", ".join(f"{cell_type.name.lower()}.txt" for cell_type in CellType)
        raise UsageError(f"The term list {path} must be named after a cell type: {names}")
    return CellType[name]
