"""The unit that a caption states for a whole table: "($m)", "[In thousands]", "Million birds"."""

from __future__ import annotations

import re
from functools import lru_cache

from tabsearch.table.labels import NOTHING, Label, read_label

_BRACKETED = re.compile(r"[(\[]([^()\[\];]{1,60}?)(?:[;.] |,? except | ?[()\]])")
_NAMES_A_SCALE = re.compile(
    r"(?:.*, )?(?:in )?(?:[$€£] ?(?:mn?|bn?|'?000s?)$|'000s?$|1,000s?$"
    r"|[$€£]? ?(?:thousand|[mb]illion))",
    re.IGNORECASE,
).match
# "Cities of over one million people" ends in no unit.
_LAST_WORDS = re.compile(
    r"(?:^|(?<![\d+])(?<!\b[Aa])(?<!\b(?:[Pp]er|[Oo]ne|[Tt]wo|[Tt]en|[Tt]he)) )"
    r"((?:[Ii]n )?(?:[$€£] ?(?:[mb]illion|thousand|m|bn)|(?i:thousands|[mb]illions)(?: of \w+)?"
    r"|(?:Thousand|[MB]illion)(?: [a-z]+)?))\.?$"
)
# Rows and columns that say they are percentages or rates are left out in any case.
_EXCEPTS_OTHERS = re.compile(r"\bexcept (?!percent|rate|ratio|as |where )", re.IGNORECASE).search
_OTHER_MEASURE = re.compile(
    r"\b(?:rates?|ratios?|per|percent\w*|share|average|mean|median|index|rank\w*|growth|code)\b"
    r"|%|\bi\.?d\b|^(?:year|notes?)$",
    re.IGNORECASE,
).search


def stated_unit(caption: str, is_sheet: bool) -> Label:
    """In a paper, the "(g)" of a caption is about some columns only, so a scale alone counts."""
    pieces = _BRACKETED.findall(caption)
    scales = list(filter(_NAMES_A_SCALE, pieces))
    if is_sheet and not scales:
        closing = [piece for piece in pieces[-1:] if caption.rstrip(")]. ").endswith(piece)]
        scales = _LAST_WORDS.findall(caption) or [text for text in closing if not _is_mark(text)]
    found = {Label(label.unit, label.scale) for label in (read_label(f"({s})") for s in scales)}
    found.discard(NOTHING)
    return found.pop() if len(found) == 1 and not _EXCEPTS_OTHERS(caption) else NOTHING


def _is_mark(text: str) -> bool:
    """The "(d)" after a title points to a footnote."""
    return len(text) < 3 and text.isalnum()


def is_only_a_unit(text: str) -> bool:
    return len(text.split()) <= 4 and stated_unit(text, is_sheet=True).scale != 1


@lru_cache(maxsize=1024)
def is_exempt(path: tuple[str, ...], label: Label, stated: Label) -> bool:
    """Whether a row or column is in some other unit than the one `stated` for its table."""
    has_own = label.unit or label.scale != 1 or label.tests
    counts_other_things = label.counts and stated.unit
    return bool(has_own or counts_other_things) or any(map(_OTHER_MEASURE, path))
