"""How captions and notes begin, for the formats in which nothing else marks them."""

import re

_LABEL = re.compile(
    r"(?:(?i:supplement(?:ary|al)|appendix|online|web|extended data|additional)\s+)?"
    r"(?i:e?table|tab\.|tableau|tabelle|tabla|tabela|tabella|tabel|cuadro|exhibit|supplement"
    r"|appendix|annex|schedule)"
    r"\s*(?:[A-Za-z]{0,2}[-.]?\d+(?:[-.–]\d+)*[A-Za-z]?|[IVX]+|[A-Z])(?![\w])"
)
_SENTENCE_GOES_ON = re.compile(r"[,)]|\s+(?!cont|[a-z]+[A-Z\d-])[a-z]{2}")
_NOTE = re.compile(
    r"[*∗†‡§¶#]|[a-h\d]\)?\s+[A-Z]|\(?[a-h\d]\)\s|[—–-] ?[Nn]ot\b"
    r"|(?i:(?:foot)?notes?|sources?|abbreviations?|legend|key)\b\s*(?:\(s\))?\s*[:.–—-]"
    r"|(?:Values|Data|Results|Figures|Numbers) (?:are|were|represent|shown|presented)\b"
    r"|[A-Z][A-Za-z]?[A-Z]+ ?[,=:] "
)


def label_of(caption: str) -> str:
    """The "Table 2" that opens a text, if any."""
    found = _LABEL.match(caption)
    return found[0] if found else ""


def is_caption(text: str) -> bool:
    """True of "Table 2. Doses", but not of "Table 2 shows the doses"."""
    found = _LABEL.match(text)
    return bool(found and not _SENTENCE_GOES_ON.match(text, found.end()))


def is_note(text: str) -> bool:
    return bool(_NOTE.match(text))
