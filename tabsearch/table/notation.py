"""The grammar of quantities, over shapes such as "# ± # mg" in which # stands for a number."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from tabsearch.table.unit_names import CURRENCY_SIGNS
from tabsearch.table.units import MAGNITUDES, PERCENT, Unit, magnitude, parse_unit, plain_signs

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*(?:ary|ber)|ch|il|e|y|ust|t)?"
_CURRENCY = rf"(?:US ?\$|USD|EUR|GBP|[{CURRENCY_SIGNS}])"
_NUMBER = rf"(?:[-+] ?)?(?:{_CURRENCY} ?[-+]?)?#"
_MARK = r"[*∗⁎†‡§¶|‖¥♦◊^ᵃ-ᶿ↑↓]"
_TO = r" ?(?:-|~|to|through|\.\.\.?|…) ?"
_INTERVAL_NAME = r"(?:# ?%[ -]?)?(?:CI|CrI|UI|IC|IQR|range|min-max)\b(?: ?# ?%)?[ :=,]*"
# "(0/12)" is a fraction, so a slash parts two ends only after a negative one.
_INTERVAL = (
    rf"(?:{_INTERVAL_NAME})?(?P<low>{_NUMBER}) ?%?(?:{_TO}| ?[,;:] ?| |(?<=-#) ?/ ?)"
    rf"(?P<high>{_NUMBER}) ?%?"
)
_SHARE = r"(?:(?P<percent>#) ?%|% ?(?P<percent_>#))"


def _grammar(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.ASCII)


_BOUND = _grammar(
    r"(?:p ?)?(?:(?P<at_most>≤|<=|=<|up to|at most)|(?P<at_least>≥|>=|=>|at least)"
    r"|(?P<below><|less than|fewer than|under|below)|(?P<above>>|more than|greater than|over|above)"
    r") ?"
)
_OPENING = _grammar(rf"(?:[~≈=]|{_MARK}+|about|approx\.?|approximately|ca?\.|[np] ?=|from) ?")
_LEADING = _grammar(rf"(?P<value>{_NUMBER})")
_RANGE_END = _grammar(rf"{_TO}(?:<|≤|under |less than )? ?(?P<high>{_NUMBER})")
_SPREAD = _grammar(rf" ?(?:{_MARK}+|(?<=#)[a-z]{{1,3}})? ?(?:±|\+ ?/ ?-|\+-) ?(?P<spread>#)")
_DENOMINATOR = _grammar(r" ?(?:/|of|out of) ?(?P<denominator>#)")
_OPEN_END = _grammar(
    r"(?: old| of age)? ?(?:(?P<low>\+(?![-/#])|(?:or|and|&) (?:more|over|above|older|higher"
    r"|greater|longer|up)\b)|(?:or|and|&) (?:less|fewer|under|below|younger|lower)\b)"
)
_MAGNITUDE = _grammar(rf" ?({'|'.join(MAGNITUDES)})s?\b")
_MONEY = _grammar(rf"[^#]*?({_CURRENCY})")
_MONEY_MAGNITUDE = _grammar(r" ?(k|mn?|bn?)\b")
_MARKS = _grammar(rf"(?: ?,? ?{_MARK}+| ?[a-z]{{1,3}}(?= ?[(\[]))*")
# What may follow the leading number: in brackets, or else after a comma or a space.
_DETAILS = [
    _grammar(rf" ?[(\[] ?{inside} ?{_MARK}*(?:(?:;|, ?[np] ?[=<>])[^)\]]*)?(?:[)\]]|$)")
    for inside in (
        rf"{_INTERVAL}(?: [a-zµ°/]+)?",
        rf"{_SHARE}(?:, [^)\]]*)?",
        r"(?:±|\+/-|(?:SD|SEM?)[ :=±]*) ?(?P<spread>#) ?%?",
        r"(?P<aside>#)",
    )
] + [
    _grammar(rf"[,;]? (?={_INTERVAL_NAME}){_INTERVAL}"),
    _grammar(rf"(?:[,;] ?| )(?P<low>{_NUMBER})(?:-| to )(?P<high>{_NUMBER})$"),
    _grammar(rf"[,;]? {_SHARE}$"),
    _grammar(r"[,;]? (?:SD|SEM?)[ :=]*(?P<spread>#)"),
    _grammar(r"(?<=[)\]]),? <? ?#$"),  # A p-value.
]
_BARE_INTERVAL = _grammar(rf"[(\[] ?{_INTERVAL} ?[)\]]")
_NAMED_INTERVAL = _grammar(rf"(?={_INTERVAL_NAME})(?:{_INTERVAL})?")
_PAIR = _grammar(rf"(?P<low>{_NUMBER}) ?[,;] ?(?P<high>{_NUMBER})$")
_BRACKETED = re.compile(r"[(\[] ?([^()\[\]]+?) ?[)\]]")
_UNIT_END = re.compile(rf"(?=[ ,;:(\[)\]#±+@~]|{_MARK}|-(?![1-3])|$)")
_SIGN_BEFORE_BRACKET = re.compile(rf"^({_CURRENCY}) ?\(")
_ONE_LETTER = re.compile(r"[a-zA-Z](?![\w/])").match
_SMALLER_PART = re.compile(r" ?,? ?# ?(?:in|ins|oz|lb|min|s|sec|days?|months?)\b")  # 5 ft 7 in
_DATE_OR_RANK = _grammar(rf"(?:st|nd|rd|th|er)\b| ?(?:{MONTH}|[ap]\.?m)\b")

_COMMENT = r"(?: ?[(\[;@].*|,? ?[pPnN] ?[=<>≤].*)?"
_NOISE = rf"(?:[ ,.$&′]|{_MARK})*"
_COUNTED = r"(?: (?:[a-z]{3,}(?:s|ed)|(?:wo)?men|people|children|(?:fe)?male)\b|[ -]?fold|×)"
_LETTERS = r"(?P<letters> ?[a-zA-Z]{1,4}(?:[,-] ?[a-zA-Z]{1,2}){0,6})?"
_TAIL = re.compile(rf"(?:{_COUNTED}|{_NOISE}+{_LETTERS}){_NOISE}{_COMMENT}")
_TAIL_AFTER_UNIT = re.compile(rf"(?:[ /-][^\W\d][\w./]*){{0,2}}{_NOISE}(?:, [a-z].*|{_COMMENT})")
_FOOTNOTE_LETTERS = re.compile(r"(?!bc$|ad$|ce$)[a-e]{1,3}(?:, ?[a-e])*").fullmatch


@dataclass(slots=True)
class Notation:
    """How to read every cell of one shape."""

    # A Quantity field, which of the cell's numbers fills it, and that number's sign.
    roles: list[tuple[str, int, int]] = field(default_factory=list)
    unit: Unit | None = None
    scale: float = 1.0
    exclusive: bool = False
    # With whole numbers, "2B" is a code, "3, 7" a list and "[3-7]" a citation.
    needs_decimals: bool = False


def read_notation(between: tuple[str, ...]) -> Notation | None:
    """`between` is the text before, between and after the numbers."""
    shape = plain_signs("#".join(text.replace("#", "*") for text in between))
    shape = _SIGN_BEFORE_BRACKET.sub(r"(\1", shape)
    notation = None if between[0].strip() == "#" else _Reader(shape).read()
    if notation and re.match(r"\[ ?#[-#, ]*\]", shape):
        notation.needs_decimals = True
    return notation


class _Reader:
    def __init__(self, shape: str) -> None:
        self.shape = shape
        self.at = 0
        self.notation = Notation()
        self.roles: dict[str, tuple[int, int]] = {}

    def read(self) -> Notation | None:
        if self.take(_BARE_INTERVAL):
            self.notation.unit = PERCENT if "%" in self.shape.partition(")")[0][3:] else None
            self.take_unit()
        elif self.take(_NAMED_INTERVAL):
            if not self.roles:
                return None  # "95% CI" alone is a header.
        elif brackets := _BRACKETED.match(self.shape):
            return self.read_bracketed(brackets[1], self.shape[brackets.end() :])
        elif self.take(_PAIR):
            self.notation.needs_decimals = "-" not in self.shape
        elif self.take(_SPREAD):
            self.take_unit()
        elif not self.take_main():
            return None
        self.take_details()
        if not self.is_finished():
            return None
        if money := _MONEY.match(self.shape):
            self.notation.unit = parse_unit(money[1].upper())
        if self.notation.unit == PERCENT and "percent" in self.roles:
            self.roles.setdefault("aside", self.roles.pop("percent"))  # 62% (33%)
        self.notation.roles = [(role, *place) for role, place in self.roles.items()]
        return self.notation

    def read_bracketed(self, inside: str, after: str) -> Notation | None:
        """Brackets around a whole quantity change nothing, except that ($12) is a loss."""
        if not re.fullmatch(_NOISE, after):
            return None
        return _Reader("-" + inside if re.fullmatch(rf"{_CURRENCY} ?#", inside) else inside).read()

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Moves past `pattern`, and gives each number in a named group that role, if it is free."""
        match = pattern.match(self.shape, self.at)
        if match:
            self.at = match.end()
            for role, text in match.groupdict().items():
                if text and text.endswith("#"):
                    place = self.shape.count("#", 0, match.end(role)) - 1
                    self.roles.setdefault(role.rstrip("_"), (place, -1 if "-" in text else 1))
        return match

    def take_main(self) -> bool:
        self.take(_OPENING)
        bound = self.take(_BOUND)
        if not self.take(_LEADING):
            return False
        if not self.take(_SPREAD):
            self.take_unit()
            if self.take(_RANGE_END):
                self.roles["low"] = self.roles.pop("value")
            elif self.notation.unit:
                _ = self.take(_SPREAD) or self.take(_SMALLER_PART)
            else:
                _ = self.take(_SPREAD) or self.take(_DENOMINATOR)
        if _DATE_OR_RANK.match(self.shape, self.at):
            return False
        self.take_unit()
        if list(self.roles) == ["value"] and (end := self.take(_OPEN_END)):
            self.roles["low" if end["low"] else "high"] = self.roles.pop("value")
            self.take_unit()
        if bound and "value" in self.roles:
            is_upper = bound.lastgroup in ("below", "at_most")
            self.roles["high" if is_upper else "low"] = self.roles.pop("value")
            self.notation.exclusive = bound.lastgroup in ("below", "above")
        # One scale serves all the numbers, so "1 million to 2 billion" cannot be held.
        return len({word.lower() for word in _MAGNITUDE.findall(self.shape[: self.at])}) < 2

    def take_unit(self) -> None:
        is_money = _MONEY.match(self.shape, 0, self.at)
        if word := self.take(_MAGNITUDE) or (is_money and self.take(_MONEY_MAGNITUDE)):
            self.notation.scale = magnitude(word[1])
        ends = [end.start() for end in _UNIT_END.finditer(self.shape, self.at + 1)]
        for end in () if is_money else reversed(ends[:8]):
            unit = parse_unit(self.shape[self.at : end])
            if unit and self.notation.unit in (None, unit):
                self.notation.unit, self.at = unit, end
                return

    def take_details(self) -> None:
        while self.at < len(self.shape):
            before = self.at
            self.take(_MARKS)
            if not any(self.take(detail) for detail in _DETAILS):
                self.at = before
                return
            if not _ONE_LETTER(self.shape, self.at):  # The g of "4 (3-5)g" is a mark.
                self.take_unit()

    def is_finished(self) -> bool:
        """Whether what is left is only footnote marks, a word or two, or a comment."""
        if self.notation.unit and _TAIL_AFTER_UNIT.fullmatch(self.shape, self.at):
            return True
        tail = _TAIL.fullmatch(self.shape, self.at)
        letters = tail and tail["letters"]
        if letters and len(self.roles) == 1 and not _FOOTNOTE_LETTERS(letters.strip()):
            self.notation.needs_decimals = True
        return tail is not None
