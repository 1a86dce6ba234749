"""The default typer: quantities, patterns, term lists and word endings."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from tabsearch.models.typer.term_lists import SHIPPED, read_term_lists, words_of
from tabsearch.table import Table
from tabsearch.table.abbreviations import find_abbreviations
from tabsearch.table.cell_types import CellType
from tabsearch.table.notation import MONTH
from tabsearch.table.quantity import Quantity, parse_quantity
from tabsearch.table.years import is_year

VERSION = 1  # Raise it when the rules or the shipped lists change.
MAX_NAME_LENGTH = 80  # A longer cell is prose, whatever it mentions.

_YEAR = r"(?:1[5-9]|20)\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_IS_DATE = re.compile(
    rf"(?:(?:\w+day,? )?(?:{_DAY}[ -])?{MONTH}\b\.?(?:[ ,-]+{_DAY}\b)?(?:[ ,-]+{_YEAR})?"
    rf"|{_YEAR}(?: ?[-–/.] ?\d\d?){{1,2}}|\d\d? ?[-/.] ?\d\d? ?[-/.] ?(?:{_YEAR}|\d\d)"
    rf"|{_YEAR}(?:s| ?[-–/] ?(?:{_YEAR}|present)?)?|\d\d?:\d\d ?[ap]\.?m\.?)"
    r"(?:[*†]|[ T]\d\d?:.*| ?[-–(].*)?",
    re.IGNORECASE,
).fullmatch
_IS_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z]|0\d+$|.*\..*\.)\w[\w.:/-]+|https?://\S+").fullmatch
_IS_CITATION = re.compile(
    rf".{{2,40}}\bet\.? al\b|(?:Dr|Prof|Mrs?|Ms|Sir)\.? [A-Z]|(?:[A-Z]\. ?){{1,3}}[A-Z][a-z]{{3,}}$"
    rf"|[A-Z][a-z]+(?: (?:and|&) [A-Z][a-z]+,? |, | \()\(?{_YEAR}"
).match
_ENDINGS = {
    CellType.DRUG: r"mab|[a-z]nib|parib|ciclib|lisib|zomib|coxib|cillin|[mx][yia]cin|cycline|azole"
    r"|statin|sartan|pril|olol|dipine|platin|taxel|rubicin|tecan|[ao]vir|gliptin|gliflozin|glutide"
    r"|azepam|caine|parin|xaban|thiazide|oxetine|triptan|setron|[ia]sone|olone|profen|dronate"
    r"|limu|lukast|penem|fungin|tidine|abine|[ou]vudine|lutamide|afil",
    CellType.DISEASE: r"iti|[^i]osi|iasi|a?emia|[^r]oma|pathy|pathie|penia|algia|plasia|rrho?ea"
    r"|uria|plegia|pno?ea|cardia|phagia|rrhage|toxicity|megaly|paresi",
    CellType.TREATMENT: r"therapy|therapie|ectomy|[^a]tomy|plasty|oscopy|pexy",
    CellType.CHEMICAL: r"[aeiy][nl]ol|[ae]nal(?<!arsenal)|[aeo]none|[hptx]ane|[lznpcd]ene"
    r"|[rdxfhsm]ide|amine|[ofhrtly]ate(?<!rate)(?<!late)(?<!tate)|[cbtrl]ose(?<!close)|[hp]yl|sterol",
}
_ENDING = re.compile(
    "[a-z]{3,}?(?:" + "|".join(f"(?P<{t.name}>{ending})" for t, ending in _ENDINGS.items()) + ")$"
)
# When a cell names several things, the first of these is what it is: "measles vaccine".
_PRECEDENCE = (
    CellType.VACCINE,
    CellType.ORGANIZATION,
    CellType.DRUG,
    CellType.TREATMENT,
    CellType.DISEASE,
    CellType.CHEMICAL,
    CellType.PLACE,
)


class RuleTyper:
    def __init__(self, terms: Path | None = None) -> None:
        own = read_term_lists(terms) if terms else {}
        digest = hashlib.sha256(repr(sorted(own.items())).encode()).hexdigest()[:12]
        self.name = f"rules-{VERSION}" + (f"+terms-{digest}" if own else "")
        self._terms = read_term_lists(SHIPPED) | own
        self._longest: dict[str, int] = {}  # By first word, the most words that a term has.
        for term in self._terms:
            first, *others = term.split(" ")
            self._longest[first] = max(self._longest.get(first, 0), len(others) + 1)
        self._text_type = lru_cache(maxsize=65536)(self._find_text_type)

    def cell_types(
        self, texts: Sequence[str], quantities: Sequence[Quantity | None]
    ) -> list[CellType]:
        return [
            _quantity_type(text, quantity) if quantity else self._text_type(text)
            for text, quantity in zip(texts, quantities, strict=True)
        ]

    def abbreviations(self, table: Table) -> dict[str, str]:
        return find_abbreviations(table)

    def _find_text_type(self, text: str) -> CellType:
        if not text or len(text) > MAX_NAME_LENGTH:
            return CellType.TEXT
        words = words_of(text)
        whole = self._terms.get(" ".join(words))
        if whole is not None and (whole != CellType.PERSON or len(words) > 1):
            return whole
        if _IS_DATE(text):
            return CellType.DATE
        if quantity := parse_quantity(text):  # A header cell, which comes with none.
            return _quantity_type(text, quantity)
        if _IS_CITATION(text):
            return CellType.PERSON
        found = self._mentions(words)
        if found:
            # A first name makes a person only at the start of two or three words.
            starts_with_name = self._terms.get(words[0]) == CellType.PERSON
            if starts_with_name and 1 < len(words) < 4 and CellType.ORGANIZATION not in found:
                return CellType.PERSON
            found.discard(CellType.PERSON)
        if found:
            return next((kind for kind in _PRECEDENCE if kind in found), None) or min(found)
        return CellType.IDENTIFIER if _IS_CODE(text) else CellType.TEXT

    def _mentions(self, words: list[str]) -> set[CellType]:
        """The types of the longest terms among the words, and of the other words' endings."""
        found, at = set(), 0
        while at < len(words):
            for length in range(self._longest.get(words[at], 0), 0, -1):
                kind = self._terms.get(" ".join(words[at : at + length]))
                if kind is not None:
                    break
            else:
                kind, length = _type_by_ending(words[at]), 1
            if kind:
                found.add(kind)
            at += length
        return found


@lru_cache(maxsize=65536)
def _type_by_ending(word: str) -> CellType | None:
    match = _ENDING.match(word)
    return CellType[match.lastgroup] if match and match.lastgroup else None


def _quantity_type(text: str, quantity: Quantity) -> CellType:
    if quantity.low is not None or quantity.high is not None or quantity.spread is not None:
        return CellType.RANGE
    if quantity.unit and quantity.unit != "percent":
        return CellType.MEASUREMENT
    return CellType.DATE if len(text) == 4 and is_year(text) else CellType.NUMERIC
