"""Text to search terms. Tables and queries go through the same function, for every store."""

import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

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
_TERM = re.compile(rf"[0-9]+(?:\.[0-9]+)?|[^\W_{_IDEOGRAPHS}]{{1,{_MAX_TERM_LENGTH}}}|[^\W_]")


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.stemmer = Stemmer.Stemmer("english", maxCacheSize=0)


_local = _PerThread()


def fold(text: str) -> str:
    """Without letter case, accents or typographic variants."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()


@lru_cache(maxsize=1 << 16)
def _word_terms(word: str) -> tuple[str, ...]:
    """The terms of a text without spaces."""
    if word.isdigit() and word.isascii():
        return (word,)
    word = fold(word)
    if word.isalpha() and word.isascii() and len(word) <= _MAX_TERM_LENGTH:
        return () if word in _STOP_WORDS else (_local.stemmer.stemWord(word),)
    if "," in word or "·" in word:  # "1,200.5" and "0·05" are one term each, as 1200.5 and 0.05.
        word = _DECIMAL_MARK.sub(".", _THOUSANDS_COMMA.sub("", word))
    parts = [part for part in _TERM.findall(word) if part not in _STOP_WORDS]
    return tuple(_local.stemmer.stemWords(parts))


def terms(text: str) -> list[str]:
    """The stemmed words and the numbers of a text, without stop words."""
    found: list[str] = []
    for word in text.split():
        found += _word_terms(word)
    return found


def terms_of_each(texts: Iterable[str]) -> list[str]:
    """The terms of many texts, with `END` between one text's and the next's."""
    found: list[str] = []
    for text in texts:
        for word in text.split():
            found += _word_terms(word)
        found.append(END)
    return found[:-1]
