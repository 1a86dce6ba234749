"""Damages an input while keeping enough of its structure to get past the outer layers."""

import copy
import io
import json
import re
import struct
import zipfile

from lxml import etree

from tabsearch.benchmark.samples import zipped

NUMBERS = (
    "0 1 2 3 5 7 12 -1 -3 0.5 1,5 2,675.10 007 60 255 1000 2019 16384 65536 1048577 2147483648 "
    f"1e15 1e308 1e-320 1e999 nan inf -0 1.0 ² ٣ ½ {'9' * 30} {'9' * 400} {'1' * 5000}"
).split()
SIGNS = [*"±%()[]{}<>=≤≥-–−+*†^/×·.,;:|\\\"'&#$£°~_", " ", "  ", "\t", "\n", "\r", "\n\n", ""]
ODD_CHARACTERS = [
    *"\x00\x1b\x1f\x85\xa0\xad\u2003\u200b\u2028\ufdd0\ufdd1\ufdd2\uffff\ud800İßﬁ漢😀"
]
WORDS = [
    *("mg", "mg/dL", "kg/m2", "m^2", "10^", "x10", "e", "months", "years", "°C", "mmHg", "million"),
    *("'000", "per", "to", "and", "between", "n", "N", "SD", "SE", "CI", "IQR", "mean", "median"),
    *("range", "p", "OR", "Total", "Unit", "a", "b", "d", "Men", "Age", "NA", "continued"),
    *("Table 1.", "Table 2 (continued)", "Note:", "Source: ", "(95% CI)", "n (%)", "(n = 12)"),
]
_TOKEN = re.compile(r"</?\w+>?|\d+(?:\.\d+)?|\w+|.", re.S)
_LONGEST = 200_000
_XML, _HTML = etree.XMLParser(resolve_entities=False), etree.HTMLParser(encoding="utf-8")


def word(random):
    return random.choice(random.choices([NUMBERS, SIGNS, WORDS, ODD_CHARACTERS], [5, 6, 4, 1])[0])


def phrase(random):
    return random.choice(["", " "]).join(word(random) for _ in range(random.randint(1, 7)))


def mutate_text(random, text):
    tokens = _TOKEN.findall(text) or [""]
    start = random.randrange(len(tokens))
    run = slice(start, start + random.choice([1, 1, 2, 5, 20, 100]))
    match random.choices(range(7), [6, 6, 3, 4, 3, 1, 0.3])[0]:
        case 0:
            places = [n for n, token in enumerate(tokens) if token[:1].isdigit()] or [start]
            tokens[random.choice(places)] = random.choice(NUMBERS)
        case 1:
            tokens.insert(start, random.choice([word, phrase])(random))
        case 2:
            del tokens[run]
        case 3:
            tokens.insert(random.randrange(len(tokens)), "".join(tokens[run]))
        case 4:
            tokens[start] = random.choice(tokens)
        case 5:  # Long runs bring out work that grows faster than the input.
            piece = random.choice(["".join(tokens[run]), word(random)])
            times = random.choice([3, 30, 300, 30_000])
            tokens.insert(start, piece * min(times, _LONGEST // (len(piece) + 1)))
        case 6:
            del tokens[start:]
    return "".join(tokens)[:_LONGEST]


def mutate_bytes(random, data):
    """In place for the most part, since binary formats are full of offsets."""
    start = random.randrange(len(data) + 1)
    if random.random() < 0.05:
        return data[:start]
    piece = random.choice([b"\0", b"\1", b"\xff", b"\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0"])
    piece = random.choice([piece, random.randbytes(len(piece))])
    return data[:start] + piece + data[start + len(piece) :]


def mutate_encoded(random, data):
    if random.random() < 0.03:
        return mutate_bytes(random, data)
    text = mutate_text(random, data.decode(errors="replace"))
    encoding = random.choices(["utf-8", "utf-16", "cp1252", "shift_jis"], [60, 1, 1, 1])[0]
    return text.encode(encoding, errors="replace")


def mutate_pdf(random, data):
    """The pages must not be compressed. PDFium mends the offsets that this spoils."""
    streams = list(re.finditer(rb"(?<=stream\n).*?(?=endstream)", data, re.S))
    if not streams or random.random() < 0.05:
        return mutate_bytes(random, data)
    stream = random.choice(streams)
    page = stream[0].decode("latin-1")
    if random.random() < 0.5:
        page = mutate_text(random, page)
    else:
        share = random.choice([0.005, 0.05])
        page = re.sub(
            r"(?<= )\d{1,4}(?:\.\d+)?(?= )",
            lambda n: (
                f"{float(n[0]) + random.gauss(0, 12):.1f}" if random.random() < share else n[0]
            ),
            page,
        )
    return data[: stream.start()] + page.encode("latin-1", "replace") + data[stream.end() :]


def mutate_biff(random, data):
    """Changes one record of an Excel 97-2003 stream, or the compound file around it."""
    records, start = [], max(data.find(b"\x09\x08\x10\x00"), 0)
    while start + 4 < len(data) and data[start : start + 2] != b"\0\0":
        stop = start + 4 + struct.unpack_from("<H", data, start + 2)[0]
        records.append((start + random.choice([0, 4, 4, 4]), stop))
        start = stop
    start, stop = random.choice(records) if records and random.random() < 0.9 else (0, len(data))
    return data[:start] + mutate_bytes(random, data[start:stop]) + data[stop:]


def mutate_markup(random, data, parser=_XML):
    try:
        root = etree.fromstring(data, parser)
        if root is not None and random.random() < 0.9:
            _mutate_tree(random, list(root.iter(etree.Element)))
            return etree.tostring(root, encoding="utf-8")
    except (etree.XMLSyntaxError, ValueError):  # It is no tree, or the change does not fit in one.
        pass
    return mutate_encoded(random, data)


def mutate_html(random, data):
    return mutate_markup(random, data, _HTML)


def _mutate_tree(random, elements):
    element, other = random.choice(elements), random.choice(elements)
    holder = random.choice([each for each in elements if each.keys()] or elements)
    name = random.choice(holder.keys() or ["colspan"])
    match random.choices(range(9), [5, 4, 1, 4, 3, 2, 2, 1, 1])[0]:
        case 0:
            value = mutate_text(random, holder.get(name, ""))
            holder.set(name, random.choice([value, random.choice(NUMBERS)]))
        case 1:
            kin = random.choice([each for each in elements if each.tag == holder.tag])
            random.choice([kin, element]).set(name, holder.get(name, "2"))
        case 2:
            holder.attrib.pop(name, None)
        case 3:
            leaf = random.choice([each for each in elements if each.text] or elements)
            leaf.text = mutate_text(random, leaf.text or "")
        case 4 if element.getparent() is not None:
            element.getparent().remove(element)
        case 5:
            element.insert(random.randint(0, len(element)), copy.deepcopy(other))
        case 6 if element.getparent() is not None:
            most = _LONGEST // len(etree.tostring(element))
            for _ in range(min(random.choice([1, 1, 1, 2, 5, 40, 2000]), most)):
                element.addnext(copy.deepcopy(element))
        case 7:
            element.tag = other.tag
        case 8:
            element.clear()


def mutate_package(random, data):
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
    except Exception:  # An earlier change has broken the zip itself.
        members = {}
    if not members or random.random() < 0.02:
        return mutate_bytes(random, data)
    weights = [8 if re.search("sheet\\d|document|content", name) else 1 for name in members]
    (name,) = random.choices(list(members), weights)
    members[name] = mutate_markup(random, members[name])
    if random.random() < 0.02:
        del members[name]
    return zipped(members)


def mutate_json(random, data):
    try:
        if random.random() < 0.9:
            return json.dumps(_mutate_value(random, json.loads(data))).encode()
    except (ValueError, RecursionError):
        pass
    return mutate_encoded(random, data)


def _mutate_value(random, value):
    if isinstance(value, str) and random.random() < 0.9:
        if "<" in value:
            return mutate_html(random, value.encode(errors="replace")).decode(errors="replace")
        return mutate_text(random, value)
    if isinstance(value, dict | list) and value and random.random() < 0.92:
        key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = _mutate_value(random, value[key])
        return value
    return random.choice([None, True, 7, 1e999, "", [], {}, [value], {"a": value}, phrase(random)])
