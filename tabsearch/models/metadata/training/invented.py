"""Invented text of kinds that labelled sets lack: exported records, and a sheet's small print."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from operator import methodcaller
from random import Random

_Maker = Callable[[Random], str]


def _pattern(*patterns: str) -> Callable[[Random], _Maker]:
    """A column's values share one pattern, in which # is a digit, ^ a letter and ~ a word."""

    def fill(pattern: str, rng: Random) -> str:
        def word() -> str:
            return "".join(rng.choices("aeioubcdglmnprst", k=rng.randint(3, 8)))

        fills = {
            "#": lambda: str(rng.randrange(10)),
            "^": lambda: rng.choice("ABCDEFGHKMX"),
            "~": word,
        }
        return "".join(fills[c]() if c in fills else c for c in rng.choice(pattern.split("|")))

    def column(rng: Random) -> _Maker:
        pattern = rng.choice(patterns)
        return lambda rng: fill(pattern, rng)

    return column


# Column names, and what makes their values.
_FIELDS = {
    "id,code,sku,key,ref,order id,sample,serial no,uuid,account": _pattern(
        "#|##",
        "######",
        "^^-####",
        "##-####",
        "#.#.#",
        "^#",
        "^^^#####",
        "#############",
        "~_##",
        "##^#^###-#^##",
    ),
    "date,created at,updated,timestamp,start,published,day,time": _pattern(
        "202#-0#-1#", "201#-0#-2#T1#:3#:00", "1#/0#/201#", "202#-0#-1# 0#:2#:1#", "1#:3#", "PT##M"
    ),
    "url,link,website,image,email,path,file": _pattern(
        "https://www.~.com/~/~-~", "http://~.org/~", "~.~@~.com", "/~/~.jpg", "www.~.net"
    ),
    "price,amount,cost,total,value,score,x,y,lat,weight,rate,p,count,qty,n,age": _pattern(
        "#|##|###", "##.##|#.##", "$##.##|$#.99", "0.####", "-##.#####", "##%", "## g|### g", "#"
    ),
    "active,status,flag,type,sex,currency,result,group,label,country,available": _pattern(
        "true|false", "TRUE|FALSE", "yes|no", "Y|N", "M|F", "USD|EUR|GBP", "^^", "~", "0|1"
    ),
    "phone,zip,postcode,version,ip,size": _pattern(
        "(###) ###-####", "+## ### ######", "#####", "#.#.#", "10.#.##.###", "## x ## cm"
    ),
}

_KEYS = (
    "Source,Date,Release date,Last updated,Unit,Units,Frequency,Geography,Period,Author,Contact,"
    "Prepared by,Report,Dataset,Coverage,Generated,Version,Extracted on,Time frequency,Notes"
)
_ASIDES = (
    "Back to contents,Return to index,Contents,Released at 11:30 am 15 May 2019,"
    "Not seasonally adjusted,Annual,Draft,Summary,Results,Sales report,"
    "Table 2,Inventory,Monthly report,Staff list,Budget 2021,Q3 figures,Data export,January 2015"
)
_UNIT_ASIDES = "Thousands,thousands,%,£ million,(Percent),$m,As at 31 March,in tonnes"
_SIGNS = "1,2,3,a,b,(a),(1),*,**,..,x,-,†,Note:,Source:,Notes,[c]"
_NOTE_HEADS = "Notes,Notes:,Footnotes:,Symbol legend:,Key,Source: own data,End of table"
_TEXT_NAMES = "title,name,description,comment,summary,text,product,address,event,author"


def _one_of(rng: Random, options: str) -> str:
    return rng.choice(options.split(","))


def text_field(rng: Random, length: int, texts: Sequence[str]) -> list[str]:
    """A column of names or sentences, cut from `texts`."""
    most = rng.choice([2, 3, 5, 8, 14, 25])
    case = methodcaller(rng.choice(["capitalize", "title", "strip"]))

    def value() -> str:
        words = rng.choice(texts).split()
        start = rng.randrange(len(words) // 2 + 1)
        return case(" ".join(words[start : start + rng.randint(1 + most // 4, most)]))

    return [_one_of(rng, _TEXT_NAMES), *(value() for _ in range(length))]


def field(rng: Random, length: int, is_code: bool = False) -> list[str]:
    """A column's name, then its values."""
    names, column = rng.choice(list(_FIELDS.items())[: 1 if is_code else None])
    make = column(rng)
    return [_one_of(rng, names), *(make(rng) for _ in range(length))]


def title_lines(rng: Random, titles: Sequence[str], count: int) -> list[list[str]]:
    """The cells of each line above a table."""
    title = rng.choice(titles)
    name = " ".join(title.split()[: rng.randint(1, 4)]).capitalize()
    label = rng.choice(["", "Table "]) + str(rng.randint(1, 20))
    lines = [rng.choice([[title]] * 7 + [[label, title], [_one_of(rng, _ASIDES)], [name], [name]])]
    if count > 2 and rng.random() < 0.3:
        return lines + _paragraph(rng, titles, count - 1)
    for _ in range(count - 1):
        key = _one_of(rng, _KEYS) + rng.choice(["", ":", ":"])
        words = " ".join(rng.choice(titles).split()[-rng.randint(1, 5) :])
        value, aside = rng.choice([field(rng, 1)[1], words]), _one_of(rng, _ASIDES)
        choices = [[key, value], [key, value], [f"{key} {value}"], [aside], [rng.choice(titles)]]
        lines.append(rng.choice(choices))
    if rng.random() < 0.3:
        rng.shuffle(lines)
    return lines


def key_value_header(rng: Random) -> list[str]:
    case = methodcaller(rng.choice(["capitalize", "lower"]))
    keys = "field,key,item,parameter,property,attribute,name,setting,metric,measure,variable"
    return [case(_one_of(rng, names)) for names in (keys, "value,value,details,description,result")]


def level_names(rng: Random, depth: int) -> list[str]:
    names = "Section,Division,Main group,Group,Class,Category,Subgroup,Level 2,Item,Detailed code"
    return rng.sample(names.split(","), depth)


def unit_aside(rng: Random) -> str:
    return _one_of(rng, _UNIT_ASIDES)


def note_lines(rng: Random, notes: Sequence[str], count: int) -> list[list[str]]:
    """The cells of each line below a table."""
    lines = [[_one_of(rng, _NOTE_HEADS)]] if count > 1 and rng.random() < 0.4 else []
    form = rng.random()
    if form < 0.15:
        return lines + _paragraph(rng, notes, count)
    for n in range(count):
        note, sign = rng.choice(notes), _one_of(rng, _SIGNS)
        mixed = rng.choice([[note], [note], [note], [f"{sign} {note}"], [sign, note]])
        lines.append([str(n + 1), note] if form < 0.35 else mixed)
    return lines


def _paragraph(rng: Random, texts: Sequence[str], count: int) -> list[list[str]]:
    """Running text, with each of its lines in a row."""
    text = " ".join(rng.choices(texts, k=count + 1))
    return [[line] for line in textwrap.wrap(text, rng.randint(30, 110))[:count]]
