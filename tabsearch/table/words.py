"""Text to search terms. Tables and queries go through the same function, for every store."""

import re
import threading
import unicodedata
from collections.abc import Iterable

import Stemmer

END = "\n"
_MAX_TERM_LENGTH = 60
_STOP_WORDS_TEXT = """a about also an and are as at be been being between both but by can did do
    does during each for from had has have he her his how if in into is it its many much of on or
    our she such than that the their them then there these they this those to was we were what
    when where which while who whom whose why will with"""
_STOP_WORDS = frozenset(_STOP_WORDS_TEXT.split())
_ACCENT = re.compile("[\u0300-\u036f]")
_THOUSANDS_COMMA = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_DECIMAL_MARK = re.compile(r"[,·](?<=\d.)(?=\d)")
# Chinese and Japanese have no spaces, so each character is a term.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(rf"[0-9]+(?:\.[0-9]+)?|[^\W_{_IDEOGRAPHS}]{{1,{_MAX_TERM_LENGTH}}}|[^\W_]|\n")


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.stemmer = Stemmer.Stemmer("english", 50_000)


_local = _PerThread()


def fold(text: str) -> str:
    """Without letter case, accents or typographic variants."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()


def _terms_and_line_ends(text: str) -> list[str]:
    # "1,200.5" and "0·05" are one term each, as 1200.5 and 0.05.
    words = _TERM.findall(_DECIMAL_MARK.sub(".", _THOUSANDS_COMMA.sub("", fold(text))))
    return _local.stemmer.stemWords([word for word in words if word not in _STOP_WORDS])


def terms(text: str) -> list[str]:
    """The stemmed words and the numbers of a text, without stop words."""
    return _terms_and_line_ends(text.replace(END, " "))


def terms_of_each(texts: Iterable[str]) -> list[str]:
    """The terms of many texts in one quick pass, with `END` between one text's and the next's."""
    return _terms_and_line_ends(END.join([text.replace(END, " ") for text in texts]))
