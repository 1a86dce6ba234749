"""Finds the abbreviations that a table defines in its notes, caption and headers."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tabsearch.table.table import Table

_MAX_HEADER_ROWS = 300
_MAX_TEXT_LENGTH = 5000
_SHORT = r"(?<![\w-])(?=[\w-]{0,10}[A-Z])([^\W_][\w/&+-]{0,10}[\w+])"
_LONG = r"([^\W_][^;:=,.()\[\]]{2,90})"
# "OS, overall survival;", "OS = overall survival," and "OS overall survival,"
_LISTED = re.compile(
    rf"(?:^|[;,.:(*†‡])\s*(?:[a-z]\s)?{_SHORT}(?=(?:\s?[,:=]\s?|\s?[–—]\s?|\s-\s|\s){_LONG})"
)
_IN_BRACKETS = re.compile(rf"[(\[]{_SHORT}[)\];,]")  # "overall survival (OS)"
_SPELLED_OUT = re.compile(rf"{_SHORT}\s\({_LONG}\)")  # "OS (overall survival)"
_WORD = re.compile(r"[^\s/-]+")
_MINOR_WORDS = frozenset({"of", "the", "and", "for", "in", "to", "on", "a", "with", "by", "at"})


def defining_texts(table: Table) -> list[str]:
    """The texts in which a table may define an abbreviation, each once."""
    rows = table.grid.rows
    headers = [text for row in rows[: table.header_rows] for text in row]
    headers += [text for row in rows[:_MAX_HEADER_ROWS] for text in row[: table.header_cols]]
    texts = dict.fromkeys([*table.notes, table.caption, *(text for text in headers if "(" in text)])
    return [text[:_MAX_TEXT_LENGTH] for text in texts if text]


def find_abbreviations(table: Table) -> dict[str, str]:
    """Each short form with its long form. The first definition wins."""
    found: dict[str, str] = {}
    for text in defining_texts(table):
        for short, long in _definitions(text):
            found.setdefault(short, long)
    return found


@lru_cache(maxsize=1024)
def _definitions(text: str) -> list[tuple[str, str]]:
    pairs = [(short, _leading(short, rest)) for short, rest in _LISTED.findall(text)]
    if "(" in text or "[" in text:
        pairs += [(short, _leading(short, rest)) for short, rest in _SPELLED_OUT.findall(text)]
        for match in _IN_BRACKETS.finditer(text):
            before = text[max(match.start() - 120, 0) : match.start()]
            pairs.append((match[1], _trailing(match[1], before)))
    return [(short, long) for short, long in pairs if long]


def _leading(short: str, text: str) -> str:
    """`text`, if it spells out `short`."""
    long = text.strip()
    return long if _spells(short, long) else ""


def _trailing(short: str, text: str) -> str:
    """The words at the end of `text` that spell out `short`: by initials, or else the fewest."""
    text = re.split(r"[;:,.()\[\]]", text)[-1].rstrip()
    starts = [word.start() for word in _WORD.finditer(text)][-len(short) - 3 :]
    fitting = [text[start:] for start in reversed(starts) if _spells(short, text[start:])]
    return next((long for long in fitting if _initials(long) == _letters(short)), "") or next(
        iter(fitting), ""
    )


def _letters(short: str) -> str:
    is_plural = short.endswith("s") and short[-2].isupper()
    return "".join(filter(str.isalpha, short[: -1 if is_plural else None])).lower()


def _initials(long: str) -> str:
    return "".join(word[0] for word in _WORD.findall(long.lower()) if word not in _MINOR_WORDS)


def _spells(short: str, long: str) -> bool:
    """Whether `long` starts like `short`, holds its letters in order, and has few other words."""
    letters, folded = _letters(short), long.lower()
    if (
        not letters
        or folded.lstrip("0123456789- ")[:1] != letters[0]
        or len(long) <= len(short) + 1
    ):
        return False
    words = _WORD.findall(folded)
    if (
        words[0] in _MINOR_WORDS
        or short.lower() in words
        or len(_initials(long)) > len(letters) + 2
    ):
        return False
    # An ordinary word, such as "Data", spells out by chance in the sentence that it opens.
    if short.istitle() and short.isalpha() and len(words) > 1 and len(short) > 2:
        return False
    remaining = iter(folded)
    return all(letter in remaining for letter in letters)
