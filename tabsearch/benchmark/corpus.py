"""A corpus of any size, made by varying real tables so that no cache has seen them before."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import orjson
from pydantic import BaseModel

from tabsearch.errors import UsageError
from tabsearch.models.json_lines import read_lines

TABLES_IN_A_FILE = 10

_SHARE_OF_WORDS_REPLACED = 0.15
_VOCABULARY_TABLES = 5000
# Tags and character references match too, so that they can be left alone.
_PIECE = re.compile(r"<[^>]*>|&#?\w+;|(?P<number>\d+)|(?P<word>[^\W\d_]{4,})")


class _Record(BaseModel):
    html: str


def read_originals(files: Sequence[Path]) -> list[str]:
    if tables := [record.html for file in files for record in read_lines(file, _Record)]:
        return tables
    raise UsageError(f"There are no tables in {', '.join(map(str, files))}.")


def varied(originals: Sequence[str], seed: int = 0) -> Iterator[str]:
    """Endless HTML tables, with new last digits in each number and some words replaced."""
    chance = random.Random(seed)
    originals = chance.sample(originals, len(originals))
    pieces = _PIECE.finditer(" ".join(originals[:_VOCABULARY_TABLES]))
    vocabulary = [piece["word"] for piece in pieces if piece["word"]]

    def vary(piece: re.Match[str]) -> str:
        if number := piece["number"]:
            return number[:-1] + chance.choice("0123456789")
        if piece["word"] and chance.random() < _SHARE_OF_WORDS_REPLACED:
            return chance.choice(vocabulary)
        return piece[0]

    return (_PIECE.sub(vary, html) for html in cycle(originals))


def write_files(folder: Path, tables: Iterator[str], count: int) -> None:
    """Takes `count` tables, and numbers them from 0 after the folder's name."""
    folder.mkdir(parents=True)
    for start in range(0, count, TABLES_IN_A_FILE):
        some = islice(tables, min(TABLES_IN_A_FILE, count - start))
        records = ({"id": table_id(folder, n), "html": html} for n, html in enumerate(some, start))
        (folder / f"{start:07}.jsonl").write_bytes(b"\n".join(map(orjson.dumps, records)))


def table_id(folder: Path, number: int) -> str:
    return f"{folder.name}-{number:07}"
