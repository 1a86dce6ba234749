"""From a cell's text to its tokens, with [VAL] and four number features for each number."""

from __future__ import annotations

import re
from array import array
from functools import cache, lru_cache

from tokenizers import Tokenizer

from tabsearch.models.tabbin.features import (
    IN_CELL,
    MAX_IN_CELL,
    NUMBER,
    NUMBER_VALUES,
    TOKEN,
    TOKEN_FEATURES,
)

# The backbones have no [VAL], so it is their token for this digit, plus the number embedding.
VAL = "0"
_NUMBER = re.compile(r"(?<![^\W_])(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?")
find_numbers = _NUMBER.findall
_WORD_JOINT = re.compile(r"_|(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Za-z]{2})\.(?=[A-Za-z]{2})")
_LONG_WORD = re.compile(r"[A-Z]{5}")
_CHARACTERS_PER_TOKEN = 10  # Generous: it only keeps a huge cell away from the tokenizer.


def number_features(number: str) -> tuple[int, int, int, int]:
    """Digits before the point, digits after it, the first digit and the last."""
    whole, _, fraction = number.replace(",", "").partition(".")
    most = NUMBER_VALUES - 2
    return min(len(whole), most), min(len(fraction), most), int(number[0]), int(number[-1])


def header_words(header: str) -> str:
    """Tumor_Size, tumor.size and tumorSize as words."""
    return " ".join(_WORD_JOINT.sub(" ", header).split())


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        tokenizer.encode_special_tokens = True  # A cell that says "</s>" is text like any other.
        self.start, self.end = (_rows([token]).tobytes() for token in tokenizer.encode("").ids)
        self.tokens = lru_cache(maxsize=20_000)(self._tokens)
        self._encode = lru_cache(maxsize=10_000)(self._encode_uncached)

    def _tokens(self, text: str, limit: int, as_values: bool = False, end: str = "") -> bytes:
        """At most `limit` tokens of a text, followed by those of `end`."""
        text = text[: limit * _CHARACTERS_PER_TOKEN]
        if text.isupper() and _LONG_WORD.search(text):  # Words in capitals, and not a code.
            text = text.title()
        numbers = find_numbers(text) if as_values else []
        ids, places = self._encode(_NUMBER.sub(VAL, text) if numbers else text, bool(numbers))
        rows = _rows(ids[:limit] + self._encode(end, False, "")[0])
        for place, number in zip(places, numbers, strict=False):
            if place is not None and place < limit:
                for at, feature in enumerate(number_features(number), NUMBER.start):
                    rows[place * TOKEN_FEATURES + at] = feature + 1
        return rows.tobytes()

    def _encode_uncached(
        self, text: str, find_values: bool, lead: str = " "
    ) -> tuple[list[int], list[int | None]]:
        """A text's tokens, and the places of those that are [VAL]."""
        # After a space, a word has the same tokens as in the middle of a sentence.
        text = lead + " ".join(text.encode(errors="replace").decode().split())
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        values = _NUMBER.finditer(text) if find_values else ()
        return encoding.ids, [encoding.char_to_token(value.start()) for value in values]


def _rows(ids: list[int]) -> array[int]:
    """(tokens, TOKEN_FEATURES), flat, without number features."""
    rows = _blank_rows(len(ids))[:]
    rows[TOKEN::TOKEN_FEATURES] = array("i", ids)
    return rows


@cache
def _blank_rows(count: int) -> array[int]:
    rows = array("i", [0]) * (TOKEN_FEATURES * count)
    rows[IN_CELL::TOKEN_FEATURES] = array("i", [min(n, MAX_IN_CELL - 1) for n in range(count)])
    return rows
