"""Text as a person reads it, from the raw text of any format.

A reader wraps raised text with `superscript`, or with `footnote` where its source says that it is
one. `make_cell` and `prose` then tell exponents from footnote marks.
"""

import re

from tabsearch.table import Cell, Markup

# Unicode sets these noncharacters aside for a program's internal use.
_RAISED, _FOOTNOTE, _END = "\ufdd0", "\ufdd1", "\ufdd2"
_WRAPPED = re.compile(f"([{_RAISED}{_FOOTNOTE}])([^{_END}]*){_END}")
_UNWRAP = dict.fromkeys(map(ord, _RAISED + _FOOTNOTE + _END))
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m"  # A terminal's colour code.
    r"|[\u00ad\u200b\u200e\u200f\u2060-\u2064\ufeff\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]"
)

_SIGNED = re.compile(r"[-+−–‐‑] ?\d+(?:[.,/]\d+)?")
_UNSIGNED = re.compile(r"\d+(?:[./]\d+)?")
_TEN = re.compile(r"(?:(?<![\w.,])|(?<=[x×]))10 ?$")
_SQUARED = re.compile(
    r"(?<![^\W\d])(?:[kcdmnµμu]?m|ft|in|mi|yd|s|sec|[RrIXxHhQχΧηωτσε]|[Cc]hi|[Tt]au|[Ee]ta)p? ?$"
)
_LATIN_END = re.compile(r"[A-Za-z\d]$")
_CHEMICAL = re.compile(r"m?[A-Z][a-z]?(?![A-Za-z])|CO|N[HO]")
_ON_THE_LINE = re.compile(r"\d?[-+−–]|[-+−–]/[-+−–]|[®™©°′'’.·]|TM")
_ORDINAL = re.compile(r"st|nd|rd|th|er|ème")
_MARK = re.compile(r"(?:[\W_]*(?:[^\W\d_]{1,2}|\d{1,3})(?![^\W_]))*[\W_]*|\[.*\]|a?b?c?d?e?f?g?h?")

_INDENT_WIDTHS = {"\t": 4, "\u2003": 4, "\u3000": 4, "\u2002": 2}


def superscript(text: str) -> str:
    return f"{_RAISED}{text.translate(_UNWRAP)}{_END}"


def footnote(text: str) -> str:
    return f"{_FOOTNOTE}{text.translate(_UNWRAP)}{_END}"


def collapse(text: str) -> str:
    """One space for any white space, and nothing for characters that have no shape."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    return " ".join(text.split())


def prose(raw: str) -> str:
    """A caption or note. Its footnote marks stay in the text, set off by spaces."""
    return _resolve(raw, marks=None) if _END in raw else collapse(raw)


def markup_of(bold: bool, italic: bool) -> Markup:
    return Markup(bold * Markup.BOLD | italic * Markup.ITALIC)


def make_cell(row: int, col: int, raw: str, markup: Markup = Markup.NONE, indent: int = 0) -> Cell:
    """Leading white space in `raw` counts as indentation."""
    if raw[:1].isspace() and (visible := raw.lstrip()):
        indent += sum(_INDENT_WIDTHS.get(space, 1) for space in raw[: -len(visible)])
    if _END not in raw:
        return Cell(row, col, collapse(raw), 1, 1, "", indent, markup)
    marks: list[str] = []
    text = _resolve(raw, marks)
    return Cell(row, col, text, 1, 1, ",".join(marks), indent, markup)


def _resolve(raw: str, marks: list[str] | None) -> str:
    pieces = _WRAPPED.split(raw.replace(_END + _RAISED, ""))
    text = pieces[0]
    for kind, wrapped, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        raised = collapse(wrapped)
        inline = _inline_form(text[-12:], raised, after) if kind == _RAISED else None
        if inline is not None:
            text = text.rstrip() + inline if inline.startswith("^") else text + inline
        elif marks is not None and (text.strip() or after.lstrip()[:1].isdigit()):
            marks += filter(None, [raised.strip(", ")])
        else:  # Alone in its cell, or opening the note that explains it.
            text += f" {raised} " if after[:1].isalnum() else f" {raised}"
        gap = wrapped[-1:].isspace() or (text[-1:].isdigit() and after[:1].isdigit())
        text += " " + after if gap else after
    return collapse(text.translate(_UNWRAP))


def _inline_form(before: str, raised: str, after: str) -> str | None:
    """How a superscript is written on the line, or None for a footnote mark."""
    if not raised or _ON_THE_LINE.fullmatch(raised):
        return raised
    if _SIGNED.fullmatch(raised):
        return "^" + raised.replace(" ", "") if before.strip() else raised
    if _UNSIGNED.fullmatch(raised):
        if _TEN.search(before) or (raised in ("2", "3") and _SQUARED.search(before)):
            return "^" + raised
        if raised == "0" and after[:1] in ("C", "F"):
            return "°"
        is_isotope = not _LATIN_END.search(before) and _CHEMICAL.match(after)
        if is_isotope or after[:1] in ("/", "⁄"):
            return " " + raised if before[-1:].isdigit() else raised
        return None if raised.isdigit() else "^" + raised
    if raised in ("o", "O", "º") and after[:1] in ("C", "F"):
        return "°"
    if before[-1:].isdigit() and _ORDINAL.fullmatch(raised):
        return raised
    if len(raised) < 40 and _MARK.fullmatch(raised):
        return None
    if not before.strip():  # Some authors raise a whole cell to make it small.
        return None if after[:1].isdigit() else raised
    return None if before.rstrip()[-1].isdigit() else "^" + raised
