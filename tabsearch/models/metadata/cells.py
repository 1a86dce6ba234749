"""What the model sees of a cell: traits of its text, three tokens, and its style."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from functools import lru_cache
from itertools import chain, count, product
from string import ascii_letters
from struct import Struct
from zlib import crc32

import numpy as np

from tabsearch.table import Grid

BUCKETS = 1 << 16  # Tokens are hashes. Token 0 stands for none.
TOKENS = 3  # A cell's shape, first word and last word.

UNIT = re.compile(
    r"[%$€£¥‰]|\b(percent\w*|per cent|numbers?|no\.|dollars?|euros?|pounds|thousands?|[mb]illions?"
    r"|rates?|ratios?|years|months|days|hours|tonnes|tons|hectares|units?|[mk]?g|[ck]m|m[lm])(?!\w)"
    r"|^\W*(1,)?000s?\W*$|=\s?100\b",
    re.IGNORECASE,
)

_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_YEAR = "0000"  # No other text keeps a zero.
_LONGEST = 200
_WORD = re.compile(r"[^\W\d_]+")
_MISSING = re.compile(r"\W*(n\W?[asdr]|nan|null|none|x|)\W*", re.IGNORECASE)
_NUMBER = re.compile(r"[^\w(]{0,3}9[9, ]*(\.9+)?(e[-+]?9+)?\W{0,2}|\W?\.9+", re.IGNORECASE)
_DATE = re.compile(
    r"9{4}[-/.]99?[-/.]9|99?[-/.]99?[-/.]99|99?:99"
    r"|(99?\W)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+9",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"[a-z][A-Z_.]|[A-Z]_")
_SHAPE_RUN = re.compile(r"a(?<=aa)a*|A(?<=AA)A*")
_LETTERS = bytes.maketrans(ascii_letters.encode(), b"a" * 26 + b"A" * 26)


class Kind(IntEnum):
    MISSING = 0
    YEAR = 1
    INTEGER = 2
    DECIMAL = 3
    NUMBERS = 4  # 12 (4.5), 3–7
    DATE = 5
    AMOUNT = 6  # 12 months
    WORD = 7
    PHRASE = 8
    SENTENCE = 9


class Style(IntFlag):
    """What a slot has besides its text. The lower bits are those of `Markup`."""

    WIDE = 1 << 7
    TALL = 1 << 8
    FROM_LEFT = 1 << 9  # The slot continues a merged cell.
    FROM_ABOVE = 1 << 10
    INDENT = 1 << 11
    MARKS = 1 << 12


# Plain ints, because arithmetic on flags is slow.
_WIDE, _TALL, _FROM_LEFT, _FROM_ABOVE, _INDENT, _MARKS = map(int, Style)
_STYLE_BITS = max(Style).bit_length()
_FLAGS = 10
_RECORD = Struct(f"<{len(Kind)}s{_FLAGS}?B{TOKENS}H")
_RECORD_TYPE = np.dtype([("traits", "u1", len(Kind) + _FLAGS + 1), ("tokens", "<u2", TOKENS)])
_ONE_HOT = [bytes(kind is other for other in Kind) for kind in Kind]
_STYLE_TRAITS = np.arange(1 << _STYLE_BITS)[:, None] >> np.arange(_STYLE_BITS) & 1
_STYLE_TRAITS = _STYLE_TRAITS.astype(np.float32)


@dataclass(slots=True)
class Cells:
    """The encoded slots of some lines. Each array starts with [line, slot]."""

    traits: np.ndarray  # [..., trait], each from 0 to 1
    tokens: np.ndarray  # [..., TOKENS]
    identity: np.ndarray  # Equal for equal texts, and 0 for an empty slot.
    count: np.ndarray  # The value of a small whole number, or else NaN.

    @classmethod
    def encode(cls, texts: list[list[str]], styles: np.ndarray) -> Cells:
        slots = list(chain.from_iterable(texts))
        distinct = dict(zip(dict.fromkeys(["", *slots]), count()))
        identity = np.fromiter(map(distinct.get, slots), int).reshape(styles.shape)
        records = np.frombuffer(b"".join(map(_record, map(pattern, distinct))), _RECORD_TYPE)
        counts = np.array([int(t) if len(t) < 5 and t.isdecimal() else math.nan for t in distinct])
        by_text = records["traits"].astype(np.float32)
        by_text[:, -1] *= np.float32(1 / 255)
        traits = [by_text.take(identity, axis=0), _STYLE_TRAITS.take(styles, axis=0)]
        tokens = records["tokens"].take(identity, axis=0)
        return cls(np.concatenate(traits, axis=2), tokens, identity, counts[identity])

    def pick(self, rows: np.ndarray, cols: np.ndarray) -> Cells:
        """The slots at two index arrays, which are broadcast together."""
        arrays = self.traits, self.tokens, self.identity, self.count
        return Cells(*(array[rows, cols] for array in arrays))


def styles_of(grid: Grid, rows: Sequence[int], cols: Sequence[int]) -> np.ndarray:
    styles = [0] * (len(rows) * len(cols))
    slots = list(product(rows, cols)) if grid.rich else []
    for n, cell in enumerate(map(grid.rich.get, slots)):
        if cell is None:
            continue
        style = int(cell.markup) | _INDENT * (cell.indent > 0) | _MARKS * bool(cell.marks)
        if cell.col_span > 1 or cell.row_span > 1:
            row, col = slots[n]
            style |= _WIDE * (cell.col_span > 1) | _TALL * (cell.row_span > 1)
            style |= _FROM_LEFT * (col > cell.col) | _FROM_ABOVE * (row > cell.row)
        styles[n] = style
    return np.array(styles).reshape(len(rows), len(cols))


def pattern(text: str) -> str:
    """The text with its digits blurred, so that most numbers are encoded only once."""
    if len(text) == 4 and text.isdecimal() and "1800" <= text <= "2100":
        return _YEAR
    return _translated(text[:_LONGEST], _NINES)


def _translated(text: str, ascii_table: bytes) -> str:
    """Several times as quick as `str.translate`."""
    return (
        text.encode("utf-8", "surrogatepass")
        .translate(ascii_table)
        .decode("utf-8", "surrogatepass")
    )


def kind_of(text: str) -> Kind:
    return _kind(pattern(text))


def is_value(text: str) -> bool:
    """Whether a text is made of numbers and is not a year."""
    return Kind.INTEGER <= kind_of(text) <= Kind.NUMBERS


def is_words(text: str) -> bool:
    return kind_of(text) >= Kind.AMOUNT


def is_name(text: str) -> bool:
    """Whether a text could name a row."""
    return is_words(text) or kind_of(text) in (Kind.YEAR, Kind.DATE)


def _kind(text: str) -> Kind:
    if text == _YEAR:
        return Kind.YEAR
    if "9" in text:
        if _NUMBER.fullmatch(text):
            return Kind.DECIMAL if "." in text else Kind.INTEGER
        if len(text) < 36 and _DATE.match(text):
            return Kind.DATE
        word = _WORD.search(text)
        if word is None or (
            text.index("9") < word.start() and len("".join(_WORD.findall(text))) < 3
        ):
            return Kind.NUMBERS
        if text.index("9") < word.start() and text.count(" ") < 4:
            return Kind.AMOUNT
    elif len(text) < 7 and _MISSING.fullmatch(text):
        return Kind.MISSING
    spaces = text.count(" ")
    return Kind.SENTENCE if spaces > 7 else Kind.PHRASE if spaces else Kind.WORD


@lru_cache(maxsize=1 << 15)
def _record(text: str) -> bytes:
    if not text:
        return bytes(_RECORD.size)
    is_short, is_spaced = len(text) < 32, " " in text
    flags = (
        "9" in text,
        text[0].isupper(),
        text.isupper(),
        text[0].islower(),
        text[-1] == ":",
        text[-1] == ".",
        text[0] in "([" and text[-1] in ")]",
        is_short and UNIT.search(text),
        is_short and not is_spaced and _IDENTIFIER.search(text),
        "://" in text or (not is_spaced and "@" in text),
    )
    length = int(255 * math.log(len(text), _LONGEST))
    shape = _SHAPE_RUN.sub("", _translated(text[:16], _LETTERS))[:8]
    words = _WORD.findall(text[:60].lower())
    first, last = (_token(words[0]), _token(words[-1])) if words else (0, 0)
    return _RECORD.pack(_ONE_HOT[_kind(text)], *flags, length, _token(f" {shape}"), first, last)


@lru_cache(maxsize=1 << 14)
def _token(word: str) -> int:
    return 1 + crc32(word[:9].encode(errors="replace")) % (BUCKETS - 1)
