"""The grammar of quantities, over shapes such as "# ± # mg" in which # stands for a number."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from tabsearch.table.unit_names import CURRENCY_SIGNS
from tabsearch.table.units import MAGNITUDES, PERCENT, Unit, parse_unit, plain_signs

_CURRENCY = rf"(?:US ?\$|USD|EUR|GBP|[{''.join(CURRENCY_SIGNS)}])"
_NUMBER = rf"(?:[-+] ?)?(?:{_CURRENCY} ?[-+]?)?#"
_MARK = r"[*∗⁎†‡§¶|‖¥♦◊^ᵃ-ᶿ]"
_TO = r" ?(?:-|~|to|through|and|\.\.\.?|…) ?"
_SEPARATOR = rf"(?:{_TO}| ?[,;:/] ?| )"
_INTERVAL_NAME = r"(?:# ?% ?)?(?:CI|CrI|UI|IC|IQR|range|min-max)(?: ?# ?%)?[ :=,]*"


def _grammar(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_BOUND = _grammar(
    r"(?:p ?)?(?:(?P<at_most>≤|<=|=<|up to|at most)|(?P<at_least>≥|>=|=>|at least)"
    r"|(?P<below><|less than|fewer than|under|below)|(?P<above>>|more than|greater than|over|above)"
    r") ?"
)
_ABOUT = _grammar(r"(?:[~≈=]|about|approx\.?|approximately|ca?\.|[np] ?=|between|from) ?")
_LEADING = _grammar(rf"(?P<value>{_NUMBER})")
_RANGE_END = _grammar(rf"{_TO}(?:<|≤|under |less than )? ?(?P<high>{_NUMBER})")
_SPREAD = _grammar(rf" ?(?:{_MARK}+|[a-z]{{1,3}})? ?(?:±|\+ ?/ ?-|\+-) ?(?P<spread>#)")
_DENOMINATOR = _grammar(r" ?(?:/|of|out of) ?(?P<denominator>#)")
_OPEN_END = _grammar(
    r" ?(?:(?P<low>\+(?![-/#])|(?:or|and|&) (?:more|over|above|older|higher|greater|longer|up)\b)"
    r"|(?:or|and|&) (?:less|fewer|under|below|younger|lower)\b)"
)
_MAGNITUDE = _grammar(rf" ?({'|'.join(MAGNITUDES)})s?\b")
_MONEY_MAGNITUDE = _grammar(r" ?(k|mn?|bn?)\b")
_MARKS = _grammar(rf"(?: ?,? ?{_MARK}+| ?[a-z]{{1,3}}(?= ?[(\[]))*")
_INTERVAL = rf"(?:{_INTERVAL_NAME})?(?P<low>{_NUMBER}) ?%?{_SEPARATOR}(?P<high>{_NUMBER}) ?%?"
_SHARE = r"(?:(?P<percent>#) ?%|% ?(?P<percent_>#))"
# What may stand in brackets after the leading number.
_DETAILS = [
    _grammar(rf" ?[(\[] ?{inside} ?{_MARK}*[)\]]")
    for inside in (
        rf"{_INTERVAL}(?:[;,] ?[np] ?[=<>] ?#| [a-zµ°/]+)?",
        rf"{_SHARE}(?:[;,] [^)\]]*)?",
        r"(?:±|\+/-|(?:SD|SEM?)[ :=±]*) ?(?P<spread>#) ?%?",
        r"(?P<aside>#)",
    )
] + [
    _grammar(rf"[,;]? (?={_INTERVAL_NAME}){_INTERVAL}"),
    _grammar(rf"[,;] ?(?P<low>{_NUMBER}) ?(?:-|to) ?(?P<high>{_NUMBER})$"),
    _grammar(rf"[,;]? {_SHARE}$"),
    _grammar(r"[,;]? (?:SD|SEM?)[ :=]*(?P<spread>#)"),
]
_BARE_INTERVAL = _grammar(rf"[(\[] ?{_INTERVAL} ?[)\]]")
_BRACKETED = re.compile(r"\( ?([^()]*?) ?\)|\[ ?([^\[\]]*?) ?\]")
_UNIT_END = re.compile(rf"(?=[ ,;:(\[)\]#±+@~]|{_MARK}|-(?![1-3])|$)")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*(?:ary|ber)|ch|il|e|y|ust|t)?"
_NOT_A_COUNT = _grammar(rf"(?:st|nd|rd|th|er)\b| ?(?:{MONTH}|[ap]\.?m|bce?|ad)\b")
_COMMENT = r"(?: ?[(\[;@].*|,? ?[pPn] ?[=<>≤].*)?"
_LETTERS = r"(?: ?[a-zA-Z]{1,4}(?:[,-] ?[a-zA-Z]{1,2})*)?"
_NOISE = rf"(?:[ ,.]|{_MARK}|[$↑↓])*"
_TAIL = re.compile(rf"(?: [a-z]{{4,}}|{_NOISE}{_LETTERS}){_NOISE}{_COMMENT}")
_TAIL_AFTER_UNIT = re.compile(rf"(?:[ /-][^\W\d][\w./-]*){{0,2}}{_NOISE}(?:, [a-z].*|{_COMMENT})")
_SIGNIFICANCE_LETTERS = re.compile(r" ?[a-z]{1,3}\b")


@dataclass(slots=True)
class Notation:
    """How to read every cell of one shape."""

    # A Quantity field, which of the cell's numbers fills it, and that number's sign.
    roles: list[tuple[str, int, int]] = field(default_factory=list)
    unit: Unit | None = None
    scale: float = 1.0
    exclusive: bool = False
    has_letter: bool = False  # A capital follows the number, which is a mark only after decimals.


def read_notation(between: tuple[str, ...]) -> Notation | None:
    """`between` is the text before, between and after the numbers."""
    shape = plain_signs("#".join(text.replace("#", "*") for text in between))
    return _Reader(shape).read()


class _Reader:
    def __init__(self, shape: str) -> None:
        self.shape = shape
        self.at = 0
        self.notation = Notation()
        self.roles: dict[str, tuple[int, int]] = {}

    def read(self) -> Notation | None:
        if self.take(_BARE_INTERVAL):
            self.take_unit()
            if "%" in self.shape:
                self.notation.unit = PERCENT
        elif brackets := _BRACKETED.match(self.shape):
            return self.read_bracketed(brackets)
        elif not self.take_main():
            return None
        self.take_details()
        if not self.is_finished():
            return None
        if money := re.search(rf"^[^#]*?({_CURRENCY})", self.shape):
            self.notation.unit = self.notation.unit or parse_unit(money[1])
        self.notation.roles = [(role, *place) for role, place in self.roles.items()]
        return self.notation

    def read_bracketed(self, brackets: re.Match[str]) -> Notation | None:
        """ "(8.8%)" is its content, "($12)" a loss, and "[26]" a citation."""
        inside = brackets[1] or brackets[2]
        if not inside or (brackets[2] == "#") or not re.fullmatch(_NOISE, self.rest(brackets)):
            return None
        return _Reader("-" + inside if re.fullmatch(rf"{_CURRENCY} ?#", inside) else inside).read()

    def rest(self, match: re.Match[str]) -> str:
        return self.shape[match.end() :]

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
        bound = self.take(_BOUND)
        if not bound:
            self.take(_ABOUT)
        if not self.take(_LEADING) or _NOT_A_COUNT.match(self.shape, self.at):
            return False
        self.notation.has_letter = bool(re.match(r"[A-Z]| [A-Z]\w", self.shape[self.at :]))
        if not self.take(_SPREAD):
            self.take_unit()
            if self.take(_RANGE_END):
                self.roles["low"] = self.roles.pop("value")
            elif not self.take(_SPREAD):
                self.take(_DENOMINATOR)
        if not self.take_open_end():
            self.take_unit()
            self.take_open_end()
        self.take_unit()
        if bound and "value" in self.roles:
            is_upper = bound.lastgroup in ("below", "at_most")
            self.roles["high" if is_upper else "low"] = self.roles.pop("value")
            self.notation.exclusive = bound.lastgroup in ("below", "above")
        return True

    def take_open_end(self) -> bool:
        end = self.take(_OPEN_END) if list(self.roles) == ["value"] else None
        if end:
            self.roles["low" if end["low"] else "high"] = self.roles.pop("value")
        return bool(end)

    def take_unit(self) -> None:
        if magnitude := self.take(_MAGNITUDE):
            self.notation.scale = MAGNITUDES[magnitude[1].lower()]
        elif re.search(_CURRENCY, self.shape[: self.at]):
            if letter := self.take(_MONEY_MAGNITUDE):
                self.notation.scale = {"k": 1e3, "m": 1e6, "b": 1e9}[letter[1][0].lower()]
            return
        ends = [end.start() for end in _UNIT_END.finditer(self.shape, self.at + 1)]
        for end in reversed(ends[:8]):
            unit = parse_unit(self.shape[self.at : end])
            if unit and self.notation.unit in (None, unit):
                self.notation.unit, self.at = unit, end
                return

    def take_details(self) -> None:
        while True:
            before = self.at
            self.take(_MARKS)
            if not any(self.take(detail) for detail in _DETAILS):
                self.at = before
                return
            if not _SIGNIFICANCE_LETTERS.fullmatch(self.shape, self.at) or " " in self.shape[-4:]:
                self.take_unit()

    def is_finished(self) -> bool:
        """Whether what is left is only footnote marks, a word or two, or a comment."""
        if self.notation.unit and _TAIL_AFTER_UNIT.fullmatch(self.shape, self.at):
            return True
        return _TAIL.fullmatch(self.shape, self.at) is not None
