"""What the network is told about each token, as the columns of one integer array."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from tabsearch.models.tabbin.config import Ablation
from tabsearch.table import Coordinates

# These differ from token to token.
TOKEN = 0
NUMBER = slice(1, 5)  # Magnitude, precision, first digit and last digit, each + 1; 0 for a word.
IN_CELL = 5
TOKEN_FEATURES = 6
# These are the same throughout a cell.
COORDINATES = slice(6, 12)
TYPE = 12  # 0 for none.
UNIT = 13  # A place in UNIT_CLASSES, counted from 1; 0 for none.
NESTED = 14
FIRST_ROW, LAST_ROW, FIRST_COL, LAST_COL = range(15, 19)
EXTENT = slice(FIRST_ROW, LAST_COL + 1)
FEATURES = 19

UNIT_CLASSES = ("stats", "length", "weight", "capacity", "time", "temperature", "pressure")
_UNIT_NUMBERS: dict[str | None, int] = {name: n for n, name in enumerate(UNIT_CLASSES, 1)}
CELL_TYPES = 14
NUMBER_VALUES = 12
MAX_IN_CELL = 64
MAX_COORDINATE = 256

Extent = tuple[int, int, int, int]
EVERYWHERE: Extent = (0, 2**30, 0, 2**30)
NOWHERE: Extent = (2**30 + 1, -1, 2**30 + 1, -1)


class Piece(NamedTuple):
    """The tokens of one cell."""

    # int32 (tokens, TOKEN_FEATURES). Bytes are cheap to cache, cut, join and compare.
    tokens: bytes
    features: tuple[int, ...]  # From COORDINATES on.

    @property
    def first_row(self) -> int:
        return self.features[FIRST_ROW - TOKEN_FEATURES]


TokenSequence = tuple[Piece, ...]
TOKEN_BYTES = 4 * TOKEN_FEATURES


def plain_piece(tokens: bytes, extent: Extent = EVERYWHERE) -> Piece:
    """Tokens that are no part of a grid."""
    return cell_piece(tokens, Coordinates(0, 0, 0, 0), extent)


def cell_piece(
    tokens: bytes,
    coordinates: Coordinates,
    extent: Extent = EVERYWHERE,
    cell_type: int = -1,
    unit_class: str | None = None,
    nested: bool = False,
) -> Piece:
    unit = _UNIT_NUMBERS.get(unit_class, 0)
    return Piece(tokens, (*coordinates, cell_type + 1, unit, nested, *extent))


def token_count(sequence: Sequence[Piece]) -> int:
    return sum([len(piece.tokens) for piece in sequence]) // TOKEN_BYTES


def pack(
    sequences: Sequence[TokenSequence], length: int, without: Collection[Ablation] = ()
) -> np.ndarray:
    """(sequences, length, FEATURES). Padding lies nowhere, so no token sees it."""
    pieces: list[Piece] = []
    for sequence in sequences:
        padding = bytes(TOKEN_BYTES * (length - token_count(sequence)))
        pieces += (*sequence, plain_piece(padding, NOWHERE))
    tokens = np.frombuffer(b"".join(piece.tokens for piece in pieces), np.int32)
    counts = [len(piece.tokens) // TOKEN_BYTES for piece in pieces]
    cells = np.repeat(np.array([piece.features for piece in pieces], np.int64), counts, axis=0)
    features = np.hstack([tokens.reshape(-1, TOKEN_FEATURES), cells])
    features[:, COORDINATES] = features[:, COORDINATES].clip(0, MAX_COORDINATE - 1)
    _ablate(features, without)
    return features.reshape(len(sequences), length, FEATURES)


def _ablate(features: np.ndarray, without: Collection[Ablation]) -> None:
    if "visibility" in without:
        features[features[:, LAST_ROW] >= 0, EXTENT] = EVERYWHERE
    if "types" in without:
        features[:, TYPE] = 0
    if "units" in without:
        features[:, [UNIT, NESTED]] = 0
    if "coordinates" in without:
        features[:, COORDINATES] = 0
