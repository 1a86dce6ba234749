"""Shows a spreadsheet's count of days as a date or time, under a format code such as `d mmm yy`."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta

_FIELD = re.compile(r"y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]", re.I)
# Not from `calendar`, whose names follow the locale of whoever happens to index the file.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_LAST_DAY = 2_957_000


def is_date_code(tokens: list[str]) -> bool:
    """A stray letter beside digit placeholders, as in `0.0 m`, is a unit."""
    unquoted = "".join(t for t in tokens if t[0] not in '"\\[_*' or _FIELD.fullmatch(t)).lower()
    code = re.sub(r"s\]?\.0+", "s", unquoted)  # These zeros are fractions of a second.
    return any(map(_FIELD.fullmatch, tokens)) and not re.search("[0#?]|general", code)


def date_formatter(
    tokens: list[str],
    literal: Callable[[str], str],
    from_1904: bool,
    otherwise: Callable[[float], str],
) -> Callable[[float], str]:
    fields = _fields_of(tokens)
    twelve_hours = any(token.lower() in ("am/pm", "a/p") for token in tokens)
    places = tokens.count("0")

    def show(days: float) -> str:
        if not 0 <= days < _LAST_DAY:
            return otherwise(days)
        seconds = round(days * 86_400, places)
        # Excel counts a 29 February 1900, which never was.
        start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (days < 61))
        moment = start + timedelta(seconds=seconds)
        decimals = iter(f"{moment.microsecond:06}".ljust(places, "0"))
        text = ""
        for token, field in zip(tokens, fields, strict=True):
            if field:
                text += _show_field(field, moment, seconds, twelve_hours)
            else:
                text += next(decimals) if token == "0" else literal(token)
        return text

    return show


def _fields_of(tokens: list[str]) -> list[str]:
    """Each token's field or "". An `m` after hours or before seconds is minutes, written `n`."""
    fields = [
        t.lower() if _FIELD.fullmatch(t) or t.lower() in ("am/pm", "a/p") else "" for t in tokens
    ]
    places = [n for n, field in enumerate(fields) if field]
    letters = ["", *(fields[n].strip("[")[0] for n in places), ""]
    for before, n, after in zip(letters, places, letters[2:], strict=False):
        if fields[n] in ("m", "mm") and (before == "h" or after == "s"):
            fields[n] = fields[n].replace("m", "n")
    return fields


def _show_field(field: str, moment: datetime, seconds: float, twelve_hours: bool) -> str:
    letter, length = field[0], len(field)
    if letter == "[":
        return str(int(seconds // _SECONDS[field[1]])).zfill(length - 2)
    if letter == "a":
        return ("PM" if moment.hour >= 12 else "AM")[: length // 2]
    if letter == "y":
        return str(moment.year)[0 if length > 2 else 2 :]
    if letter in "md" and length > 2:
        name = _MONTHS[moment.month - 1] if letter == "m" else _WEEKDAYS[moment.weekday()]
        return name[:3] if length == 3 else name[0] if field == "mmmmm" else name
    hour = (moment.hour % 12 or 12) if twelve_hours else moment.hour
    values = {"m": moment.month, "d": moment.day, "h": hour, "n": moment.minute, "s": moment.second}
    return str(values[letter]).zfill(min(length, 2))
