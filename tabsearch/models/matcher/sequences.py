"""Records as rows for the row model."""

from __future__ import annotations

from tabsearch.models.matcher.records import Record
from tabsearch.models.tabbin.features import (
    TOKEN_BYTES,
    Piece,
    TokenSequence,
    cell_piece,
    plain_piece,
)
from tabsearch.models.tabbin.vocabulary import Vocabulary
from tabsearch.table import Coordinates

RECORD_BUDGET = 44


def record_sequence(record: Record, vocabulary: Vocabulary) -> TokenSequence:
    cells, _ = record_pieces(record, 1, vocabulary)
    return plain_piece(vocabulary.start), *cells, plain_piece(vocabulary.end)


def record_pieces(
    record: Record, row: int, vocabulary: Vocabulary
) -> tuple[list[Piece], list[str]]:
    """A record's cells, and the word that each token is part of ("" for a separator).

    Every token sees every other, because a value often stands in another column on the other side.
    """
    pieces, owners = [], []
    for col, words in enumerate(_within_budget(record, vocabulary), 1):
        if words:
            tokens = vocabulary.tokens(" ".join(words), 2 * RECORD_BUDGET, end=",")
            pieces.append(cell_piece(tokens, Coordinates(row, 1, 1, col)))
            found = [word for word in words for _ in range(_length(word, vocabulary))]
            count = len(tokens) // TOKEN_BYTES
            owners += (found + [""] * count)[:count]
    return pieces, owners


def _within_budget(record: Record, vocabulary: Vocabulary) -> list[list[str]]:
    """Each word once. The first long cell leaves a quarter of the room to those after it."""
    room, seen, cells = RECORD_BUDGET, set(), []
    for cell in record:
        kept, floor = [], RECORD_BUDGET // 4 if room > RECORD_BUDGET * 3 // 4 else 0
        for word in cell:
            if word not in seen and room - _length(word, vocabulary) > floor:
                seen.add(word)
                kept.append(word)
                room -= _length(word, vocabulary)
        room -= bool(kept)
        cells.append(kept)
    return cells


def _length(word: str, vocabulary: Vocabulary) -> int:
    return len(vocabulary.tokens(word, RECORD_BUDGET)) // TOKEN_BYTES
